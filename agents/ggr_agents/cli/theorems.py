"""`ggr prove` on a library of first-order formulas."""

from pathlib import Path

from rich.console import Console
from rich.progress import track

from ggr_agents.cli.console import say, say_json, warn
from ggr_agents.proving.theorems import Outcome, Ranker, prove_all
from ggr_gym import InputError
from ggr_gym.formats import tptp
from ggr_gym.theorems import eprover
from ggr_gym.theorems.library import Library, Query

_UNCHECKED = 32
_VERDICTS = {True: "derivable", False: "not derivable", None: "no proof was found in time"}


def read_queries(library: Library, hypothesis: str | None, file: Path | None) -> list[Query]:
    """With neither, the library's own conjectures."""
    if hypothesis is not None:
        return [tptp.parse_query(hypothesis, library)]
    if file:
        return tptp.read_queries(file, library)
    if own := [
        Query(each, len(library)) for each in library.statements if each.role == "conjecture"
    ]:
        return own
    raise InputError("the library has no conjecture; name a formula, or give a file with --queries")


def prove(
    library: Library, queries: list[Query], ranker: Ranker, seconds: float, as_json: bool
) -> None:
    ranked = [(query, ranker(query)) for query in queries]
    is_checked, errors = eprover.is_installed(), []
    if is_checked:
        outcomes = prove_all(library, ranked, seconds)
    else:
        warn(f"warning: these premises are only ranked, and unchecked: {eprover.MISSING}")
        outcomes = (Outcome(None, order[:_UNCHECKED]) for _, order in ranked)
    console = Console(stderr=True)
    bar = track(
        outcomes,
        "proving",
        len(queries),
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    for (conjecture, _), (derivable, places, error) in zip(queries, bar, strict=True):
        names = [library.statements[place].name for place in places]
        errors += [error] * bool(error)
        if as_json:
            record = {"hypothesis": conjecture.name, "derivable": derivable, "premises": names}
            say_json({**record, **({"error": error} if error else {})})
        else:
            verdict = _VERDICTS[derivable] if is_checked else "likely premises, unchecked"
            say(f"{conjecture.name}: {'prover error' if error else verdict}")
            for name in names:
                say(f"  {name}")
    if errors:
        raise eprover.ProverError(
            f"{errors[0]} ({len(errors)} of {len(queries)} queries failed so)"
        )

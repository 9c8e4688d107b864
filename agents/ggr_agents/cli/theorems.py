"""`ggr prove` on a library of first-order formulas."""

from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.progress import track

from ggr_agents.cli.console import say, say_json, warn
from ggr_agents.proving.theorems import Outcome, Ranker, prove_all
from ggr_gym.errors import notify
from ggr_gym.formats import tptp
from ggr_gym.theorems import eprover
from ggr_gym.theorems.library import Library, Query, Statement, Term

_UNCHECKED = 32
_VERDICTS = {
    "Theorem": "derivable",
    "ContradictoryAxioms": "derivable, because the premises contradict each other",
    "Unsatisfiable": "derivable: the formulas are unsatisfiable",
    "CounterSatisfiable": "not derivable",
    "Satisfiable": "not derivable: the formulas are satisfiable",
    "Timeout": "unknown: no proof was found in time",
    "ResourceOut": "unknown: E ran out of memory or time",
    "GaveUp": "unknown: E gave up, with every premise",
    "Inappropriate": "unknown: E found no proof, but takes numerals and $-words for plain names",
    "NotVerified": "unknown: E 3.0 says not, but it denies theorems too; use E 2.6, or 3.1 on",
    "Error": "prover error",
    "Unknown": "likely premises, unchecked",
}
_CONTRADICTION = Statement("$false", Term("$false"), "conjecture", is_refutation=True)


def read_queries(library: Library, hypothesis: str | None, file: Path | None) -> list[Query]:
    """With neither, the library's own goals. With none of those, whether it is unsatisfiable."""
    if hypothesis is not None:
        return [tptp.parse_query(hypothesis, library)]
    if file:
        return tptp.read_queries(file, library)
    goals = [each for each in library.statements if not each.is_premise]
    if not goals:
        notify("the library has no conjecture, so the question is whether it is unsatisfiable")
    return [Query(goal, len(library)) for goal in goals or [_CONTRADICTION]]


def prove(
    library: Library, queries: list[Query], ranker: Ranker, seconds: float, as_json: bool
) -> None:
    ranked = [(query, ranker(query)) for query in queries]
    if eprover.is_installed():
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
    errors = []
    with closing(outcomes):  # so that no prover runs on after an interruption
        for query, outcome in zip(queries, bar, strict=True):
            _report(library, query.conjecture, outcome, as_json)
            if outcome.error:
                errors.append(outcome.error)
    if errors:
        raise eprover.ProverError(
            f"{errors[0]} ({len(errors)} of {len(queries)} queries failed so)"
        )


def _report(library: Library, goal: Statement, outcome: Outcome, as_json: bool) -> None:
    names = [library.statements[place].name for place in outcome.premises]
    verdict = _VERDICTS[outcome.status]
    if not as_json:
        say("\n  ".join([f"{goal.name}: {verdict}", *names]))
        return
    record = {"hypothesis": goal.name, "derivable": outcome.derivable, "premises": names}
    record["status"] = outcome.status
    if outcome.error:
        record["error"] = outcome.error
    elif outcome.derivable is None:
        record["reason"] = verdict.removeprefix("unknown: ")
    say_json(record)

"""The command about knowledge bases."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ggr_agents.cli.console import Agent, AsJson, Columns, Seed, refuse_idle, say, say_json, warn
from ggr_gym import InputError
from ggr_gym.errors import nearest, require_positive

if TYPE_CHECKING:
    from ggr_agents.proving import Verdict
    from ggr_gym.logic import KnowledgeBase


def prove(
    kb: Annotated[Path, typer.Argument(help="Premises: text, an edge list, JSON, or TPTP.")],
    hypothesis: Annotated[str | None, typer.Argument(help="Such as 'a -> c', in quotes.")] = None,
    queries: Annotated[Path | None, typer.Option(help="A file of hypotheses.")] = None,
    agent: Agent = "search",
    seed: Seed = 0,
    columns: Columns = None,
    as_json: AsJson = False,
    proofs: Annotated[
        Path | None, typer.Option(help="For TPTP: known proofs, as lines 'name:premise premise'.")
    ] = None,
    prover_seconds: Annotated[
        float | None, typer.Option(help="For TPTP: E's time for a query. [default: 10]")
    ] = None,
) -> None:
    """Find the premises of KB that prove a hypothesis, and check the answer."""
    from ggr_agents.cli import theorems
    from ggr_agents.proving import answer
    from ggr_agents.proving.theorems import Ranker
    from ggr_gym.formats import tptp
    from ggr_gym.formats.premises import read_hypotheses, read_knowledge_base
    from ggr_gym.logic.formulas import ARROW, Formula, require_no_connective

    seconds = 10.0 if prover_seconds is None else prover_seconds
    require_positive("--prover-seconds", seconds)
    if (hypothesis is None or queries is None) and tptp.is_tptp_file(kb):
        refuse_idle(f"on a TPTP library, as {kb} is", columns=columns)
        library = tptp.read_library(kb, proofs)
        posed = theorems.read_queries(library, hypothesis, queries)
        theorems.prove(library, posed, Ranker(library, agent, seed), seconds, as_json)
        return
    only_for_tptp = f"but on a TPTP library, and {kb} is none"
    refuse_idle(only_for_tptp, proofs=proofs, prover_seconds=prover_seconds)
    if hypothesis is not None and queries is None:
        asked = [(Formula.parse(hypothesis, "the hypothesis"), hypothesis)]
    elif queries and hypothesis is None:
        asked = read_hypotheses(queries)
    else:
        raise InputError("give one hypothesis, in quotes, or a file of them with --queries")
    base = read_knowledge_base(kb, columns)
    for formula, written in asked:
        if ARROW.search(written):
            unknown = [term for term in formula.terms if term not in base.constants]
            require_no_connective(unknown, "the hypothesis")
    verdicts = answer(base, [formula for formula, _ in asked], agent, seed)

    for (_, written), verdict in zip(asked, verdicts, strict=True):
        if as_json:
            premises = [base.spell(p) for p in verdict.proof.premises] if verdict.proof else []
            say_json({"hypothesis": written, "derivable": verdict.derivable, "premises": premises})
        else:
            _print_verdict(base, written, verdict)
    for name in dict.fromkeys(name for verdict in verdicts for name in verdict.unknown):
        guess = "".join(f"; did you mean {near!r}?" for near in nearest(name, base.constants))
        warn(
            f"warning: {name!r} is not a constant of {kb}, so nothing about it is derivable{guess}"
        )
    if failed := sum(verdict.derivable is None for verdict in verdicts):
        warn(f"the checker rejected {failed} of {len(asked)} answers; --agent search is exact")


def _print_verdict(base: "KnowledgeBase", written: str, verdict: "Verdict") -> None:
    outcomes = {True: "derivable", False: "not derivable", None: "the agent's answer is wrong"}
    say(f"{written}: {outcomes[verdict.derivable]}")
    if verdict.proof:
        premises = [base.spell(premise) for premise in verdict.proof.premises]
        width = max(map(len, premises), default=0)
        for number, premise in enumerate(premises):
            so_far = base.spell(verdict.proof.conclusions[number])
            say(
                f"{number + 1:4}. {premise:{width}}   so {so_far}".removesuffix(
                    f"   so {premise}"
                ).rstrip()
            )

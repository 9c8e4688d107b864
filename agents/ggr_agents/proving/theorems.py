"""Proving conjectures from a library: rank its premises, and give E ever more of the best."""

import os
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from threading import Event
from typing import NamedTuple

import numpy as np

from ggr_agents.acting.actors import load_policy
from ggr_agents.baselines.theorem_premises import BLEND, NEIGHBOURS, Weights, merits
from ggr_gym import InputError
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import ObservationBatch
from ggr_gym.envs.theorem_premises.observation import view_of
from ggr_gym.files import PathLike
from ggr_gym.theorems import eprover
from ggr_gym.theorems.checks import is_numeral
from ggr_gym.theorems.evidence import Evidence
from ggr_gym.theorems.library import Library, Query, Statement

ENV = "GGRTheoremPremises-v0"
SLICES = (16, 8, 32, 64, 128)
"""How many premises E gets, in turn. Time that these leave goes to ever larger numbers."""
_CANDIDATES = 256
_UNDERSTOOD = {"$true", "$false", "$distinct"}


class Outcome(NamedTuple):
    derivable: bool | None
    """None where that is unknown. It is False only if E has seen every premise."""
    premises: list[int]
    """The places of those that the proof used."""
    error: str = ""
    """What went wrong, if the prover failed."""
    status: str = "Unknown"
    """In the SZS ontology, such as `Theorem`, `ContradictoryAxioms` or `Timeout`."""


class Ranker:
    """`agent` is as elsewhere, or gives the weight of each measure in a sum."""

    def __init__(
        self, library: Library, agent: PathLike | Weights = "search", seed: int = 0
    ) -> None:
        self._library = library
        self._evidence = Evidence(library)
        self._merits, self._has_hints = _load_merits(agent, seed)

    def __call__(self, query: Query) -> list[int]:
        """The places of all the premises that the query may use, the likeliest first."""
        measures = self._evidence.measure(query)
        shown = view_of(self._library, query, measures, _CANDIDATES, self._has_hints)
        if not (count := len(shown.formulas)):
            return []
        seen = {**shown._asdict(), "picked": np.zeros(count), "status": np.zeros(1)}
        order = np.argsort(-self._merits({k: v[None] for k, v in seen.items()})[0], kind="stable")
        return [*shown.order[order].tolist(), *shown.order[count:].tolist()]


def _load_merits(
    agent: PathLike | Weights, seed: int
) -> tuple[Callable[[ObservationBatch], Array], bool]:
    """A figure for each candidate, and whether that may draw on earlier proofs."""
    rng = np.random.default_rng(seed)
    if agent == "random":
        return lambda seen: rng.random(seen["picked"].shape), False
    if isinstance(agent, Mapping):
        return partial(merits, agent), True
    if agent in ("search", "scripted"):
        return partial(merits, BLEND if agent == "search" else NEIGHBOURS), True
    import torch

    policy = load_policy(agent, ENV)
    if policy.config.env != ENV:
        raise InputError(f"{agent} was trained on {policy.config.env}; use a run of {ENV}")

    @torch.no_grad()
    def first_logits(seen: ObservationBatch) -> Array:
        logits, _ = policy.network({k: torch.as_tensor(v).float() for k, v in seen.items()})
        return np.asarray(logits[:, 1:].numpy())

    return first_logits, policy.config.arguments.get("hints", True)


def prove_all(
    library: Library,
    ranked: Iterable[tuple[Query, Sequence[int]]],
    seconds: float,
    workers: int = 0,
) -> Generator[Outcome, None, None]:
    """In order, with a prover on each core unless `workers` says otherwise."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    pool = ThreadPoolExecutor(workers or cores)
    stop = Event()

    def prove(posed: tuple[Query, Sequence[int]]) -> Outcome:
        return prove_ranked(library, *posed, seconds, stop)

    try:
        yield from pool.map(prove, ranked)
    finally:
        stop.set()
        pool.shutdown(cancel_futures=True)


def prove_ranked(
    library: Library, query: Query, ranked: Sequence[int], seconds: float, stop: Event | None = None
) -> Outcome:
    """The slices share `seconds`. One that E ends early leaves its time to the larger ones."""
    goal = query.conjecture
    deadline = time.monotonic() + seconds
    sizes = list(dict.fromkeys(min(size, len(ranked)) for size in SLICES))
    while sizes and (left := deadline - time.monotonic()) > 0 and not (stop and stop.is_set()):
        share = left / len(sizes)
        size = sizes.pop(0)
        premises = [library.statements[place] for place in ranked[:size]]
        try:
            (proved, used), status = eprover.consult(goal, premises, share, stop=stop)
        except eprover.ProverError as error:
            return Outcome(None, [], str(error), "Error")
        if proved:
            places = sorted(ranked[number] for number in used)
            return Outcome(True, places, status="Unsatisfiable" if goal.is_refutation else status)
        if status == "Timeout":
            continue
        if size == len(ranked):
            return _without_proof(goal, premises, proved, status)
        sizes = [each for each in sizes if each > size] or [min(4 * size, len(ranked))]
    return Outcome(None, [], status="Timeout")


def _without_proof(
    goal: Statement, premises: Sequence[Statement], proved: bool | None, status: str
) -> Outcome:
    """E has had every premise."""
    if proved is None:
        return Outcome(None, [], status=status)
    symbols = {symbol for each in (goal, *goal.assumed, *premises) for symbol in each.symbols}
    numerals = set(filter(is_numeral, symbols))
    defined = {symbol for symbol in symbols if symbol.startswith("$")} - _UNDERSTOOD
    if len(numerals) > 1 or defined:  # E took them for plain names, so its model may be none
        return Outcome(None, [], status="Inappropriate")
    return Outcome(False, [], status="Satisfiable" if goal.is_refutation else "CounterSatisfiable")

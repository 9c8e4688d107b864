"""What the solvers of the Open ids have in common, and how they play an environment.

A *solver* is a compiled search for the whole solution of one problem. Its *guide* says what to try
first. The guide is either written by hand, or it is a small network, whose weights are learned
from the solver's own solutions. The solution is then played in the environment as actions.
"""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, Generic, TypeVar

import numpy as np

from ggr_agents.planning.scoring import Scoring
from ggr_agents.solvers.deadlines import Deadline
from ggr_agents.solvers.layers import Weights
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch

Plan = Callable[[Observation, Array], int]
"""A solution, as the next action toward it from an observation and a mask."""
Example = tuple[Array, ...]
"""Something for a guide to learn, in its own form."""
Solving = Callable[[float | None, int], Actor]
"""`solving`, for one solver and one guide: from the seconds and a seed to an actor."""
_Made = TypeVar("_Made")
_PROBLEMS_KEPT = 4096
_FOR_SEARCHING = 0.9  # the share of the seconds. Playing the solution takes the rest.


class Solver(ABC):
    """One problem, as the observation states it.

    Args:
        seen: Any observation of the problem.
        weights: Those of a learned guide, or None for the one that is written by hand.
        seed: Fixes the search's random choices.
    """

    problem_keys: ClassVar[tuple[str, ...]]
    """Those of the observation that state the problem, and that no step changes."""
    state_keys: ClassVar[tuple[str, ...]]
    """The others that it reads."""
    usual_effort: int
    """The solutions that it may judge where it is given no seconds."""

    def __init__(self, seen: Observation, weights: Weights | None, seed: int = 0) -> None:
        self.weights = weights
        self.seed = seed

    @staticmethod
    @abstractmethod
    def compile() -> None:
        """Solve a tiny problem, so that no compiling counts against a later deadline."""

    @property
    @abstractmethod
    def judged(self) -> int:
        """The solutions, whole or partial, that it has scored so far."""

    @abstractmethod
    def solve(self, deadline: Deadline) -> Plan:
        """The best solution that it finds in time."""

    def after_judging(self, count: int) -> Deadline:
        """A deadline by work and not by time, with which the result is the same on any machine."""
        return Deadline(self.judged + count, lambda: self.judged)


class GuidedSolver(Solver):
    """One whose guide can be learned."""

    beam_interval: ClassVar[int] = 1
    """The `interval` of a `Scoring`, for where its scores guide the general beam."""

    @abstractmethod
    def practise(self, effort: int) -> tuple[Plan, list[Example]]:
        """Judge about so many solutions. If one solves the problem, it gives examples too."""

    @abstractmethod
    def scores(self, states: ObservationBatch, mask: Array) -> Array:
        """The guide alone, with no search: how good each action is, in states of this problem."""


def solving(
    kind: type[Solver], weights: Weights | None, seconds: float | None = None, seed: int = 0
) -> Actor:
    """It solves each problem on first sight, in so many CPU seconds, and then plays that."""

    def solve(seen: Observation) -> Plan:
        deadline = None if seconds is None else Deadline.after_cpu(_FOR_SEARCHING * seconds)
        solver = kind(seen, weights, seed)
        return solver.solve(deadline or solver.after_judging(solver.usual_effort))

    plans = _ByProblem(kind, solve)
    kind.compile()

    def act(observation: ObservationBatch, mask: Array) -> Array:
        rows = zip(rows_of(kind, observation), mask, strict=True)
        return np.array([plans[seen](seen, legal) for seen, legal in rows], np.int64)

    return counts_as_search(act)


def in_one_pass(kind: type[GuidedSolver], weights: Weights | None) -> Scoring:
    """It takes the action that the guide scores highest."""
    solvers = _ByProblem(kind, lambda seen: kind(seen, weights))

    def scores(observation: ObservationBatch, mask: Array) -> tuple[Array, Array]:
        arrays = dict(observation)
        rows_by_solver = defaultdict(list)
        for row, seen in enumerate(rows_of(kind, arrays)):
            rows_by_solver[solvers[seen]].append(row)
        outlook = np.zeros(mask.shape)
        for solver, rows in rows_by_solver.items():
            own = rows if len(rows) > 1 else slice(rows[0], rows[0] + 1)  # a slice copies nothing
            outlook[own] = solver.scores({key: arrays[key][own] for key in arrays}, mask[own])
        # A guide judges the state that an action leads to, so nothing adds up along an episode.
        return np.zeros(mask.shape), outlook

    return Scoring(scores, interval=kind.beam_interval)


def rows_of(kind: type[Solver], observation: ObservationBatch) -> Iterator[Observation]:
    """Each episode's observation, with the keys that a solver reads."""
    keys = *kind.problem_keys, *kind.state_keys
    for arrays in zip(*(observation[key] for key in keys), strict=True):
        yield dict(zip(keys, arrays, strict=True))


class _ByProblem(Generic[_Made]):
    """It makes something once for each problem, and keeps those of the latest."""

    def __init__(self, kind: type[Solver], make: Callable[[Observation], _Made]) -> None:
        self._keys = kind.problem_keys
        self._make = make
        self._made: dict[Any, _Made] = {}

    def __getitem__(self, seen: Observation) -> _Made:
        problem = b"".join(seen[key].tobytes() for key in self._keys)
        if problem not in self._made:
            if len(self._made) == _PROBLEMS_KEPT:
                del self._made[next(iter(self._made))]
            self._made[problem] = self._make(seen)
        return self._made[problem]

"""One pass of a beam over many problems at once.

A *candidate* is a state of the beam with one of its legal actions. Its merit is the sum of the
scores on the way to it, and its state's outlook. The best candidates of each problem are stepped,
and become its next beam.
"""

from typing import NamedTuple

import numpy as np

from ggr_agents.planning.scoring import Scores, with_outlook
from ggr_agents.planning.simulator import BatchSimulator
from ggr_gym.arrays import Array

Path = tuple[int, ...]
TIE = 1e-9
"""Rewards that are so near are equal. Sums in another order differ in their last bits."""


class Level(NamedTuple):
    """The candidates that were stepped at one depth."""

    parents: Array
    """Where each one's state stands in the level before."""
    actions: Array
    problems: Array
    totals: Array
    """The reward of each one's episode so far."""
    has_ended: Array


class Candidates(NamedTuple):
    """By problem, and then from the best to the worst. No two have the same outcome."""

    states: Array
    actions: Array
    sums: Array
    """Their merits, without the outlook."""


class Beam:
    """It starts with one state for each of some problems, and `advance` takes it one step on.

    Attributes:
        rows: Those of its states, in the order of their problems.
        rewards: By problem, the most that a finished episode has earned.
        totals: By row, the reward so far.
    """

    def __init__(
        self, simulator: BatchSimulator, problems: Array, rng: np.random.Generator
    ) -> None:
        self._rng = rng
        self._simulator = simulator
        self.rows = problems * simulator.width
        simulator.start(self.rows)
        count = len(simulator.steps_left)
        self.levels: list[Level] = []
        self.totals = np.zeros(count * simulator.width)
        self.rewards = np.full(count, -np.inf)
        self.was_full = np.zeros(count, np.bool_)
        """Whether a problem has had to leave a candidate out."""
        self._places = np.arange(len(problems))  # of each state, in the last level
        self._sums = np.zeros(len(problems))
        self._ends: dict[int, tuple[int, int]] = {}  # the depth and place of each best episode

    @property
    def problems(self) -> Array:
        """That of each state."""
        return np.asarray(self.rows // self._simulator.width)

    def candidates(
        self, scores: Scores, mask: Array, noise: Array | float = 0.0, interval: int = 1
    ) -> Candidates:
        """Of equal merits, the one whose state has earned more comes first."""
        own, outlook = with_outlook(scores)
        states, actions = np.nonzero((mask > 0) & (own > -np.inf))
        sums = self._sums[states] + own[states, actions]
        if np.any(noise):
            sums += np.broadcast_to(noise, len(mask))[states] * self._rng.gumbel(size=len(sums))
        merits = sums + np.broadcast_to(outlook, own.shape)[states, actions]
        problems = self.problems[states]
        order = np.lexsort((-self.totals[self.rows[states]], -merits, problems))
        outcomes = self._simulator.outcomes(self.rows)[states, actions]
        order = _firsts(order, outcomes ^ (problems << 48))
        if len(self.levels) % interval:
            order = _firsts(order, states)
        return Candidates(states[order], actions[order], sums[order])

    def advance(self, candidates: Candidates, widths: Array) -> Array:
        """Step the best `widths[p]` candidates of each problem p. Returns the rows that did."""
        problems = self.problems[candidates.states]
        best = np.searchsorted(problems, problems)
        is_chosen = np.arange(len(problems)) - best < widths[problems]
        self.was_full[problems[~is_chosen]] = True
        states, actions = candidates.states[is_chosen], candidates.actions[is_chosen]
        rows = self._branched(self.rows[states])
        rewards, has_ended = self._simulator.step(rows, actions)
        self.totals[rows] += rewards
        self.levels.append(
            Level(self._places[states], actions, problems[is_chosen], self.totals[rows], has_ended)
        )
        for place in np.flatnonzero(has_ended).tolist():
            self._note_end(rows[place], place)
        self._places = np.flatnonzero(~has_ended)
        self.rows = rows[self._places]
        self._sums = candidates.sums[is_chosen][self._places]
        return rows

    def path(self, problem: int) -> Path:
        """The actions of the episode that earned most. It is empty if none has finished."""
        depth, place = self._ends.get(problem, (0, 0))
        actions = []
        for level in reversed(self.levels[:depth]):
            actions.append(int(level.actions[place]))
            place = int(level.parents[place])
        return tuple(reversed(actions))

    def _branched(self, sources: Array) -> Array:
        """A row for each candidate. A state's first keeps its row, and the others get copies."""
        width = self._simulator.width
        is_copied = np.ones(len(sources), np.bool_)
        is_copied[np.unique(sources, return_index=True)[1]] = False
        is_free = np.ones(len(self.totals), np.bool_)
        is_free[sources] = False
        free = np.flatnonzero(is_free)
        problems = sources[is_copied] // width
        turns = np.arange(len(problems)) - np.searchsorted(problems, problems)
        rows = sources.copy()
        rows[is_copied] = free[np.searchsorted(free, problems * width) + turns]
        self._simulator.copy_rows(sources[is_copied], rows[is_copied])
        self.totals[rows] = self.totals[sources]
        return rows

    def _note_end(self, row: int, place: int) -> None:
        problem = int(row) // self._simulator.width
        if self.totals[row] > self.rewards[problem] + TIE:
            self.rewards[problem] = self.totals[row]
            self._ends[problem] = len(self.levels), place


def _firsts(order: Array, keys: Array) -> Array:
    """Of the items with one key, only the first in this order."""
    return np.asarray(order[np.sort(np.unique(keys[order], return_index=True)[1])])

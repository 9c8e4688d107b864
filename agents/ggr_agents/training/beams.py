"""Running a beam on each of some problems, and finding which of its steps led furthest."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggr_agents.planning.beam import TIE, Beam, Level
from ggr_agents.planning.scoring import Scores
from ggr_agents.planning.simulator import BatchSimulator
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.core.episodes import Episodes

_HASTE = 1e-7  # of two ways to one reward, the shorter is the better


class Tree(NamedTuple):
    """The steps that a beam took on one problem. The arrays have an entry for each."""

    observation: Observation
    """Of the state that it was taken in."""
    actions: Array
    parents: Array
    """The step before it. A first step is its own parent."""
    depths: Array
    is_best: Array
    """Whether it is on the way to the most reward."""
    reward: float


class Beams:
    """The first rows of a batch, `width` for each problem. It stands in for `Tries`."""

    are_done = True  # after every round, since a beam has no stages

    def __init__(
        self,
        episodes: Episodes,
        keys: list[str],
        width: int,
        interval: int,
        noise: float,
        rng: np.random.Generator,
    ) -> None:
        self.episodes = episodes
        self.dynamics = episodes.dynamics
        self._keys = keys
        self._width = width
        self._interval = interval
        self._noise = noise
        self._rng = rng
        self._problems = np.arange(self.dynamics.size // width)
        self.lengths = np.zeros(self.dynamics.size, np.int64)

    def begin(self) -> None:
        """Each problem's first row draws it, as a reset would."""
        leaders = self._problems * self._width
        self.episodes.restart(leaders)
        drawn = self.episodes.problems[leaders]
        self._simulator = BatchSimulator(self.dynamics, drawn, self._width, 2**62)

    def play_stage(self, scores: Callable[[Observation], Scores]) -> Iterator[Array]:
        """Yields the rows that took each step, and leaves a tree for each problem in `round`."""
        beam = Beam(self._simulator, self._problems, self._rng)
        self.totals = beam.totals
        widths = np.full(len(self._problems), self._width)
        observations = []
        places = self._problems
        while len(beam.rows):
            seen, mask = self._simulator.observe(beam.rows, self._keys)
            candidates = beam.candidates(scores(seen), mask, self._noise, self._interval)
            rows = beam.advance(candidates, widths)
            states = np.searchsorted(places, beam.levels[-1].parents)
            observations.append({key: array[states] for key, array in seen.items()})
            places = np.flatnonzero(~beam.levels[-1].has_ended)
            self.lengths[:] = len(observations)
            yield rows
        self.round = list(self._trees(beam, observations))

    def _trees(self, beam: Beam, observations: list[Observation]) -> Iterator[Tree]:
        sizes = [len(level.actions) for level in beam.levels]
        starts = np.cumsum([0, *sizes])
        steps = Level(*map(np.concatenate, zip(*beam.levels, strict=True)))
        depths = np.repeat(np.arange(len(sizes)), sizes)
        parents = np.where(depths > 0, steps.parents + starts[depths - 1], np.arange(len(depths)))
        horizon = self._interval if self._interval > 1 else len(sizes)
        is_best = np.concatenate(_best_steps(beam.levels, horizon))
        seen = {key: np.concatenate([each[key] for each in observations]) for key in self._keys}
        for problem in np.flatnonzero(beam.rewards > -np.inf):
            own = np.flatnonzero(steps.problems == problem)
            yield Tree(
                {key: array[own] for key, array in seen.items()},
                steps.actions[own],
                np.searchsorted(own, parents[own]),
                depths[own],
                is_best[own],
                float(beam.rewards[problem]),
            )


def _best_steps(levels: Sequence[Level], horizon: int) -> list[Array]:
    """For each level, its steps that lead to the most reward at the next horizon."""
    found = []
    for first in range(0, len(levels), horizon):
        ahead = levels[first : first + horizon]
        earned = [level.totals - _HASTE * depth for depth, level in enumerate(ahead)]
        is_last = first + horizon >= len(levels)
        prospects = [earned[-1]]
        for depth in reversed(range(len(ahead) - 1)):
            best = np.where(ahead[depth].has_ended | (not is_last), earned[depth], -np.inf)
            np.maximum.at(best, ahead[depth + 1].parents, prospects[-1])
            prospects.append(best)
        most = np.full(levels[0].problems.max() + 1, -np.inf)
        np.maximum.at(most, ahead[0].problems, prospects[-1])
        for level, own in zip(ahead, reversed(prospects), strict=True):
            found.append(own >= most[level.problems] - TIE)
    return found

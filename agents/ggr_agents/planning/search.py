"""Improving on an actor by trying its next choices.

In each round, a problem's first row walks its best episode so far. The others are copied from it
on the way, each take an action that has not been tried there, and let the actor finish. An episode
that earns more becomes the best. When nothing is left to try along the best, the next best is
walked, so enough steps would try every episode.
"""

import heapq
import math
from collections import defaultdict

import numpy as np

from ggr_gym.compilation.kernels import Array
from ggr_gym.envs.dynamics import Actor, Dynamics
from ggr_gym.envs.registry import environment
from ggr_gym.errors import InputError, require_count

Path = tuple[int, ...]
_TIE = 1e-9


def require_searchable(env_id: str, dynamics: Dynamics) -> None:
    """Refuse a batch of this id in which trying an action would be cheating."""
    if dynamics.reveals:
        raise InputError(f"{env_id} may not be searched, since {dynamics.reveals}; drop the search")
    if not environment(env_id).searchable:
        raise InputError(f"{env_id} may not be searched, by its record; drop the search")


class _Problem:
    """What is known of one problem."""

    def __init__(self, steps: int) -> None:
        self.steps_left = steps
        self.best: Path = ()
        self.walked: Path = ()
        """The episode that this round deviates from."""
        self.untried: dict[Path, Array] = {}
        """The mask of the actions that are left to try, after each path that has been taken."""
        self._highest = -math.inf
        self._ranking: list[tuple[float, Path]] = []  # a heap, with the best episode on top
        self._deviations: dict[Path, int] = defaultdict(int)

    def note(self, episode: Path, reward: float) -> None:
        heapq.heappush(self._ranking, (-reward, episode))
        if reward > self._highest + _TIE:
            self.best = episode
            self._highest = reward

    def branch_points(self, count: int, rng: np.random.Generator) -> list[int]:
        """Depths along the walked episode, from among those that have been left least often."""
        starts = self._open_starts()
        rng.shuffle(starts)
        starts.sort(key=self._deviations.__getitem__)
        depths: list[int] = []
        for start in starts[:count]:
            # The walk is paid for once, and each branch will take about as long as it did.
            tried = [*depths, len(start)]
            cost = max(tried) + sum(len(self.walked) - depth for depth in tried)
            if cost <= self.steps_left or not depths:
                depths = tried
                self._deviations[start] += 1
        return depths

    def _open_starts(self) -> list[Path]:
        """Walk the best episode that has any start with an untried action, and return those."""
        while self._ranking:
            _, self.walked = self._ranking[0]
            starts = (self.walked[:depth] for depth in range(len(self.walked)))
            if open_starts := [start for start in starts if self.untried[start].any()]:
                return open_starts
            heapq.heappop(self._ranking)
        return []


class Search:
    """Plans for many problems at once.

    Args:
        dynamics: A batch with `width` rows for each problem.
        actor: Any function from observations and masks to actions. Its next choice in a state is
            what it takes when those already tried are masked, or else a random one.
        steps: What may be simulated on each problem, after the actor's own episode.
        width: The rows of a problem.
        rng: Chooses where to deviate.

    Attributes:
        steps: Those that have been simulated so far, on all problems.

    Raises:
        InputError: If `steps` or `width` is no whole number in its range.

    Examples:
        >>> from ggr_agents.acting.actors import random_actor
        >>> from ggr_gym.envs.registry import make_dynamics
        >>> rng, batch = np.random.default_rng(0), make_dynamics("GGRQuotient-Easy-v0", 8)
        >>> len(Search(batch, random_actor(rng), 100, 4, rng).plan(np.arange(2)))
        2
    """

    def __init__(
        self, dynamics: Dynamics, actor: Actor, steps: int, width: int, rng: np.random.Generator
    ) -> None:
        require_count("steps", steps, 0)
        require_count("width", width, 2, dynamics.size)
        self._dynamics = dynamics
        self._actor = actor
        self._budget = steps
        self._width = width
        self._rng = rng
        self.steps = 0

    def plan(self, problems: Array) -> list[Path]:
        """The actions of the episode that earned most, for each problem."""
        require_count(
            "the number of problems", len(problems), 1, self._dynamics.size // self._width
        )
        known = [_Problem(self._budget) for _ in problems]
        branches = [[0] for _ in problems]
        while any(branches):
            self._round(problems, known, branches)
            branches = [
                each.branch_points(self._width - 1, self._rng) if each.steps_left else []
                for each in known
            ]
        self.steps += sum(self._budget - each.steps_left for each in known)
        return [each.best for each in known]

    def _round(self, problems: Array, known: list[_Problem], branches: list[list[int]]) -> None:
        dynamics, width = self._dynamics, self._width
        is_first = not known[0].untried
        playing = np.flatnonzero([bool(depths) for depths in branches])
        dynamics.done[:] = True
        dynamics.start(playing * width, np.asarray(problems, np.int64)[playing])
        walks = {n * width: known[n].walked[: max(branches[n])] for n in playing.tolist()}
        leaving = defaultdict(list)  # the rows that leave their walk at each depth
        for number in playing.tolist():
            for row, depth in enumerate(branches[number], number * width + 1):
                leaving[depth].append(row)
        paths: dict[int, Path] = {}
        totals = np.zeros(dynamics.size)
        depth = 0
        while not dynamics.done.all():
            rows = np.array(leaving[depth], np.int64)
            rows = rows[~dynamics.done[rows - rows % width]]
            dynamics.copy_rows(rows - rows % width, rows)
            totals[rows] = totals[rows - rows % width]
            paths.update({row: walks[row - row % width][:depth] for row in rows.tolist()})
            actions = np.zeros(dynamics.size, np.int64)
            for row, walk in walks.items():
                if depth < len(walk):
                    actions[row] = walk[depth]
                else:
                    dynamics.done[row] = True
            if not is_first:
                self._charge(known)
            self._choose(known, paths, actions)
            dynamics.advance(actions)
            totals += dynamics.reward
            for row in [row for row in paths if dynamics.done[row]]:
                known[row // width].note(paths.pop(row), totals[row])
            depth += 1

    def _charge(self, known: list[_Problem]) -> None:
        """Pay for a step in each live row, and give up the rows that cannot be paid for."""
        for row in np.flatnonzero(~self._dynamics.done).tolist():
            problem = known[row // self._width]
            if problem.steps_left:
                problem.steps_left -= 1
            else:
                self._dynamics.done[row] = True

    def _choose(self, known: list[_Problem], paths: dict[int, Path], actions: Array) -> None:
        """An untried action for each row that has left its walk."""
        dynamics = self._dynamics
        for row in [row for row in paths if dynamics.done[row]]:
            del paths[row]
        if not paths:
            return
        masks = [
            known[row // self._width].untried.setdefault(path, dynamics.mask[row].copy())
            for row, path in paths.items()
        ]
        rows = np.array(list(paths))
        chosen = self._actor(dynamics.observe(dynamics.observation, rows), np.array(masks))
        for row, mask, action in zip(rows.tolist(), masks, chosen.tolist(), strict=True):
            if not (0 <= action < len(mask) and mask[action]):
                action = int(self._rng.choice(np.flatnonzero(mask)))
            mask[action] = False
            actions[row] = action
            paths[row] += (action,)

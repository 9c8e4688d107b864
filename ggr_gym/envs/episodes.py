"""A batch of episodes that restart by themselves, on problems drawn from seeded streams."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.compiled import Array, kernel
from ggr_gym.envs.dynamics import Dynamics, Observation
from ggr_gym.errors import InputError, require_choice, require_count


class Ended(NamedTuple):
    """The episodes that a step ended, as they stood before their rows restarted."""

    rows: Array
    observation: Observation
    metrics: dict[str, Array]


class Episodes:
    """What the single, vector and SB3 views share. Nothing that it returns is used again."""

    def __init__(self, dynamics: Dynamics) -> None:
        self.dynamics = dynamics
        self.keys = list(dynamics.observation)
        self.listener: Callable[[Array, Array], None] | None = None
        """Is told the rewards and the ends of every step."""
        self.problems = np.zeros(dynamics.size, dtype=np.int64)
        self._all_rows = np.arange(dynamics.size)
        self._streams = _streams(None, dynamics.size)

    def reset(
        self, seed: int | Sequence[int | None] | None = None, options: dict[str, Any] | None = None
    ) -> None:
        """Row 0 under a seed is the single environment under that seed. A list seeds each row."""
        size = self.dynamics.size
        if isinstance(seed, Sequence):
            if len(seed) != size:
                raise InputError(f"give one seed, or {size} of them, not {len(seed)}")
            self._streams = np.concatenate([_streams(each, 1) for each in seed])
        elif seed is not None:
            self._streams = _streams(seed, size)
        for option in options or ():
            require_choice("reset option", option, ["problem"])
        if options:
            chosen = np.ravel(options["problem"]).tolist()
            if len(chosen) not in (1, size):
                raise InputError(f"give one problem, or {size} of them, not {len(chosen)}")
            for problem in chosen:
                require_count("problem", problem, 0, self.dynamics.problem_count - 1)
            self.problems[:] = chosen
            self.dynamics.start(self._all_rows, self.problems)
        else:
            self._restart(self._all_rows)

    def advance(self, actions: Array) -> None:
        """Step every row, and leave those that end as they are."""
        self.dynamics.step(actions)
        if self.listener:
            self.listener(self.dynamics.reward, self.dynamics.done)

    def step(self, actions: Any) -> tuple[Array, Array, Ended]:
        """Step every row and restart those that end. Returns rewards, ends, and what ended."""
        dynamics = self.dynamics
        actions = np.array(actions, dtype=np.int64).ravel()
        if len(actions) != dynamics.size:
            raise InputError(f"give {dynamics.size} actions, one for each row, not {len(actions)}")
        self.advance(actions)
        reward, done = dynamics.reward.copy(), dynamics.done.copy()
        rows = np.flatnonzero(done)
        ended = Ended(
            rows,
            {key: dynamics.observation[key][rows] for key in self.keys},
            {key: array[rows] for key, array in dynamics.metrics.items()},
        )
        if len(rows):
            self._restart(rows)
        return reward, done, ended

    def observe(self) -> Observation:
        return {key: self.dynamics.observation[key].copy() for key in self.keys}

    def _restart(self, rows: Array) -> None:
        _draw(self._streams, rows, self.dynamics.problem_count, self.problems)
        self.dynamics.start(rows, self.problems[rows])


def _streams(seed: int | None, count: int) -> Array:
    # Hashed, not seed + row: otherwise runs with seeds 0 and 1 would share all rows but one.
    return np.random.SeedSequence(seed).generate_state(count, dtype=np.uint64)


@kernel
def _draw(streams: Array, rows: Array, count: int, problems: Array) -> None:
    """Advance each row's SplitMix64 generator (Steele, Lea and Flood, 2014)."""
    for row in rows:
        streams[row] += np.uint64(0x9E3779B97F4A7C15)
        bits = streams[row]
        bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
        bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
        problems[row] = (bits ^ (bits >> np.uint64(31))) % np.uint64(count)

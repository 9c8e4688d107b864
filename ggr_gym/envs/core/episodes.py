"""A batch of episodes, on problems drawn from seeded streams."""

import reprlib
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.error import ResetNeeded

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.envs.core.dynamics import Dynamics, Observation
from ggr_gym.envs.core.rng import next_bits
from ggr_gym.envs.core.snapshots import Snapshot, is_intact, restore, sealed_row
from ggr_gym.errors import GGRError, InputError, require_choice, require_count

ANY = -1
"""In place of a problem: draw one."""
Seeds = int | Sequence[int | None] | None
_EVERY_ROW = slice(None)


class NotStartedError(GGRError, ResetNeeded):
    """An episode was used before its reset."""


class Ended(NamedTuple):
    """The episodes that a step ended, as they stood before their rows restarted."""

    rows: Array
    observation: Observation
    metrics: dict[str, Array]
    mask: Array
    problems: Array
    is_truncated: Array

    def observations(self) -> list[Observation]:
        """One for each episode. Filling them key by key is twice as quick as one by one."""
        found: list[Observation] = [{} for _ in range(len(self.rows))]
        for key, array in self.observation.items():
            for observation, own in zip(found, array, strict=True):
                observation[key] = own
        return found


class Episodes:
    """What the single, vector and SB3 views share. Nothing that it returns is used again."""

    def __init__(self, dynamics: Dynamics, max_steps: int | None = None, origin: str = "") -> None:
        """`origin` names the environment, so that another's snapshots can be refused."""
        if max_steps is not None:
            require_count("max_episode_steps", max_steps)
        self.dynamics = dynamics
        self._max_steps = max_steps
        self._origin = origin
        self.keys = list(dynamics.observation)
        self.listener: Callable[[Array, Array], None] | None = None
        """Is told the rewards and the ends of every step."""
        self.problems = np.full(dynamics.size, ANY, dtype=np.int64)
        self.truncated = np.zeros(dynamics.size, dtype=np.bool_)
        """The rows whose last step reached `max_steps`."""
        self.resets = 0
        """The calls of `reset` so far."""
        self._next = self.problems.copy()
        self._steps, self._run_left = np.zeros((2, dynamics.size), dtype=np.int64)
        self._all_rows = np.arange(dynamics.size)
        self._streams = _streams(None, dynamics.size)
        self._drawn = (
            dynamics.drawn_problems.start,
            len(dynamics.drawn_problems),
            dynamics.run_length,
        )
        self._has_started = False

    def reset(self, seed: Seeds = None, options: dict[str, Any] | None = None) -> Array:
        """Returns the rows that were reset: all, or those of `options["reset_mask"]`.

        Row 0 under a seed is the single environment under that seed. A list seeds each row, and a
        None in it leaves that row's stream as it is.
        """
        for option in options or ():
            require_choice("reset option", option, ["problem", "reset_mask"])
        rows = self._all_rows
        if options and "reset_mask" in options:
            chosen = np.asarray(options["reset_mask"])
            if chosen.dtype != np.bool_ or chosen.shape != rows.shape or not chosen.any():
                raise InputError(f"reset_mask must be {len(rows)} booleans, not all of them False")
            rows = rows[chosen]
        if options and "problem" in options:
            self._next[rows] = self._checked_problems(options["problem"], 0)[rows]
        if seed is not None:
            self._seed(seed, rows)
        self.resets += 1
        self.restart(rows)
        return rows

    def reseed(self, generator: np.random.Generator, rows: slice = _EVERY_ROW) -> None:
        streams = self._streams[rows]
        streams[:] = generator.integers(2**64, size=len(streams), dtype=np.uint64)
        self._run_left[rows] = 0

    def set_next(self, problems: Any) -> None:
        self._next[:] = self._checked_problems(problems, ANY)

    def restart(self, rows: Array) -> None:
        chosen = np.empty(len(rows), dtype=np.int64)
        _choose(self._streams, self._run_left, self._next, self._drawn, rows, self.problems, chosen)
        if self._max_steps:
            self._steps[rows] = 0
        self.dynamics.start(rows, chosen)

    def advance(self, actions: Array) -> None:
        """Step every row, and leave those that end as they are. It may overwrite `actions`."""
        if not self._has_started:
            self.require_started()
        self.dynamics.advance(actions)
        if self._max_steps:
            self._steps += 1
            self.truncated = self._steps == self._max_steps
        if self.listener:
            self.listener(self.dynamics.reward, self.dynamics.done)

    def step(self, actions: Any) -> tuple[Array, Array, Ended]:
        """Step every row and restart those that end. Returns rewards, terminations, what ended."""
        dynamics = self.dynamics
        self.advance(self.checked_actions(actions))
        reward = dynamics.reward.copy()
        done = dynamics.done.copy()
        rows = (done | self.truncated).nonzero()[0]
        ended = Ended(
            rows,
            self.observe(rows),
            {key: array[rows] for key, array in dynamics.metrics.items()},
            dynamics.mask.take(rows, 0),
            self.problems[rows],
            self.truncated[rows],
        )
        if len(rows):
            self.restart(rows)
        return reward, done, ended

    def observe(self, rows: Array | slice | int = _EVERY_ROW) -> Observation:
        return self.dynamics.observe(self.keys, rows)

    def expert_actions(self) -> Array:
        self.require_started()
        return self.dynamics.expert_actions()

    def get_state(self, row: int) -> Snapshot:
        self.require_started()
        numbers = self.problems, self._streams, self._run_left, self._steps
        about: Any = self._origin, row, *[array.item(row) for array in numbers]
        saved = sealed_row(self.dynamics, row, self.problems.item(row), about)
        return Snapshot._make([*about, saved])

    def set_state(self, row: int, state: Snapshot) -> None:
        self.check_state(row, state)
        self.restore(row, state)

    def check_state(self, row: int, state: Snapshot) -> None:
        if not isinstance(state, Snapshot):
            raise InputError(f"set_state takes what get_state gave, not {reprlib.repr(state)}")
        fix = "restore a state where it was taken, or in a like environment"
        if (state.origin, state.row) != (self._origin, row):
            raise InputError(
                f"that state is of row {state.row} of {state.origin}, and this is row {row} of "
                f"{self._origin}; {fix}"
            )
        if not is_intact(self.dynamics, state.problem, state[:-1], state.saved):
            raise InputError(f"that state is of another task, or has been changed; {fix}")

    def restore(self, row: int, state: Snapshot) -> None:
        """For a state that has passed `check_state`."""
        restore(self.dynamics, row, state.problem, state.saved)
        self.problems[row] = state.problem
        self._streams[row] = state.stream
        self._run_left[row] = state.run_left
        self._steps[row] = state.steps

    def copy_rows(self, sources: Any, targets: Any) -> tuple[Array, Array]:
        """Returns the rows as two int64 arrays of one length."""
        self.require_started()
        sources = checked_rows(sources, self.dynamics.size, "sources")
        targets = distinct(checked_rows(targets, self.dynamics.size, "targets"))
        if len(sources) == 1:
            sources = sources.repeat(len(targets))
        if len(sources) != len(targets):
            raise InputError(f"give one source, or one for each of the {len(targets)} targets")
        self.dynamics.copy_rows(sources, targets)
        counters = self.problems, self._next, self._streams, self._run_left, self._steps
        for array in (*counters, self.truncated):
            array[targets] = array[sources]
        return sources, targets

    def require_started(self) -> None:
        self._has_started = self._has_started or ANY not in self.problems
        if not self._has_started:
            raise NotStartedError("no episode has begun; call reset() first")

    def checked_actions(self, actions: Any) -> Array:
        return whole_actions(actions, self.dynamics.size)

    def _checked_problems(self, problems: Any, least: int) -> Array:
        chosen = self.dynamics.checked_problems(problems, least)
        size = self.dynamics.size
        if len(chosen) not in (1, size):
            raise InputError(f"give one problem, or {size} of them, not {len(chosen)}")
        return np.broadcast_to(chosen, size)

    def _seed(self, seed: int | Sequence[int | None], rows: Array) -> None:
        size = self.dynamics.size
        if isinstance(seed, Sequence | np.ndarray):
            if len(seed) != size:
                raise InputError(f"give one seed, or {size} of them, not {len(seed)}")
            for row in rows.tolist():
                if seed[row] is not None:
                    self._streams[row] = _streams(seed[row], 1)[0]
                    self._run_left[row] = 0
        else:
            self._streams[rows] = _streams(seed, size)[rows]
            self._run_left[rows] = 0


def whole_actions(actions: Any, count: int) -> Array:
    """A new int64 array. A fraction or a text would otherwise be cast to some other action."""
    given = np.asarray(actions).ravel()
    if len(given) != count:
        raise InputError(f"give {count} actions, one for each row, not {len(given)}")
    kind = given.dtype.kind
    if kind not in "iub" and not (kind == "f" and np.isfinite(given).all() and not any(given % 1)):
        raise InputError(f"an action is a whole number, not {reprlib.repr(actions)}")
    return given.astype(np.int64)


def checked_rows(rows: Any, size: int, name: str = "these") -> Array:
    given = np.ravel(rows)
    if len(given) and not (given.dtype.kind in "iu" and 0 <= given.min() <= given.max() < size):
        raise InputError(f"{name} must be rows from 0 to {size - 1}, not {reprlib.repr(rows)}")
    return given.astype(np.int64)


def distinct(rows: Array) -> Array:
    if np.bincount(rows).max(initial=0) > 1:
        raise InputError("a row is named twice; name each once")
    return rows


def _streams(seed: int | None, count: int) -> Array:
    if seed is not None:
        require_count("a seed", seed, 0)
    # Hashed, not seed + row: otherwise runs with seeds 0 and 1 would share all rows but one.
    return np.random.SeedSequence(seed).generate_state(count, dtype=np.uint64)


@kernel
def _choose(
    streams: Array,
    run_left: Array,
    asked: Array,
    drawn: tuple[int, int, int],
    rows: Array,
    problems: Array,
    chosen: Array,
) -> None:
    """Each row's next problem: the one asked for, another of the same run, or any."""
    first, count, run = drawn
    for index, row in enumerate(rows):
        if asked[row] != ANY:
            problems[row] = asked[row]
            asked[row] = ANY
            run_left[row] = 0
        else:
            low = first
            high = first + count
            if run_left[row]:
                start = problems[row] - problems[row] % run
                low = max(low, start)
                high = min(high, start + run)
            problems[row] = low + np.int64(next_bits(streams, row) % np.uint64(high - low))
            run_left[row] = (run_left[row] or run) - 1
        chosen[index] = problems[row]

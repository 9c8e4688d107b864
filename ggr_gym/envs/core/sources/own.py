"""An endless task from a user's function, `generator(index, split)`, for any family."""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Conventions, Dynamics
from ggr_gym.envs.core.sources.slots import EndlessSource
from ggr_gym.errors import InputError
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transduction import Transduction


def is_generator(task: object) -> bool:
    return callable(task) and not isinstance(task, Transduction | Transducer)


class OwnGenerator(EndlessSource):
    """It gives each row a batch of one, of the family's own `Dynamics`, on a task of one item."""

    digested = ("task",)

    def __init__(
        self, size: int, family: Callable[..., Dynamics], arguments: dict[str, Any], scored: bool
    ) -> None:
        super().__init__(size)
        self._family = family
        self._arguments = arguments
        self._scored = scored
        self.first = self._dynamics_of(0)
        self.rows = [self.first] * size

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        for row, problem in zip(rows.tolist(), problems.tolist(), strict=True):
            inner = self._dynamics_of(problem)
            if _spaces(inner) != _spaces(self.first):
                raise InputError(
                    f"the generator's problem {problem} needs other spaces than its problem 0; "
                    "raise the arguments that set the sizes until every problem fits"
                )
            inner.start(np.array([0]), np.array([problem % inner.problem_count]))
            self.rows[row] = inner

    def copy_rows(self, sources: Array, targets: Array) -> None:
        super().copy_rows(sources, targets)
        copies = [copy.deepcopy(self.rows[row]) for row in sources]
        for target, inner in zip(targets, copies, strict=True):
            self.rows[target] = inner

    def digest(self, problem: int) -> int:
        playing = np.flatnonzero(self.assigned == problem)
        inner = self.rows[playing[0]] if len(playing) else self._dynamics_of(problem)
        return inner.source.digest(0)

    def _dynamics_of(self, problem: int) -> Dynamics:
        made = self._arguments["task"](problem, self._arguments.get("split", "train"))
        dynamics = self._family(1, **{**self._arguments, "task": [made]})
        dynamics.set_conventions(Conventions(scored=self._scored))
        return dynamics


class Generated(Dynamics):
    """Steps the batches of an `OwnGenerator` one by one."""

    def __init__(self, size: int, source: OwnGenerator) -> None:
        first = source.first
        boxes: Any = first.observation_space.spaces
        super().__init__(size, source, boxes, int(first.action_space.n))
        self.rows = source.rows
        self.grouped_by = first.grouped_by
        self.ignored = first.ignored
        self.reveals = first.reveals
        self._metrics = {key: np.zeros(size, array.dtype) for key, array in first.metrics.items()}

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics

    def start(self, rows: Array, problems: Array) -> None:
        self.source.assign(rows, problems)
        for row in rows.tolist():
            self._show(row)

    def step(self, actions: Array) -> None:
        self.reward.fill(0)
        for row in np.flatnonzero(~self.done).tolist():
            self.rows[row].step(actions[row : row + 1])
            self._show(row)

    def expert_actions(self) -> Array:
        rows = zip(self.rows, self.done, strict=True)
        return np.array([0 if is_done else inner.expert_actions()[0] for inner, is_done in rows])

    def describe(self, row: int, action: int) -> str:
        return self.rows[row].describe(0, action)

    def show(self, row: int) -> str:
        return self.rows[row].show(0)

    def draw(self, row: int) -> Array:
        return self.rows[row].draw(0)

    def episode_arrays(self) -> list[Array]:
        return list(self._metrics.values())

    def save_row(self, row: int) -> tuple[bytes, ...]:
        return self.rows[row].save_row(0)

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        self.rows[row].restore_row(0, saved)
        self._show(row)

    def _show(self, row: int) -> None:
        inner = self.rows[row]
        for ours, theirs in (self.observation, inner.observation), (self._metrics, inner.metrics):
            for key, array in theirs.items():
                ours[key][row] = array[0]
        self.mask[row] = inner.mask[0]
        self.reward[row] = inner.reward[0]
        self.done[row] = inner.done[0]


def _spaces(dynamics: Dynamics) -> tuple[Any, ...]:
    return dynamics.action_space, dict(dynamics.observation_space.spaces)

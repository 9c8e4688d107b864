"""State merging: its arguments and spaces, around the compiled moves."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array
from ggr_gym.envs import machine_viewer
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.folding import NONE, Shape, new_machines
from ggr_gym.envs.quotient import moves, observing, problems
from ggr_gym.envs.quotient.state import KEEP, Settings, State, new_episodes
from ggr_gym.errors import require_choice, require_count, require_positive
from ggr_gym.tasks.merging import Merging
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.distance import DEFAULT_BETA
from ggr_gym.transducers.machine import State as Name
from ggr_gym.transducers.machine import Transducer

_METRICS = ("is_success", "states", "relative_err", "compression", "accuracy")


class Quotient(Dynamics):
    """docs/quotient.md describes the arguments, actions, observations and rewards."""

    def __init__(
        self,
        size: int,
        task: problems.Task = "mixed",
        split: Split = "train",
        *,
        hints: bool = True,
        beta: float = DEFAULT_BETA,
        error_price: float = 2.0,
        max_error: float | Sequence[float] | None = None,
        order: str = "visits",
        max_kept: int = 32,
        machines: int = 120,
        states: int | Sequence[int] = (3, 4, 5, 6),
        inputs: int | Sequence[int] = (2, 3),
        outputs: int | Sequence[int] = (2, 3, 4),
        copies: int = 4,
        traces: int | Sequence[int] = 16,
        max_length: int = 8,
        noise: float | Sequence[float] = 0.0,
    ) -> None:
        require_positive("error_price", error_price)
        require_choice("order", order, ["visits", "breadth"])
        require_count("max_kept", max_kept)
        self.problems, shape = problems.load(
            task,
            split,
            beta,
            max_error,
            machines=machines,
            states=states,
            inputs=inputs,
            outputs=outputs,
            copies=copies,
            traces=traces,
            max_length=max_length,
            noise=noise,
        )
        self.machines = new_machines(size, shape)
        super().__init__(size, len(self.problems), _boxes(shape, max_kept, hints), 1 + max_kept)
        self._pool = problems.encode(self.problems, beta)
        self._settings = Settings(float(error_price), order == "breadth")
        self.episodes = new_episodes(size)
        kept, usual = (np.zeros((size, n), np.int64) for n in (max_kept, shape.columns))
        self._state = State(self.episodes, kept, usual, self.mask, self.reward, self.done)
        arrays = {"hints": np.zeros((size, 0, observing.HINTS), np.float32), **self.observation}
        self._shown = observing.Shown(**arrays)

    @property
    def metrics(self) -> dict[str, Array]:
        return {name: self.episodes[name] for name in _METRICS}

    def start(self, rows: Array, problems: Array) -> None:
        moves.start(self._pool, self._settings, self.machines, self._state, rows, problems)
        observing.show_problem(self._pool, self._shown, rows, problems)
        observing.show_choices(self._pool, self.machines, self._state, self._shown)

    def step(self, actions: Array) -> None:
        moves.step(self._pool, self._settings, self.machines, self._state, actions)
        observing.show_choices(self._pool, self.machines, self._state, self._shown)

    def problem(self, row: int = 0) -> Merging:
        return self.problems[int(self.episodes[row].problem)]

    def classes(self, row: int = 0) -> list[list[Name]]:
        """The original states, grouped. Each group starts with the one that names it."""
        names = self.problem(row).table.states
        groups: dict[int, list[Name]] = defaultdict(list)
        for state, root in enumerate(self.observation["classes"][row, : len(names)].tolist()):
            groups[root].insert(0 if state == root else len(names), names[state])
        return list(groups.values())

    def machine(self, row: int = 0) -> Transducer:
        """The machine so far. A finished one fills a tree's gaps as the reward does."""
        table, classes = self.problem(row).table, self.observation["classes"][row]
        roots = np.flatnonzero(classes == np.arange(len(classes)))
        arcs = self.machines.arcs[row, roots]
        targets, labels = classes[arcs["target"]], arcs["label"]
        if self.done[row] and None not in table.columns:
            targets = np.where(labels == NONE, roots[:, None], targets)
            labels = np.where(labels == NONE, self._state.usual[row], labels)
        return table.machine(roots.tolist(), targets, labels)

    def describe(self, row: int, action: int) -> str:
        names, candidates = self.problem(row).table.states, self.observation["candidates"][row]
        frontier, chosen = (names[candidates[each, 0]] for each in (KEEP, action))
        return f"keep {frontier}" if action == KEEP else f"merge {frontier} into {chosen}"

    def show(self, row: int) -> str:
        return machine_viewer.show(self._title(row), self.machine(row), self._frontier(row))

    def draw(self, row: int) -> Array:
        return machine_viewer.draw(self._title(row), self.machine(row), self._frontier(row))

    def _title(self, row: int) -> str:
        episode = self.episodes[row]
        return f"{episode.classes} of {episode['size']} states left, {episode.kept} kept"

    def _frontier(self, row: int) -> list[Name]:
        frontier = self.episodes[row].frontier
        return [] if frontier == NONE else [self.problem(row).table.states[frontier]]


def _boxes(shape: Shape, max_kept: int, hints: bool) -> dict[str, Box]:
    most, large = max(shape.states, shape.labels), np.finfo(np.float32).max
    whole: Any = np.int16 if most < 2**15 else np.int32
    boxes: dict[str, Box] = {
        "edges": Box(NONE, most, (shape.states, 2 * shape.columns), whole),
        "weights": Box(0, large, (shape.states, shape.columns), np.float32),
        "classes": Box(NONE, most, (shape.states,), whole),
        "candidates": Box(NONE, most, (1 + max_kept, 1 + shape.columns), whole),
        "status": Box(0, large, (observing.STATUS,), np.float32),
    }
    if hints:
        boxes["hints"] = Box(0, 5, (1 + max_kept, observing.HINTS), np.float32)
    return boxes

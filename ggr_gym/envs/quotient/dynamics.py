"""State merging: its arguments and spaces, around the compiled moves."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array
from ggr_gym.envs import folded_view, folding, machine_viewer
from ggr_gym.envs.chance import ENDLESS
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.endless_machines import EndlessMachines, shape_of
from ggr_gym.envs.folding import NONE, Shape, new_machines
from ggr_gym.envs.machine_expert import TrueStates
from ggr_gym.envs.quotient import judging, moves, observing, problems
from ggr_gym.envs.quotient.state import KEEP, Settings, State, new_episodes
from ggr_gym.errors import InputError, require_choice, require_count, require_positive
from ggr_gym.tasks.merging import Generator, Merging
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.distance import DEFAULT_BETA
from ggr_gym.transducers.machine import State as Name
from ggr_gym.transducers.machine import Transducer

_METRICS = ("is_success", "states", "compression", "accuracy")


class Quotient(Dynamics):
    """Merges the states of a machine or of a tree of traces. `envs/reference` has its page."""

    def __init__(
        self,
        size: int,
        task: problems.Task = "mixed",
        split: Split = "train",
        *,
        hints: bool = True,
        folded: bool = False,
        reward: str = "progress",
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
        require_choice("reward", reward, ["progress", "score"])
        require_count("copies", copies, 1, 100)
        drawn: dict[str, Any] = {"states": states, "inputs": inputs, "outputs": outputs}
        drawn.update(traces=traces, max_length=max_length, noise=noise)
        self.problems: Sequence[Merging] = ()
        self._endless = None
        if isinstance(task, str) and task in problems.ENDLESS_TASKS:
            if max_error is not None:
                raise InputError("an endless task has no error budget; leave out max_error")
            is_sample, draw = task == "endless-traces", Generator(split, **drawn)
            made = self._endless = EndlessMachines(size, split, draw, copies * (not is_sample), 0)
            self._pool, shape = problems.endless_pool(made.tables, is_sample), made.shape
            self._exam = made.new_exam(max_kept) if is_sample else None
        else:
            self.problems, shape = problems.load(
                task, split, beta, max_error, machines=machines, copies=copies, **drawn
            )
            self._pool, self._exam = problems.encode(self.problems, beta), None
            if folded:  # the arguments set the least sizes, so that a user's problems share spaces
                draw = Generator(split, **drawn)
                shape = shape.covering(shape_of(draw, copies * (not self.problems[0].is_sample)))
        self.machines = new_machines(size, shape)
        boxes = _boxes(shape, max_kept, hints, folded)
        super().__init__(size, len(self.problems) or ENDLESS, boxes, 1 + max_kept)
        self._settings = Settings(float(error_price), order == "breadth")
        self._pays_score, self._true_states = reward == "score", TrueStates(size, shape.states)
        self.episodes = new_episodes(size)
        kept, usual = (np.zeros((size, n), np.int64) for n in (max_kept, shape.columns))
        self._state = State(self.episodes, kept, usual, self.mask, self.reward, self.done)
        views = observing.new_shown(self.observation), folded_view.new_view(self.observation)
        self._operands = self._pool, self._settings, self.machines, self._state, *views

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.episodes, *_METRICS, relative_err="error_ratio")

    def start(self, rows: Array, problems: Array) -> None:
        slots = self._deal(self._endless, rows, problems) if self._endless else problems
        moves.start(*self._operands, rows, slots)

    def step(self, actions: Array) -> None:
        was_running = ~self.done
        moves.step(*self._operands, actions)
        if self._endless and self._exam and self.done.any():
            judging.examine(self._endless.hidden, self._exam, self.machines, self._state)
        if self._pays_score:
            np.multiply(self.episodes["score"], was_running, out=self.reward)

    def expert_actions(self) -> Array:
        if self._endless:
            state_at = self._endless.hidden.state_at
        else:
            known = self.problems
            state_at = self._true_states.of(
                self.episodes["problem"], lambda n: (known[n].table, known[n].source)
            )
        actions = np.zeros(self.size, dtype=np.int64)
        judging.advise(self._pool, self._settings, self.machines, self._state, state_at, actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self.episodes, self._state.kept, *folding.row_arrays(self.machines)]

    def problem(self, row: int = 0) -> Merging:
        if not self._endless:
            return self.problems[int(self.episodes[row].problem)]
        goal = self._pool.goals[row]
        return Merging(self._endless.table(row), goal.is_sample, goal.max_error, goal.optimum)

    def classes(self, row: int = 0) -> list[list[Name]]:
        """The original states, grouped. Each group starts with the one that names it."""
        names = self.problem(row).table.states
        groups: dict[int, list[Name]] = defaultdict(list)
        for state, root in enumerate(self._roots(row).tolist()):
            groups[root].insert(0 if state == root else len(names), names[state])
        return list(groups.values())

    def machine(self, row: int = 0) -> Transducer:
        """The machine so far. A finished one fills a tree's gaps as the reward does."""
        table, classes = self.problem(row).table, self._roots(row)
        roots = np.flatnonzero(classes == np.arange(len(classes)))
        arcs = self.machines.arcs[row, roots]
        targets, labels = classes.take(arcs["target"], mode="clip"), arcs["label"]
        if self.done[row] and None not in table.columns:
            targets = np.where(labels == NONE, roots[:, None], targets)
            labels = np.where(labels == NONE, self._state.usual[row], labels)
        return table.machine(roots.tolist(), targets, labels)

    def describe(self, row: int, action: int) -> str:
        names, kept = self.problem(row).table.states, self._state.kept[row]
        frontier = names[self.episodes[row].frontier]
        return (
            f"keep {frontier}"
            if action == KEEP
            else f"merge {frontier} into {names[kept[action - 1]]}"
        )

    def show(self, row: int) -> str:
        return machine_viewer.show(self._title(row), self.machine(row), self._frontier(row))

    def draw(self, row: int) -> Array:
        return machine_viewer.draw(self._title(row), self.machine(row), self._frontier(row))

    def _deal(self, endless: EndlessMachines, rows: Array, chosen: Array) -> Array:
        endless.deal(rows, chosen)
        problems.set_goals(self._pool.goals, endless.hidden.facts, rows)
        return rows

    def _roots(self, row: int) -> Array:
        """The state that each original one is now part of."""
        roots: Array = self.machines.nodes["parent"][row, : self.episodes[row]["size"]]
        while not np.array_equal(roots[roots], roots):
            roots = roots[roots]
        return roots

    def _title(self, row: int) -> str:
        episode = self.episodes[row]
        return f"{episode.classes} of {episode['size']} states left, {episode.kept} kept"

    def _frontier(self, row: int) -> list[Name]:
        frontier = self.episodes[row].frontier
        return [] if frontier == NONE else [self.problem(row).table.states[frontier]]


def _boxes(shape: Shape, max_kept: int, hints: bool, folded: bool) -> dict[str, Box]:
    most, large = max(shape.states, shape.labels), np.finfo(np.float32).max
    whole: Any = np.int16 if most < 2**15 else np.int32
    boxes: dict[str, Box] = {
        "edges": Box(NONE, most, (shape.states, 2 * shape.columns), whole),
        "weights": Box(0, large, (shape.states, shape.columns), np.float32),
        "classes": Box(NONE, most, (shape.states,), whole),
        "candidates": Box(NONE, most, (1 + max_kept, 1 + shape.columns), whole),
    }
    if folded:
        boxes = folded_view.boxes(shape, max_kept)
    boxes["status"] = Box(0, large, (observing.STATUS,), np.float32)
    if hints:
        boxes["hints"] = Box(0, 5, (1 + max_kept, observing.HINTS), np.float32)
    return boxes

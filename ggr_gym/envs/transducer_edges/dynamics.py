"""The edges environment: its arguments and spaces, around the compiled moves."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, records
from ggr_gym.envs import folded_view, folding, machine_viewer
from ggr_gym.envs.chance import ENDLESS
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.endless_machines import EndlessMachines, shape_of
from ggr_gym.envs.folding import NONE
from ggr_gym.envs.machine_expert import TrueStates
from ggr_gym.envs.transducer_edges import judging, moves, problems, viewer
from ggr_gym.errors import InputError, require_choice, require_positive
from ggr_gym.tasks.merging import Generator
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.distance import DEFAULT_BETA
from ggr_gym.transducers.machine import Arc, Transducer
from ggr_gym.transducers.weighted import Trace, Weighted


class TransducerEdges(Dynamics):
    """Fills in a machine's edges, to fit traces. `envs/reference` has its page."""

    def __init__(
        self,
        size: int,
        task: problems.Task = "random",
        split: Split = "train",
        *,
        hints: bool = True,
        folded: bool = False,
        reward: str = "progress",
        beta: float = DEFAULT_BETA,
        machines: int = 120,
        states: int | Sequence[int] = (2, 3, 4, 5),
        inputs: int | Sequence[int] = (2, 3),
        outputs: int | Sequence[int] = (2, 3),
        traces: int | Sequence[int] = 30,
        max_length: int = 10,
        noise: float | Sequence[float] = 0.0,
    ) -> None:
        require_choice("reward", reward, ["progress", "score"])
        if beta != 0:
            require_positive("beta", beta)
        drawn: dict[str, Any] = {"states": states, "inputs": inputs, "outputs": outputs}
        drawn.update(traces=traces, max_length=max_length, noise=noise)
        draw, self._endless = Generator(split, **drawn), None
        self.samples: list[problems.Sample] = []
        if task == "endless":
            if not folded:
                raise InputError(
                    "an endless task is shown only as a folded machine; add folded=True"
                )
            made = self._endless = EndlessMachines(size, split, draw, 0, beta)
            self.shape, self._tables, self._exam = (
                made.shape,
                made.tables,
                made.new_exam(made.states),
            )
            self._sizes = np.zeros(size, np.int64)
        else:
            source = problems.load(task, split, beta, machines, **drawn)
            self.samples, self.shape, self._shown = source.samples, source.shape, source.shown
            self._tables = folding.pool([sample.tree for sample in self.samples])
            self._sizes = np.array([sample.states for sample in self.samples])
            if folded:  # the arguments set the least sizes, so that a user's problems share spaces
                self.shape = self.shape.covering(shape_of(draw, 0))
        most_states = max(draw.states)
        actions = most_states * self.shape.labels
        boxes = _boxes(self.shape, draw, actions, hints, folded)
        super().__init__(size, len(self.samples) or ENDLESS, boxes, actions)

        self._machines = folding.new_machines(size, self.shape)
        self._pays_score, self._true_states = reward == "score", TrueStates(size, self.shape.states)
        counters = dict.fromkeys(["problem", "states", "unused", "state", "column"], int)
        figures = dict.fromkeys(["charged", "error_ratio", "score"], float)
        self._episodes = records(size, is_success=bool, unscored=bool, **figures, **counters)
        self._state = moves.State(
            self._episodes,
            np.zeros((size, most_states), np.int64),
            self.observation["edges"],
            self.observation["status"],
            self.observation.get("hints", np.zeros((size, 0, moves.HINTS), np.float32)),
            self.mask,
            self.reward,
            self.done,
            folded_view.new_view(self.observation),
        )

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._episodes, "is_success", relative_err="error_ratio")

    def start(self, rows: Array, problems: Array) -> None:
        if self._endless:
            self._endless.deal(rows, problems)
            self._sizes[:], problems = self._endless.hidden.facts["states"], rows
        elif "inputs" in self.observation:
            self.observation["inputs"][rows] = self._shown[problems, 0]
            self.observation["outputs"][rows] = self._shown[problems, 1]
        moves.start(self._tables, self._sizes, self._machines, self._state, rows, problems)

    def step(self, actions: Array) -> None:
        was_running = ~self.done
        moves.step(self._tables, self._machines, self._state, actions)
        if self._endless and self.done.any():
            judging.examine(self._endless.hidden, self._exam, self._machines, self._state)
        if self._pays_score:
            np.multiply(self._episodes["score"], was_running, out=self.reward)

    def expert_actions(self) -> Array:
        if self._endless:
            state_at = self._endless.hidden.state_at
        else:
            known = self.samples
            state_at = self._true_states.of(
                self._episodes["problem"], lambda n: (known[n].tree, known[n].source)
            )
        actions = np.zeros(self.size, dtype=np.int64)
        judging.advise(self._machines, self._state, state_at, actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self._episodes, self._state.roots, *folding.row_arrays(self._machines)]

    def open_edge(self, row: int = 0) -> tuple[int, int]:
        """The state and the column of the edge to decide."""
        return int(self._episodes[row].state), int(self._episodes[row].column)

    def machine(self, row: int = 0) -> Transducer:
        """The edges decided so far."""
        edges = self.observation["edges"][row].tolist()
        arcs = [
            self._arc(row, state, column, target, label)
            for state, each in enumerate(edges)
            for column, (target, label) in enumerate(zip(each[::2], each[1::2], strict=True))
            if target != NONE
        ]
        return Transducer(arcs, 0)

    def describe(self, row: int, action: int) -> str:
        arc = self._arc(row, *self.open_edge(row), *divmod(int(action), self.shape.labels))
        return f"write {arc.output[0]} and go to {arc.target}"

    def show(self, row: int) -> str:
        built = machine_viewer.show(self._title(row), self.machine(row), self._marked(row))
        return "\n".join([built, "some of the traces:", *viewer.lines(self._traces(row))])

    def draw(self, row: int) -> Array:
        return viewer.draw(
            self._title(row), self.machine(row), self._marked(row), self._traces(row)
        )

    def _tree(self, row: int) -> Weighted:
        slot = self._episodes[row].problem
        return self._endless.table(row) if self._endless else self.samples[slot].tree

    def _traces(self, row: int) -> Sequence[Trace]:
        slot = self._episodes[row].problem
        return viewer.branches(self._tree(row)) if self._endless else self.samples[slot].traces

    def _arc(self, row: int, state: int, column: int, target: int, label: int) -> Arc:
        tree = self._tree(row)
        seen = tree.labels[column]
        output = seen[label] if label < len(seen) else None
        return Arc(state, tree.columns[column], output or (f"unseen{label}",), target)

    def _title(self, row: int) -> str:
        episode = self._episodes[row]
        token = self._tree(row).columns[episode.column]
        task = "" if self.done[row] else f"; what does state {episode.state} do on {token}?"
        problem = "" if self._endless else f"problem {episode.problem}, "
        return f"{problem}{episode.states} states, error {episode.charged:.3f}{task}"

    def _marked(self, row: int) -> list[int]:
        return [] if self.done[row] else [self.open_edge(row)[0]]


def _boxes(
    shape: folding.Shape, draw: Generator, actions: int, hints: bool, folded: bool
) -> dict[str, Box]:
    states = max(draw.states)
    most, lines = max(states, *shape[1:]), (max(draw.counts), draw.max_length)
    sample = {key: Box(NONE, most, lines, np.int16) for key in ("inputs", "outputs")}
    boxes: dict[str, Box] = {
        **(folded_view.boxes(shape, states) if folded else sample),
        "edges": Box(NONE, most, (states, 2 * shape.columns), np.int16),
        "status": Box(0, np.finfo(np.float32).max, (moves.STATUS,), np.float32),
    }
    if hints:
        boxes["hints"] = Box(0, 5, (actions, moves.HINTS), np.float32)
    return boxes

"""The edges environment: its arguments and spaces, around the compiled moves."""

from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, records
from ggr_gym.envs import folding, machine_viewer
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.folding import NONE
from ggr_gym.envs.transducer_edges import moves, problems
from ggr_gym.tasks.merging import Task
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.distance import DEFAULT_BETA
from ggr_gym.transducers.machine import Arc, Transducer


class TransducerEdges(Dynamics):
    """docs/transducer-edges.md describes the arguments, actions, observations and rewards."""

    def __init__(
        self,
        size: int,
        task: Task = "random",
        split: Split = "train",
        *,
        hints: bool = True,
        beta: float = DEFAULT_BETA,
        machines: int = 120,
        states: int | Sequence[int] = (2, 3, 4, 5),
        inputs: int | Sequence[int] = (2, 3),
        outputs: int | Sequence[int] = (2, 3),
        traces: int | Sequence[int] = 30,
        max_length: int = 10,
        noise: float | Sequence[float] = 0.0,
    ) -> None:
        source = problems.load(
            task,
            split,
            beta,
            machines,
            states=states,
            inputs=inputs,
            outputs=outputs,
            traces=traces,
            max_length=max_length,
            noise=noise,
        )
        self.samples, self.shape = source.samples, source.shape
        actions, most = source.states * self.shape.labels, max(source.states, *self.shape[1:])
        boxes: dict[str, Box] = {
            "inputs": Box(NONE, most, source.shown.shape[2:], np.int16),
            "outputs": Box(NONE, most, source.shown.shape[2:], np.int16),
            "edges": Box(NONE, most, (source.states, 2 * self.shape.columns), np.int16),
            "status": Box(0, np.finfo(np.float32).max, (moves.STATUS,), np.float32),
        }
        if hints:
            boxes["hints"] = Box(0, 5, (actions, moves.HINTS), np.float32)
        super().__init__(size, len(self.samples), boxes, actions)

        self._shown = source.shown
        self._tables = folding.pool([sample.tree for sample in self.samples])
        self._sizes = np.array([sample.states for sample in self.samples])
        self._machines = folding.new_machines(size, self.shape)
        counters = dict.fromkeys(["problem", "states", "unused", "state", "column"], int)
        self._episodes = records(
            size, charged=float, relative_err=float, is_success=bool, **counters
        )
        self._state = moves.State(
            self._episodes,
            np.zeros((size, source.states), np.int64),
            self.observation["edges"],
            self.observation["status"],
            self.observation.get("hints", np.zeros((size, 0, moves.HINTS), np.float32)),
            self.mask,
            self.reward,
            self.done,
        )

    @property
    def metrics(self) -> dict[str, Array]:
        return {name: self._episodes[name] for name in ("is_success", "relative_err")}

    def start(self, rows: Array, problems: Array) -> None:
        self.observation["inputs"][rows] = self._shown[problems, 0]
        self.observation["outputs"][rows] = self._shown[problems, 1]
        moves.start(self._tables, self._sizes, self._machines, self._state, rows, problems)

    def step(self, actions: Array) -> None:
        moves.step(self._tables, self._machines, self._state, actions)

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
        first = self.samples[self._episodes[row].problem].traces[:5]
        traces = [f"  {' '.join(text)} ↦ {' '.join(output)}" for text, output in first]
        built = machine_viewer.show(self._title(row), self.machine(row), self._marked(row))
        return "\n".join([built, "some of the traces:", *traces])

    def draw(self, row: int) -> Array:
        return machine_viewer.draw(self._title(row), self.machine(row), self._marked(row))

    def _arc(self, row: int, state: int, column: int, target: int, label: int) -> Arc:
        tree = self.samples[self._episodes[row].problem].tree
        seen = tree.labels[column]
        output = seen[label] if label < len(seen) else None
        return Arc(state, tree.columns[column], output or (f"unseen{label}",), target)

    def _title(self, row: int) -> str:
        episode = self._episodes[row]
        token = self.samples[episode.problem].tree.columns[episode.column]
        task = "" if self.done[row] else f"; what does state {episode.state} do on {token}?"
        return (
            f"problem {episode.problem}, {episode.states} states, error {episode.charged:.3f}{task}"
        )

    def _marked(self, row: int) -> list[int]:
        return [] if self.done[row] else [self.open_edge(row)[0]]

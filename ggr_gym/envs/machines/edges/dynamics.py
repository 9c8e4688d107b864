"""Filling in a machine's edges, as an MDP around the compiled moves."""

from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, Bound
from ggr_gym.envs.dynamics import Dynamics, Part, boxes_of
from ggr_gym.envs.machines import folding
from ggr_gym.envs.machines import viewer as machine_viewer
from ggr_gym.envs.machines.edges import judging, moves, viewer
from ggr_gym.envs.machines.edges.problems import Sample
from ggr_gym.envs.machines.edges.sources import SampleSource
from ggr_gym.envs.machines.folding import NONE
from ggr_gym.transducers.machine import Arc, Transducer
from ggr_gym.transducers.weighted import Weighted


class EdgeFilling(Dynamics):
    """Fills in the edges of a machine of up to `states` states, to fit traces."""

    source: SampleSource

    def __init__(
        self, size: int, source: SampleSource, parts: Sequence[Part], states: int, pays_score: bool
    ) -> None:
        self.shape = shape = source.shape
        boxes = boxes_of(
            parts,
            edges=Box(NONE, max(states, *shape[1:]), (states, 2 * shape.columns), np.int16),
            status=Box(0, np.finfo(np.float32).max, (moves.STATUS,), np.float32),
        )
        super().__init__(size, source, boxes, states * shape.labels)
        self.samples = source.samples
        self.pays_score = pays_score
        self.machines = folding.new_machines(size, shape)
        self.episodes = moves.new_episodes(size)
        self.kept = np.zeros((size, states), np.int64)
        shown = self.observation["edges"], self.observation["status"], self.mask
        self.state = moves.State(self.episodes, self.kept, *shown, self.reward, self.done)
        self._actions = np.zeros(size, np.int64)
        moved = self.machines, self.state, self._actions
        self._step = Bound(moves.step, source.tables, pays_score, *moved)
        self._examine = source.examiner(self)
        self._shows = [part.attach(self) for part in parts]

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.episodes, "is_success", relative_err="error_ratio")

    def start(self, rows: Array, problems: Array) -> None:
        slots = self.source.deal(rows, problems)
        moves.start(self.source.tables, self.source.sizes, self.machines, self.state, rows, slots)
        for show in self._shows:
            show()

    def step(self, actions: Array) -> None:
        self._actions[:] = actions
        any_finished = self._step()
        if any_finished and self._examine:
            self._examine()
        for show in self._shows:
            show()

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        judging.advise(self.machines, self.state, self.source.true_states(), actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self.episodes, self.kept, *folding.row_arrays(self.machines)]

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        super().restore_row(row, saved)
        self.episodes["problem"][row] = self.source.slots[row]

    def open_edge(self, row: int = 0) -> tuple[int, int]:
        """The state and the column of the edge to decide."""
        return int(self.episodes[row].state), int(self.episodes[row].column)

    def machine(self, row: int = 0) -> Transducer:
        """The edges decided so far."""
        edges = self.observation["edges"][row].tolist()
        tree = self._sample(row).tree
        arcs = [
            _arc(tree, state, column, target, label)
            for state, each in enumerate(edges)
            for column, (target, label) in enumerate(zip(each[::2], each[1::2], strict=True))
            if target != NONE
        ]
        return Transducer(arcs, 0)

    def describe(self, row: int, action: int) -> str:
        arc = _arc(
            self._sample(row).tree, *self.open_edge(row), *divmod(int(action), self.shape.labels)
        )
        return f"write {arc.output[0]} and go to {arc.target}"

    def show(self, row: int) -> str:
        built = machine_viewer.show(self._title(row), self.machine(row), self._marked(row))
        return "\n".join([built, "some of the traces:", *viewer.lines(self._sample(row).traces)])

    def draw(self, row: int) -> Array:
        return viewer.draw(
            self._title(row), self.machine(row), self._marked(row), self._sample(row).traces
        )

    def _sample(self, row: int) -> Sample:
        return self.source.sample(int(self.source.slots[row]))

    def _title(self, row: int) -> str:
        episode = self.episodes[row]
        token = self._sample(row).tree.columns[episode.column]
        task = "" if self.done[row] else f"; what does state {episode.state} do on {token}?"
        problem = self.source.title(episode.problem)
        return f"{problem}{episode.states} states, error {episode.charged:.3f}{task}"

    def _marked(self, row: int) -> list[int]:
        return [] if self.done[row] else [self.open_edge(row)[0]]


def _arc(tree: Weighted, state: int, column: int, target: int, label: int) -> Arc:
    seen = tree.labels[column]
    output = seen[label] if label < len(seen) else None
    return Arc(state, tree.columns[column], output or (f"unseen{label}",), target)

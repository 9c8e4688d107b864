"""State merging, as an MDP around the compiled moves."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, Bound
from ggr_gym.envs.dynamics import Dynamics, Part, boxes_of
from ggr_gym.envs.machines import folding, viewer
from ggr_gym.envs.machines.folding import NONE, new_machines
from ggr_gym.envs.machines.merging import judging, moves
from ggr_gym.envs.machines.merging.observing import STATUS
from ggr_gym.envs.machines.merging.sources import MergingSource
from ggr_gym.envs.machines.merging.state import KEEP, Settings, State, new_episodes
from ggr_gym.tasks.merging import Merging
from ggr_gym.transducers.machine import State as Name
from ggr_gym.transducers.machine import Transducer

_METRICS = ("is_success", "states", "compression", "accuracy")


class StateMerging(Dynamics):
    """Merges the states of a machine, or of a tree of traces."""

    source: MergingSource

    def __init__(
        self,
        size: int,
        source: MergingSource,
        parts: Sequence[Part],
        settings: Settings,
        max_kept: int,
    ) -> None:
        self.machines = new_machines(size, source.shape)
        status = Box(0, np.finfo(np.float32).max, (STATUS,), np.float32)
        super().__init__(size, source, boxes_of(parts, status=status), 1 + max_kept)
        self.problems = source.problems
        self.settings = settings
        self.episodes = new_episodes(size)
        self.kept = np.zeros((size, max_kept), np.int64)
        usual = np.zeros((size, source.shape.columns), np.int64)
        shown = self.observation["status"], self.mask, self.reward, self.done
        self.state = State(self.episodes, self.kept, usual, *shown)
        self._operands = source.pool, settings, self.machines, self.state
        self._actions = np.zeros(size, np.int64)
        self._step = Bound(moves.step, *self._operands, self._actions)
        self._examine = source.examiner(self)
        self._shows = [part.attach(self) for part in parts]

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self.episodes, *_METRICS, relative_err="error_ratio")

    def start(self, rows: Array, problems: Array) -> None:
        moves.start(*self._operands, rows, self.source.deal(rows, problems))
        for show in self._shows:
            show()

    def step(self, actions: Array) -> None:
        self._actions[:] = actions
        any_ended = self._step()
        if any_ended and self._examine:
            self._examine()
        for show in self._shows:
            show()

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        judging.advise(*self._operands, self.source.true_states(), actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return [self.episodes, self.kept, self.state.usual, *folding.row_arrays(self.machines)]

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        super().restore_row(row, saved)
        self.episodes["problem"][row] = self.source.slots[row]

    def problem(self, row: int = 0) -> Merging:
        return self.source.problem(int(self.source.slots[row]))

    def classes(self, row: int = 0) -> list[list[Name]]:
        """The original states, grouped. Each group starts with the one that names it."""
        names = self.problem(row).table.states
        groups: dict[int, list[Name]] = defaultdict(list)
        for state, root in enumerate(self._roots(row).tolist()):
            groups[root].insert(0 if state == root else len(names), names[state])
        return list(groups.values())

    def machine(self, row: int = 0) -> Transducer:
        """The machine so far. A finished one fills a tree's gaps as the reward does."""
        table = self.problem(row).table
        classes = self._roots(row)
        roots = np.flatnonzero(classes == np.arange(len(classes)))
        arcs = self.machines.arcs[row, roots]
        targets = classes.take(arcs["target"], mode="clip")
        labels = arcs["label"]
        if self.done[row] and None not in table.columns:
            targets = np.where(labels == NONE, roots[:, None], targets)
            labels = np.where(labels == NONE, self.state.usual[row], labels)
        return table.machine(roots.tolist(), targets, labels)

    def describe(self, row: int, action: int) -> str:
        names = self.problem(row).table.states
        kept = self.state.kept[row]
        frontier = names[self.episodes[row].frontier]
        return (
            f"keep {frontier}"
            if action == KEEP
            else f"merge {frontier} into {names[kept[action - 1]]}"
        )

    def show(self, row: int) -> str:
        return viewer.show(self._title(row), self.machine(row), self._frontier(row))

    def draw(self, row: int) -> Array:
        return viewer.draw(self._title(row), self.machine(row), self._frontier(row))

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

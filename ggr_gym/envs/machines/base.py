"""What the two environments that build a machine share, around their compiled moves."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound
from ggr_gym.envs.core.dynamics import Dynamics, ObservationPart
from ggr_gym.envs.machines.folding import Machines
from ggr_gym.envs.machines.generator import EndlessMachines
from ggr_gym.envs.machines.reward import RewardWeights


class MachineBuilding(Dynamics):
    machines: Machines
    episodes: Array
    kept: Array
    """By row, the node of each state that the agent has kept or used."""
    state: Any

    @abstractmethod
    def begin(self, rows: Array, slots: Array) -> None: ...

    def start(self, rows: Array, problems: Array) -> None:
        self.begin(rows, self.source.assign(rows, problems))
        for show in self._shows:
            show()

    def step(self, actions: Array) -> None:
        self._actions[:] = actions
        any_ended = self._step()
        if any_ended and self._examine:
            self._examine()
        for show in self._shows:
            show()

    def episode_arrays(self) -> list[Array]:
        nodes, arcs, votes, surprise, *_ = self.machines
        return [self.episodes, self.kept, nodes, arcs, votes, surprise]

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        super().restore_row(row, saved)
        self.episodes["problem"][row] = self.source.slots[row]

    def _bind(
        self, parts: Sequence[ObservationPart], step: Callable[..., bool], *operands: Any
    ) -> None:
        """`step` takes these operands, and then the machines, the state and the actions."""
        self._actions = np.zeros(self.size, np.int64)
        self._step = Bound(step, *operands, self.machines, self.state, self._actions)
        self._shows = [part.attach(self) for part in parts]
        self._examine: Bound | None = None

    def _score_against(
        self,
        source: EndlessMachines,
        score_against_hidden: Callable[..., None],
        weights: RewardWeights,
    ) -> None:
        """From now on, each finished machine is compared with the one that gave its traces."""
        comparison = source.new_comparison(self.kept.shape[1])
        self._examine = Bound(
            score_against_hidden, source.hidden, comparison, weights, self.machines, self.state
        )

"""A pool of problems for either of the two machine environments."""

from collections.abc import Sequence

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.sources import Pooled
from ggr_gym.envs.machines.folding import NONE, Shape
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transducers.weighted import Weighted


class ListedMachines(Pooled):
    """A pool of tables, each with the machine that gave its traces, where that is known."""

    def __init__(
        self, size: int, shape: Shape, known: Sequence[tuple[Weighted, Transducer | None]]
    ) -> None:
        super().__init__(size, len(known))
        self.shape = shape
        self._known = known
        self._state_at = np.full((size, shape.states), NONE, np.int32)
        self._traced = np.full(size, NONE)

    def true_states(self) -> Array:
        """For each row, the true machine's state at each node, or NONE where that is unknown."""
        for row in np.flatnonzero(self.slots != self._traced):
            tree, machine = self._known[self.slots[row]]
            self._state_at[row] = NONE
            self._traced[row] = self.slots[row]
            if machine:
                numbers = {s: n for n, s in enumerate(machine.states)}
                at = {0: machine.start}
                for node, column, child, *_ in tree.votes.tolist():  # parents come first
                    at[child] = machine.moves[at[node]][str(tree.columns[column])].target
                self._state_at[row, list(at)] = [numbers[state] for state in at.values()]
        return self._state_at

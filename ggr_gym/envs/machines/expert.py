"""What the experts of the two machine environments share: which kept state the frontier one is."""

import math
from collections.abc import Sequence

import numpy as np

from ggr_gym.compilation.kernels import Array, jitable
from ggr_gym.envs.core.sources import Pooled
from ggr_gym.envs.machines.folding import CONFLICT_SURPRISE, NONE, TIE, Machines, Shape, try_fold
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


@jitable
def likeliest(
    machines: Machines, row: int, kept: Array, frontier: int, state_at: Array, must_merge: bool
) -> int:
    """The place in `kept` of the state that the frontier one is, or NONE if it is a new one.

    That is read from `state_at` where it says, and otherwise judged by the evidence of the traces.
    """
    for place, node in enumerate(kept):
        if node != NONE and state_at[node] == state_at[frontier] != NONE:
            return place
    if state_at[frontier] != NONE and not must_merge:
        return NONE
    best = NONE
    most = -math.inf if must_merge else -2 * TIE
    for place, node in enumerate(kept):
        if node != NONE:
            outcome = try_fold(machines, row, node, frontier, math.inf)
            evidence = outcome.surprise - CONFLICT_SURPRISE * outcome.conflicts
            if evidence > most + TIE:
                best, most = place, evidence
    return best

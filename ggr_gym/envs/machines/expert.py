"""What the experts of the two machine environments share: which kept state the frontier one is."""

import math
from collections.abc import Callable

import numpy as np

from ggr_gym.compilation.kernels import Array, jitable
from ggr_gym.envs.machines.folding import CONFLICT_SURPRISE, NONE, TIE, Machines, try_fold
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transducers.weighted import Weighted


class TrueStates:
    """For a pool of prefix trees: the source machine's state at each node, found when asked for."""

    def __init__(self, size: int, nodes: int) -> None:
        self._state_at = np.full((size, nodes), NONE, np.int32)
        self._problems = np.full(size, NONE)

    def of(
        self, problems: Array, source: Callable[[int], tuple[Weighted, Transducer | None]]
    ) -> Array:
        """A row for each problem, which is all NONE where the source is unknown."""
        for row in np.flatnonzero(problems != self._problems):
            tree, machine = source(int(problems[row]))
            self._state_at[row] = NONE
            self._problems[row] = problems[row]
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

"""What the experts of the two machine environments share: which kept state the frontier one is."""

import math

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.envs.machines.folding import CONFLICT_SURPRISE, NONE, TIE, Machines, try_fold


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

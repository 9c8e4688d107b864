"""The expert, which knows the states of the hidden machine."""

import math

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.envs.machines.expert import likeliest
from ggr_gym.envs.machines.folding import NONE, Machines, try_fold
from ggr_gym.envs.quotient.problems import Pool
from ggr_gym.envs.quotient.state import Episode, Settings, State
from ggr_gym.transducers.learning.hypotheses import KEEP


@kernel
def choose_actions(
    pool: Pool,
    settings: Settings,
    machines: Machines,
    state: State,
    state_at: Array,
    actions: Array,
) -> None:
    for row in range(len(actions)):
        episode = state.episodes[row]
        kept = state.kept[row, : episode.kept]
        must_merge = not state.mask[row, KEEP]
        place = NONE
        if state.done[row] or episode.frontier == NONE:
            pass
        elif pool.goals[episode.problem].is_sample and episode.budget:
            place = likeliest(machines, row, kept, episode.frontier, state_at[row], must_merge)
        else:
            price = settings.error_price / pool.tables.problems[episode.problem].baseline
            place = _most_rewarding(machines, row, kept, episode, price, must_merge)
        actions[row] = 1 + place


@jitable
def _most_rewarding(
    machines: Machines, row: int, kept: Array, episode: Episode, price: float, must_merge: bool
) -> int:
    """A merge with no conflict, or else the one that pays best within the budget."""
    best = NONE
    most = -math.inf if must_merge else 0.0
    for place, node in enumerate(kept):
        outcome = try_fold(machines, row, node, episode.frontier, math.inf)
        gain = outcome.saved / max(1, episode.size - 1) - price * outcome.cost
        if not outcome.conflicts:
            gain += 1
        elif episode.cost + outcome.cost >= episode.budget:
            gain -= 1
        if gain > most:
            best, most = place, gain
    return best

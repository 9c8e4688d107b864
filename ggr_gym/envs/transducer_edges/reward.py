"""The bounds of the reward, and the score of a finished machine."""

from ggr_gym.compilation.kernels import kernel
from ggr_gym.envs.machines.folding import NONE, Machines, usual_label
from ggr_gym.envs.machines.generator import Comparison, Hidden, agreement
from ggr_gym.envs.machines.reward import RewardWeights
from ggr_gym.envs.transducer_edges.state import State

WORST_ERROR = 4.0
FORFEIT = -WORST_ERROR - 1


@kernel
def score_against_hidden(
    hidden: Hidden, comparison: Comparison, weights: RewardWeights, machines: Machines, state: State
) -> None:
    """Score each machine that was just finished against the one that gave its traces.

    An edge that no trace reaches stays in its state, and writes its input's most common output.
    """
    for row in range(len(state.episodes)):
        episode, edges = state.episodes[row], state.edges[row]
        if not episode.unscored:
            continue
        episode.unscored = False
        for column in range(machines.arcs.shape[2]):
            usual = usual_label(machines.surprise[row, column])
            for source in range(episode.states):
                target, label = edges[source, 2 * column], edges[source, 2 * column + 1]
                comparison.targets[source, column] = source if target == NONE else target
                comparison.labels[source, column] = usual if target == NONE else label
        state.reward[row] -= weights.score * episode.score  # which was on the traces
        episode.score = agreement(hidden, episode.problem, comparison, episode.states)
        state.reward[row] += weights.score * episode.score

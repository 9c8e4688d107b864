"""The score of a finished episode, and the expert."""

from ggr_gym.compilation.kernels import Array, kernel
from ggr_gym.envs.machines.expert import likeliest
from ggr_gym.envs.machines.folding import NONE, Machines, usual_label
from ggr_gym.envs.machines.generator import Exam, Hidden, agreement
from ggr_gym.envs.machines.reward import Pay
from ggr_gym.envs.transducer_edges.moves import State


@kernel
def examine(hidden: Hidden, exam: Exam, pay: Pay, machines: Machines, state: State) -> None:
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
                exam.targets[source, column] = source if target == NONE else target
                exam.labels[source, column] = usual if target == NONE else label
        state.reward[row] -= pay.score * episode.score  # which was on the traces
        episode.score = agreement(hidden, episode.problem, exam, episode.states)
        state.reward[row] += pay.score * episode.score


@kernel
def advise(machines: Machines, state: State, state_at: Array, actions: Array) -> None:
    for row in range(len(actions)):
        episode = state.episodes[row]
        if state.done[row]:
            continue
        roots = state.roots[row, : episode.states]
        arc = machines.arcs[row, roots[episode.state], episode.column]
        target = likeliest(machines, row, roots, arc.target, state_at[row], not episode.unused)
        if target == NONE:
            target = 0
            while roots[target] != NONE:
                target += 1
        actions[row] = target * machines.votes.shape[3] + arc.label

"""The expert, which knows the edges of the hidden machine."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.envs.machines.expert import likeliest
from ggr_gym.envs.machines.folding import NONE, Machines
from ggr_gym.envs.transducer_edges.state import State


@kernel
def choose_actions(machines: Machines, state: State, state_at: Array, actions: Array) -> None:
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

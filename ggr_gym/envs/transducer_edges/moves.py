"""Starting an episode, what each action does, and what it earns.

The sample is a prefix tree. Choosing an edge's target folds the traces that wait behind the edge
into that state, so each state holds the votes of the traces that reach it.
"""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.envs.machines.folding import NONE, Machines, Tables, fold, load
from ggr_gym.envs.machines.reward import RewardWeights
from ggr_gym.envs.transducer_edges.reward import FORFEIT, WORST_ERROR
from ggr_gym.envs.transducer_edges.state import INPUT, SOURCE, UNUSED, WEIGHT, State


@kernel
def start(
    tables: Tables, sizes: Array, machines: Machines, state: State, rows: Array, slots: Array
) -> None:
    for episode in state.episodes:
        episode.changed = False
    for index, row in enumerate(rows):
        slot = slots[index]
        episode = state.episodes[row]
        load(tables, slot, machines, row)
        state.roots[row].fill(NONE)
        fill(state.edges[row], NONE)
        state.roots[row, 0] = machines.nodes[row, 0].slot = 0
        episode.problem = slot
        episode.states = sizes[slot]
        episode.unused = episode.states - 1
        episode.kept = state.roots.shape[1]
        episode.error_ratio = WORST_ERROR
        episode.charged = episode.err = episode.score = 0
        episode.is_success = episode.unscored = state.done[row] = False
        episode.changed = episode.is_new = True
        _advance(machines, state, row)
        for action in range(state.mask.shape[1]):
            state.mask[row, action] = action < episode.states * machines.votes.shape[3]


@kernel
def step(
    tables: Tables, weights: RewardWeights, machines: Machines, state: State, actions: Array
) -> bool:
    """Returns whether any machine was finished."""
    any_finished = False
    for row in range(len(actions)):
        action, episode = actions[row], state.episodes[row]
        state.reward[row] = 0
        episode.changed = episode.is_new = False
        if state.done[row]:
            continue
        err = episode.err
        baseline = tables.problems[episode.problem].baseline
        if 0 <= action < state.mask.shape[1] and state.mask[row, action]:
            _decide(machines, state, row, action)
            episode.err = _advance(machines, state, row)
            error = episode.err / baseline
            charge = min(error, WORST_ERROR)
            progress = episode.charged - charge
            episode.charged = charge
            episode.changed = True
            if episode.state == NONE:
                state.done[row] = episode.unscored = any_finished = True
                episode.error_ratio = error
                episode.is_success = error == 0
                episode.score = max(0, 1 - error)
        else:
            state.done[row] = True
            progress = FORFEIT
            episode.err -= FORFEIT * baseline
        state.reward[row] = weights.progress * progress - weights.err * (episode.err - err)
        state.reward[row] += weights.score * episode.score
    return any_finished


@jitable
def _decide(machines: Machines, state: State, row: int, action: int) -> None:
    episode, roots = state.episodes[row], state.roots[row]
    target, label = divmod(action, machines.votes.shape[3])
    state.edges[row, episode.state, 2 * episode.column] = target
    state.edges[row, episode.state, 2 * episode.column + 1] = label
    if roots[target] == NONE:
        roots[target] = episode.frontier
        machines.nodes[row, episode.frontier].slot = target
        episode.unused -= 1
    else:
        fold(machines, row, roots[target], episode.frontier)


@jitable
def _advance(machines: Machines, state: State, row: int) -> float:
    """Move to the open edge that most traces reach. Returns the error of the decided edges."""
    episode, roots, edges = state.episodes[row], state.roots[row], state.edges[row]
    arcs, votes = machines.arcs[row], machines.votes[row]
    error = episode.weight = 0.0
    episode.state = episode.frontier = NONE
    for source in range(episode.states):
        node = roots[source]
        for column in range(arcs.shape[1]):
            if node == NONE or arcs[node, column].label == NONE:
                continue
            chosen = edges[source, 2 * column + 1]
            others = 0.0
            for label in range(votes.shape[2]):
                if label != chosen:
                    others += votes[node, column, label]
            if chosen != NONE:
                error += others
            elif others > episode.weight:
                episode.state, episode.column = source, column
                episode.frontier = arcs[node, column].target
                episode.weight = others
    status = state.status[row]
    status[UNUSED] = episode.unused
    status[WEIGHT] = episode.weight
    status[SOURCE] = max(0, episode.state)
    status[INPUT] = episode.column
    return error

"""Starting an episode, what each action does, and what it earns."""

import math

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.machines.folding import NONE, Machines, Node, find, fold, load, usual_label
from ggr_gym.envs.quotient.observation import show_choices
from ggr_gym.envs.quotient.problems import Pool
from ggr_gym.envs.quotient.reward import WORST_ERROR, update_value
from ggr_gym.envs.quotient.state import Episode, Settings, State
from ggr_gym.transducers.learning.hypotheses import KEEP


@kernel
def start(
    pool: Pool, settings: Settings, machines: Machines, state: State, rows: Array, slots: Array
) -> None:
    for episode in state.episodes:
        episode.changed = False
    for index, row in enumerate(rows):
        slot = slots[index]
        episode = state.episodes[row]
        source = pool.tables.problems[slot]
        goal = pool.goals[slot]
        load(pool.tables, slot, machines, row)
        episode.problem = slot
        episode.size = episode.classes = episode.states = source.states
        episode.kept = 1
        episode.budget = goal.max_error * source.baseline
        episode.error_ratio = WORST_ERROR
        episode.conflicts = episode.cost = episode.earned = 0
        episode.compression = episode.accuracy = episode.score = episode.held_out_baseline = 0
        episode.is_success = episode.unscored = state.done[row] = False
        episode.changed = True
        state.kept[row, 0] = machines.nodes[row, 0].slot = 0
        usual = state.usual[row]
        for column in range(len(usual)):
            usual[column] = usual_label(machines.surprise[row, column])
        for number in range(goal.first, goal.last):
            each = pool.steps[number]
            if each.column == NONE or each.label != usual[each.column]:
                episode.held_out_baseline += each.weight
        _choose_frontier(
            machines.nodes[row], machines.arcs[row], state.kept[row], episode, settings
        )
        show_choices(pool, machines, state, row)


@kernel
def step(pool: Pool, settings: Settings, machines: Machines, state: State, actions: Array) -> bool:
    """Returns whether any episode ended."""
    any_ended = False
    for row in range(len(actions)):
        action, episode = actions[row], state.episodes[row]
        state.reward[row] = 0
        episode.changed = not state.done[row]
        if state.done[row]:
            continue
        cost = episode.cost
        if 0 <= action < state.mask.shape[1] and state.mask[row, action]:
            _decide(machines, row, state.kept[row], episode, action, settings)
            state.done[row] = episode.frontier == NONE
            progress = update_value(pool, settings, machines, state, row)
        else:
            state.done[row] = True
            progress = -settings.error_price * WORST_ERROR - 2  # below any legal episode's total
            episode.cost += WORST_ERROR * pool.tables.problems[episode.problem].baseline
        state.reward[row] = settings.weights.progress * progress
        state.reward[row] -= settings.weights.err * (episode.cost - cost)
        state.reward[row] += settings.weights.score * episode.score
        any_ended |= state.done[row]
        show_choices(pool, machines, state, row)
    return any_ended


@jitable
def _decide(
    machines: Machines, row: int, kept: Array, episode: Episode, action: int, settings: Settings
) -> None:
    nodes = machines.nodes[row]
    if action != KEEP:
        outcome = fold(machines, row, kept[action - 1], episode.frontier)
        episode.classes -= outcome.saved
        episode.conflicts += outcome.conflicts
        episode.cost += outcome.cost
        _drop_merged(nodes, kept, episode)
    elif episode.frontier != NONE:
        kept[episode.kept] = episode.frontier
        nodes[episode.frontier].slot = episode.kept
        episode.kept += 1
    _choose_frontier(nodes, machines.arcs[row], kept, episode, settings)


@jitable
def _drop_merged(nodes: Records[Node], kept: Array, episode: Episode) -> None:
    """In a machine with cycles, a merge can join kept states too."""
    count = 0
    for state in kept[: episode.kept]:
        if nodes[state].parent == state:
            kept[count] = state
            nodes[state].slot = count
            count += 1
    episode.kept = count


@jitable
def _choose_frontier(
    nodes: Records[Node], arcs: Array, kept: Array, episode: Episode, settings: Settings
) -> None:
    """Among the successors of kept states: the one that inputs visit most, or the nearest."""
    episode.frontier = NONE
    best = -math.inf
    for parent in kept[: episode.kept]:
        for column in range(arcs.shape[1]):
            arc = arcs[parent, column]
            if arc.target != NONE:
                target = arc.target = find(nodes, arc.target)
                priority = -float(target) if settings.breadth_first else nodes[target].mass
                if nodes[target].slot == NONE and priority > best:
                    episode.frontier = target
                    episode.parent = parent
                    episode.column = column
                    best = priority

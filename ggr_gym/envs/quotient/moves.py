"""Starting an episode, what each action does, and what it earns."""

import math

from ggr_gym.compilation.kernels import Array, Record, jitable, kernel
from ggr_gym.envs.machines.folding import NONE, Machines, find, fold, load, usual_label
from ggr_gym.envs.quotient.observation import show_choices
from ggr_gym.envs.quotient.problems import Pool
from ggr_gym.envs.quotient.state import Settings, State
from ggr_gym.transducers.learning.hypotheses import KEEP

WORST_ERROR = 2.0
"""Held-out error can pass that of the one-state machine. The reward counts it up to this."""
_GOOD_ACCURACY = 0.95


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
        episode.conflicts = episode.cost = episode.worth = 0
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
            progress = _appraise(pool, settings, machines, state, row)
        else:
            state.done[row] = True
            progress = -settings.error_price * WORST_ERROR - 2  # below any legal episode's total
            episode.cost += WORST_ERROR * pool.tables.problems[episode.problem].baseline
        state.reward[row] = settings.pay.progress * progress
        state.reward[row] -= settings.pay.err * (episode.cost - cost)
        state.reward[row] += settings.pay.score * episode.score
        any_ended |= state.done[row]
        show_choices(pool, machines, state, row)
    return any_ended


@jitable
def _decide(
    machines: Machines, row: int, kept: Array, episode: Record, action: int, settings: Settings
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
def _appraise(pool: Pool, settings: Settings, machines: Machines, state: State, row: int) -> float:
    """The rise in the machine's worth. A finished machine gets its metrics."""
    episode = state.episodes[row]
    goal = pool.goals[episode.problem]
    error = episode.cost / pool.tables.problems[episode.problem].baseline
    accuracy = 1 - error
    if goal.last > goal.first:
        steps = pool.steps[goal.first : goal.last]
        nodes, arcs = machines.nodes[row], machines.arcs[row]
        error, accuracy = _held_out(nodes, arcs, state.usual[row], steps)
        error /= max(episode.held_out_baseline, 1)
    is_over = episode.conflicts > 0 and (episode.cost > episode.budget or not episode.budget)
    saved = (episode.size - episode.classes) / max(1, episode.size - 1)
    before = episode.worth
    episode.worth = saved - settings.error_price * min(error, WORST_ERROR)
    if is_over:
        episode.worth -= 1
    if state.done[row]:
        episode.states = episode.classes
        episode.error_ratio = error
        episode.accuracy = accuracy
        episode.unscored = True
        if not is_over:
            episode.compression = saved
            episode.is_success = _meets(goal, episode)
            episode.score = _score(goal, episode)
    return float(episode.worth - before)


@jitable
def _meets(goal: Record, episode: Record) -> bool:
    if goal.last > goal.first:
        return bool(episode.accuracy >= _GOOD_ACCURACY)
    if goal.optimum:
        return bool(episode.classes <= goal.optimum)
    return bool(episode.compression >= 0.5)


@jitable
def _score(goal: Record, episode: Record) -> float:
    """For traces, the share of the error removed. For a machine, whether it is the smallest."""
    if goal.is_sample:
        return max(0.0, float(1 - episode.error_ratio))
    if goal.optimum:
        return 1.0 if episode.is_success else 0.0
    return float(episode.compression)


@jitable
def _drop_merged(nodes: Array, kept: Array, episode: Record) -> None:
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
    nodes: Array, arcs: Array, kept: Array, episode: Record, settings: Settings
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


@jitable
def _held_out(nodes: Array, arcs: Array, usual: Array, steps: Array) -> tuple[float, float]:
    """The error of the traces as far as they stay in kept states, and the share without one.

    Where the tree has no arc, the machine stays put and gives that input's usual output.
    """
    error = 0.0
    traces = 0
    exact = 0
    state = 0
    is_exact = True
    index = 0
    while index < len(steps):
        each = steps[index]
        label = NONE
        if each.column != NONE:
            arc = arcs[state, each.column]
            label = usual[each.column]
            if arc.label != NONE:
                label, state = arc.label, arc.target
        if label != each.label or label == NONE:
            error += each.weight
            is_exact = False
        index += 1
        if not each.left or nodes[state].slot == NONE:
            index += each.left
            traces += 1
            if is_exact:
                exact += 1
            state = 0
            is_exact = True
    return error, exact / traces

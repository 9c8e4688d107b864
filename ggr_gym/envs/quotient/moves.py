"""Starting an episode, what each action does, and what it earns."""

import math

from ggr_gym.compiled import Array, Record, jitable, kernel
from ggr_gym.envs.folded_view import Folded
from ggr_gym.envs.folding import NONE, Machines, find, fold, load
from ggr_gym.envs.quotient.observing import Shown, show_choices, show_problem
from ggr_gym.envs.quotient.problems import Pool
from ggr_gym.envs.quotient.state import KEEP, Settings, State

WORST_ERROR = 2.0
"""Held-out error can pass that of the one-state machine. The reward counts it up to this."""
_GOOD_ACCURACY = 0.95


@kernel
def start(
    pool: Pool,
    settings: Settings,
    machines: Machines,
    state: State,
    shown: Shown,
    view: Folded,
    rows: Array,
    problems: Array,
) -> None:
    for index in range(len(rows)):
        row, problem = rows[index], problems[index]
        episode, source, goal = (
            state.episodes[row],
            pool.tables.problems[problem],
            pool.goals[problem],
        )
        load(pool.tables, problem, machines, row)
        episode.problem, episode.size, episode.classes = problem, source.states, source.states
        episode.kept, episode.conflicts, episode.cost, episode.worth = 1, 0, 0, 0
        episode.budget = goal.max_error * source.baseline
        episode.changed, episode.is_success, state.done[row] = True, False, False
        episode.states, episode.error_ratio = source.states, WORST_ERROR
        episode.compression = episode.accuracy = episode.score = episode.unscored = 0
        state.kept[row, 0] = machines.nodes[row, 0].slot = 0
        surprise, usual = machines.surprise[row], state.usual[row]
        for column in range(len(usual)):
            usual[column] = 0
            for label in range(surprise.shape[1]):
                if surprise[column, label] < surprise[column, usual[column]]:
                    usual[column] = label
        episode.held_out_baseline = 0
        for each in pool.steps[goal.first : goal.last]:
            episode.held_out_baseline += each.weight * (
                each.column < 0 or each.label != usual[each.column]
            )
        _choose_frontier(
            machines.nodes[row], machines.arcs[row], state.kept[row], episode, settings
        )
    if len(shown.edges):
        show_problem(pool, shown, rows, problems)
    show_choices(pool, machines, state, shown, view)


@kernel
def step(
    pool: Pool,
    settings: Settings,
    machines: Machines,
    state: State,
    shown: Shown,
    view: Folded,
    actions: Array,
) -> None:
    for row in range(len(actions)):
        action, episode = actions[row], state.episodes[row]
        nodes, arcs, kept = machines.nodes[row], machines.arcs[row], state.kept[row]
        state.reward[row] = 0
        if state.done[row]:
            continue
        episode.changed = True
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.reward[row], state.done[row] = -settings.error_price * WORST_ERROR - 2, True
            continue
        if action != KEEP:
            outcome = fold(machines, row, kept[action - 1], episode.frontier)
            episode.classes -= outcome.saved
            episode.conflicts += outcome.conflicts
            episode.cost += outcome.cost
            _drop_merged(nodes, kept, episode)
        elif episode.frontier != NONE:
            kept[episode.kept], nodes[episode.frontier].slot = episode.frontier, episode.kept
            episode.kept += 1
        _choose_frontier(nodes, arcs, kept, episode, settings)
        state.done[row] = episode.frontier == NONE

        goal = pool.goals[episode.problem]
        error = episode.cost / pool.tables.problems[episode.problem].baseline
        accuracy = 1 - error
        if goal.last > goal.first:
            steps = pool.steps[goal.first : goal.last]
            error, accuracy = _held_out(nodes, arcs, state.usual[row], steps)
            error /= max(episode.held_out_baseline, 1)
        is_over = episode.conflicts > 0 and (episode.cost > episode.budget or not episode.budget)
        saved = (episode.size - episode.classes) / max(1, episode.size - 1)
        worth = saved - settings.error_price * min(error, WORST_ERROR) - is_over
        state.reward[row], episode.worth = worth - episode.worth, worth
        if state.done[row]:
            episode.states, episode.error_ratio = episode.classes, error
            episode.compression, episode.accuracy = 0 if is_over else saved, accuracy
            episode.is_success = not is_over and _meets(goal, episode)
            episode.score, episode.unscored = 0 if is_over else _score(goal, episode), True
    show_choices(pool, machines, state, shown, view)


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
    return float(1.0 * episode.is_success if goal.optimum else episode.compression)


@jitable
def _drop_merged(nodes: Array, kept: Array, episode: Record) -> None:
    """In a machine with cycles, a merge can join kept states too."""
    count = 0
    for state in kept[: episode.kept]:
        if nodes[state].parent == state:
            kept[count], nodes[state].slot = state, count
            count += 1
    episode.kept = count


@jitable
def _choose_frontier(
    nodes: Array, arcs: Array, kept: Array, episode: Record, settings: Settings
) -> None:
    """Among the successors of kept states: the one that inputs visit most, or the nearest."""
    episode.frontier, best = NONE, -math.inf
    for parent in kept[: episode.kept]:
        for column in range(arcs.shape[1]):
            arc = arcs[parent, column]
            if arc.target != NONE:
                target = arc.target = find(nodes, arc.target)
                priority = -float(target) if settings.breadth_first else nodes[target].mass
                if nodes[target].slot == NONE and priority > best:
                    episode.frontier, episode.parent, episode.column = target, parent, column
                    best = priority


@jitable
def _held_out(nodes: Array, arcs: Array, usual: Array, steps: Array) -> tuple[float, float]:
    """The error of the traces as far as they stay in kept states, and the share without one.

    Where the tree has no arc, the machine stays put and gives that input's usual output.
    """
    error, traces, exact = 0.0, 0, 0
    state, is_exact, index = 0, True, 0
    while index < len(steps):
        each, label = steps[index], NONE
        if each.column != NONE:
            arc = arcs[state, each.column]
            label, state = (
                (usual[each.column], state) if arc.label == NONE else (arc.label, arc.target)
            )
        if label != each.label or label == NONE:
            error, is_exact = error + each.weight, False
        index += 1
        if not each.left or nodes[state].slot == NONE:
            index, traces, exact = index + each.left, traces + 1, exact + is_exact
            state, is_exact = 0, True
    return error, exact / traces

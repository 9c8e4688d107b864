"""What a machine is worth as its states are merged, and its score at the end."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.machines.folding import NONE, Machines, Node, find
from ggr_gym.envs.machines.generator import Comparison, Hidden, agreement
from ggr_gym.envs.machines.reward import RewardWeights
from ggr_gym.envs.quotient.problems import Goal, Pool
from ggr_gym.envs.quotient.state import Episode, Settings, State

WORST_ERROR = 2.0
"""Held-out error can pass that of the one-state machine. The reward counts it up to this."""
_GOOD_ACCURACY = 0.95


@jitable
def update_value(
    pool: Pool, settings: Settings, machines: Machines, state: State, row: int
) -> float:
    """The rise in the machine's value. A finished machine gets its metrics."""
    episode = state.episodes[row]
    goal = pool.goals[episode.problem]
    error = episode.cost / pool.tables.problems[episode.problem].baseline
    accuracy = 1 - error
    if goal.last > goal.first:
        steps = pool.steps[goal.first : goal.last]
        nodes, arcs = machines.nodes[row], machines.arcs[row]
        error, accuracy = _held_out_error(nodes, arcs, state.usual[row], steps)
        error /= max(episode.held_out_baseline, 1)
    is_over = episode.conflicts > 0 and (episode.cost > episode.budget or not episode.budget)
    saved = (episode.size - episode.classes) / max(1, episode.size - 1)
    before = episode.earned
    episode.earned = saved - settings.error_price * min(error, WORST_ERROR)
    if is_over:
        episode.earned -= 1
    if state.done[row]:
        episode.states = episode.classes
        episode.error_ratio = error
        episode.accuracy = accuracy
        episode.unscored = True
        if not is_over:
            episode.compression = saved
            episode.is_success = _is_success(goal, episode)
            episode.score = _score(goal, episode)
    return float(episode.earned - before)


@jitable
def _is_success(goal: Goal, episode: Episode) -> bool:
    if goal.last > goal.first:
        return bool(episode.accuracy >= _GOOD_ACCURACY)
    if goal.optimum:
        return bool(episode.classes <= goal.optimum)
    return bool(episode.compression >= 0.5)


@jitable
def _score(goal: Goal, episode: Episode) -> float:
    """For traces, the share of the error removed. For a machine, whether it is the smallest."""
    if goal.is_sample:
        return max(0.0, float(1 - episode.error_ratio))
    if goal.optimum:
        return 1.0 if episode.is_success else 0.0
    return float(episode.compression)


@jitable
def _held_out_error(
    nodes: Records[Node], arcs: Array, usual: Array, steps: Array
) -> tuple[float, float]:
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


@kernel
def score_against_hidden(
    hidden: Hidden, comparison: Comparison, weights: RewardWeights, machines: Machines, state: State
) -> None:
    """Score each machine that was just finished against the one that gave its traces."""
    for row in range(len(state.episodes)):
        episode, nodes = state.episodes[row], machines.nodes[row]
        if not episode.unscored:
            continue
        episode.unscored = False
        for place in range(episode.kept):
            for column in range(machines.arcs.shape[2]):
                arc = machines.arcs[row, state.kept[row, place], column]
                target = place
                label = state.usual[row, column]
                if arc.label != NONE:
                    target = nodes[find(nodes, arc.target)].slot
                    label = arc.label
                comparison.targets[place, column] = target
                comparison.labels[place, column] = label
        state.reward[row] -= weights.score * episode.score  # which was on the traces
        episode.score = agreement(hidden, episode.problem, comparison, episode.kept)
        episode.is_success = episode.score == 1
        state.reward[row] += weights.score * episode.score

"""What each action does, and what an agent sees.

The sample is a prefix tree. Choosing an edge's target folds the traces that wait behind the edge
into that state, so each state holds the votes of the traces that reach it.
"""

import math
from typing import NamedTuple

from ggr_gym.compiled import Array, Record, fill, jitable, kernel
from ggr_gym.envs import folded_view
from ggr_gym.envs.folded_view import Folded
from ggr_gym.envs.folding import (
    EVIDENCE,
    NONE,
    Machines,
    Tables,
    fold,
    load,
    show_evidence,
    try_fold,
)

IS_UNUSED, IS_LOOP, OUTPUT_SHARE = range(EVIDENCE, EVIDENCE + 3)
HINTS = EVIDENCE + 3
# The columns of `status`.
UNUSED, WEIGHT, SOURCE, INPUT, STATUS = range(5)
WORST_ERROR = 4.0
FORFEIT = -WORST_ERROR - 1


class State(NamedTuple):
    """Action `target * labels + label` decides the edge in `episodes[row].state` and `column`."""

    episodes: Array
    roots: Array  # each state's node of the tree, or NONE while no edge leads to it
    edges: Array  # each state's target and label, for each column
    status: Array
    hints: Array  # with no rows if there are no hints
    mask: Array
    reward: Array
    done: Array
    folded: Folded


@kernel
def start(
    tables: Tables, sizes: Array, machines: Machines, state: State, rows: Array, problems: Array
) -> None:
    for index in range(len(rows)):
        row, problem = rows[index], problems[index]
        episode = state.episodes[row]
        load(tables, problem, machines, row)
        state.roots[row].fill(NONE)
        fill(state.edges[row], NONE)
        state.roots[row, 0] = machines.nodes[row, 0].slot = 0
        episode.problem, episode.states, episode.unused = (
            problem,
            sizes[problem],
            sizes[problem] - 1,
        )
        episode.charged, episode.error_ratio, episode.is_success = 0, WORST_ERROR, False
        episode.score = episode.unscored = state.done[row] = False
        _advance(machines, state, row)


@kernel
def step(tables: Tables, machines: Machines, state: State, actions: Array) -> None:
    labels = machines.votes.shape[3]
    for row in range(len(actions)):
        action, episode, roots = actions[row], state.episodes[row], state.roots[row]
        state.reward[row] = 0
        if state.done[row]:
            continue
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.reward[row], state.done[row] = FORFEIT, True
            continue
        target, label = action // labels, action % labels
        waiting = machines.arcs[row, roots[episode.state], episode.column].target
        state.edges[row, episode.state, 2 * episode.column] = target
        state.edges[row, episode.state, 2 * episode.column + 1] = label
        if roots[target] == NONE:
            roots[target], machines.nodes[row, waiting].slot = waiting, target
            episode.unused -= 1
        else:
            fold(machines, row, roots[target], waiting)
        error = _advance(machines, state, row) / tables.problems[episode.problem].baseline
        charge = min(error, WORST_ERROR)
        state.reward[row], episode.charged = episode.charged - charge, charge
        if episode.state == NONE:
            state.done[row], episode.error_ratio, episode.is_success = True, error, error == 0
            episode.score, episode.unscored = max(0, 1 - error), True


@jitable
def _advance(machines: Machines, state: State, row: int) -> float:
    """Move to the open edge that most traces reach. Returns the error of the decided edges."""
    episode, roots, edges = state.episodes[row], state.roots[row], state.edges[row]
    arcs, votes = machines.arcs[row], machines.votes[row]
    error, heaviest, episode.state = 0.0, 0.0, NONE
    for source in range(episode.states):
        for column in range(arcs.shape[1] if roots[source] != NONE else 0):
            if arcs[roots[source], column].label == NONE:
                continue
            chosen, others = edges[source, 2 * column + 1], 0.0
            for label in range(votes.shape[2]):
                others += votes[roots[source], column, label] * (label != chosen)
            if chosen != NONE:
                error += others
            elif others > heaviest:
                episode.state, episode.column, heaviest = source, column, others
    status = state.status[row]
    status[UNUSED], status[WEIGHT] = episode.unused, heaviest
    status[SOURCE], status[INPUT] = max(0, episode.state), episode.column
    if len(state.folded.targets):
        frontier = (
            NONE if episode.state == NONE else arcs[roots[episode.state], episode.column].target
        )
        folded_view.show(machines, row, roots, len(roots), frontier, state.folded)
    fill(state.hints[row], 0)
    if episode.state != NONE:
        _show_choices(machines, state, row, episode, heaviest)
    return error


@jitable
def _show_choices(
    machines: Machines, state: State, row: int, episode: Record, weight: float
) -> None:
    roots, hints, labels = state.roots[row], state.hints[row], machines.votes.shape[3]
    root = roots[episode.state]
    for action in range(state.mask.shape[1]):
        state.mask[row, action] = action < episode.states * labels
    for target in range(episode.states if len(hints) else 0):
        first = hints[target * labels]
        first[IS_UNUSED], first[IS_LOOP] = roots[target] == NONE, target == episode.state
        if roots[target] != NONE:
            waiting = machines.arcs[row, root, episode.column].target
            show_evidence(try_fold(machines, row, roots[target], waiting, math.inf), first)
        for label in range(labels):
            for column in range(OUTPUT_SHARE):
                hints[target * labels + label, column] = first[column]
            share = machines.votes[row, root, episode.column, label] / weight
            hints[target * labels + label, OUTPUT_SHARE] = share

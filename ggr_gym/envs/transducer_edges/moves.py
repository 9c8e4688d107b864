"""What each action does, and what an agent sees.

The sample is a prefix tree. Choosing an edge's target folds the traces that wait behind the edge
into that state, so each state holds the votes of the traces that reach it.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compilation.kernels import Array, Bound, Record, fill, jitable, kernel, records
from ggr_gym.envs.core.dynamics import Part
from ggr_gym.envs.machines.folding import (
    EVIDENCE,
    NONE,
    Machines,
    Tables,
    fold,
    load,
    show_evidence,
    try_fold,
)
from ggr_gym.envs.machines.reward import Pay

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
    mask: Array
    reward: Array
    done: Array


def new_episodes(size: int) -> Array:
    return records(
        size,
        problem=int,  # its slot
        states=int,
        unused=int,  # states that no edge leads to yet
        kept=int,  # the length of a row of `roots`
        state=int,  # with `column`, the edge to decide; NONE if none is left
        column=int,
        frontier=int,  # the node of the traces that wait behind that edge
        weight=float,  # of those traces
        charged=float,  # the error that the rewards so far have paid for
        changed=bool,  # by the last start or step
        is_new=bool,  # no step has been taken
        unscored=bool,  # the machine is finished, and not yet compared with a hidden one
        is_success=bool,
        err=float,  # of the decided edges, on the sample
        error_ratio=float,
        score=float,
    )


class EdgeHints(Part):
    def __init__(self, actions: int) -> None:
        self.boxes = {"hints": Box(0, 5, (actions, HINTS), np.float32)}

    def attach(self, dynamics: Any) -> Bound:
        return Bound(_show_hints, dynamics.machines, dynamics.state, dynamics.observation["hints"])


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
def step(tables: Tables, pay: Pay, machines: Machines, state: State, actions: Array) -> bool:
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
        state.reward[row] = pay.progress * progress - pay.err * (episode.err - err)
        state.reward[row] += pay.score * episode.score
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


@kernel
def _show_hints(machines: Machines, state: State, hints: Array) -> None:
    for row in range(len(state.episodes)):
        if state.episodes[row].changed:
            fill(hints[row], 0)
            if state.episodes[row].state != NONE:
                _show_choices(machines, row, state.episodes[row], state.roots[row], hints[row])


@jitable
def _show_choices(
    machines: Machines, row: int, episode: Record, roots: Array, hints: Array
) -> None:
    votes = machines.votes[row, roots[episode.state], episode.column]
    for target in range(episode.states):
        first = hints[target * len(votes)]
        first[IS_UNUSED] = roots[target] == NONE
        first[IS_LOOP] = target == episode.state
        if roots[target] != NONE:
            show_evidence(try_fold(machines, row, roots[target], episode.frontier, math.inf), first)
        for label in range(len(votes)):
            hint = hints[target * len(votes) + label]
            for column in range(OUTPUT_SHARE):
                hint[column] = first[column]
            hint[OUTPUT_SHARE] = votes[label] / episode.weight

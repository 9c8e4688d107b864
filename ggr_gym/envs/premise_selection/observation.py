"""The hints: about the paths to the predicate, or about each premise's terms."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound, fill, jitable, kernel
from ggr_gym.envs.core.dynamics import ObservationPart
from ggr_gym.envs.premise_selection import trees
from ggr_gym.envs.premise_selection.state import (
    ARRIVES,
    FIRST_PICK,
    FOLLOWS,
    HINTS,
    PATH_HINTS,
    SUBMIT,
    State,
)
from ggr_gym.envs.premise_selection.walks import (
    FAR,
    FIRST_MOVE,
    KIND,
    MOVES,
    PICKED,
    START,
    SUBJECT,
    costs_to_goal,
    shortest_proof,
)


class PathHints(ObservationPart):
    def __init__(self, actions: int) -> None:
        self.boxes = {"hints": Box(0, 1, (actions, PATH_HINTS), np.int8)}

    def attach(self, dynamics: Any) -> Bound:
        show = _show_trees if dynamics.settings.has_trees else _show_paths
        return Bound(show, dynamics.state)


@kernel
def _show_paths(state: State) -> None:
    for row in range(len(state.hints)):
        if state.episodes[row].changed:
            _show_path_hints(state, row, state.hints[row])


@kernel
def _show_trees(state: State) -> None:
    for row in range(len(state.hints)):
        if state.episodes[row].changed:
            _show_tree_hints(state, row, state.hints[row])


@jitable
def _show_path_hints(state: State, row: int, hints: Array) -> None:
    """Whether a premise extends what the picks reach, and whether the goal lies beyond it."""
    premises = state.premises[row, : state.episodes[row].premises]
    fill(hints, 0)
    hints[SUBMIT, ARRIVES] = shortest_proof(premises, state.hypothesis[row], 1, state.steps) < FAR
    state.costs.fill(1)
    costs_to_goal(premises, state.hypothesis[row], state.costs, state.ahead)
    for index in range(len(premises)):
        premise = premises[index]
        hint = hints[FIRST_PICK + index]
        if premise[PICKED]:
            continue
        for move in range(FIRST_MOVE[premise[KIND]], FIRST_MOVE[premise[KIND] + 1]):
            if state.steps[premise[MOVES[move, 0]], MOVES[move, 1]] < FAR:
                hint[FOLLOWS] = 1
            can_occur = MOVES[move, 1] >= START[state.hypothesis[row, KIND]]  # phases never fall
            if can_occur and state.ahead[premise[MOVES[move, 2]], MOVES[move, 3]] < FAR:
                hint[ARRIVES] = 1


@jitable
def _show_tree_hints(state: State, row: int, hints: Array) -> None:
    """The same for trees: whether the picks give all its conditions, and whether it is of use."""
    fill(hints, 0)
    hints[SUBMIT, ARRIVES] = trees.smallest_tree(state, row, 1) < FAR
    for index in range(state.episodes[row].premises):
        if not state.premises[row, index, PICKED]:
            follows = trees.cost_of_all(state.conditions[row, index], state.steps) < FAR
            hints[FIRST_PICK + index, FOLLOWS] = follows
            hints[FIRST_PICK + index, ARRIVES] = state.useful[row, index]


_MARKS = HINTS // 2  # the columns of a constant


class TermHints(ObservationPart):
    def __init__(self, premises: int) -> None:
        self.boxes = {"hints": Box(0, 1, (premises, HINTS), np.int8)}

    def attach(self, dynamics: Any) -> Bound:
        return Bound(_show_terms, dynamics.state)


@kernel
def _show_terms(state: State) -> None:
    hints = state.hints
    for row in range(len(hints)):
        if not state.episodes[row].changed:
            continue
        fill(hints[row], 0)
        for premise in range(state.episodes[row].premises):
            for side in range(2):
                term = state.premises[row, premise, SUBJECT + side]
                for mark in range(_MARKS):
                    hints[row, premise, _MARKS * side + mark] = state.constants[row, term, mark] > 0

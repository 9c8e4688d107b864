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
    KIND,
    MOVES,
    PICKED,
    SUBJECT,
    costs_to_goal,
    moves_of,
    shortest_proof,
)


class PathHints(ObservationPart):
    def __init__(self, actions: int) -> None:
        self.boxes = {"hints": Box(0, 1, (actions, PATH_HINTS), np.int8)}

    def attach(self, dynamics: Any) -> Bound:
        if dynamics.settings.has_trees:
            return Bound(_show_trees, dynamics.state)
        return Bound(_show_paths, dynamics.state, dynamics.settings.has_looks)


@kernel
def _show_paths(state: State, has_looks: bool) -> None:
    for row in range(len(state.hints)):
        if state.episodes[row].changed:
            _show_path_hints(state, row, has_looks, state.hints[row])


@kernel
def _show_trees(state: State) -> None:
    for row in range(len(state.hints)):
        if state.episodes[row].changed:
            _show_tree_hints(state, row, state.hints[row])


@jitable
def _show_path_hints(state: State, row: int, has_looks: bool, hints: Array) -> None:
    """Whether a premise extends what the picks reach, and whether the goal lies beyond it."""
    premises = state.premises[row, : state.episodes[row].premises]
    is_new = state.episodes[row].picks == 0 and not state.done[row]
    if is_new or has_looks:  # what lies ahead does not depend on the picks
        _show_arrivals(state, premises, state.hypothesis[row], hints)
    hints[SUBMIT, ARRIVES] = shortest_proof(premises, state.hypothesis[row], 1, state.steps) < FAR
    for index in range(len(premises)):
        first, end = moves_of(premises[index, KIND], state.hypothesis[row])
        follows = False
        for move in range(first, end):
            follows |= state.steps[premises[index, MOVES[move, 0]], MOVES[move, 1]] < FAR
        hints[FIRST_PICK + index, FOLLOWS] = follows and not premises[index, PICKED]
        if premises[index, PICKED]:
            hints[FIRST_PICK + index, ARRIVES] = 0


@jitable
def _show_arrivals(state: State, premises: Array, hypothesis: Array, hints: Array) -> None:
    fill(hints, 0)
    state.costs.fill(1)
    costs_to_goal(premises, hypothesis, state.costs, state.ahead)
    for index in range(len(premises)):
        first, end = moves_of(premises[index, KIND], hypothesis)
        for move in range(first, end):
            arrives = state.ahead[premises[index, MOVES[move, 2]], MOVES[move, 3]] < FAR
            hints[FIRST_PICK + index, ARRIVES] |= arrives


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

"""The hints: about the paths to the predicate, or about each premise's terms."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound, fill, jitable, kernel
from ggr_gym.envs.core.dynamics import ObservationPart
from ggr_gym.envs.premise_selection import trees
from ggr_gym.envs.premise_selection.moves import shortest_among_picks
from ggr_gym.envs.premise_selection.state import (
    ARRIVES,
    FIRST_PICK,
    FOLLOWS,
    HINTS,
    PATH_HINTS,
    SUBMIT,
    State,
)
from ggr_gym.envs.premise_selection.walks import FAR, PICKED, SUBJECT, costs_to_goal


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
    episode = state.episodes[row]
    links = state.links[row, : episode.links]
    is_new = episode.picks == 0 and not state.done[row]
    if is_new or has_looks:  # what lies ahead does not depend on the picks
        fill(hints, 0)
        state.costs.fill(1)
        costs_to_goal(links, state.hypothesis[row], state.costs, state.ahead)
        for link in links:
            hints[FIRST_PICK + link.premise, ARRIVES] |= state.ahead.flat[link.after] < FAR

    hints[SUBMIT, ARRIVES] = shortest_among_picks(state, row) < FAR
    # More picks reach more positions, so a premise that followed before still does.
    for link in links:
        hints[FIRST_PICK + link.premise, FOLLOWS] |= state.steps.flat[link.before] < FAR
    for index in range(episode.premises):
        if state.premises[row, index, PICKED]:
            hints[FIRST_PICK + index, FOLLOWS] = hints[FIRST_PICK + index, ARRIVES] = 0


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

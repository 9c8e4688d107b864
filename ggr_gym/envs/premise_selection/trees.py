"""Proof trees in compiled code, for premises with several conditions.

A premise's conditions are a row of constants' numbers plus 1, in which 0 pads. The hypothesis's
conditions are the constants that are marked as its subject.
"""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.envs.premise_selection.state import IS_SUBJECT, State
from ggr_gym.envs.premise_selection.walks import FAR, PICKED, PREDICATE

# The columns of `State.steps`, which has a row for each constant.
COST, REASON, IS_NEEDED = range(3)
NONE = -1


@jitable
def cheapest_tree(premises: Array, conditions: Array, goal: int, costs: Array, found: Array) -> int:
    """The premises in the tree whose `costs` sum to least, or FAR if there is no proof.

    `found` must have a cost of 0 for what is given, and FAR for the rest. It gets each constant's
    least cost, the premise that gives it so, and whether that is in the tree.
    """
    for constant in range(len(found)):
        found[constant, REASON] = NONE
        found[constant, IS_NEEDED] = False
    changed = True
    while changed:
        changed = False
        for index in range(len(premises)):
            cost = costs[index] + cost_of_all(conditions[index], found)
            head = premises[index, PREDICATE]
            if cost < found[head, COST]:
                found[head, COST] = cost
                found[head, REASON] = index
                changed = True
    if found[goal, COST] == FAR:
        return FAR
    found[goal, IS_NEEDED] = True
    count = 0
    changed = True
    while changed:
        count = 0
        changed = False
        for constant in range(len(found)):
            if found[constant, IS_NEEDED] and found[constant, REASON] != NONE:
                count += 1
                changed = _need(conditions[found[constant, REASON]], found) | changed
    return count


@jitable
def cost_of_all(conditions: Array, found: Array) -> int:
    total = 0
    for condition in conditions:
        total += found[condition - 1, COST] if condition else 0
    return int(total)


@jitable
def tree_in(state: State, row: int) -> int:
    """`cheapest_tree` for an episode, at `state.costs`, into `state.steps`."""
    for constant in range(len(state.steps)):
        state.steps[constant, COST] = 0 if state.constants[row, constant, IS_SUBJECT] else FAR
    premises = state.premises[row, : state.episodes[row].premises]
    goal = state.hypothesis[row, PREDICATE]
    return cheapest_tree(premises, state.conditions[row], goal, state.costs, state.steps)


@jitable
def smallest_tree(state: State, row: int, least_picked: int) -> int:
    """As `shortest_proof` is for a chain."""
    for index in range(state.episodes[row].premises):
        state.costs[index] = 1 if state.premises[row, index, PICKED] >= least_picked else FAR
    return tree_in(state, row)


@jitable
def mark_branches(state: State, row: int) -> None:
    """Mark the premises that apply and lead to the goal, after `smallest_tree` on all of them."""
    found = state.steps
    useful = state.useful[row]
    useful.fill(False)
    changed = True
    while changed:
        changed = False
        for index in range(state.episodes[row].premises):
            head = state.premises[row, index, PREDICATE]
            conditions = state.conditions[row, index]
            if (
                found[head, IS_NEEDED]
                and found[head, COST]
                and cost_of_all(conditions, found) < FAR
            ):
                useful[index] = True
                changed = _need(conditions, found) | changed


@jitable
def _need(conditions: Array, found: Array) -> bool:
    """Returns whether any was not needed before."""
    is_news = False
    for condition in conditions:
        if condition and not found[condition - 1, IS_NEEDED]:
            found[condition - 1, IS_NEEDED] = is_news = True
    return is_news

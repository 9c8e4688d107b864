"""The expert, which follows the cheapest proof from its subject to its predicate."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.premise_selection import trees
from ggr_gym.envs.premise_selection.state import FIRST_PICK, REFUSE, SUBMIT, UNREAD, State
from ggr_gym.envs.premise_selection.walks import (
    FAR,
    KIND,
    PICKED,
    Link,
    costs_to_goal,
    first_position,
)

# What the expert pays for a premise. It keeps to its picks, and prefers what it has read.
_PICKED_COST, _READ_COST, _UNREAD_COST = 1, 1_000, 3_000


@kernel
def choose_actions(state: State, actions: Array) -> None:
    """Read the cheapest proof from its subject on, while looks are left, and then pick it."""
    for row in range(len(actions)):
        episode, hypothesis = state.episodes[row], state.hypothesis[row]
        premises = state.premises[row, : episode.premises]
        for index in range(len(premises)):
            cost = _UNREAD_COST if state.shown[row, index, KIND] == UNREAD else _READ_COST
            state.costs[index] = _PICKED_COST if premises[index, PICKED] else cost
        if state.conditions.size:
            actions[row] = _action_on_tree(state, row)
            continue
        links = state.links[row, : episode.links]
        costs_to_goal(links, hypothesis, state.costs, state.ahead)
        ahead_of = state.ahead.flat
        position = first_position(hypothesis)
        is_provable = ahead_of[position] < FAR
        actions[row] = SUBMIT if is_provable and episode.picks else REFUSE
        while 0 < ahead_of[position] < FAR:
            index, position = _next_move(links, state, position)
            if state.costs[index] == _UNREAD_COST and episode.looks:
                actions[row] = FIRST_PICK + state.premises.shape[1] + index
                break
            if not premises[index, PICKED] and actions[row] < FIRST_PICK:
                actions[row] = FIRST_PICK + index


@jitable
def _action_on_tree(state: State, row: int) -> int:
    """From the goal down: the dearer that a constant is, the nearer it is to the goal."""
    episode = state.episodes[row]
    found = state.steps
    if trees.tree_in(state, row) == FAR:
        return REFUSE
    action = SUBMIT if episode.picks else REFUSE
    urgency = 0
    for constant in range(len(found)):
        index = found[constant, trees.REASON]
        if (
            found[constant, trees.IS_NEEDED]
            and index != trees.NONE
            and not state.premises[row, index, PICKED]
        ):
            is_unread = episode.looks > 0 and state.costs[index] == _UNREAD_COST
            looks = is_unread and state.conditions[row, index, 0] > 0  # a fact shows all it says
            priority = found[constant, trees.COST] + (FAR if looks else 0)
            if priority > urgency:
                urgency = priority
                action = FIRST_PICK + index + (state.premises.shape[1] if looks else 0)
    return action


@jitable
def _next_move(links: Records[Link], state: State, position: int) -> tuple[int, int]:
    """The premise by which a cheapest walk leaves a position, and the position that it reaches."""
    ahead_of = state.ahead.flat
    for link in links:
        cost = state.costs[link.premise] + ahead_of[link.after]
        if link.before == position and cost == ahead_of[position]:
            return link.premise, link.after
    return 0, position

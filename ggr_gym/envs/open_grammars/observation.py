"""The errors of the grammar as it stands, the legal edits, and the revisions on offer."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import are_equal, copy, fill, jitable, kernel
from ggr_gym.envs.open_grammars import mutations
from ggr_gym.envs.open_grammars.state import (
    ACCEPT,
    BY_HAND,
    CHANGE,
    DRAWN,
    EMPTY,
    ERROR,
    GRAMMAR_SIZE,
    GROWTH,
    LEGAL,
    MENDED,
    NEW_RULES,
    NO_WORD,
    OFFERED,
    PROMOTE,
    RESHAPE,
    SELECT,
    SELECTED,
    SPOILT,
    STOP,
    STOPS,
    TOGGLE,
    WAIT,
    WAITS,
    WRONG,
    State,
    Work,
    item_of,
)
from ggr_gym.rules.grammar_tables import edits, fit, table
from ggr_gym.rules.grammar_tables.fit import ERROR_PRICES, PRICE_OF_A_SYMBOL, Pairs
from ggr_gym.rules.grammar_tables.table import MOST_ITEMS, ROWS_OF_A_WORD, SHAPE, SIZE, UNUSED


@kernel
def update_observation(
    pairs: Pairs, outputs: Array, state: State, work: Work, row: int, word: int
) -> None:
    """Only the pairs that have this word are derived anew."""
    grammar_table, status, hints = state.grammars[row], state.status[row], state.hints[row]
    errors = state.errors[row]
    status[ERROR] = 0
    for pair in range(len(errors)):
        if word != NO_WORD and pairs.has_word[pair, word]:
            errors[pair] = fit.edits_of(grammar_table, pairs, pair, work.deriver)
        status[ERROR] += ERROR_PRICES[errors[pair]]
    status[GRAMMAR_SIZE] = table.size_of(grammar_table)
    state.episodes[row].cost = status[ERROR] + PRICE_OF_A_SYMBOL * status[GRAMMAR_SIZE]
    status[WRONG] = 0
    for error in state.errors[row]:
        status[WRONG] += min(error, 1)
    fill(hints, 0)
    hints[WAIT, LEGAL] = hints[WAIT, WAITS] = 1
    hints[STOP, LEGAL] = hints[STOP, STOPS] = status[WRONG] == 0
    for action in range(EMPTY, len(hints)):
        hints[action, LEGAL] = hints[action, BY_HAND] = _is_legal(
            grammar_table, status[SELECTED], action
        )
    _offer(pairs, outputs, state, work, row)
    for action in range(len(hints)):
        state.mask[row, action] = hints[action, LEGAL]


@jitable
def _is_legal(grammar_table: Array, selected: int, action: int) -> bool:
    """For an edit by hand."""
    rule = grammar_table[selected]
    if action >= SELECT + len(grammar_table):
        has_room = rule[SHAPE] != UNUSED and rule[SIZE] < MOST_ITEMS
        return has_room and edits.may_hold(rule, item_of(action, len(grammar_table)))
    if action >= SELECT:
        return action - SELECT != selected
    if action >= RESHAPE:
        return selected % ROWS_OF_A_WORD > 0 and action - RESHAPE != rule[SHAPE]
    if action == TOGGLE:
        return bool(rule[SHAPE] == table.ALONE)
    if action == PROMOTE:
        return table.is_operator(grammar_table, selected)
    return bool(rule[SIZE] > 0)


@jitable
def _offer(pairs: Pairs, outputs: Array, state: State, work: Work, row: int) -> None:
    """Draw random revisions, and offer those that are not far worse, with their hints.

    Only the pairs that hold the changed word are derived again, and a revision is dropped as soon
    as its errors pass the bound.
    """
    grammar_table, errors, proposals = state.grammars[row], state.errors[row], state.proposals[row]
    operators = edits.operators_in(grammar_table)
    count = 0
    for _ in range(DRAWN):
        if count == OFFERED:
            break
        tried = proposals[count * len(grammar_table) : (count + 1) * len(grammar_table)]
        copy(grammar_table, tried)
        word = mutations.mutate(state.streams[row], tried, pairs, outputs)
        if are_equal(grammar_table, tried):
            continue
        growth = table.size_of(tried) - state.status[row, GRAMMAR_SIZE]
        most = float(len(errors) - PRICE_OF_A_SYMBOL * growth)
        change = mutations.change_in_errors(
            tried, word, pairs, errors, work.errors, work.deriver, most
        )
        if change != mutations.HOPELESS:
            hints = state.hints[row, ACCEPT + count]
            state.revised[row, count] = word
            hints[LEGAL] = 1
            hints[CHANGE] = change + PRICE_OF_A_SYMBOL * growth
            hints[GROWTH] = growth
            hints[NEW_RULES] = edits.operators_in(tried) - operators
            for pair in range(len(errors)):
                hints[MENDED] += (errors[pair] > 0) & (work.errors[pair] == 0)
                hints[SPOILT] += (errors[pair] == 0) & (work.errors[pair] > 0)
            count += 1
    fill(proposals[count * len(grammar_table) :], 0)

"""The ways to change a grammar table."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.rules.grammar_tables import table
from ggr_gym.rules.grammar_tables.table import (
    CALL_X,
    CALL_Y,
    COPY_X,
    COPY_Y,
    ITEMS,
    MOST_ITEMS,
    RANK,
    ROWS_OF_A_WORD,
    SHAPE,
    SIZE,
    SYMBOLS,
    UNUSED,
    VARIABLES,
)


@jitable
def may_hold(rule: Array, item: int) -> bool:
    """Whether a rule has the variable that an item needs."""
    if item >= SYMBOLS:
        return True
    return bool(VARIABLES[rule[SHAPE]] > (item - COPY_X if item >= COPY_X else item))


@jitable
def insert(rule: Array, place: int, item: int) -> None:
    for column in range(ITEMS + rule[SIZE], ITEMS + place, -1):
        rule[column] = rule[column - 1]
    rule[ITEMS + place] = item
    rule[SIZE] += 1


@jitable
def delete(rule: Array, place: int) -> None:
    rule[SIZE] -= 1
    for column in range(ITEMS + place, ITEMS + rule[SIZE]):
        rule[column] = rule[column + 1]
    rule[ITEMS + rule[SIZE]] = 0


@jitable
def empty(rule: Array) -> None:
    while rule[SIZE]:
        delete(rule, rule[SIZE] - 1)


@kernel
def reshape(grammar_table: Array, row: int, shape: int) -> None:
    """Give an operator's row another pattern, and keep as much of its right side as can be.

    A new rule is tried last, and writes what its parts and its word write, in their order.
    """
    rule = grammar_table[row]
    if rule[SHAPE] == UNUSED and shape != UNUSED:
        rule[RANK] = operators_in(grammar_table)
        rule[SHAPE] = shape
        _write_in_order(rule, grammar_table[row - row % ROWS_OF_A_WORD])
        return
    if shape == UNUSED and rule[SHAPE] != UNUSED:
        rerank(grammar_table, row, operators_in(grammar_table) - 1)
        rule.fill(0)
        return
    had_two = VARIABLES[rule[SHAPE]] == 2
    was_first = _word_place(rule[SHAPE]) == 0
    rule[SHAPE] = shape
    if had_two and VARIABLES[shape] == 1:
        _drop_variable(rule, CALL_X if _word_place(shape) == 0 else CALL_Y)
    elif not had_two and VARIABLES[shape] == 2 and rule[SIZE] < MOST_ITEMS:
        _add_variable(rule, was_first and _word_place(shape) == 1)


@kernel
def rerank(grammar_table: Array, row: int, rank: int) -> None:
    """Move an operator to this place in the order."""
    old = grammar_table[row, RANK]
    for other in range(len(grammar_table)):
        if table.is_operator(grammar_table, other):
            if old < grammar_table[other, RANK] <= rank:
                grammar_table[other, RANK] -= 1
            elif rank <= grammar_table[other, RANK] < old:
                grammar_table[other, RANK] += 1
    grammar_table[row, RANK] = rank


@jitable
def operators_in(grammar_table: Array) -> int:
    count = 0
    for row in range(len(grammar_table)):
        if table.is_operator(grammar_table, row):
            count += 1
    return count


_WORD_PLACES = tuple(pattern.find("w") // 2 for pattern in table.PATTERNS)


@jitable
def _word_place(shape: int) -> int:
    return _WORD_PLACES[shape]


@jitable
def _write_in_order(rule: Array, alone: Array) -> None:
    for call in range(VARIABLES[rule[SHAPE]]):
        insert(rule, call, call)
    for place in range(min(alone[SIZE], MOST_ITEMS - rule[SIZE])):
        insert(rule, _word_place(rule[SHAPE]) + place, alone[ITEMS + place])


@jitable
def _drop_variable(rule: Array, call: int) -> None:
    """The other one becomes x."""
    for place in range(rule[SIZE] - 1, -1, -1):
        item = rule[ITEMS + place]
        if item in (call, call + COPY_X):
            delete(rule, place)
        elif item in (CALL_Y, COPY_Y):
            rule[ITEMS + place] -= 1


@jitable
def _add_variable(rule: Array, in_front: bool) -> None:
    if not in_front:
        insert(rule, rule[SIZE], CALL_Y)
        return
    for place in range(rule[SIZE]):
        if rule[ITEMS + place] < SYMBOLS:
            rule[ITEMS + place] += 1
    insert(rule, 0, CALL_X)

"""A *grammar table* is a grammar with a fixed row for each rule that it could have.

Each word has three rows: one for the word alone, and two for its uses as an operator. The last row
is `T($x $y)`. So every string has an output, and the first rule that fits is never taken back.
Words are numbered from 0. An output symbol has a number too, and a copied word keeps its own.
"""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Call, Item, Symbol, TokenClass, Variable
from ggr_gym.text import Tokens

ROWS_OF_A_WORD = 3
SHAPE, RANK, IN_CLASS, SIZE, ITEMS = range(5)
"""The columns. Operators are tried by rank. IN_CLASS is set in the row of a word alone."""
MOST_ITEMS = 7
COLUMNS = ITEMS + MOST_ITEMS
CALL_X, CALL_Y, COPY_X, COPY_Y, SYMBOLS = range(5)
"""The items of a right side. Symbol s is SYMBOLS + s."""

PATTERNS = (
    "",
    "x w",
    "w x",
    "x w y",
    "w x y",
    "X w",
    "w X",
    "x w Y",
    "X w y",
    "x y w",
    "w",
    "x y",
)
"""By shape. w is the row's word, and a capital is one word of the class."""
(
    UNUSED,
    POSTFIX,
    PREFIX,
    INFIX,
    PREFIX_PAIR,
    CLASS_POSTFIX,
    CLASS_PREFIX,
    INFIX_CLASS,
    CLASS_INFIX,
    POSTFIX_PAIR,
    ALONE,
    ADJACENT,
) = range(len(PATTERNS))
OPERATOR_SHAPES = ALONE
"""The shapes below it are those that an operator's row may have."""
VARIABLES = tuple(len(pattern.replace("w", "").split()) for pattern in PATTERNS)
USES_CLASS = tuple(pattern != pattern.lower() for pattern in PATTERNS)


def new_grammar_tables(count: int, words: int) -> Array:
    return np.zeros((count, ROWS_OF_A_WORD * words + 1, COLUMNS), np.int16)


@jitable
def clear(grammar_table: Array) -> None:
    """No word writes anything, and phrases write their outputs one after the other."""
    for row in range(len(grammar_table)):
        for column in range(COLUMNS):
            grammar_table[row, column] = 0
        if row % ROWS_OF_A_WORD == 0:
            grammar_table[row, SHAPE] = ALONE
    grammar_table[-1, SHAPE] = ADJACENT
    grammar_table[-1, SIZE] = 2
    grammar_table[-1, ITEMS] = CALL_X
    grammar_table[-1, ITEMS + 1] = CALL_Y


@jitable
def is_operator(grammar_table: Array, row: int) -> bool:
    return bool(UNUSED < grammar_table[row, SHAPE] < OPERATOR_SHAPES)


def operator_rows(grammar_table: Array) -> Array:
    shapes = grammar_table[:, SHAPE]
    return np.flatnonzero((shapes != UNUSED) & (shapes < OPERATOR_SHAPES))


@jitable
def size_of(grammar_table: Array) -> int:
    """The symbols of the operators' patterns, of all right sides and of the class."""
    size = 0
    for row in range(len(grammar_table)):
        size += grammar_table[row, SIZE] + grammar_table[row, IN_CLASS]
        if is_operator(grammar_table, row):
            size += 2 + VARIABLES[grammar_table[row, SHAPE]]
    return size


def _class_c(members: Tokens) -> TokenClass:
    return TokenClass("C", members)


def rules_of(
    grammar_table: Array,
    symbols: Sequence[str],
    rows: Iterable[int],
    class_of: Callable[[Tokens], TokenClass] = _class_c,
) -> list[Rule]:
    """Some rows as rules, in the order of their trying. The words come first in `symbols`."""
    members = np.flatnonzero(grammar_table[:-1:ROWS_OF_A_WORD, IN_CLASS]).tolist()
    token_class = class_of(tuple(symbols[word] for word in members))

    def turn(row: int) -> tuple[int, int, int]:
        return max(grammar_table[row, SHAPE], ALONE - 1), grammar_table[row, RANK], row

    return [_rule(grammar_table, row, symbols, token_class) for row in sorted(rows, key=turn)]


def _rule(grammar_table: Array, row: int, symbols: Sequence[str], token_class: TokenClass) -> Rule:
    pattern: list[Symbol] = []
    for part in PATTERNS[grammar_table[row, SHAPE]].split():
        if part == "w":
            pattern.append(symbols[row // ROWS_OF_A_WORD])
        else:
            is_one = part.isupper()
            pattern.append(Variable(part.lower(), token_class, "") if is_one else Variable(part))
    variables = [part for part in pattern if isinstance(part, Variable)]
    output: list[Item] = []
    for item in grammar_table[row, ITEMS : ITEMS + grammar_table[row, SIZE]]:
        if item >= SYMBOLS:
            output.append(symbols[item - SYMBOLS])
        elif item >= COPY_X:
            output.append(variables[item - COPY_X])
        else:
            output.append(Call((variables[item],)))
    return Rule(tuple(pattern), tuple(output))

"""Random changes to a grammar table, and what they do to the length of its description."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import copy, jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.rules.grammar_tables import edits, fit, table
from ggr_gym.rules.grammar_tables.fit import ERROR_PRICES, PRICE_OF_A_SYMBOL, Deriver, Pairs
from ggr_gym.rules.grammar_tables.table import (
    IN_CLASS,
    ITEMS,
    MOST_ITEMS,
    OPERATOR_SHAPES,
    ROWS_OF_A_WORD,
    SHAPE,
    SIZE,
    SYMBOLS,
    UNUSED,
)

HOPELESS = 2**40
EVERY_WORD = -1
_HOPE = 0.3  # the share of their cost that the pairs not yet judged may still save
_SHAPES = (*range(OPERATOR_SHAPES), *[UNUSED, table.POSTFIX, table.PREFIX, table.INFIX] * 3)
_DELETE, _REPLACE, _MOVE, _CHANGES = range(4)


@kernel
def judge(grammar_table: Array, pairs: Pairs, errors: Array, work: Deriver) -> int:
    """The length of a description. `errors` gets the edits of each pair."""
    cost = PRICE_OF_A_SYMBOL * table.size_of(grammar_table)
    for pair in range(len(errors)):
        errors[pair] = fit.edits_of(grammar_table, pairs, pair, work)
        cost += ERROR_PRICES[errors[pair]]
    return cost


@kernel
def change_in_errors(
    tried: Array, word: int, pairs: Pairs, errors: Array, after: Array, work: Deriver, most: float
) -> int:
    """What new rules for one word would add to their cost, or HOPELESS if it looks to pass `most`.

    `after` gets the new edits of each pair.
    """
    copy(errors, after)
    unjudged = change = 0
    for pair in range(len(errors)):
        if pairs.has_word[pair, word]:
            unjudged += ERROR_PRICES[errors[pair]]
    for pair in range(len(errors)):
        if pairs.has_word[pair, word]:
            if change - _HOPE * unjudged > most:
                return HOPELESS
            after[pair] = fit.edits_of(tried, pairs, pair, work)
            change += ERROR_PRICES[after[pair]] - ERROR_PRICES[errors[pair]]
            unjudged -= ERROR_PRICES[errors[pair]]
    return change if change <= most else HOPELESS


@kernel
def mutate(stream: Array, grammar_table: Array, pairs: Pairs, outputs: Array) -> int:
    """Change the rules of a word of some pair. Returns that word, or EVERY_WORD."""
    pair = rng.integer(stream, len(outputs))
    text = pairs.inputs[pair, : pairs.sizes[pair, 0]]
    output = outputs[pair, : pairs.sizes[pair, 1]]
    if rng.happens(stream, 0.05):
        rewrite(stream, grammar_table[-1], output)
        return EVERY_WORD
    word = int(text[rng.integer(stream, len(text))])
    return mutate_word(stream, grammar_table, word, text, output)


@kernel
def mutate_word(stream: Array, grammar_table: Array, word: int, text: Array, output: Array) -> int:
    """The same for a given word, and the two sides of a pair that has it."""
    row = _draw_row(stream, grammar_table, ROWS_OF_A_WORD * word)
    if grammar_table[row, SHAPE] == table.ALONE:
        if rng.happens(stream, 0.1):
            grammar_table[row, IN_CLASS] = 1 - grammar_table[row, IN_CLASS]
        else:
            rewrite(stream, grammar_table[row], output)
    elif grammar_table[row, SHAPE] == UNUSED or rng.happens(stream, 0.25):
        _reshape(stream, grammar_table, row, output)
        if table.USES_CLASS[grammar_table[row, SHAPE]] and rng.happens(stream, 0.7):
            grammar_table[ROWS_OF_A_WORD * text[rng.integer(stream, len(text))], IN_CLASS] = 1
            edits.rerank(grammar_table, row, 0)
            return EVERY_WORD
    elif rng.happens(stream, 0.2):
        edits.rerank(grammar_table, row, rng.integer(stream, edits.operators_in(grammar_table)))
        if rng.happens(stream, 0.3):
            rewrite(stream, grammar_table[row], output)
    else:
        rewrite(stream, grammar_table[row], output)
    return word


@jitable
def _draw_row(stream: Array, grammar_table: Array, alone: int) -> int:
    """One of a word's rows. Those of its operators are the likeliest."""
    one = alone + rng.between(stream, 1, 2)
    other = alone + 1 if one == alone + 2 else alone + 2
    is_operator = grammar_table[one, SHAPE] != UNUSED or grammar_table[other, SHAPE] != UNUSED
    if rng.happens(stream, 0.15 if is_operator else 0.65):
        return alone
    if grammar_table[one, SHAPE] == UNUSED and is_operator and rng.happens(stream, 0.6):
        return other
    return one


@jitable
def _reshape(stream: Array, grammar_table: Array, row: int, output: Array) -> None:
    shape = _SHAPES[rng.integer(stream, len(_SHAPES))]
    edits.reshape(grammar_table, row, shape)
    if shape == UNUSED:
        return
    if rng.happens(stream, 0.5):
        edits.empty(grammar_table[row - row % ROWS_OF_A_WORD])
    if rng.happens(stream, 0.7):
        edits.rerank(grammar_table, row, rng.integer(stream, edits.operators_in(grammar_table)))
    if rng.happens(stream, 0.6):
        rewrite(stream, grammar_table[row], output)


@kernel
def rewrite(stream: Array, rule: Array, output: Array) -> None:
    """Delete, replace, move or insert an item, or a few."""
    while True:
        item = _draw_item(stream, rule, output)
        if rule[SIZE] and (rule[SIZE] == MOST_ITEMS or rng.happens(stream, 0.65)):
            place = rng.integer(stream, rule[SIZE])
            old = rule[ITEMS + place]
            edits.delete(rule, place)
            change = rng.integer(stream, _CHANGES)
            if change == _REPLACE:
                edits.insert(rule, place, item)
            elif change == _MOVE:
                edits.insert(rule, rng.between(stream, 0, rule[SIZE]), old)
        else:
            edits.insert(rule, rng.between(stream, 0, rule[SIZE]), item)
        if not rng.happens(stream, 0.3):
            return


@jitable
def _draw_item(stream: Array, rule: Array, output: Array) -> int:
    """A call, a copy, or a symbol of this output."""
    variables = table.VARIABLES[rule[SHAPE]]
    if variables and rng.happens(stream, 0.5):
        kind = table.COPY_X if rng.happens(stream, 0.25) else table.CALL_X
        return kind + rng.integer(stream, variables)
    return int(SYMBOLS + output[rng.integer(stream, len(output))])

"""What a grammar table writes for an input, and how far that is from what it should."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.compilation.records import Record, Records, records
from ggr_gym.rules.grammar_tables import table
from ggr_gym.rules.grammar_tables.table import (
    COPY_X,
    IN_CLASS,
    ITEMS,
    RANK,
    ROWS_OF_A_WORD,
    SHAPE,
    SIZE,
    SYMBOLS,
)

LONGEST_OUTPUT = 63
"""Of a pair, so that a set of its places is one number."""
WRITTEN = 96
"""A longer output is cut short when it is judged."""
PADDING = -1
PRICE_OF_A_SYMBOL = 6
ERROR_PRICES = np.array([round(10 * (1 + edits) ** 0.6) if edits else 0 for edits in range(200)])
"""By the insertions and deletions that would put an output right."""
_NOWHERE = 2**30


class Pairs(NamedTuple):
    inputs: Array
    sizes: Array  # of each input and its output
    places: Array  # for each pair and symbol, a bit for each place of the output that has it
    has_word: Array  # by pair; the last column stands for the rule without a word


class Span(Record):
    """A phrase of the input that is being derived."""

    start: int  # in the input
    end: int  # in the input
    row: int  # of the rule that derives it
    first_part: int  # the phrase of its rule's first variable, which that of the second follows
    size: int  # of its output


class Deriver(NamedTuple):
    """Scratch space. Phrase 0 is the whole input."""

    phrases: Records[Span]
    written: Array


def new_pairs(count: int, pairs: int, longest: int, words: int, symbols: int) -> Pairs:
    """Each array has a first axis of `count`."""
    return Pairs(
        np.zeros((count, pairs, longest), np.int16),
        np.zeros((count, pairs, 2), np.int64),
        np.zeros((count, pairs, symbols), np.int64),
        np.zeros((count, pairs, words + 1), np.bool_),
    )


def new_deriver(longest: int, written: int = WRITTEN) -> Deriver:
    return Deriver(records(Span, 2 * longest), np.zeros((2 * longest, written), np.int16))


@kernel
def index_pairs(pairs: Pairs, outputs: Array) -> None:
    """Fill in all but `inputs`. They and `outputs` are padded."""
    fill(pairs.sizes, 0)
    fill(pairs.places, 0)
    fill(pairs.has_word, False)
    for pair in range(len(outputs)):
        pairs.has_word[pair, -1] = True
        for word in pairs.inputs[pair]:
            if word != PADDING:
                pairs.sizes[pair, 0] += 1
                pairs.has_word[pair, word] = True
        for place, symbol in enumerate(outputs[pair]):
            if symbol != PADDING:
                pairs.sizes[pair, 1] += 1
                pairs.places[pair, symbol] |= 1 << place


@kernel
def edits_of(grammar_table: Array, pairs: Pairs, pair: int, work: Deriver) -> int:
    """The insertions and deletions, from a longest common subsequence (Hyyrö 2004)."""
    derive(grammar_table, pairs.inputs[pair, : pairs.sizes[pair, 0]], work)
    size = work.phrases[0].size
    unmatched = -1
    for place in range(size):
        matches = unmatched & pairs.places[pair, work.written[0, place]]
        unmatched = (unmatched + matches) | (unmatched - matches)
    common = 0
    matched = ~unmatched & ~(-1 << pairs.sizes[pair, 1])
    while matched:
        matched &= matched - 1
        common += 1
    return int(size + pairs.sizes[pair, 1] - 2 * common)


@kernel
def derive(grammar_table: Array, text: Array, work: Deriver) -> int:
    """Leaves the output in the first row of `work.written`, and returns the number of phrases."""
    phrases = work.phrases
    phrases[0].start = 0
    phrases[0].end = len(text)
    count = 1
    index = 0
    while index < count:
        phrases[index].first_part = count
        count += _parse(grammar_table, text, phrases[index], phrases[count:])
        index += 1
    for index in range(count - 1, -1, -1):
        _write(grammar_table, text, work, index)
    return count


@jitable
def _parse(grammar_table: Array, text: Array, phrase: Span, parts: Array) -> int:
    """Find a phrase's rule and its parts, and return their number.

    As in operator-precedence parsing, the operator of the lowest rank splits the phrase, and of
    equals the last. A phrase with no operator falls to the rule for adjacent phrases.
    """
    start, end = phrase.start, phrase.end
    if end - start == 1:
        phrase.row = ROWS_OF_A_WORD * text[start]
        return 0
    phrase.row = len(grammar_table) - 1
    lowest = _NOWHERE
    at = start
    for place in range(start, end):
        for use in range(1, ROWS_OF_A_WORD):
            row = ROWS_OF_A_WORD * text[place] + use
            shape = grammar_table[row, SHAPE]
            if (
                shape
                and grammar_table[row, RANK] <= lowest
                and _fits(grammar_table, text, shape, phrase, place)
            ):
                lowest = grammar_table[row, RANK]
                phrase.row = row
                at = place
    shape = grammar_table[phrase.row, SHAPE]
    if shape != table.ADJACENT and at == start:
        start += 1
    elif shape != table.ADJACENT and at == end - 1:
        end -= 1
    parts[0].start = start
    parts[0].end = end
    if table.VARIABLES[shape] == 1:
        return 1
    is_between = start < at < end
    parts[0].end = at if is_between else end - 1
    parts[1].start = at + 1 if is_between else end - 1
    parts[1].end = end
    return 2


@jitable
def _fits(grammar_table: Array, text: Array, shape: int, phrase: Span, place: int) -> bool:
    """Whether a pattern fits a phrase of several words, with its own word in this place."""
    before = place - phrase.start
    after = phrase.end - place - 1
    if not after:
        if shape == table.CLASS_POSTFIX:
            return before == 1 and _is_in_class(grammar_table, text[place - 1])
        return shape == table.POSTFIX or (shape == table.POSTFIX_PAIR and before > 1)
    if not before:
        if shape == table.CLASS_PREFIX:
            return after == 1 and _is_in_class(grammar_table, text[place + 1])
        return shape == table.PREFIX or (shape == table.PREFIX_PAIR and after > 1)
    if shape == table.CLASS_INFIX:
        return before == 1 and _is_in_class(grammar_table, text[place - 1])
    if shape == table.INFIX_CLASS:
        return after == 1 and _is_in_class(grammar_table, text[place + 1])
    return shape == table.INFIX


@jitable
def _is_in_class(grammar_table: Array, word: int) -> bool:
    return bool(grammar_table[ROWS_OF_A_WORD * word, IN_CLASS])


@jitable
def _write(grammar_table: Array, text: Array, work: Deriver, index: int) -> None:
    phrase, written = work.phrases[index], work.written
    room = written.shape[1]
    size = 0
    for column in range(ITEMS, ITEMS + grammar_table[phrase.row, SIZE]):
        item = grammar_table[phrase.row, column]
        if item >= SYMBOLS:
            if size < room:
                written[index, size] = item - SYMBOLS
                size += 1
        elif item >= COPY_X:
            part = work.phrases[phrase.first_part + item - COPY_X]
            for place in range(part.start, min(part.end, part.start + room - size)):
                written[index, size] = text[place]
                size += 1
        else:
            called = phrase.first_part + item
            for place in range(min(work.phrases[called].size, room - size)):
                written[index, size] = written[called, place]
                size += 1
    phrase.size = size

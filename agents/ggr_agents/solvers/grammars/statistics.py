"""What a prior is made from: how the words of some pairs go together with the output symbols.

Every array has a first axis for the problems of a batch. The last word marks the two ends of each
input, so it is in every pair.
"""

from typing import NamedTuple

import numpy as np

from ggr_agents.solvers.layers import Values
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.rules.grammar_tables.fit import PADDING

PRESENT, LOG_COUNT, ONCE, FIRST, LAST, OPENS, CLOSES, DOUBLED, CELL = range(9)
"""About a symbol in an output: whether it is there, how often, and whether just once; its first and
last place, from −1 to 1; whether it opens or closes the output; and whether it follows itself."""
SHARE, COEFFICIENT, PRESENCE_COEFFICIENT = range(3)
"""The first columns about a word and a symbol: the share of the word's pairs that have the symbol,
and the word's coefficients in ridge regressions of the symbol's count and of its presence."""


class Statistics(NamedTuple):
    tokens: Values  # by pair and place, the word as a one-hot vector. It is zeros past the end.
    cells: Values  # by pair and symbol, the columns up to CELL
    links: Values  # by word and symbol


def statistics_of(inputs: Array, outputs: Array, words: int, symbols: int) -> Statistics:
    problems, pairs, longest = inputs.shape
    tokens = np.zeros((problems, pairs, longest + 2, words + 1), np.float32)
    cells = np.zeros((problems, pairs, symbols, CELL), np.float32)
    for problem in range(problems):
        _mark_words(inputs[problem], tokens[problem])
        _describe_outputs(outputs[problem], cells[problem])
    counts = cells[..., LOG_COUNT].copy()
    cells[..., LOG_COUNT] = np.log1p(counts)
    return Statistics(tokens, cells, _links(tokens.sum(2), counts, cells))


def _links(word_counts: Array, symbol_counts: Array, cells: Array) -> Array:
    problems, pairs, words = word_counts.shape
    symbols = symbol_counts.shape[2]
    has_word, has_symbol = np.sign(word_counts), cells[..., PRESENT]
    with_word = has_word.sum(1)[:, :, None]
    with_symbol = has_symbol.sum(1)[:, None, :]
    sums = has_word.mT @ cells.reshape(problems, pairs, -1)
    sums = sums.reshape(problems, words, symbols, CELL)
    both = sums[..., PRESENT]
    expected = with_word * with_symbol / pairs
    variance = expected * (1 - with_word / pairs) * (1 - with_symbol / pairs)
    by_counts = _ridge(word_counts)
    is_own_word = np.eye(words, symbols)
    is_own_word[-1] = 0
    columns = [
        both / (with_word + 0.5),
        by_counts @ symbol_counts / 2,
        _ridge(has_word) @ has_symbol,
        by_counts @ cells[..., LOG_COUNT],
        by_counts @ np.log(symbol_counts.sum(2, keepdims=True) + 1),
        both / (with_symbol + 0.5),
        (with_symbol - both) / (pairs - with_word + 0.5),
        np.log1p(with_word - both),
        np.log1p(with_symbol - both),
        np.log1p(both),
        (both - expected) / np.sqrt(variance + 1) / 3,
        is_own_word,
        np.arange(symbols) < words - 1,  # the symbol is some word, so it may have been copied
        np.arange(words)[:, None] == words - 1,
        with_word > 0,
        with_symbol > 0,
    ]
    links = np.empty((problems, words, symbols, len(columns) + CELL - 1), np.float32)
    for index, column in enumerate(columns):
        links[..., index] = column
    links[..., len(columns) :] = sums[..., LOG_COUNT:] / (both[..., None] + 0.5)
    return links


def _ridge(predictors: Array) -> Array:
    """The matrix that turns a column of targets into the coefficients of a ridge regression."""
    penalty = np.eye(predictors.shape[2], dtype=np.float32)
    return np.asarray(np.linalg.inv(predictors.mT @ predictors + penalty) @ predictors.mT)


@kernel
def _mark_words(inputs: Array, tokens: Array) -> None:
    for pair in range(len(inputs)):
        tokens[pair, 0, -1] = 1
        place = 1
        for word in inputs[pair]:
            if word != PADDING:
                tokens[pair, place, word] = 1
                place += 1
        tokens[pair, place, -1] = 1


@kernel
def _describe_outputs(outputs: Array, cells: Array) -> None:
    """It leaves the count itself in place of its logarithm."""
    for pair in range(len(outputs)):
        output = outputs[pair]
        length = 0
        while length < len(output) and output[length] != PADDING:
            length += 1
        for place in range(length):
            cell = cells[pair, output[place]]
            cell[LAST] = (2 * place + 1) / length - 1
            cell[ONCE] = 1 - cell[PRESENT]
            if not cell[PRESENT]:
                cell[FIRST] = cell[LAST]
                cell[OPENS] = place == 0
            cell[PRESENT] = 1
            cell[LOG_COUNT] += 1
            cell[CLOSES] = place == length - 1
            if place and output[place - 1] == output[place]:
                cell[DOUBLED] = 1

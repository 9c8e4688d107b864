"""What a ranking reads of a state of the search.

A state is the words at the two ends of the cascade. Its counts say, in several ways, how many
different things are still wrong, since each of those will take a rule.
"""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.compilation.kernels import jitable
from ggr_gym.envs.core.rng import mix_hash

_GRAMS = 3  # sizes
EDITS, WRONG, RUNS, PIECES, INSERTIONS, DELETIONS, GROWTH = range(7)
KINDS, SOURCES, TARGETS, FOREIGN = range(7, 11)
"""Distinct runs of edits, what they replace and what they write; letters that only one end has."""
LETTERS, TWINS, SURPLUS = FOREIGN + 2, FOREIGN + 4, FOREIGN + 6
"""By end: its letters; its words that equal an earlier one; and by size, the grams that a word has
and its other end lacks, in all and distinct."""
LEFT = SURPLUS + 4 * _GRAMS
COUNTS = LEFT + 1
_SET_SIZE = 2**14


class Counter(NamedTuple):
    """Scratch space."""

    distances: Array
    seen: Array  # a lossy set, of what has the present stamp
    stamp: Array


def new_counter(width: int) -> Counter:
    distances = np.zeros((width + 1, width + 1), np.int32)
    return Counter(distances, np.zeros(_SET_SIZE, np.int64), np.zeros(1, np.int64))


@jitable
def count(state: Array, longest: int, work: Counter, counts: Array) -> None:
    """Add to all but `LEFT`. `longest` is the most letters on a side of a rule."""
    work.stamp[0] += 1
    for index in range(state.shape[1]):
        word = state[0, index, : words.length_of(state[0, index])]
        wanted = state[1, index, : words.length_of(state[1, index])]
        edits = counts[EDITS]
        _count_runs(word, wanted, longest, work, counts)
        is_wrong = counts[EDITS] > edits
        counts[WRONG] += is_wrong
        counts[GROWTH] += abs(len(word) - len(wanted))
        _count_word(word, wanted, 0, is_wrong, work, counts)
        _count_word(wanted, word, 1, is_wrong, work, counts)
    for end in range(2):
        for letter in state[end].flat:
            if letter and _is_new(work, FOREIGN + 1 - end, letter):  # which also counts it once
                counts[FOREIGN + end] += 1


@jitable
def _count_runs(word: Array, wanted: Array, longest: int, work: Counter, counts: Array) -> None:
    """Follow a cheapest alignment back from its end."""
    distances = work.distances
    words.fill_distances(word, wanted, distances)
    row, column = len(word), len(wanted)
    counts[EDITS] += distances[row, column]
    last_row, last_column = row, column
    while row or column:
        here = distances[row, column]
        if row and column and word[row - 1] == wanted[column - 1]:
            _count_run(word[row:last_row], wanted[column:last_column], longest, work, counts)
            row = last_row = row - 1
            column = last_column = column - 1
        elif row and column and distances[row - 1, column - 1] < here:
            row -= 1
            column -= 1
        elif column and distances[row, column - 1] < here:
            column -= 1
        else:
            row -= 1
    _count_run(word[:last_row], wanted[:last_column], longest, work, counts)


@jitable
def _count_run(old: Array, new: Array, longest: int, work: Counter, counts: Array) -> None:
    if len(old) or len(new):
        counts[RUNS] += 1
        counts[PIECES] += (max(len(old), len(new)) + longest - 1) // longest
        counts[INSERTIONS] += len(old) == 0
        counts[DELETIONS] += len(new) == 0
        source, target = _content(old), _content(new)
        counts[KINDS] += _is_new(work, KINDS, mix_hash(source, 0) + target)
        counts[SOURCES] += _is_new(work, SOURCES, source)
        counts[TARGETS] += _is_new(work, TARGETS, target)


@jitable
def _count_word(
    word: Array, other: Array, end: int, is_wrong: bool, work: Counter, counts: Array
) -> None:
    counts[LETTERS + end] += len(word)
    counts[TWINS + end] += not _is_new(work, TWINS + end, _content(word))
    for letter in word:
        _is_new(work, FOREIGN + end, letter)
    if not is_wrong:
        return
    for start in range(len(word)):
        shared = _longest_match(word[start : start + _GRAMS], other)
        for size in range(shared + 1, min(_GRAMS, len(word) - start) + 1):
            column = SURPLUS + 2 * (end * _GRAMS + size - 1)
            counts[column] += 1
            counts[column + 1] += _is_new(work, column, words.gram_at(word, start, size))


@jitable
def _longest_match(gram: Array, word: Array) -> int:
    """How many of a gram's first letters stand together somewhere in a word."""
    most = 0
    for start in range(len(word)):
        size = 0
        while size < min(len(gram), len(word) - start) and gram[size] == word[start + size]:
            size += 1
        most = max(most, size)
    return most


@jitable
def _content(letters: Array) -> int:
    content = 0
    for letter in letters:
        content = content * 4099 + letter
    return content


@jitable
def _is_new(work: Counter, kind: int, content: int) -> bool:
    """It then no longer is."""
    place = mix_hash(content * 3, kind) & (_SET_SIZE - 1)
    was_new = work.seen[place] != work.stamp[0]
    work.seen[place] = work.stamp[0]
    return bool(was_new)

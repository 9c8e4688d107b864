"""Words as rows of letters from 1 and then zeros, and what a replacement does to them.

A side of a rule is a *gram*: up to five letters in one number, the first in its lowest bits.
"""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable

BITS = 12
MOST_LETTERS = 2**BITS - 1
LONGEST_GRAM = 5
TOO_LONG = -1


def letters_of(gram: int) -> list[int]:
    return [letter_at(int(gram), place) for place in range(size_of(int(gram)))]


@jitable
def letter_at(gram: int, place: int) -> int:
    return int((gram >> (BITS * place)) & MOST_LETTERS)


@jitable
def size_of(gram: int) -> int:
    size = 0
    while gram >> (BITS * size):
        size += 1
    return size


@jitable
def gram_at(word: Array, start: int, size: int) -> int:
    gram = 0
    for place in range(size):
        gram |= np.int64(word[start + place]) << (BITS * place)  # type: ignore[assignment]
    return gram


@jitable
def length_of(word: Array) -> int:
    length = 0
    while length < len(word) and word[length]:
        length += 1
    return length


@jitable
def replace(word: Array, source: int, target: int, result: Array) -> int:
    """As `str.replace`. Returns the result's length, or TOO_LONG. It is not padded."""
    length = length_of(word)
    size = size_of(source)
    read = written = 0
    while read < length:
        is_match = word[read] == source & MOST_LETTERS and read + size <= length
        if is_match and gram_at(word, read, size) == source:
            read += size
            gram = target
        else:
            gram = np.int64(word[read])  # type: ignore[assignment]
            read += 1
        while gram:
            if written == len(result):
                return TOO_LONG
            result[written] = gram & MOST_LETTERS
            written += 1
            gram >>= BITS
    return written


@jitable
def rewrite(words: Array, source: int, target: int, scratch: Array) -> bool:
    """Replace in every word. If one would grow too long for its row, none changes."""
    for index in range(len(words)):
        word = words[index]
        if _may_hold(word, source) and replace(word, source, target, scratch) == TOO_LONG:
            return False
    for index in range(len(words)):
        if _may_hold(words[index], source):
            length = replace(words[index], source, target, scratch)
            for place in range(len(scratch)):
                words[index, place] = scratch[place] if place < length else 0
    return True


@jitable
def _may_hold(word: Array, gram: int) -> bool:
    """Whether it has the gram's first letter. With no branch, this is far quicker than a try."""
    first = np.int16(gram & MOST_LETTERS)
    found = False
    for place in range(len(word)):
        found |= word[place] == first
    return found


@jitable
def fill_distances(word: Array, wanted: Array, distances: Array) -> None:
    """Levenshtein's, between each prefix of one and each of the other."""
    for column in range(len(wanted) + 1):
        distances[0, column] = column
    for row in range(len(word)):
        left = distances[row + 1, 0] = row + 1
        for column in range(len(wanted)):
            across = distances[row, column] + (0 if word[row] == wanted[column] else 1)
            left = min(across, min(left, distances[row, column + 1]) + 1)
            distances[row + 1, column + 1] = left


@jitable
def compare(word: Array, wanted: Array, distances: Array) -> tuple[int, int]:
    """The edit distance between two unpadded words, and the number of runs of edits."""
    start = 0
    row, column = len(word), len(wanted)
    while start < min(row, column) and word[start] == wanted[start]:
        start += 1
    while start < min(row, column) and word[row - 1] == wanted[column - 1]:
        row -= 1
        column -= 1
    ours, theirs = word[start:row], wanted[start:column]
    fill_distances(ours, theirs, distances)
    return distances[len(ours), len(theirs)], _count_runs(ours, theirs, distances)


@jitable
def _count_runs(word: Array, wanted: Array, distances: Array) -> int:
    """Follow a cheapest alignment back from its end. It matches a letter wherever it can."""
    row, column = len(word), len(wanted)
    runs = 0
    is_in_run = False
    while row and column:
        is_edit = word[row - 1] != wanted[column - 1]
        if is_edit and not is_in_run:
            runs += 1
        is_in_run = is_edit
        before = distances[row, column] - 1
        if not is_edit or distances[row - 1, column - 1] == before:
            row -= 1
            column -= 1
        elif distances[row, column - 1] == before:
            column -= 1
        else:
            row -= 1
    return runs + 1 if (row or column) and not is_in_run else runs

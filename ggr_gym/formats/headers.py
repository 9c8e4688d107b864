"""Telling a table's header from its first pair, whatever the columns are called."""

import re
from collections.abc import Sequence

from rapidfuzz.distance import Levenshtein

_NAME = re.compile(r"[^\W\d](?:[\w ./()-]{0,38}[\w)])?")
_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+")
_FEWEST_ROWS = 4  # below the first, to judge it by
_UNLIKE = 0.25  # by which its two cells are less alike than those of any other row


def words_of(name: str) -> set[str]:
    """
    >>> sorted(words_of("inputText")), sorted(words_of("# TARGET_TEXT"))
    (['input', 'text'], ['target', 'text'])
    """
    return {word.lower() for word in _WORD.findall(name)}


_BEFORE = words_of("input source src before old raw original orig dirty proto from lhs x word")
_AFTER = words_of(
    "output target tgt after new clean cleaned reflex to rhs y result expected fixed corrected "
    "normalized normalised converted formatted label ipa pronunciation"
)
_FILLERS = words_of("text string str value form word name column col seq sequence data")


def is_header(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Whether two cells name their columns: by their words, or by being unlike all `rows`."""
    if len(first) != 2 or not all(map(_NAME.fullmatch, first)) or not rows:
        return False
    if _is_named(first[0], _BEFORE) and _is_named(first[1], _AFTER):
        return not any(_is_named(row[0], _BEFORE) for row in rows)  # or else these are data too
    rows = [row for row in rows if len(row) == 2]
    if len(rows) < _FEWEST_ROWS or any(first[0] in row[0].split() for row in rows):
        return False
    tests = _is_of_another_kind, _is_unrelated, _is_above_labels
    return any(test(first, rows) for test in tests)


def _is_named(cell: str, names: set[str]) -> bool:
    words = words_of(cell)
    return cell.isascii() and bool(words & names) and words <= names | _FILLERS


def _is_of_another_kind(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Both columns are of numbers but for it, or only it has capitals."""
    cells = [cell for row in rows for cell in row]
    if all(cell[0].isupper() for cell in first) and all(cell == cell.lower() for cell in cells):
        return True
    has_digits = re.compile(r"\d").search
    return all(map(has_digits, cells)) and not any(map(has_digits, first))


def _is_above_labels(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Every other output is one of two labels, and the other inputs are made of other things."""
    labels = {row[1].casefold() for row in rows}
    if len(labels) > 2 or first[1].casefold() in labels:
        return False
    if any(" " in row[0] for row in rows):
        return {word for row in rows for word in row[0].split()}.isdisjoint(first[0].split())
    return not {letter for row in rows for letter in row[0]}.issuperset(first[0])


def _is_unrelated(first: Sequence[str], rows: Sequence[Sequence[str]]) -> bool:
    """Every other output is an edit of its input, and this one has letters that they never do."""
    likeness = Levenshtein.normalized_similarity
    if likeness(*first) + _UNLIKE > min(likeness(*row) for row in rows):
        return False
    letters = {letter for row in rows for cell in row for letter in cell}
    return not letters.issuperset("".join(first))

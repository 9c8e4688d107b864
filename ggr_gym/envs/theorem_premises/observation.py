"""A conjecture and its candidate premises, as arrays that hold no names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.theorems.evidence import HINTS, STRUCTURE, Measures
from ggr_gym.theorems.library import CONNECTIVES, Library, Query, Statement

# The codes of a formula. 0 pads, and the connectives follow from 1.
VARIABLE = len(CONNECTIVES) + 1
FIRST_SYMBOL = VARIABLE + 1
LAST_SYMBOL = 255
CANDIDATE_CODES, CONJECTURE_CODES = 24, 96
_SCRAMBLER = 2_654_435_761  # 2³² over the golden ratio
_CONNECTIVE_CODES = {sign: code for code, sign in enumerate(CONNECTIVES, 1)}


class View(NamedTuple):
    """The arrays have a row for each candidate. The rest of `order` are the other premises."""

    order: Array
    conjecture: Array
    formulas: Array
    structure: Array
    hints: Array


def view_of(library: Library, query: Query, measures: Measures, most: int, has_hints: bool) -> View:
    """Each of several measures names its favourites in turn, and the first `most` are shown.

    They are shown in a scrambled order, or picking from the top would do the agent's work.
    """
    places, structure, hints = measures
    own = dict(zip((*STRUCTURE, *HINTS), [*structure.T, *hints.T], strict=True))
    leads = [own["similarity"], own["symbols_shared"] - own["age"] / 100]
    if has_hints:
        leads += [own["neighbours"], own["bayes"]]
    ranks = [np.argsort(np.argsort(-lead, kind="stable")) for lead in leads]
    order = np.argsort(-sum(1 / (rank + 10) for rank in ranks), kind="stable")
    shown = order[:most]
    codes = dict[str, int]()
    conjecture = _encoded([query.conjecture], CONJECTURE_CODES, codes)[0]
    formulas = _encoded([library.statements[p] for p in places[shown]], CANDIDATE_CODES, codes)
    rows = np.argsort((places[shown].astype(np.int64) + query.before) * _SCRAMBLER % 2**32)
    shown[:] = shown[rows]
    return View(places[order], conjecture, formulas[rows], structure[shown], hints[shown])


def _encoded(statements: Sequence[Statement], length: int, codes: dict[str, int]) -> Array:
    """In prefix order, cut to a length. Symbols are numbered as they first occur."""
    rows = np.zeros((len(statements), length), np.uint8)
    for row, statement in zip(rows, statements, strict=True):
        heads = statement.heads[:length]
        row[: len(heads)] = [
            _CONNECTIVE_CODES.get(head)
            or (VARIABLE if head[0].isupper() else 0)
            or codes.setdefault(head, min(LAST_SYMBOL, FIRST_SYMBOL + len(codes)))
            for head in heads
        ]
    return rows

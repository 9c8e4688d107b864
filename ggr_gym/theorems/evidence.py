"""What suggests that a formula is a premise for a conjecture. Only what came before is consulted.

Features are symbols, and terms with the variables blanked, weighted by inverse frequency.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from ggr_gym.arrays import Array
from ggr_gym.theorems.library import Library, Query

STRUCTURE = (
    "similarity",  # cosine, over all features
    "symbols_shared",  # the share of its symbols that the conjecture has
    "symbols_covered",  # the share of the conjecture's symbols that it has
    "shapes_shared",
    "new_symbols",
    "is_triggered",  # the conjecture has its rarest symbol, as in SInE
    "symbols_nearby",  # the share of its symbols that the most similar formulas have
    "rarity",
    "size",
    "age",
)
HINTS = (
    "neighbours",  # votes of the most similar theorems for their premises
    "nearest_neighbours",
    "bayes",
    "uses",
    "recent_uses",
    "company",  # use together with the premises that have most votes
    "symbols_voted",  # the share of its symbols that those premises have
    "is_proved",
)
_NEIGHBOURS, _NEAREST = 60, 8
_TIE = 1e-13  # the last bits of a logarithm differ between processors, and must decide nothing
_HALF_LIFE = 100  # formulas


class Measures(NamedTuple):
    """A row for each formula that the query may use. Every figure is from 0 to 1."""

    places: Array
    structure: Array
    hints: Array


class Evidence:
    """A query takes time in proportion to the size of the library."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._columns: dict[str, int] = {}
        symbols = self._numbered([each.symbols for each in library.statements])
        self._symbol_count = len(self._columns)
        features = self._numbered([[*each.symbols, *each.shapes] for each in library.statements])
        width = max(1, len(self._columns))
        self._symbols = _rows(symbols, width)
        self._features = _rows(features, width)
        self._is_premise = np.array([each.is_premise for each in library.statements])
        self._sizes = np.array([len(each.heads) for each in library.statements])
        self.learn_proofs()

    def learn_proofs(self) -> None:
        """Take in the proofs that the library now has."""
        proofs = self._library.proofs
        used = [frozenset().union(*proofs.get(place, ())) for place in range(len(self._library))]
        self._uses = _rows(used, len(used))

    def measure(self, query: Query) -> Measures:
        features = self._features
        symbols = self._symbols
        count = len(self._library)
        is_earlier = np.arange(count) < query.before
        frequency = is_earlier @ features
        weights = np.log((query.before + 1) / (frequency + 1 / 2))
        asked = np.zeros(len(weights))
        own = (self._columns.get(f) for f in (*query.conjecture.symbols, *query.conjecture.shapes))
        asked[[column for column in own if column is not None]] = 1
        asked *= frequency > 0
        is_symbol = np.arange(len(weights)) < self._symbol_count
        symbol_mass = symbols @ weights + 1e-9

        def share_within(formulas: Array) -> Array:
            """Of each formula's symbols, in the conjecture or in these formulas."""
            held = np.maximum(asked, np.minimum(1, formulas @ symbols))
            return np.asarray(symbols @ (weights * held) / symbol_mass)

        lengths = np.sqrt((features @ weights**2) * (asked @ weights**2)) + 1e-9
        similarity = is_earlier * (features @ (asked * weights**2)) / lengths
        rarity, asked_rarity = (_row_maxima(symbols, weights * each) for each in (1, asked))
        structure = [
            similarity,
            share_within(np.zeros(count)),
            symbols @ (weights * asked) / (weights @ (asked * is_symbol) + 1e-9),
            features @ (weights * asked) / (features @ weights + 1e-9),
            _squashed(symbols @ (1 - asked), 2),
            (asked_rarity >= rarity) & (rarity > 0),
            share_within(_top(similarity, _NEAREST) > 0),
            rarity / np.log(2 * query.before + 2),
            _squashed(self._sizes, 20),
            np.log(np.maximum(1, query.before - np.arange(count))) / np.log(query.before + 2),
        ]

        uses = self._uses
        is_proved = is_earlier & (np.diff(self._uses.indptr) > 0)
        votes, near_votes = (
            _top(similarity * is_proved, k) ** 2 @ uses + _top(similarity, k) ** 2
            for k in (_NEIGHBOURS, _NEAREST)
        )
        favourites = _top(_relative(votes), _NEAREST)
        use_count = is_earlier @ uses
        recency = is_earlier * 0.5 ** (np.abs(query.before - np.arange(count)) / _HALF_LIFE)
        hints = [
            np.sqrt(_relative(votes)),
            np.sqrt(_relative(near_votes)),
            self._bayes(asked * weights, is_earlier, use_count),
            _squashed(use_count, 5),
            _squashed(recency @ uses, 1),
            np.sqrt(_relative((is_earlier * (uses @ favourites)) @ uses / (use_count + 2))),
            share_within(favourites > 0),
            is_proved,
        ]
        places = np.flatnonzero(is_earlier & self._is_premise)
        tables = (np.stack(each, 1)[places].clip(0, 1).astype("f4") for each in (structure, hints))
        return Measures(places, *tables)

    def _bayes(self, asked: Array, is_earlier: Array, use_count: Array) -> Array:
        """Sparse naive Bayes, as in Isabelle's MaSh. Each formula uses itself."""
        columns = np.flatnonzero(asked)
        held = self._features[:, columns].multiply(is_earlier[:, None]).tocsr()
        together = (self._uses.T @ held + held).tocsr()
        counts = use_count + 1
        share = asked[columns] / (asked.sum() + 1e-9)
        together.data = (
            np.log(10 * together.data / np.repeat(counts, np.diff(together.indptr))) + 15
        )
        scores = together @ share + 0.3 * np.log(counts)
        return np.asarray(np.exp((scores - scores.max(where=is_earlier, initial=0)) / 5))

    def _numbered(self, rows: Sequence[Iterable[str]]) -> list[set[int]]:
        columns = self._columns
        return [{columns.setdefault(name, len(columns)) for name in row} for row in rows]


def _rows(rows: Sequence[Iterable[int]], width: int) -> csr_array:
    listed = list(map(sorted, rows))
    bounds = np.cumsum([0, *map(len, listed)])
    columns = np.array([column for row in listed for column in row], np.int64)
    return csr_array((np.ones(len(columns)), columns, bounds), shape=(len(listed), width))


def _row_maxima(matrix: csr_array, values: Array) -> Array:
    found = np.maximum.reduceat(np.append(values[matrix.indices], 0), matrix.indptr[:-1])
    return np.asarray(found * (np.diff(matrix.indptr) > 0))


def _top(values: Array, count: int) -> Array:
    """The largest, with 0 in place of the rest."""
    least = np.partition(values, -count)[-count] if count < len(values) else 0
    return np.asarray(values * (values >= least * (1 - _TIE)))


def _relative(values: Array) -> Array:
    return np.asarray(values / (values.max() + 1e-9))


def _squashed(counts: Array, half: float) -> Array:
    return np.asarray(counts / (counts + half))

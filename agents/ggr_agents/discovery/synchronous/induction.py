"""From pairs to few pieces: cut out the piece that shortens the grammar most, and repeat."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from ggr_agents.discovery.synchronous.alignment import Lexicon
from ggr_agents.discovery.synchronous.forests import Forest, grow_forests, new_forest, new_workspace
from ggr_agents.discovery.synchronous.gains import (
    EPSILON,
    Candidate,
    Option,
    add_up_gains,
    best_savings,
)
from ggr_agents.discovery.synchronous.pieces import (
    MAX_VARIABLES,
    Cut,
    Notation,
    Piece,
    best_double_cut,
    list_cuts,
    measure,
    new_cutter,
    write_halves,
)
from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Records, records

# The price of a nat of strain, in symbols of description. It falls, so that the cuts which the
# alignment is sure of come first: a wrong cut is never taken back.
_PRICES = 2.0, 0.5
_PRICE_OF_REUSE = 0.1  # a cut that leaves a known piece is evidence in itself
_LAST_PRICE = 0.3
_STILL_GOOD = 0.8  # a piece is taken if those taken before it in a round leave it this much gain
_FOREST_OF_ONE = 1 << 18  # nodes and edges for the derivations of one pair


class _Cuts(NamedTuple):
    cuts: Records[Cut]
    options: Records[Option]


class Induction:
    """Holds the grammar so far. `tokens` starts with the pairs, and grows with each new piece."""

    def __init__(
        self,
        notation: Notation,
        lexicon: Lexicon,
        tokens: Array,
        longest: tuple[int, int],
        check_time: Callable[[], None],
    ) -> None:
        self.tokens = tokens
        self._size = len(tokens)
        self._notation = notation
        self._lexicon = lexicon
        self._longest = longest
        self._check_time = check_time
        self._numbers: dict[int, int] = {}  # of the candidates, by their keys
        self._candidates = records(Candidate, 1 << 12)
        self._written = records(Piece, 1 << 12)  # `end` is 0 until a candidate is written out
        self._cuts: dict[int, _Cuts] = {}
        self._fresh: list[int] = []
        self._cutter = new_cutter(sum(longest))
        self._scratch = new_forest(_FOREST_OF_ONE)

    @property
    def pieces(self) -> Records[Piece]:
        return self._written[self._members]

    def derivations(self, pairs: Records[Piece], forest: Forest | None = None) -> Array:
        """For each pair, its first node and its root, which is negative if it has no derivation."""
        pieces = self.pieces
        space = new_workspace(len(pieces), *self._longest)
        trees = np.zeros((len(pairs), 2), np.int64)
        grown = forest or self._scratch, trees, forest is not None
        grow_forests(self._notation, self.tokens, pieces, pairs, space, *grown)
        return trees

    def add(self, pairs: Records[Piece]) -> None:
        """Make a piece of each pair, and shorten the grammar for as long as any cut pays."""
        for pair in pairs:
            measure(self._notation, self.tokens, pair)
            self._admit(self.tokens, pair)
        for price in _PRICES:
            self._shorten(price)

    def finish(self) -> None:
        """Make the cuts that the alignment is against. They wait until all the pairs are in."""
        self._look_ahead()
        self._shorten(_PRICE_OF_REUSE, must_reuse=True)
        self._shorten(_LAST_PRICE)

    def insert(self, pattern: Array, output: Array) -> bool:
        """Add a piece that is not to be cut. Returns whether it is new."""
        string = np.concatenate([pattern, output])
        piece = records(Piece, 1)[0]
        piece.middle = len(pattern)
        piece.end = len(string)
        piece.variables = int((pattern < 0).sum())
        measure(self._notation, string, piece)
        before = len(self._fresh)
        self._admit(string, piece)
        return len(self._fresh) > before

    @property
    def _members(self) -> Array:
        return np.flatnonzero(self._candidates["is_in_grammar"])

    def _shorten(self, price: float, must_reuse: bool = False) -> None:
        """Each round takes every piece that gains at least half as much as the best."""
        while True:
            self._check_time()
            self._examine_fresh()
            options = _joined([self._cuts[number].options for number in self._members.tolist()])
            gains = self._gains(options, price, must_reuse)
            chosen = np.flatnonzero(gains > max(EPSILON, gains.max() / 2))
            if len(chosen) == 0:
                return
            options = options[np.isin(options["half"], chosen)]
            options = options[np.argsort(options["half"], kind="stable")]
            groups = np.split(options, np.searchsorted(options["half"], chosen[1:]))
            for index in np.argsort(-gains[chosen], kind="stable"):
                self._cut_out(groups[index], price, _STILL_GOOD * gains[chosen[index]])

    def _gains(self, options: Records[Option], price: float, must_reuse: bool) -> Array:
        candidates = self._candidates[: len(self._numbers)]
        add_up_gains(options, candidates, price)
        gains = candidates["gain"]
        is_known = candidates["is_in_grammar"]
        if (gains[is_known] > EPSILON).any():  # those are the safer guess, so they go first
            return np.where(is_known, gains, 0)
        return np.where(candidates["completes"], gains, 0) if must_reuse else gains.copy()

    def _cut_out(self, options: Records[Option], price: float, least_gain: float) -> None:
        """Replace each piece by its halves where that pays, if it all still gains enough."""
        savings = np.zeros(len(options))
        if best_savings(options, self._candidates, price, savings) > least_gain:
            for option in options[savings > 0]:
                self._make_cut(option.whole, self._cuts[option.whole].cuts[option.cut])

    def _look_ahead(self) -> None:
        """Make each cut that does not pay by itself, but does with a second one."""
        second = new_cutter(sum(self._longest))
        for whole in self._members.tolist():
            if not 0 < self._written[whole].variables < MAX_VARIABLES - 1:
                continue
            self._check_time()
            pieces = self.pieces
            known = pieces["key"][pieces["variables"] > 0]
            text, output = self._sides(whole)
            best, cost = best_double_cut(
                self._notation,
                self._lexicon,
                text,
                output,
                known,
                _PRICE_OF_REUSE,
                self._cutter,
                second,
            )
            if cost < self._written[whole].length - EPSILON:
                self._make_cut(whole, self._cutter.cuts[best])

    def _make_cut(self, whole: int, cut: Cut) -> None:
        write_halves(self._notation, *self._sides(whole), cut, self._cutter)
        self._candidates[whole].is_in_grammar = False
        for half in self._cutter.halves:
            self._admit(self._cutter.tokens, half)

    def _examine_fresh(self) -> None:
        """Drop each new piece that the others derive, and list the cuts of the rest."""
        kept = [number for number in self._fresh if self._candidates[number].is_in_grammar]
        fresh = np.array(kept, np.int64)
        self._fresh = []
        is_derived = self.derivations(self._written[fresh])[:, 1] >= 0
        self._candidates["is_in_grammar"][fresh[is_derived]] = False
        for number in fresh[~is_derived].tolist():
            if number not in self._cuts:
                self._cuts[number] = self._list_cuts(number)

    def _list_cuts(self, whole: int) -> _Cuts:
        count = 0
        if self._written[whole].variables < MAX_VARIABLES:
            count = list_cuts(self._notation, self._lexicon, *self._sides(whole), self._cutter)
        cuts = self._cutter.cuts[:count].copy()
        outer = self._number(cuts["outer_key"], cuts["outer_length"])
        inner = self._number(cuts["inner_key"], cuts["inner_length"])
        options = records(Option, 2 * count)
        options["whole"] = whole
        options["half"] = np.concatenate([outer, inner])
        options["other"] = np.concatenate([inner, outer])
        options["cut"][:count] = options["cut"][count:] = np.arange(count)
        options["strain"] = cuts["strain"][options["cut"]]
        return _Cuts(cuts, options)

    def _admit(self, source: Array, piece: Piece) -> None:
        (number,) = self._number(np.array([piece.key]), np.array([piece.length])).tolist()
        if self._candidates[number].is_in_grammar:
            return
        self._candidates[number].is_in_grammar = True
        self._fresh.append(number)
        if not self._written[number].end:
            self._write(number, source, piece)

    def _write(self, number: int, source: Array, piece: Piece) -> None:
        start = self._size
        self._size += int(piece.end - piece.start)
        if self._size > len(self.tokens):
            self.tokens = np.pad(self.tokens, (0, len(self.tokens)))
        self.tokens[start : self._size] = source[piece.start : piece.end]
        self._written[number] = piece
        written = self._written[number]
        written.start = start
        written.middle = start + piece.middle - piece.start
        written.end = self._size

    def _number(self, keys: Array, lengths: Array) -> Array:
        known = self._numbers
        numbers = np.array([known.setdefault(key, len(known)) for key in keys.tolist()], np.int32)
        if len(known) > len(self._candidates):
            self._candidates = _joined([self._candidates, records(Candidate, len(known))])
            self._written = _joined([self._written, records(Piece, len(known))])
        self._candidates["length"][numbers] = lengths
        return numbers

    def _sides(self, number: int) -> tuple[Array, Array]:
        piece = self._written[number]
        return self.tokens[piece.start : piece.middle], self.tokens[piece.middle : piece.end]


def _joined(parts: list[Any]) -> Any:
    """As bytes, since numpy compares the fields of each array of records that it concatenates."""
    return np.frombuffer(bytearray().join(parts), parts[0].dtype)

"""Learning a block of laws from aligned words.

The alignment says what each segment became, and what was inserted in each gap. The search adds the
law that puts most of those sites right, less a price for its length. Each new law goes before the
others, so the general cases come first and their exceptions override them.
"""

import heapq
from collections.abc import Callable, Iterator, Sequence
from itertools import count
from typing import NamedTuple

import numpy as np

from ggr_agents.cascades import contexts
from ggr_agents.cascades.alignment import Aligned
from ggr_agents.cascades.contexts import EDGE_CODE, LEFT, RIGHT, Text
from ggr_agents.cascades.laws import EDGE, SAME, Block, Law, Place, Run, fits
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.rules.symbols import TokenClass
from ggr_gym.text import Tokens

# Prices, in sites that a law must put right. They were tuned by cross-validation on training files.
_LAW, _FOR_A_CLASS = 0.9, 1.5  # and what one costs more that changes a class, or inserts
_SEGMENT, _NATURAL_CLASS, _BROAD_CLASS, _EDGE, _RUN = 0.8, 0.9, 0.55, 0.4, 0.5  # in a context
_MISSED = 0.2  # the loss where a law changes a wrong site, and leaves it wrong
_MOSTLY = 0.8  # the share of a class's wrong sites beyond which one segment's law would do
_MANY_SITES = 6
_ROUNDS = 2


class _Target(NamedTuple):
    """The sites that a law may change."""

    old: tuple[Place, ...]
    sites: Array
    starts: Array


class _Found(NamedTuple):
    law: Law
    target: _Target
    sites: Array
    answer: int


class LawSearch:
    """The first two classes are the vowels and the consonants. Each law costs `surcharge` more."""

    def __init__(
        self, aligned: Sequence[Aligned], classes: Sequence[TokenClass], surcharge: float = 0.0
    ) -> None:
        row = [EDGE, *(segment for each in aligned for segment in (*each.text, EDGE))]
        segments = [EDGE, *sorted(set(row) - {EDGE})]
        codes = {segment: code for code, segment in enumerate(segments)}
        self._price = _LAW + surcharge
        self._run = Run(classes[1])
        self._places: list[Place] = [*segments, *_distinct(classes, segments), SAME]
        is_in = np.array([[fits(place, each) for each in segments] for place in self._places])
        self._is_in = is_in
        coded = np.array([codes[segment] for segment in row], np.int32)
        self._text = _text_of(coded, is_in, is_in[len(segments) + 1], _prices_of_places(is_in))
        self._scratch = contexts.new_scratch(self._text)

        # Site i is segment i of the row, and site len(row) + i is the gap before it.
        written = [(), *(chunk for each in aligned for chunk in each.written)]
        inserted = [(), *(chunk for each in aligned for chunk in each.inserted)]
        unchanged = [(segment,) for segment in row] + [()] * len(row)
        numbers: dict[Tokens, int] = {}
        self._wanted, self._unchanged = (
            np.array([numbers.setdefault(chunk, len(numbers)) for chunk in chunks])
            for chunks in (written + inserted, unchanged)
        )
        self._chunks = list(numbers)
        self._now = self._unchanged.copy()
        gaps = np.arange(1, len(row))
        self._targets = [_Target((), len(row) + gaps, gaps)]
        for place, members in zip(self._places[1:-1], is_in[1:-1], strict=True):
            sites = np.flatnonzero(members[coded])
            self._targets.append(_Target((place,), sites, sites))
        self._found: list[_Found] = []

    @property
    def block(self) -> Block:
        return tuple(each.law for each in reversed(self._found))

    @counts_as_search
    def run(self, most_laws: float, check_time: Callable[[], None]) -> None:
        """If `check_time` raises, `block` has the laws so far."""
        self._add_general_cases(most_laws, np.ones(len(self._now), np.bool_))
        for _ in range(_ROUNDS):
            self._add_laws(most_laws, check_time)
            self._revise(most_laws)

    def _add_general_cases(self, most_laws: float, is_open: Array) -> None:
        """What each segment becomes most often, at the open sites. A law for a class would
        otherwise get in first, and leave its segments a tangle of exceptions."""
        found = []
        for target in filter(_is_of_a_segment, self._targets):
            counts = np.bincount(
                self._wanted[target.sites[is_open[target.sites]]], minlength=len(self._chunks)
            )
            answer = int(counts.argmax())
            found.append((counts[answer] - counts[self._now[target.sites[0]]], target, answer))
        for gain, target, answer in sorted(found, key=lambda each: -each[0]):
            if gain > self._price and len(self._found) < most_laws:
                self._add(target, answer, np.zeros((0, 2), np.int64))

    def _add_laws(self, most_laws: float, check_time: Callable[[], None]) -> None:
        """A change waits in a queue by the last profit that it showed, which is seldom too low."""
        turn = count()
        queue = [(-most, next(turn), target, answer) for most, target, answer in self._changes()]
        heapq.heapify(queue)
        while queue and len(self._found) < most_laws:
            check_time()
            _, _, target, answer = heapq.heappop(queue)
            profit, steps = self._search(target, answer)
            if profit <= 0:
                continue
            if not queue or profit >= -queue[0][0]:
                self._add(target, answer, steps)
            heapq.heappush(queue, (-profit, next(turn), target, answer))

    def _revise(self, most_laws: float) -> None:
        """Seek each law's context anew, now that its exceptions are known. It may no longer pay."""
        others = [each for each in self._found if not _is_general(each)]
        last = np.full(len(self._now), -1)
        is_open = np.ones(len(self._now), np.bool_)
        for number, found in enumerate(others):
            last[found.sites] = number
            is_open[found.sites] &= _is_of_a_segment(found.target)
        self._found, self._now = [], self._unchanged.copy()
        self._add_general_cases(most_laws - len(others), is_open)
        for number, (_, target, _, answer) in enumerate(others):
            profit, steps = self._search(target, answer, is_open=last[target.sites] <= number)
            if profit > 0:
                self._add(target, answer, steps)

    def _changes(self) -> Iterator[tuple[float, _Target, int]]:
        """Each that some wrong site needs, with the most that it could earn."""
        for target in self._targets:
            is_wrong = self._now[target.sites] != self._wanted[target.sites]
            needed = self._wanted[target.sites[is_wrong]]
            segments = self._text.segments[target.starts[is_wrong]]
            for answer, sites in zip(*np.unique(needed, return_counts=True), strict=True):
                is_of_a_class = target.old and not _is_of_a_segment(target)
                commonest = np.bincount(segments[needed == answer]).max()
                if not (is_of_a_class and commonest > _MOSTLY * sites):
                    yield sites, target, answer

    def _search(
        self, target: _Target, answer: int, is_open: Array | bool = True
    ) -> tuple[float, Array]:
        """The profit of the best law for a change, and the steps of its context.

        Only the sites that are open count, since later laws decide the others.
        """
        wanted, now = self._wanted[target.sites], self._now[target.sites]
        losses = np.where(now == wanted, 1, _MISSED)
        values = np.where(wanted == answer, 1, -losses) * (now != answer) * is_open
        price = self._price + (0 if _is_of_a_segment(target) else _FOR_A_CLASS)
        if values.clip(min=0).sum() <= price:
            return 0, np.zeros(0)
        earned = contexts.search(self._text, target.starts, len(target.old), values, self._scratch)
        best = self._scratch.beams[2][0]
        inserts_everywhere = not (target.old or best.length)
        return 0 if inserts_everywhere else earned - price, best.steps[: best.length].copy()

    def _add(self, target: _Target, answer: int, steps: Array) -> None:
        covered = self._cover(target, self._narrowed(target, steps))
        sites = target.sites[self._scratch.cursors[0, 0, :covered, contexts.SITE]]
        sides: tuple[list[Place], list[Place]] = [], []
        for move, place in steps.tolist():
            skips, side = divmod(move, 2)
            sides[side].extend([self._run] * skips + [self._places[place]])
        law = Law(target.old, self._chunks[answer], tuple(sides[LEFT][::-1]), tuple(sides[RIGHT]))
        self._found.append(_Found(law, target, sites, answer))
        self._now[sites] = answer

    def _narrowed(self, target: _Target, steps: Array) -> Array:
        """A class costs less than a segment. But if many sites all have one member of it in that
        place, the law is likelier to be about this member. It changes `steps` in place."""
        covered = self._cover(target, steps)
        for step in steps if covered >= _MANY_SITES else ():
            wide = step[1]
            for member in np.flatnonzero(self._is_in[wide]):
                step[1] = member
                if self._cover(target, steps) == covered:
                    break
                step[1] = wide
        return steps

    def _cover(self, target: _Target, steps: Array) -> int:
        return contexts.cover(self._text, target.starts, len(target.old), steps, self._scratch)


def _is_general(found: _Found) -> bool:
    return _is_of_a_segment(found.target) and not (found.law.left or found.law.right)


def _is_of_a_segment(target: _Target) -> bool:
    return bool(target.old) and isinstance(target.old[0], str)


def _prices_of_places(is_in: Array) -> Array:
    """By move and place. `is_in` says for each place which segments fit it."""
    segments = is_in.shape[1]
    prices = np.full(len(is_in), _NATURAL_CLASS)
    prices[:segments] = _SEGMENT
    prices[[segments, segments + 1, -1]] = _BROAD_CLASS  # V, C and SAME
    prices[EDGE_CODE] = _EDGE
    may_be_consonant = (is_in & is_in[segments + 1]).any(1)
    may_be_consonant[-1] = True
    after_a_run = np.where(may_be_consonant, np.inf, prices + _RUN)
    return np.stack([prices, prices, after_a_run, after_a_run])


def _distinct(classes: Sequence[TokenClass], segments: list[str]) -> list[TokenClass]:
    """The vowels, the consonants, and each other class that parts these segments in a new way."""
    first: dict[frozenset[str], TokenClass] = {}
    for each in classes:
        first.setdefault(frozenset(segment for segment in segments if fits(each, segment)), each)
    others = (each for members, each in first.items() if len(members) > 1)
    return list(dict.fromkeys([*classes[:2], *others]))


def _text_of(coded: Array, is_in: Array, is_consonant: Array, prices: Array) -> Text:
    indices = np.arange(len(coded))
    is_stop = ~is_consonant[coded]
    leftward = np.maximum.accumulate(np.where(is_stop, indices, 0))
    rightward = np.minimum.accumulate(np.where(is_stop, indices, len(coded))[::-1])[::-1]
    places = np.full((is_in.shape[1], is_in.sum(0).max()), -1, np.int32)
    for row, fitted in zip(places, is_in.T, strict=True):
        row[: fitted.sum()] = np.flatnonzero(fitted)
    return Text(coded, np.stack([leftward, rightward]), places, prices)

"""A search for ordered sound laws. It adds the law that pays best, until none pays its way.

A law earns the edits that it saves, and pays for its length. It may go before laws that were found
earlier, as Hawaiian k → ʔ must before t → k. For speed, each segment is one character here, and a
law is a regular expression over all the words at once.
"""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from itertools import product

import numpy as np
from rapidfuzz.distance import Levenshtein

from ggr_agents.cascades.laws import EDGE, Law, Place, fits
from ggr_agents.solvers.deadlines import OutOfTime
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.rules.symbols import TokenClass
from ggr_gym.text import Tokens

_PLACES = 3  # in the two contexts together
_WRONG = 0.5  # edits, which a word costs more for being wrong at all
_HARM = 1.5  # what an edit that a law causes weighs, beside one that it saves
# Prices, in edits.
_LAW, _SEGMENT, _CLASS, _EDGE = 1.4, 1.3, 0.9, 0.6
_CHANGES = 24  # the commonest, for which contexts are sought
_SHORTLIST = 8
_FIRST_CODE = 0xF0000  # of a private plane, so that no segment means anything to `re`

_Change = tuple[str, str]
_Context = tuple[tuple[str, ...], tuple[str, ...]]
_Coded = tuple[tuple[str, ...], str, tuple[str, ...], tuple[str, ...]]
"""A law whose places are regular expressions."""


class LawSearch:
    """`pairs` gives each word all the outputs that count as right."""

    def __init__(
        self,
        pairs: Mapping[Tokens, Sequence[Tokens]],
        classes: Sequence[TokenClass],
        longest: int,
        deadline: float,
    ) -> None:
        words = [*pairs, *(output for outputs in pairs.values() for output in outputs)]
        segments = sorted({segment for word in words for segment in word})
        codes = {segment: chr(_FIRST_CODE + n) for n, segment in enumerate(segments)}
        self._places: dict[str, Place] = {"#": EDGE}
        self._places.update((code, segment) for segment, code in codes.items())
        self._views = {code: [code] for code in self._places}  # the places that fit each segment
        for each in classes:
            members = "".join(code for segment, code in codes.items() if fits(each, segment))
            if members and f"[{members}]" not in self._places:
                self._places[f"[{members}]"] = each
                for code in members:
                    self._views[code].append(f"[{members}]")

        def coded(word: Tokens) -> str:
            return "".join(codes[segment] for segment in word)

        self._inputs = list(map(coded, pairs))
        self._targets = [list(map(coded, outputs)) for outputs in pairs.values()]
        self._longest = longest
        self._deadline = deadline
        self._loss = cache(self._loss_of)
        self._contexts = cache(self._contexts_of)
        self._known: list[_Context] = []
        self._numbers: dict[_Context, int] = {}
        self._prices: dict[_Context, float] = {}
        self._use([])

    @property
    def laws(self) -> list[Law]:
        def places(coded: Sequence[str]) -> tuple[Place, ...]:
            return tuple(self._places[each] for each in coded)

        return [Law(*map(places, law)) for law in self._laws]  # type: ignore[arg-type]

    @counts_as_search
    def run(self, most_laws: int) -> None:
        """Raises OutOfTime at the deadline. `laws` are then the best so far."""
        while True:
            while len(self._laws) < most_laws and self._add_the_best():
                pass
            if not self._simplify():
                return

    def _use(self, laws: list[_Coded]) -> None:
        self._laws = laws
        self._stages = [self._inputs]
        """The words before each law, and after the last."""
        for law in laws:
            self._stages.append(_applied([law], self._stages[-1]))

    def _add_the_best(self) -> bool:
        best = None
        most = 1e-9
        for law in self._candidates():
            for place in self._places_for(law):
                laws = [*self._laws[:place], law, *self._laws[place:]]
                profit = self._gain(laws, place, place + 1, place) - _price(law)
                if profit > most + 1e-9:
                    best = laws
                    most = profit
        if best:
            self._use(best)
        return best is not None

    def _simplify(self) -> bool:
        """Drop each law that no longer pays, or a needless part of it. Returns whether any went."""
        before = self._laws
        for place in reversed(range(len(before))):
            law = self._laws[place]
            for others in [[], *([each] for each in self._looser(law))]:
                laws = [*self._laws[:place], *others, *self._laws[place + 1 :]]
                saved = _price(law) - sum(map(_price, others))
                if saved + self._gain(laws, place, place + len(others), place + 1) > 1e-9:
                    self._use(laws)
                    break
        return self._laws is not before

    def _looser(self, law: _Coded) -> Iterator[_Coded]:
        old, new, left, right = law
        if left and (old or len(left + right) > 1):
            yield old, new, left[1:], right
        if right and (old or len(left + right) > 1):
            yield old, new, left, right[:-1]

    def _gain(self, laws: list[_Coded], start: int, end: int, stage: int) -> float:
        """The fall in the loss, if `laws[start:end]` take the words to what is now that `stage`."""
        if time.perf_counter() > self._deadline:
            raise OutOfTime
        between = _applied(laws[start:end], self._stages[start])
        changed = [n for n, word in enumerate(between) if word != self._stages[stage][n]]
        outputs = _applied(laws[end:], [between[n] for n in changed]) if changed else []
        return sum(self._saving(n, output) for n, output in zip(changed, outputs, strict=True))

    def _saving(self, number: int, output: str) -> float:
        saving = self._loss(number, self._stages[-1][number]) - self._loss(number, output)
        return saving if saving > 0 else _HARM * saving

    def _loss_of(self, number: int, output: str) -> float:
        edits = min(Levenshtein.distance(output, target) for target in self._targets[number])
        return edits + _WRONG * (edits > 0)

    def _places_for(self, law: _Coded) -> list[int]:
        """Last, or before a law that makes or changes one of its segments."""
        own = {each for part in law for each in part}
        sharing = (n for n, (old, new, _, _) in enumerate(self._laws) if own & {*old, *new})
        return list(dict.fromkeys([len(self._laws), *sharing, 0]))

    def _candidates(self) -> list[_Coded]:
        """Those that would pay best as the last law, and the commonest changes with no context,
        which may only seem harmful because they belong earlier."""
        changes = self._changes().most_common(_CHANGES)
        profits: dict[_Coded, float] = {}
        for (old, new), _ in changes:
            for (left, right), gain in self._best_contexts(old, new):
                law = (old,) if old[:1] == "[" else tuple(old), new, left, right
                if old or left or right:
                    profits[law] = gain - _price(law)
        best = sorted(profits, key=lambda law: -profits[law])[:_SHORTLIST]
        free = [(tuple(old), new, (), ()) for (old, new), _ in changes if old and old[0] != "["]
        return list(dict.fromkeys([*best, *free[:_SHORTLIST]]))

    def _changes(self) -> Counter[_Change]:
        """The edits that the wrong words need, singly and in runs."""
        changes: Counter[_Change] = Counter()
        for word, targets in zip(self._stages[-1], self._targets, strict=True):
            if word in targets:
                continue
            target = min(targets, key=lambda each: Levenshtein.distance(word, each))
            found = dict.fromkeys(_edits(word, target))
            classes = [(view, new) for old, new in found for view in self._views.get(old, [])[1:]]
            changes.update(each for each in found if max(map(len, each)) <= self._longest)
            changes.update(dict.fromkeys((each for each in classes if not each[1]), 1))
        return changes

    def _best_contexts(self, old: str, new: str) -> list[tuple[_Context, float]]:
        """Two, with what the change would earn there if its sites did not bear on each other."""
        by_window: dict[tuple[str, str], float] = defaultdict(float)
        pattern = re.compile(old)
        for number, word in enumerate(self._stages[-1]):
            for site in pattern.finditer(word):
                before, after = word[: site.start()], word[site.end() :]
                window = f"#{before}"[-_PLACES:], f"{after}#"[:_PLACES]
                by_window[window] += self._saving(number, before + new + after)
        numbers = [self._contexts(*window) for window in by_window]
        weights = np.repeat([*by_window.values()], [*map(len, numbers)])
        met, inverse = np.unique(np.concatenate(numbers), return_inverse=True)
        gains = np.bincount(inverse, weights)
        paying = np.flatnonzero(gains > _LAW)
        listed = [self._known[number] for number in met[paying].tolist()]
        prices = [self._prices[context] for context in listed]
        order = np.argsort((prices - gains[paying]).round(6), kind="stable")[:2]
        return [(listed[place], gains[paying[place]]) for place in order]

    def _contexts_of(self, before: str, after: str) -> Array:
        """The numbers of all the contexts that fit a site."""
        contexts: list[_Context] = []
        for size in range(len(before) + 1):
            lefts = product(*(self._views[code] for code in before[len(before) - size :]))
            rights = [
                right
                for length in range(min(len(after), _PLACES - size) + 1)
                for right in product(*(self._views[code] for code in after[:length]))
            ]
            contexts += product(lefts, rights)
        for left, right in contexts:
            if (left, right) not in self._numbers:
                self._numbers[left, right] = len(self._known)
                self._known.append((left, right))
                self._prices[left, right] = _price_of_places(left + right)
        return np.array([self._numbers[context] for context in contexts])


def _edits(word: str, target: str) -> Iterator[_Change]:
    for edit in Levenshtein.editops(word, target):
        old = "" if edit.tag == "insert" else word[edit.src_pos]
        new = "" if edit.tag == "delete" else target[edit.dest_pos]
        yield old, new
    start = first = 0
    for at, to, size in Levenshtein.editops(word, target).as_matching_blocks():
        if (at, to) != (start, first):
            yield word[start:at], target[first:to]
        start, first = at + size, to + size


def _price(law: _Coded) -> float:
    old, new, left, right = law
    price = _LAW + _price_of_places((*old[1:], *left, *right)) + _EDGE * max(0, len(new) - 1)
    is_unusual = not old or len(old[0]) > 1  # an insertion, or the loss of a whole class
    return price + _CLASS if is_unusual else price


def _price_of_places(places: Sequence[str]) -> float:
    return sum(_EDGE if each == "#" else _CLASS if len(each) > 1 else _SEGMENT for each in places)


def _applied(laws: Sequence[_Coded], words: list[str]) -> list[str]:
    text = f"#{'#'.join(words)}#"
    for law in laws:
        text = _pattern(law).sub(law[1], text)
    return text[1:-1].split("#")


@cache
def _pattern(law: _Coded) -> re.Pattern[str]:
    old, _, left, right = ("".join(part) for part in law)
    if not old:  # or it would insert outside the first and the last edge
        return re.compile(f"(?<={left or '.'})(?={right or '.'})")
    # The segment comes first, so that `re` can skip to it.
    return re.compile(f"{old}(?<={left}{old})(?={right})")

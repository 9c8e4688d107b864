"""The cheapest pattern whose match cuts every input at some given places.

It is built from its end. Earlier variables take their longest span, so a part is right if it could
reach no later position from which the parts after it also match. A set of positions is one number,
whose bit i stands for i characters before the input's end.
"""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count
from typing import NamedTuple

from ggr_agents.discovery.naming import class_of
from ggr_agents.discovery.strings.places import Place
from ggr_gym.rules.symbols import UNICODE, WORD, TokenClass, Variable, complement

_ANY, _ALL_BUT, _KIND, _OPPOSITE, _REPEATED = 1.0, 1.1, 1.2, 1.25, 1.4  # the costs of a run
_MARK, _WHOLE_WORD, _LETTER = 0.9, 1.1, 2.4  # of a constant
_ANY_ONE, _COUNTED, _ONE_OF_A_KIND = 1.7, 2.5, 1.5
_COPIED, _CUT_SHORT, _HABIT = 0.6, 1.2, 0.04  # for a run that could go on; and to break ties
_WAYS, _EFFORT, _MOST_COUNTED = 8, 1500, 4
_GENERAL_FIRST = "digit", "letter", "alphanumeric", "space", "capital", "small"


class Part(NamedTuple):
    symbol: Variable | str
    """A string stands for its characters."""
    start: Place


class Patterns:
    """For some inputs, and others that the pattern must not fit."""

    def __init__(self, texts: Sequence[str], others: Sequence[str] = ()) -> None:
        self._texts = texts
        self._all = [*texts, *others]
        marks = sorted({c for text in texts for c in text if not c.isalnum()})
        repeated = sorted(c for c in set(texts[0]).intersection(*texts) if not c.isalpha())
        self._runs = [
            *((_ALL_BUT, complement(_class_of(mark))) for mark in marks),
            *((_KIND + _HABIT * n / 10, UNICODE[each]) for n, each in enumerate(_GENERAL_FIRST)),
            *((_OPPOSITE, complement(UNICODE[name])) for name in ("digit", "letter", "capital")),
            *((_REPEATED, _class_of(each)) for each in repeated),
        ]
        self._members = cache(self._positions)
        self._parts = cache(self._possible_parts)

    def cheapest_first(
        self, cuts: Sequence[Place], copied: Sequence[bool], bound: float
    ) -> Iterator[tuple[float, tuple[Part, ...]]]:
        """`cuts` run from the start to the end, and `copied` tells of the stretch before each."""
        serial = count()
        first: tuple[Part, ...] = ()
        pending = [(0.0, next(serial), len(cuts) - 1, cuts[-1], (1,) * len(self._all), first)]
        visits: Counter[object] = Counter()
        seen: set[object] = set()
        while pending and len(seen) < _EFFORT:
            cost, _, stretch, end, fits, parts = heapq.heappop(pending)
            while stretch and end == cuts[stretch - 1]:
                stretch -= 1
            others = zip(self._all[len(end) :], fits[len(end) :], strict=True)
            if not stretch and not any(own >> len(text) for text, own in others):
                yield cost, parts
            key = end, sum(map(bool, fits))
            if not stretch or visits[key] == _WAYS or (end, fits) in seen:
                continue
            visits[key] += 1
            seen.add((end, fits))
            for price, part in self._parts(cuts[stretch - 1], end, copied[stretch]):
                total = cost + price + (_COPIED if copied[stretch] else 0)
                if total < bound and (before := self._prepend(part.symbol, end, fits)):
                    entry = total, next(serial), stretch, part.start, before, (part, *parts)
                    heapq.heappush(pending, entry)

    def _possible_parts(self, cut: Place, end: Place, is_copied: bool) -> list[tuple[float, Part]]:
        """Those that end here, and start no earlier than the cut."""
        stretches = [text[a:b] for text, a, b in zip(self._texts, cut, end, strict=True)]
        shortest = min(map(len, stretches))
        found = list(self._fixed_parts(stretches, end))
        starts = [(_ANY, WORD, cut)]
        for skipped in range(1, min(shortest, _MOST_COUNTED) + 1):  # room for a mark at the cut
            if len({each[skipped - 1] for each in stretches}) > 1:
                break
            starts.append((_ANY, WORD, tuple(at + skipped for at in cut)))
        for price, kind in self._runs:
            if any(
                text[at] in kind for text, at in zip(self._texts, end, strict=True) if text[at:]
            ):
                price += _CUT_SHORT
            sizes = [_run_before(each, kind) for each in stretches]
            starts.append(
                (price, kind, tuple(at - size for at, size in zip(end, sizes, strict=True)))
            )
        is_inside = any(cut) and end != tuple(map(len, self._texts))
        for price, kind, start in starts:
            # What is skipped may be missing, unless it parts two pieces: any input would then fit.
            is_optional = not is_copied and not (is_inside and start == cut)
            if start != end:
                habit = 0 if is_optional else _HABIT
                found.append((price + habit, Part(Variable("x", kind, "*"), start)))
            if all(a < b for a, b in zip(start, end, strict=True)):
                habit = _HABIT if is_optional else 0
                found.append((price + habit, Part(Variable("x", kind), start)))
        return found

    def _fixed_parts(self, stretches: list[str], end: Place) -> Iterator[tuple[float, Part]]:
        shortest = min(map(len, stretches))
        is_even = len(set(map(len, stretches))) == 1
        for size in range(1, shortest + 1):
            start = tuple(at - size for at in end)
            ending = stretches[0][-size:]
            if all(each.endswith(ending) for each in stretches):
                if (
                    ending.isalnum()
                    and self._is_between_words(start)
                    and self._is_between_words(end)
                ):
                    yield _WHOLE_WORD, Part(ending, start)
                elif size == 1:
                    yield _LETTER if ending.isalnum() else _MARK, Part(ending, start)
            if size == 1:
                yield _ANY_ONE, Part(Variable("x", WORD, ""), start)
            elif size <= _MOST_COUNTED or (is_even and size == shortest):
                yield _COUNTED, Part(Variable("x", WORD, f"{{{size}}}"), start)
        for price, kind in self._runs:
            if shortest and kind.members is None and all(each[-1] in kind for each in stretches):
                one = Part(Variable("x", kind, ""), tuple(at - 1 for at in end))
                yield _ONE_OF_A_KIND + price, one

    def _is_between_words(self, place: Place) -> bool:
        around = (
            text[max(0, at - 1) : at + 1] for text, at in zip(self._texts, place, strict=True)
        )
        return not any(len(two) == 2 and (two.isalpha() or two.isdecimal()) for two in around)

    def _prepend(
        self, symbol: Variable | str, end: Place, fits: tuple[int, ...]
    ) -> tuple[int, ...] | None:
        """The positions from which the longer pattern matches, or None if it would overrun."""
        if isinstance(symbol, str):
            for character in reversed(symbol):
                fits = _step(fits, self._members(class_of(character)))
            return fits
        members = self._members(symbol.token_class)
        if symbol.shortest < symbol.longest:
            fits = tuple(map(_spread, fits, members))
            for text, at, own, inside in zip(self._texts, end, fits, members, strict=False):
                here = len(text) - at
                if here and (inside >> here) & (own >> (here - 1)) & 1:
                    return None
        for _ in range(symbol.shortest):
            fits = _step(fits, members)
        return fits

    def _positions(self, kind: TokenClass) -> list[int]:
        """For each input, those before a character of this class."""
        bits = {ord(c): "1" if c in kind else "0" for text in self._all for c in set(text)}
        return [int(text.translate(bits) + "0", 2) for text in self._all]


def _class_of(character: str) -> TokenClass:
    return UNICODE["space"] if character == " " else class_of(character)


def _run_before(text: str, kind: TokenClass) -> int:
    return len(text) - len(text.rstrip("".join(c for c in set(text) if c in kind)))


def _step(fits: tuple[int, ...], members: list[int]) -> tuple[int, ...]:
    return tuple(own << 1 & inside for own, inside in zip(fits, members, strict=True))


def _spread(fits: int, members: int) -> int:
    """Also the positions from which a run of members leads to one. A carry runs along each."""
    steps = members >> 1
    return ((fits & steps) + steps) ^ steps | fits

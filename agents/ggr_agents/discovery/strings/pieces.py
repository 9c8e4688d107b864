"""The cheapest pieces that spell all the outputs together."""

import heapq
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Prefix

from ggr_agents.discovery.strings.places import Place, places_in
from ggr_gym.rules.symbols import CASES

_PIECE, _RECASING, _LETTER, _MARK = 1.0, 0.4, 2.0, 0.8  # costs
_WAYS, _EFFORT, _CHOICES = 6, 600, 12


class Cutting(NamedTuple):
    start: Place
    end: Place
    case: str | None


Plan = tuple[Cutting | str, ...]


def plans(pairs: Sequence[tuple[str, str]]) -> Iterator[tuple[float, Plan]]:
    """The cheapest first. The cuts of each stand in the same order in every input."""
    texts, outputs = zip(*pairs, strict=True)
    costs = places_in(texts)
    places = sorted(costs, key=costs.__getitem__)
    table = np.array(places)
    prices = np.array([costs[place] for place in places])
    recased = {None: texts} | {name: [_recased(text, name) for text in texts] for name in CASES}
    codes = {
        case: np.column_stack([_codes(text)[at] for text, at in zip(own, table.T, strict=True)])
        for case, own in recased.items()
    }

    @cache
    def steps(written: Place) -> list[tuple[float, Cutting | str, Place]]:
        rests = [output[at:] for output, at in zip(outputs, written, strict=True)]
        if not all(rests):
            return []
        found: dict[Place, list[tuple[float, Cutting | str, Place]]] = {}
        for case, own in recased.items():
            for index in np.flatnonzero((codes[case] == [ord(rest[0]) for rest in rests]).all(1)):
                start = places[index]
                ahead = zip(own, start, rests, strict=True)
                most = [Prefix.similarity(text[at:], rest) for text, at, rest in ahead]
                sizes = table - start
                for end in np.flatnonzero(((sizes > 0) & (sizes <= most)).all(1)):
                    cost = _PIECE + prices[index] + prices[end] + (_RECASING if case else 0)
                    after = tuple((sizes[end] + written).tolist())
                    found.setdefault(after, []).append(
                        (cost, Cutting(start, places[end], case), after)
                    )
        best = [step for each in found.values() for step in sorted(each, key=_first)[:2]]
        best = sorted(best, key=lambda step: step[0] - sum(step[2]) / len(texts))[:_CHOICES]
        if len(firsts := {rest[0] for rest in rests}) == 1:
            (constant,) = firsts
            cost = _LETTER if constant.isalnum() else _MARK
            best.append((cost, constant, tuple(at + 1 for at in written)))
        return best

    finish = tuple(map(len, outputs))
    serial = count()
    pending: list[tuple[float, int, Place, Plan]] = [(0.0, next(serial), (0,) * len(texts), ())]
    visits: Counter[Place] = Counter()
    while pending and visits.total() < _EFFORT:
        cost, _, written, plan = heapq.heappop(pending)
        if visits[written] == _WAYS:
            continue
        visits[written] += 1
        if written == finish:
            yield cost, plan
        for price, piece, after in steps(written):
            if visits[after] < _WAYS and _are_in_order(cuts_of((*plan, piece))):
                heapq.heappush(pending, (cost + price, next(serial), after, (*plan, piece)))


def cuts_of(plan: Plan) -> list[Place]:
    return sorted({cut for piece in plan if isinstance(piece, Cutting) for cut in piece[:2]})


def _first(step: tuple[float, object, object]) -> float:
    return step[0]


def _are_in_order(cuts: list[Place]) -> bool:
    return all(a <= b for one, other in pairwise(cuts) for a, b in zip(one, other, strict=True))


def _recased(text: str, function: str) -> str:
    """A letter that would become two stays as it is, and will match nothing."""
    changed = (CASES[function](character) for character in text)
    return "".join(new if len(new) == 1 else "\0" for new in changed)


def _codes(text: str) -> np.ndarray[tuple[int], np.dtype[np.int64]]:
    return np.array([*map(ord, text), -1])

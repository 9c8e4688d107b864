"""Places in the inputs that one description names in all of them at once (Gulwani 2011).

A place is the k-th, from either end, at which a run of one kind ends or another begins.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby, pairwise, product

from ggr_gym.rules.symbols import UNICODE

Place = tuple[int, ...]
"""A position in each input."""
_MOST_COUNTED, _MOST_ABSOLUTE, _MOST_OFFSET = 6, 24, 4
_LONGEST_ANCHOR = 12
_RARER, _SECOND_KIND, _COUNTING, _OFFSET = 1.5, 0.5, 0.4, 1.2  # costs

_Kind = tuple[float, list[set[int]]]
"""Its cost, and its positions in each input."""


def places_in(texts: Sequence[str]) -> dict[Place, float]:
    """Each with the cost of its cheapest description."""
    lengths = tuple(map(len, texts))
    costs: dict[Place, float] = {(0,) * len(texts): 0.0, lengths: 0.0}

    def note(place: Place, cost: float) -> None:
        if cost < costs.get(place, cost + 1):
            costs[place] = cost

    ends, starts = _kinds(texts)
    both = [
        (cost + other + _SECOND_KIND - 1, [a & b for a, b in zip(left, right, strict=True)])
        for (cost, left), (other, right) in product(ends, starts)
    ]
    for cost, positions in [*ends, *starts, *both]:
        ordered = [sorted(each) for each in positions]
        for k in range(min(_MOST_COUNTED, *map(len, ordered))):
            note(tuple(each[k] for each in ordered), cost + _COUNTING * k)
            note(tuple(each[-1 - k] for each in ordered), cost + _COUNTING * k)
    for place, cost in list(costs.items()):
        most = _MOST_OFFSET if cost else _MOST_ABSOLUTE
        for offset in range(-most, most + 1):
            moved = tuple(position + offset for position in place)
            if all(
                0 <= position <= length for position, length in zip(moved, lengths, strict=True)
            ):
                note(moved, cost + _OFFSET + abs(offset) / 20)
    return costs


def _kinds(texts: Sequence[str]) -> tuple[list[_Kind], list[_Kind]]:
    """The ends and the starts of each kind of run, and of each anchor, that all inputs have."""
    shared = sorted(set(texts[0]).intersection(*texts))
    tests: list[tuple[float, Callable[[str], bool]]] = [
        (1, c.__contains__) for c in UNICODE.values()
    ]
    tests += [(1, lambda character: not character.isspace())]
    tests += [(1 + _RARER * each.isalnum(), each.__eq__) for each in shared if not each.isalpha()]
    spans = [(cost, [list(_runs(text, test)) for text in texts]) for cost, test in tests]
    for anchor in _anchors(texts):
        found = [[(at, at + len(anchor)) for at in _occurrences(anchor, text)] for text in texts]
        spans.append((1 + _RARER * anchor.isalnum() / len(anchor), found))
    present = [(cost, each) for cost, each in spans if all(each)]
    ends = [(cost, [{end for _, end in own} for own in each]) for cost, each in present]
    starts = [(cost, [{start for start, _ in own} for own in each]) for cost, each in present]
    return ends, starts


def _runs(text: str, test: Callable[[str], bool]) -> Iterator[tuple[int, int]]:
    members = {character for character in set(text) if test(character)}
    start = 0
    for is_member, run in groupby(text, members.__contains__):
        end = start + len(list(run))
        if is_member:
            yield start, end
        start = end


def _anchors(texts: Sequence[str]) -> list[str]:
    """Marks and whole words, alone or two together, and single letters."""
    shortest = min(texts, key=len)
    words = ["".join(run) for _, run in groupby(shortest, str.isalnum)]
    joined = [*shortest, *words, *map("".join, pairwise(words))]
    common = [each for each in dict.fromkeys(joined) if all(each in text for text in texts)]
    ranked = sorted(common, key=lambda each: each.isalnum() and len(each) == 1)
    return [each for each in ranked if len(each) <= _LONGEST_ANCHOR][:_MOST_ABSOLUTE]


def _occurrences(anchor: str, text: str) -> Iterator[int]:
    at = text.find(anchor)
    while at >= 0:
        yield at
        at = text.find(anchor, at + 1)

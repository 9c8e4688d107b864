"""Whether a new input keeps the company that the data's tokens keep."""

import random
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cache, cached_property, reduce
from operator import or_

from ggr_gym.text import Tokens

_WIDEST = 8
_COVERAGE = 0.5
_ALIKE = 0.85
_EDGE = ""  # stands before and after an input; no token is empty


class Company:
    """A new input must consist of runs of tokens that the data has.

    The runs are as long as they can be while half of the data's own inputs would still pass on the
    strength of the others. So a new input is supported as well as a typical real one is.
    """

    def __init__(self, inputs: Collection[Tokens]) -> None:
        self._inputs = inputs
        self._neighbours = cache(self._find_neighbours)
        self._width = 1
        self._seen = Counter(run for text in inputs for run in set(_runs(text, 1)))
        for width in range(2, _WIDEST + 1):
            seen = Counter(run for text in inputs for run in set(_runs(text, width)))
            supported = sum(all(seen[run] > 1 for run in _runs(text, width)) for text in inputs)
            if supported < _COVERAGE * len(inputs):
                break
            self._width = width
            self._seen = seen

    def supports(self, text: Tokens) -> bool:
        return all(run in self._seen for run in _runs(text, self._width))

    def splice(self, rng: random.Random) -> Tokens | None:
        """The start of one input and the end of another, joined where they run alike.

        None if it holds some token more often than any input does.
        """
        text, place = rng.choice(joints := rng.choice(self._joints))
        other, cut = rng.choice(joints)
        spliced = text[:place] + other[cut:]
        return spliced if Counter(spliced) <= self._most else None

    @cached_property
    def _joints(self) -> list[list[tuple[Tokens, int]]]:
        """For each place in each input, all the places that come after the same run."""
        groups = defaultdict[Tokens, list[tuple[Tokens, int]]](list)
        joints = []
        for text in self._inputs:
            for place, run in enumerate([*_runs(text, max(1, self._width - 1))][: len(text)], 1):
                groups[run].append((text, place))
                joints.append(groups[run])
        return joints

    @cached_property
    def _most(self) -> Counter[str]:
        return reduce(or_, map(Counter, self._inputs))

    def may_replace(self, phrase: Tokens, other: Tokens) -> bool:
        """Whether the other has mostly the same tokens before and after it, or none at all."""
        ours, theirs = self._neighbours(phrase), self._neighbours(other)
        is_always_alone = all(token == _EDGE for _, token in theirs)
        return is_always_alone or len(ours & theirs) >= _ALIKE * len(ours | theirs)

    def _find_neighbours(self, phrase: Tokens) -> set[tuple[int, str]]:
        runs = {run for text in self._inputs for run in _runs(text, len(phrase) + 2)}
        return {(side, run[side]) for run in runs if run[1:-1] == phrase for side in (0, -1)}


def _runs(text: Tokens, width: int) -> Iterator[Tokens]:
    padded = (_EDGE,) * (width - 1) + text + (_EDGE,) * (width - 1)
    return (padded[start : start + width] for start in range(len(padded) - width + 1))

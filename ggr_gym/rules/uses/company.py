"""Whether a new input keeps the company that the data's tokens keep."""

from collections import Counter
from collections.abc import Collection, Iterator
from functools import cache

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
        self._width, self._seen = 1, Counter(run for text in inputs for run in set(_runs(text, 1)))
        for width in range(2, _WIDEST + 1):
            seen = Counter(run for text in inputs for run in set(_runs(text, width)))
            supported = sum(all(seen[run] > 1 for run in _runs(text, width)) for text in inputs)
            if supported < _COVERAGE * len(inputs):
                break
            self._width, self._seen = width, seen

    def supports(self, text: Tokens) -> bool:
        return all(run in self._seen for run in _runs(text, self._width))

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

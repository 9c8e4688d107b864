"""An accuracy that was measured on a sample, with its uncertainty."""

import math
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from ggr_gym.errors import WorkLimitError

_Item = TypeVar("_Item")
_TAIL = 0.025
FOLDS = 5
_MANY = 250  # items, of which one fifth is enough to measure on
_ENOUGH_TO_CHOOSE = 1000
_CLEARLY = 2  # standard deviations of a sign test
Learn = Callable[[Sequence[_Item]], Callable[[_Item], bool]]
"""From some items, to whether what was learned from them is right on another."""


class Estimate(NamedTuple):
    """How many of some cases, none of which the learner had seen, it got right."""

    right: int
    cases: int

    @classmethod
    def of(cls, verdicts: Iterable[bool]) -> "Estimate":
        listed = list(verdicts)
        return cls(sum(map(bool, listed)), len(listed))

    @property
    def accuracy(self) -> float:
        return self.right / self.cases

    @property
    def interval(self) -> tuple[float, float]:
        """The exact 95% confidence interval of Clopper and Pearson."""
        from scipy.special import betaincinv

        wrong = self.cases - self.right
        low = betaincinv(self.right, wrong + 1, _TAIL) if self.right else 0.0
        high = betaincinv(self.right + 1, wrong, 1 - _TAIL) if wrong else 1.0
        return float(low), float(high)

    def __str__(self) -> str:
        low, high = self.interval
        counts = f"{self.right:,} of {self.cases:,}"
        return f"{self.accuracy:.1%} ({counts}; 95% interval {low:.1%} to {high:.1%})"


def as_record(estimate: Estimate | None) -> dict[str, Any]:
    """The keys that every command's JSON has for it."""
    return {
        "estimated_accuracy": estimate and estimate.accuracy,
        "estimated_interval": estimate and estimate.interval,
        "estimated_on": estimate.cases if estimate else 0,
    }


def folds(items: Sequence[_Item], count: int = FOLDS) -> Iterator[tuple[list[_Item], list[_Item]]]:
    """For cross-validation: the items to learn from, and those to test. Shuffle them first."""
    count = min(count, len(items))
    for fold in range(count):
        yield [each for n, each in enumerate(items) if n % count != fold], list(items[fold::count])


def is_clearly_better(rival: Learn[_Item], usual: Learn[_Item], items: Sequence[_Item]) -> bool:
    """The usual way is left only for one that is right on more items than luck explains."""
    parts = list(folds(_shuffled(items)[:_ENOUGH_TO_CHOOSE]))
    verdicts = zip(_verdicts(rival, parts), _verdicts(usual, parts), strict=True)
    leads = [theirs - ours for theirs, ours in verdicts if theirs != ours]
    return sum(leads) > _CLEARLY * math.sqrt(len(leads))


def estimate_of(learn: Learn[_Item], items: Sequence[_Item]) -> Estimate | None:
    """By cross-validation. Of many items, only one fifth is set aside."""
    if len(items) < 2:
        return None
    parts = islice(folds(_shuffled(items)), 1 if len(items) >= _MANY else FOLDS)
    return Estimate.of(_verdicts(learn, parts))


def _shuffled(items: Sequence[_Item]) -> list[_Item]:
    return random.Random(0).sample(list(items), len(items))


def _verdicts(learn: Learn[_Item], parts: Iterable[tuple[list[_Item], list[_Item]]]) -> list[bool]:
    verdicts: list[bool] = []
    for seen, unseen in parts:
        try:
            verdicts += map(learn(seen), unseen)
        except WorkLimitError:
            verdicts += [False] * len(unseen)
    return verdicts

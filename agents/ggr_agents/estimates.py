"""An accuracy that was measured on a sample, with its uncertainty."""

import math
import random
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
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


def best_learner(
    usual: Learn[_Item], rivals: Sequence[Learn[_Item]], items: Sequence[_Item]
) -> int | None:
    """The place of the best rival, if it is right on more items than `usual` and luck explain."""
    parts = list(folds(_shuffled(items)[:_ENOUGH_TO_CHOOSE]))
    verdicts = [_verdicts(rival, parts) for rival in rivals]
    best = max(verdicts, key=sum)
    pairs = zip(best, _verdicts(usual, parts), strict=True)
    leads = [theirs - ours for theirs, ours in pairs if theirs != ours]
    return verdicts.index(best) if sum(leads) > _CLEARLY * math.sqrt(len(leads)) else None


def is_clearly_better(rival: Learn[_Item], usual: Learn[_Item], items: Sequence[_Item]) -> bool:
    return best_learner(usual, [rival], items) is not None


def estimate_of(
    learn: Learn[_Item], items: Sequence[_Item], distinct: int | None = None
) -> Estimate | None:
    """By cross-validation. Of many `distinct` items, only one fifth is set aside."""
    if len(items) < 2:
        return None
    parts = islice(folds(_shuffled(items)), 1 if (distinct or len(items)) >= _MANY else FOLDS)
    return Estimate.of(_verdicts(learn, parts))


class Estimates(NamedTuple):
    """For data in which an input may come again, as the sessions of a log do."""

    with_repeats: Estimate | None
    """On new cases as they come."""
    unseen: Estimate | None
    """On the distinct inputs that the learner had not met. None if no input comes twice."""


def estimates_of(
    learn: Learn[_Item], items: Sequence[_Item], input_of: Callable[[_Item], Hashable]
) -> Estimates:
    """As `estimate_of`. Both figures come from the same folds."""
    unseen: dict[Hashable, bool] = {}

    def learn_and_note(seen: Sequence[_Item]) -> Callable[[_Item], bool]:
        is_right = learn(seen)
        met = set(map(input_of, seen))

        def noted(item: _Item) -> bool:
            verdict = is_right(item)
            if input_of(item) not in met:
                unseen[input_of(item)] = verdict
            return verdict

        return noted

    distinct = len(set(map(input_of, items)))
    with_repeats = estimate_of(learn_and_note, items, distinct)
    has_repeats = distinct < len(items)
    return Estimates(with_repeats, Estimate.of(unseen.values()) if has_repeats and unseen else None)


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

"""An accuracy that was measured on a sample, with its uncertainty."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

_Item = TypeVar("_Item")
_TAIL = 0.025
FOLDS = 5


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

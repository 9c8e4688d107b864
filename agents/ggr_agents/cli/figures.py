"""How every command says what to expect on new data."""

from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any, NamedTuple

from ggr_agents.estimates import Estimate
from ggr_gym.text import Tokens
from ggr_gym.variants import is_right


class Tested(NamedTuple):
    """The outcome on a test file, without the inputs that are training inputs too."""

    estimate: Estimate | None
    seen: int

    def __str__(self) -> str:
        if self.estimate is None:
            return f"no test accuracy: all {self.seen:,} test pairs are training pairs"
        left_out = f"; {self.seen:,} more are training pairs, and do not count" if self.seen else ""
        return f"test accuracy {self.estimate}{left_out}"


def tested(
    test: Mapping[Tokens, Tokens],
    trained: Collection[Tokens],
    outputs_of: Callable[[Sequence[Tokens]], Sequence[object]],
) -> Tested:
    new = [text for text in test if text not in trained]
    verdicts = [is_right(test, *each) for each in zip(new, outputs_of(new), strict=True)]
    return Tested(Estimate.of(verdicts) if new else None, len(test) - len(new))


def test_record(test: Tested | None) -> dict[str, Any]:
    estimate = test.estimate if test else None
    return {
        "test_accuracy": estimate and estimate.accuracy,
        "test_interval": estimate and estimate.interval,
        "test_pairs_in_training": test.seen if test else 0,
    }


def unseen_record(estimate: Estimate | None) -> dict[str, Any]:
    return {
        "unseen_variant_accuracy": estimate and estimate.accuracy,
        "unseen_variant_interval": estimate and estimate.interval,
    }


def on_new_data(estimate: Estimate | None, why_not: str | None, things: str = "inputs") -> str:
    if estimate is None:
        return f"no estimate for new {things}: {why_not}"
    return f"on new {things}, expect {estimate}"

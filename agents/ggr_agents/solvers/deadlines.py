"""When a search must end, and how wide a beam can be in the time that is left."""

import math
import time
from collections.abc import Callable, Iterator
from typing import NamedTuple

_GROWTH = 4
_MARGIN = 0.9  # a run that is cut short is wasted


class OutOfTime(Exception):
    """A search has passed its deadline."""


class Deadline(NamedTuple):
    """A reading of a clock. A user waits by the wall's, and a benchmark counts the processor's."""

    moment: float
    clock: Callable[[], float] = time.perf_counter

    @classmethod
    def after(cls, seconds: float) -> "Deadline":
        return cls(time.perf_counter() + seconds)

    @classmethod
    def after_cpu(cls, seconds: float) -> "Deadline":
        return cls(time.process_time() + seconds, time.process_time)

    @property
    def left(self) -> float:
        return self.moment - self.clock()

    @property
    def has_passed(self) -> bool:
        return self.left <= 0

    def check(self) -> None:
        if self.has_passed:
            raise OutOfTime

    def share(self, share: float) -> "Deadline":
        """An earlier one, when this share of the time that is left has passed."""
        return Deadline(self.clock() + share * self.left, self.clock)


NEVER = Deadline(math.inf)


def widths(deadline: Deadline, widest: int) -> Iterator[int]:
    """Ever larger ones. The time between two is taken for that of a run."""
    width = 1
    narrower, spent_before = 0, 0.0
    while True:
        started = deadline.clock()
        yield width
        spent = max(deadline.clock() - started, 1e-9)
        # A part of a run's time does not grow with its width. It is taken to be at most half.
        rate = max((spent - spent_before) / (width - narrower), spent / width / 2)
        affordable = width + (_MARGIN * deadline.left - spent) / rate
        narrower, spent_before = width, spent
        # A run that could not be followed by a wider one takes all the time that is left.
        is_last = affordable < (_GROWTH + _GROWTH**2) * width
        wider = int(min(widest, affordable if is_last else _GROWTH * width))
        if wider <= width:
            return
        width = wider

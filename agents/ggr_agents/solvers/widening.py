"""How wide a beam can be in the time that is left."""

import time
from collections.abc import Iterator

_GROWTH = 4
_MARGIN = 0.9  # a run that is cut short is wasted


class OutOfTime(Exception):
    """A search has passed its deadline."""


def widths(deadline: float, widest: int) -> Iterator[int]:
    """Ever larger ones. The time between two is taken for that of a run."""
    width = 1
    while True:
        started = time.perf_counter()
        yield width
        now = time.perf_counter()
        affordable = _MARGIN * width * (deadline - now) / max(now - started, 1e-9)
        # A run that could not be followed by a wider one takes all the time that is left.
        is_last = affordable < (_GROWTH + _GROWTH**2) * width
        wider = int(min(widest, affordable if is_last else _GROWTH * width))
        if wider <= width:
            return
        width = wider

"""Times in a log, read well enough to put the events of one case in order."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from itertools import product

_DATES = ("%Y/%m/%d", "%Y-%m-%d", "%d.%m.%Y", "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y")
_SHORT_DATES = ("%d.%m.%y", "%d/%m/%y", "%m/%d/%y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y", "")
_CLOCKS = ("", "%H:%M", "%H:%M:%S", "%H:%M:%S.%f", "%H.%M", "%I:%M %p", "%I:%M:%S %p")
Reader = Callable[[str], float]


def readings(times: Sequence[str]) -> list[list[float]]:
    """Each way to take all of these for moments. With `03/04/2024` there may be two."""
    found = []
    for read in _readers(times[0]):
        with suppress(ValueError):
            moments = {time: read(time) for time in set(times)}
            found.append([moments[time] for time in times])
            if read in (_as_number, _as_iso):
                break
    return found


def first_unreadable(times: Sequence[str]) -> int:
    """The place at which the reader that gets furthest fails."""

    def reach(read: Reader) -> int:
        for place, time in enumerate(times):
            try:
                read(time)
            except ValueError:
                return place
        return 0

    return max(map(reach, _readers(times[0])))


def _readers(first: str) -> Iterator[Reader]:
    yield from (_as_number, _as_iso)
    for date in (*_DATES, *_SHORT_DATES):
        with suppress(ValueError):
            _in_form(date, first)
            yield partial(_in_form, date)


def _as_number(text: str) -> float:
    number = float(text.replace(",", "."))
    if math.isnan(number):
        raise ValueError(text)
    return number


def _as_iso(text: str) -> float:
    return _seconds(datetime.fromisoformat(text.removesuffix(" UTC")))


def _in_form(date: str, text: str) -> float:
    """A spreadsheet leaves out the seconds, or the whole time of day, where they are zero."""
    for between, clock in product((" ", ":"), _CLOCKS):
        with suppress(ValueError):
            form = between.join(filter(None, [date, clock]))
            return _seconds(datetime.strptime(text, form).replace(tzinfo=UTC))
    raise ValueError(text)


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()

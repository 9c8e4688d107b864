"""Event logs: a table with one event in each row, XES, or a table with one trace in each row."""

import gzip
import re
import sys
import zlib
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations, permutations
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

from ggr_gym.errors import InputError, notify
from ggr_gym.files import MAX_FILE_BYTES, PathLike, peek_text, read_text
from ggr_gym.formats import times
from ggr_gym.formats.json_pairs import is_json
from ggr_gym.formats.tables import (
    MISSING,
    NamedTable,
    Row,
    has_header,
    named_table,
    plain,
    split_table,
)
from ggr_gym.text import Tokens

# The usual names of each column. Earlier ones win.
_KINDS_OF_CASE = "case trace session order ticket request block process instance patient"
_CASE = [
    "case:concept:name",
    *(f"{kind} id" for kind in _KINDS_OF_CASE.split()),
    *("case", "case name", "case key", "case number", "session"),
]
_ACTIVITY = [
    *("concept:name", "activity", "activity name", "event name", "event", "event type"),
    *("action", "task", "step", "operation", "activity id"),
]
_TIME = [
    *("time:timestamp", "timestamp", "complete timestamp", "event time", "end time", "datetime"),
    *("start timestamp", "start time", "end date", "start date", "created at", "ts"),
]
_DATE, _CLOCK = ["date"], ["time"]
_TRACE = ["trace", "sequence", "events", "activities", "event sequence", "variant"]
_LABEL = ["label", "case:label"]
_ID = re.compile(r"[\w.:#/ -]*\d|[0-9a-f-]{8,}")
_BETWEEN_EVENTS = ("->", "→", ",", ";", "|")
_SAMPLE = 200_000  # characters
_MOST_COLUMNS = 30  # among which those of cases and activities are sought
_RAGGED = 0.8  # if no number of fields is shared by this share of the rows, the rows are traces


class EventColumns(NamedTuple):
    """Each is a name in the header, or a number from 1. None is the one with a usual name."""

    case: str | None = None
    activity: str | None = None
    time: str | None = None


class Case(NamedTuple):
    name: str | None
    events: Tokens
    line: int
    """Where it first appears. In XES, its number among the traces."""
    label: str | None = None


class _Event(NamedTuple):
    line: int
    case: str
    activity: str
    time: str
    label: str = ""


def read_cases(
    path: PathLike, chosen: EventColumns, known: Collection[str] = ()
) -> list[Case] | None:
    """None if the file is none of these logs. It can then be read as something else.

    `known` are events that it is likely to hold, which tell a short log from a table of pairs.
    """
    if Path(path).name.lower().endswith((".xes", ".xes.gz")):
        return _xes_cases(_xml_of(Path(path)), str(path))
    text, source = peek_text(path), str(path)
    if re.match(r"\s*<(\?xml|log\b)", text):
        cases = _xes_cases(text, source)
    elif table := _table_of_events(text, source, chosen):
        cases = _grouped(list(_events_in(table, chosen)), source)
    else:
        sample = _first_lines(text)
        cases = _rows_of_traces(sample, source, known)
        if cases and sample != text:
            cases = _rows_of_traces(text, source, known)
    if cases:
        read_text(path)  # takes back what the look above has kept of a pipe
    return cases or None


def refuse_unnamed_events(text: str, source: str) -> None:
    """For a table that seems to have one event in each row, in columns of unknown names."""
    rows = _filled_rows(_first_lines(text), source)
    columns = list(zip(*(row.cells for row in rows[1:]), strict=False))[:_MOST_COLUMNS]
    for cases, activities in permutations(columns, 2):
        are_ids = all(_ID.fullmatch(each) and each.count(" ") < 2 for each in set(cases))
        # An input has one output and a label many traces, but cases and activities cross.
        if are_ids and _varies_within(cases, activities) and _varies_within(activities, cases):
            listed = _numbered(rows[0].cells)
            raise InputError(
                f"{source} seems to have one event in each row; name its columns with --case, "
                f"--activity and --time, or give --columns if it has pairs. They are {listed}"
            )


def _numbered(columns: Iterable[str]) -> str:
    return ", ".join(f"{number} {name!r}" for number, name in enumerate(columns, 1))


def _first_lines(text: str) -> str:
    """Enough to tell a file's form by, which is quick even where the file is large."""
    end = text.find("\n", _SAMPLE)
    return text if end < 0 else text[:end]


def _varies_within(groups: Sequence[str], values: Sequence[str]) -> bool:
    """Whether most groups have several values, and these are more than two labels."""
    kinds = Counter(group for group, _ in set(zip(groups, values, strict=True)))
    return len(set(values)) > 2 and 2 * sum(n > 1 for n in kinds.values()) > len(kinds)


def _table_of_events(text: str, source: str, chosen: EventColumns) -> NamedTable | None:
    given = [each for each in chosen if each]
    if not given:
        if has_header(text, [[*_CASE, "id"], _TRACE]):
            return None
        # With two of the three, the message can say which one is missing.
        tables = (
            named_table(text, source, two) for two in combinations([_CASE, _ACTIVITY, _TIME], 2)
        )
        return next(filter(None, tables), None)
    names = [[each] for each in given if not each.isdecimal()]
    table = named_table(text, source, names) if names else None
    if table := table or named_table(text, source, [_CASE + _ACTIVITY + _TIME]):
        return table
    first, *rows = _filled_rows(text, source) or [Row(1, [])]
    # With no name to go by, a first row is a header if nothing of it comes again.
    is_header = names or not any(
        a == b for row in rows for a, b in zip(first.cells, row.cells, strict=False)
    )
    return NamedTable(source, first.cells, rows if is_header else [first, *rows])


def _events_in(table: NamedTable, chosen: EventColumns) -> Iterator[_Event]:
    def place(flag: str, given: str | None, usual: list[str]) -> int | None:
        found = table.column([given] if given else usual)
        if given and given.isdecimal() and 0 < int(given) <= len(table.names):
            found = int(given) - 1
        if found is None and (given or usual is not _TIME):
            listed = _numbered(table.names)
            lacking = f"no column {given!r}" if given else f"no {flag} column of a usual name"
            raise InputError(f"{table.source} has {lacking}; give --{flag} one of {listed}")
        return found

    case, activity, time = map(place, EventColumns._fields, chosen, [_CASE, _ACTIVITY, _TIME])
    parts = [time] if time is not None else [table.column(_DATE), table.column(_CLOCK)]
    label = table.column(_LABEL)
    if parts == [None, None]:
        notify(f"{table.source} has no column of times, so its events are taken in their order")
    for line, cells in table.rows:
        own = [
            cells[n] if n is not None and n < len(cells) else ""
            for n in (case, activity, label, *parts)
        ]
        has_case = bool(own[0]) and own[0].lower() not in MISSING
        if not (has_case and own[1]):
            lacking = "activity" if has_case else "case"
            raise InputError(
                f"{table.source}, line {line}: no {lacking}; add it, or remove the line"
            )
        yield _Event(
            line, plain(own[0]), sys.intern(plain(own[1])), " ".join(own[3:]).strip(), own[2]
        )


def _grouped(events: list[_Event], source: str) -> list[Case]:
    """In the order in which the cases first appear. Events of one moment keep their order."""
    if not events:
        raise InputError(f"{source} has no events below its header; add some")
    places = defaultdict(list)
    for place, event in enumerate(events):
        places[event.case].append(place)
    orders = list(places.values())
    if any(event.time for event in events):
        orders = _in_time(orders, events, source)
    cases = []
    for name, order in zip(places, orders, strict=True):
        labels = {events[place].label for place in order} - {""}
        line = events[min(order)].line
        if len(labels) > 1:
            raise InputError(f"{source}, line {line}: case {name!r} has several labels; keep one")
        trace = tuple(events[place].activity for place in order)
        cases.append(Case(name, trace, line, min(labels, default=None)))
    return cases


def _in_time(orders: list[list[int]], events: list[_Event], source: str) -> list[list[int]]:
    texts = [event.time for event in events]
    rivals = [
        [sorted(order, key=moments.__getitem__) for order in orders]
        for moments in times.readings(texts)
    ]
    fix = "write the times as 2024-03-31 16:00:00"
    if not rivals:
        event = events[times.first_unreadable(texts)]
        raise InputError(f"{source}, line {event.line}: cannot read the time {event.time!r}; {fix}")
    if any(each != rivals[0] for each in rivals):
        raise InputError(
            f"{source}: in {texts[0]!r} the day or the month may come first, and the order of the "
            f"events depends on that; {fix}"
        )
    return rivals[0]


def _xml_of(path: Path) -> bytes:
    """As bytes, since XML states its own encoding."""
    try:
        with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
            data: bytes = file.read(MAX_FILE_BYTES + 1)
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path}: cannot read it ({error}); check the path") from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"{path}: larger than {MAX_FILE_BYTES >> 20} MiB; use a part of it")
    return data


def _xes_cases(xml: str | bytes, source: str) -> list[Case]:
    try:
        log = ElementTree.fromstring(xml.lstrip() if isinstance(xml, str) else xml)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{source}: not well-formed XML ({error}); export it again") from None
    events = []
    names = []
    for number, trace in enumerate(log.iterfind("{*}trace"), 1):
        names.append(_attributes(trace).get("concept:name") or str(number))
        own = [_attributes(event) for event in trace.iterfind("{*}event")]
        if not all(each.get("concept:name") for each in own):
            raise InputError(f"{source}, trace {number}: an event has no concept:name; add it")
        # Two traces may share a name, so they are grouped by their numbers.
        events += [
            _Event(
                number,
                str(number),
                sys.intern(each["concept:name"]),
                each.get("time:timestamp", ""),
            )
            for each in own
        ]
    if not events:
        raise InputError(f"{source} has no trace with an event; give a log in XES")
    if not all(event.time for event in events):  # XES lists them in their order anyway
        events = [event._replace(time="") for event in events]
    traces = {case.line: case.events for case in _grouped(events, source)}
    return [Case(name, traces.get(n, ()), n) for n, name in enumerate(names, 1)]


def _attributes(element: ElementTree.Element) -> dict[str, str]:
    return {child.get("key", ""): child.get("value", "").strip() for child in element}


def _rows_of_traces(text: str, source: str, known: Collection[str]) -> list[Case]:
    """An id and then a whole trace; or an event in each field, with or without an id in front."""
    if table := named_table(text, source, [[*_CASE, "id"], _TRACE]):
        named = table.cells([*_CASE, "id"], _TRACE, _LABEL)
        return _with_ids([Row(line, cells) for line, cells in named], known)
    rows = _filled_rows(text, source)
    if not rows:
        return []
    firsts = [row.cells[0] for row in rows]
    has_ids = len(set(firsts)) == len(rows) and all(map(_ID.fullmatch, firsts))
    has_ids = has_ids and not any(each in known or each.count(" ") > 1 for each in firsts)
    fields = Counter(cell for row in rows for cell in row.cells[has_ids:])
    ((width, usual),) = Counter(len(row.cells) for row in rows).most_common(1)
    are_known = 2 * sum(fields[each] for each in known) > fields.total()
    are_ragged = usual < _RAGGED * len(rows) and 2 * len(fields) <= fields.total()
    if max(len(row.cells) for row in rows) > 1 + has_ids and (are_known or are_ragged):
        while (
            len(rows) > 2
            and all(fields[each] <= 1 for each in rows[0].cells[has_ids:])
            and not are_known
        ):
            notify(f"{source}, line {rows.pop(0).line} has no event of the others, and is skipped")
        return [
            Case(
                cells[0] if has_ids else None,
                tuple(filter(None, map(plain, cells[has_ids:]))),
                line,
            )
            for line, cells in rows
        ]
    if has_ids and width in (2, 3) and not any(" " in each for each in firsts):
        cases = _with_ids(rows, known)
        are_traces = 2 * sum(len(case.events) > 1 for case in cases) > len(cases)
        return cases if are_traces and len({case.label for case in cases}) <= 2 else []
    return []


def _with_ids(rows: list[Row], known: Collection[str]) -> list[Case]:
    """Each row has an id, a trace, and perhaps a label."""
    padded = {line: [*cells, "", ""][:3] for line, cells in rows}
    traces = [trace for _, trace, _ in padded.values()]
    common = (
        mark for mark in _BETWEEN_EVENTS if 2 * sum(mark in each for each in traces) > len(rows)
    )
    mark = next(common, None)

    def events(trace: str) -> Tokens:
        if mark and trace[:1] + trace[-1:] in ("[]", "<>"):  # as a program prints a list
            return tuple(filter(None, (each.strip(" '\"") for each in trace[1:-1].split(mark))))
        return (
            (trace,) if trace in known else tuple(filter(None, map(str.strip, trace.split(mark))))
        )

    return [
        Case(name, events(trace), line, label or None)
        for line, (name, trace, label) in padded.items()
    ]


def _filled_rows(text: str, source: str) -> list[Row]:
    """Without their empty fields at the end. There are none if the text is no table."""
    if is_json([line for line in text[:_SAMPLE].split("\n")[:20] if line.strip()]):
        return []
    try:
        rows = split_table(text, source).rows
    except InputError:
        return []
    for _, cells in rows:
        while cells and not cells[-1]:
            cells.pop()
    return [row for row in rows if row.cells]

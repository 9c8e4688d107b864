"""Traces of a machine: with outputs, with labels, or a plain log of accepted ones."""

import re
import sys
from collections import Counter
from collections.abc import Collection
from typing import NamedTuple

from ggr_gym.errors import InputError, WorkLimitError, notify
from ggr_gym.files import PathLike, peek_text
from ggr_gym.formats import abbadingo, labels
from ggr_gym.formats.json_pairs import is_json
from ggr_gym.formats.labels import Names
from ggr_gym.formats.logs import Case, EventColumns, read_cases, refuse_unnamed_events
from ggr_gym.formats.pairs import (
    Form,
    MissingOutputError,
    Pair,
    PairsFile,
    read_pairs,
    source_files,
)
from ggr_gym.formats.tables import ARROWS, ColumnChoice
from ggr_gym.text import Tokenization, Tokens, split

ACCEPTED, REJECTED = ("1",), ("0",)
MAX_EVENTS = 10_000_000
_MARKS_OF_PAIRS = ("\t", ",", ";", "|", *ARROWS)
_MARKED = re.compile(r"^IN\s*:|(?i:^IN\s*:.*\sOUT\s*:)", re.MULTILINE)
_BRACKETED = re.compile(r"(?<=\w)(\[[^][\n]*\]|\([^()\n]*\)|\{[^{}\n]*\})")
_USUAL_COLUMNS = EventColumns()
_HEADERS = ("trace", "traces", "sequence", "sequences", "session", "sessions", "events")
_MOSTLY = 0.8  # of the lines, so that a few without their label do not hide the labels of the rest
_Lines = list[tuple[int, str]]


class Labelled(NamedTuple):
    traces: list[tuple[Tokens, bool]]
    """In the file's order and with its repeats, each with whether it is accepted."""
    names: Names


def read_traces(
    path: PathLike,
    tokens: Tokenization = "words",
    columns: ColumnChoice | None = None,
    events: EventColumns = _USUAL_COLUMNS,
    known: Collection[str] = (),
) -> PairsFile:
    """As `read_pairs`, but it also reads logs, whose traces are accepted unless they have labels.

    `known` are events that the file is likely to hold.
    """
    if len(source_files(path)) == 1 and not columns:
        if tokens == "words" and (cases := read_cases(path, events, known)):
            return _of_cases(cases, path)
        text = peek_text(path)
        _refuse_too_many(text, tokens, path)
        if lines := _log(text):
            return _read_log(lines, tokens, path)
        if tokens == "words":
            refuse_unnamed_events(text, str(path))
    elif len(source_files(path)) == 1:
        _refuse_too_many(peek_text(path), tokens, path)
    try:
        read = read_pairs(path, tokens, columns)
    except MissingOutputError as error:
        raise InputError(
            f"{path}, line {error.line}: the trace has no label or output; add one as on the "
            "other lines, or remove the line"
        ) from None
    if read.form.kind == "abbadingo":
        for trace in read.pairs:
            if trace.output not in (ACCEPTED, REJECTED):
                raise InputError(f"{path}, line {trace.line}: a DFA needs the label 0 or 1")
    return read


def labelled(read: PairsFile, source: PathLike, names: Names | None = None) -> Labelled | None:
    """None if the outputs are no labels. With `names`, they must be those."""
    texts = [pair.input for pair in read.pairs]
    if read.form.kind == "log":
        return Labelled([(text, True) for text in texts], names or ("0", "1"))
    names = names or labels.names_of(read.pairs, source)
    if names is None:
        return None
    verdicts = labels.verdicts_of(read.pairs, names, source)
    return Labelled(list(zip(texts, verdicts, strict=True)), names)


def is_header(line: Tokens, others: set[str] | frozenset[str]) -> bool:
    """For the first line of a list of traces. `others` are the events of the rest."""
    return len(line) == 1 and line[0].strip('"').lower() in _HEADERS and line[0] not in others


def _refuse_too_many(text: str, tokens: Tokenization, source: PathLike) -> None:
    """Before any is read, which would take longer than a refusal may."""
    events = text.count(" ") + text.count("\n") if tokens.startswith("words") else len(text)
    if events > MAX_EVENTS:
        raise WorkLimitError(f"{source} has over {MAX_EVENTS:,} events; use fewer traces")


def _of_cases(cases: list[Case], source: PathLike) -> PairsFile:
    if sum(len(case.events) for case in cases) > MAX_EVENTS:
        raise WorkLimitError(f"{source} has over {MAX_EVENTS:,} events; use fewer traces")
    if not any(case.label for case in cases):
        rows = [(case.line, case.events) for case in cases]
        # Where cases have names, a last event such as `accept` or `reject` is still an event.
        return (
            _accepted(rows, "words", source) if cases[0].name else _of_rows(rows, "words", source)
        )
    if unlabelled := next((case for case in cases if not case.label), None):
        raise InputError(f"{source}, line {unlabelled.line}: the trace has no label; add one")
    pairs = [Pair(case.events, split(case.label or ""), case.line) for case in cases]
    return PairsFile(pairs, Form("table"), "words")


def _log(text: str) -> _Lines:
    """A mark of pairs may stand inside an event, as in `read[a,b]` or `timeout:30`."""
    numbered = enumerate(text.split("\n"), 1)
    lines = [(n, line.strip()) for n, line in numbered if line.strip() and line[:2] != "# "]
    bare = _BRACKETED.sub("", "\n".join(line for _, line in lines))
    has_outputs = any(mark in bare for mark in _MARKS_OF_PAIRS) or _MARKED.search(bare)
    if has_outputs or is_json([line for _, line in lines[:20]]) or abbadingo.is_abbadingo(lines):
        return []
    return lines


def _read_log(lines: _Lines, tokens: Tokenization, source: PathLike) -> PairsFile:
    """Lines with nothing but spaces between their events."""
    rows = [(number, tuple(map(sys.intern, line.split()))) for number, line in lines]
    number, first = rows[0]
    events = {event for _, row in rows[1:] for event in row}
    names_columns = len(first) == 2 and first[1].lower() == "label" and first[1] not in events
    if len(rows) > 1 and is_header(first[:1] if names_columns else first, events):
        notify(f"{source}, line {number}: {' '.join(first)!r} is read as a header")
        rows, lines = rows[1:], lines[1:]
    read = _of_rows(rows, tokens, source)
    if read.form.kind == "log" and not tokens.startswith("words"):
        return read._replace(pairs=[Pair(split(line, tokens), ACCEPTED, n) for n, line in lines])
    return read


def _of_rows(rows: list[tuple[int, Tokens]], tokens: Tokenization, source: PathLike) -> PairsFile:
    """Accepted traces, unless a label stands at one end of each."""
    for place, name in (-1, "last"), (0, "first"):
        if all(row for _, row in rows) and (found := _labels_at(place, rows, source)):
            listed = " and ".join(map(repr, sorted(found)))
            notify(
                f"{source}: {listed} stand only {name} in their traces, and are read as labels; if "
                "they are events, give each trace the label 1"
            )
            pairs = []
            for number, row in rows:
                trace = row[:-1] if place else row[1:]
                if not tokens.startswith("words"):
                    trace = split(" ".join(trace), tokens)
                pairs.append(Pair(trace, (row[place],), number))
            return PairsFile(pairs, Form("table"), tokens)
    return _accepted(rows, tokens, source)


def _accepted(rows: list[tuple[int, Tokens]], tokens: Tokenization, source: PathLike) -> PairsFile:
    notify(f"{source} has no labels, so each trace is taken to be accepted")
    return PairsFile([Pair(row, ACCEPTED, number) for number, row in rows], Form("log"), tokens)


def _labels_at(place: int, rows: list[tuple[int, Tokens]], source: PathLike) -> set[str]:
    """The two opposite words, such as 0 and 1, that stand at this end of each line and no other."""
    commonest = dict(Counter(row[place] for _, row in rows).most_common(2))
    found = set(commonest)
    if not labels.are_opposites(found) or sum(commonest.values()) < _MOSTLY * len(rows):
        return set()
    others = (row[:-1] if place else row[1:] for _, row in rows)
    if not all(map(found.isdisjoint, others)):
        return set()
    for number, row in rows:
        if row[place] not in found:
            raise InputError(
                f"{source}, line {number}: the label is missing, where the other lines have "
                f"{' or '.join(sorted(found))}; add it, or remove the line"
            )
    return found

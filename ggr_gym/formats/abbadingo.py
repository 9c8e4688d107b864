"""Labelled traces, as in the Abbadingo competition.

The first line has the number of traces and of symbols. A trace is a label, a length and symbols.
"""

import re
from collections.abc import Iterator, Sequence

from ggr_gym.errors import InputError, notify

_Lines = Sequence[tuple[int, str]]
_UNLABELLED = "-1"
_MOST_TITLES = 6
_HEADER = re.compile(r"\s*(\d+)(:\S+)?\s+(\d+)(:\S+)?\s*")  # FlexFringe declares attributes there


def is_abbadingo(lines: _Lines) -> bool:
    lines = _from_header(lines)
    header = len(lines) > 1 and _HEADER.fullmatch(lines[0][1])
    rows = [line.split() for _, line in lines[1:20]]
    if not header or (header[1] != str(len(lines) - 1) and "\t" in lines[0][1]):
        return False
    return 2 * sum(map(_is_trace, rows)) > len(rows) and any(len(row) > 2 for row in rows)


def traces(lines: _Lines, source: str, needs_labels: bool) -> Iterator[tuple[int, list[str], str]]:
    """Each one's line, symbols and label."""
    titles = _uncommented(lines)
    lines = _from_header(lines)
    for number, _ in titles[: len(titles) - len(lines)]:
        notify(f"{source}, line {number} is passed over as a title")
    _refuse_flexfringe(lines, source)
    if (promised := lines[0][1].split()[0]) != str(len(lines) - 1):
        notify(f"{source}, line {lines[0][0]}: it announces {promised} traces, of {len(lines) - 1}")
    for number, line in lines[1:]:
        if not _is_trace(fields := line.split()):
            raise InputError(
                f"{source}, line {number}: expected a label, a length, and that many symbols"
            )
        if needs_labels and fields[0] == _UNLABELLED:
            raise InputError(f"{source}, line {number}: the label is unknown; remove such traces")
        yield number, fields[2:], fields[0]


def _is_trace(fields: list[str]) -> bool:
    return len(fields) > 1 and fields[1].partition(":")[0] == str(len(fields) - 2)


def _from_header(lines: _Lines) -> _Lines:
    """Without comments, and without the titles above the header."""
    lines = _uncommented(lines)
    headers = (n for n, (_, line) in enumerate(lines[:_MOST_TITLES]) if _HEADER.fullmatch(line))
    return lines[next(headers, 0) :]


def _uncommented(lines: _Lines) -> _Lines:
    return [each for each in lines if not each[1].lstrip().startswith(("#", "//", "%"))]


def _refuse_flexfringe(lines: _Lines, source: str) -> None:
    """Its symbols are `symbol/output` or `symbol:attributes`, and would pass for plain ones."""
    (number, header), *rest = lines
    symbols = {symbol for _, line in rest for symbol in line.split()[2:]}
    dressed = [symbol for symbol in symbols if re.search(r".[/:].", symbol)]
    if ":" in header or (
        dressed and (len(dressed) == len(symbols) or len(symbols) > int(header.split()[1]))
    ):
        raise InputError(
            f"{source}, line {number}: this is FlexFringe's dialect, with outputs or attributes, "
            "which is not read; write each trace's inputs, a tab and its outputs on a line"
        )

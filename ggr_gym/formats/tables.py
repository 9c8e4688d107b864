"""Two columns out of delimited text, as spreadsheets and people write it."""

import csv
import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import NamedTuple

from ggr_gym.errors import InputError

_SAMPLE_LINES = 200
_MAX_TITLE_LINES = 5
_ROWS_PER_LABEL = 10


class Row(NamedTuple):
    line: int
    cells: list[str]


class Headings(NamedTuple):
    """The names, in lower case, that mark the first and the second column."""

    first: Collection[str]
    second: Collection[str]

    def find(self, names: Sequence[str]) -> tuple[int, int] | None:
        plain = [name.strip("\"'# ").lower() for name in names]
        first = [i for i, name in enumerate(plain) if name in self.first]
        second = [i for i, name in enumerate(plain) if name in self.second]
        return (first[0], second[0]) if first and second else None


class Columns(NamedTuple):
    rows: list[Row]
    delimiter: str
    header: tuple[str, ...]


def two_columns(
    text: str, source: str, headings: Headings, columns: tuple[int, int] | None = None
) -> Columns:
    """Each row's two cells. A row too short to have the second keeps only the first.

    The columns are `columns` (from 1), else those that a header names, else the only two
    that are not labels.
    """
    delimiter, rows = _split(text, source)
    rows = [row for row in rows if any(row.cells)]
    chosen, names = None, []
    for index, row in enumerate(rows[: _MAX_TITLE_LINES + 1]):
        above_is_title = all(sum(map(bool, above.cells)) <= 2 for above in rows[:index])
        if above_is_title and (chosen := headings.find(row.cells)):
            # Lines above a header are a title; files joined end to end repeat the header.
            rows = [each for each in rows[index:] if each.cells != row.cells]
            names = row.cells
            _refuse_wider(rows, len(names), source)
            break
    if columns:
        if min(columns) < 1 or columns[0] == columns[1]:
            raise InputError(f"columns must be two different numbers from 1, not {columns}")
        chosen = columns[0] - 1, columns[1] - 1
    first, second = chosen or _only_two(rows, source, headings)

    def pick(cells: list[str]) -> list[str]:
        return [cells[index] for index in (first, second) if index < len(cells)]

    picked = [Row(line, pick(cells) or [""]) for line, cells in rows]
    return Columns(picked, delimiter, tuple(pick(names)))


def _only_two(rows: list[Row], source: str, headings: Headings) -> tuple[int, int]:
    filled = Counter(i for row in rows for i, cell in enumerate(row.cells) if cell)
    usual = sorted(i for i, count in filled.items() if 2 * count > len(rows))
    if len(usual) > 2 and [i for i in usual if not _is_label(rows, i)] == usual[:2]:
        _refuse_wider(rows, usual[-1] + 1, source)
        return usual[0], usual[1]
    if len(usual) > 2:
        raise InputError(
            f"{source} has {len(usual)} columns; say which two to use, with --columns 1 2 or "
            f"with a header such as '{next(iter(headings.first))}' and "
            f"'{next(iter(headings.second))}'"
        )
    first, second = usual if len(usual) == 2 else (0, 1)
    _refuse_wider(rows, second + 1, source)
    return first, second


def _is_label(rows: list[Row], index: int) -> bool:
    """Whether a column only sorts the rows into a few kinds, as COGS's third does."""
    values = {cell for row in rows for cell in row.cells[index : index + 1]}
    return len(values) <= len(rows) / _ROWS_PER_LABEL and not any(" " in value for value in values)


def _refuse_wider(rows: list[Row], width: int, source: str) -> None:
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"{source}, line {line}: more fields than the other rows; "
                'put "quotes" around a field that holds the separator'
            )


def _split(text: str, source: str) -> tuple[str, list[Row]]:
    lines = text.split("\n")
    if declared := re.fullmatch(r"sep=(.)", lines[0]):  # Excel's own hint
        delimiter, lines[0] = declared.group(1), ""
    else:
        delimiter = _delimiter([line for line in lines if line.strip()][:_SAMPLE_LINES], source)
    if delimiter == "\t":
        split = ([_unquote(cell) for cell in line.split("\t")] for line in lines)
        return delimiter, [Row(*numbered) for numbered in enumerate(split, 1)]
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    rows, line = [], 1
    try:
        for cells in reader:
            if reader.line_num > line:
                raise csv.Error("a quoted field runs past the end of its line")
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line += 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}; check its quotes") from None
    return delimiter, rows


def _unquote(cell: str) -> str:
    """Quotes in tab-separated text are data, unless they wrap a cell as a spreadsheet's do."""
    cell = cell.strip()
    if re.fullmatch(r'"(?!\s)([^"]|"")*(?<!\s)"', cell):
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _delimiter(sample: list[str], source: str) -> str:
    """A tab if most lines have one; otherwise the mark that splits lines most evenly."""
    if 2 * sum("\t" in line for line in sample) >= len(sample):
        return "\t"

    def evenness(mark: str) -> int:
        counts = Counter(re.sub(r'"[^"]*"', "", line).count(mark) for line in sample)
        return max((lines for marks, lines in counts.items() if marks), default=0)

    best, runner_up, _ = sorted(",;|", key=evenness, reverse=True)
    if not evenness(best):
        return "\t"
    if evenness(best) == evenness(runner_up):
        raise InputError(
            f"{source}: both {best!r} and {runner_up!r} could separate the columns; "
            f"say which with a first line such as sep={best}"
        )
    return best

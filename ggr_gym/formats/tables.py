"""Rows and columns out of delimited text, as spreadsheets and people write it.

Any full row that is not taken as data is reported.
"""

import csv
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from ggr_gym.errors import InputError, notify
from ggr_gym.files import MAX_FILE_BYTES
from ggr_gym.formats.headers import is_header

ARROWS = ("=>", "-->", "->", "→", "⇒", "↦", ">")
NEXT_COLUMN = "␟"
"""The token between the cells of an input that has several."""
MISSING = ("na", "n/a", "#n/a", "nan", "null", "none", "?", "<na>", "\\n")
"""What programs write for an empty cell, in lower case."""
ColumnChoice = tuple[int | str, int]
"""The input's column and the output's, from 1. Several input columns are written as `1+2`."""
_SAMPLE_LINES = 200
_MAX_TITLE_LINES = 5
_START, _HEADER_LINES = 100_000, 30  # the characters and lines in which a header is sought
_ROWS_PER_LABEL = 10
_RULER = re.compile(r"[\s|:]*-{2,}[-\s|:]*")  # under the header of a Markdown table
_ID = re.compile(r"[\w.-]*\d")


class Row(NamedTuple):
    line: int
    cells: list[str]


class Headings(NamedTuple):
    """The names, in lower case, that mark the first and the second column. Earlier ones win."""

    first: Sequence[str]
    second: Sequence[str]
    are_open: bool = False
    """Whether a header may have other names too."""

    def find(self, names: Sequence[str], needs_both: bool = True) -> tuple[int, ...] | None:
        plain = [name.strip("\"'#* ").lower() for name in names]
        first, second = ([plain.index(name) for name in side if name in plain] for side in self[:2])
        return (*first[:1], *second[:1]) if first and (second or not needs_both) else None


class Table(NamedTuple):
    source: str
    rows: list[Row]
    """Without comments, but with the blank ones."""
    delimiter: str
    has_header: bool
    """Whether its form says so, whatever the names are."""


class Columns(NamedTuple):
    rows: list[Row]
    delimiter: str
    header: tuple[str, ...]


class NamedTable(NamedTuple):
    """One whose header names its columns."""

    source: str
    names: list[str]
    rows: list[Row]
    """Those below the header that are not blank."""

    def column(self, choices: Sequence[str]) -> int | None:
        """The place of the first of these names that it has. Case and punctuation do not count."""
        plain = list(map(_plain_name, self.names))
        found = (plain.index(name) for name in map(_plain_name, choices) if name in plain)
        return next(found, None)

    def cells(self, *columns: Sequence[str]) -> Iterator[Row]:
        """For each row, the cell in each of these columns. One that is missing is empty."""
        places = list(map(self.column, columns))
        for line, cells in self.rows:
            yield Row(line, ["" if n is None or n >= len(cells) else cells[n] for n in places])


def has_header(text: str, needed: Sequence[Sequence[str]]) -> bool:
    """Whether one of its first lines has one of the names of each needed column."""
    return _find_header(text, needed) is not None


def named_table(text: str, source: str, needed: Sequence[Sequence[str]]) -> NamedTable | None:
    """The table below such a header, if there is one."""
    if not (found := _find_header(text, needed)):
        return None
    above, delimiter = found
    # What stands above the header is blanked, so that the lines keep their numbers.
    body = "\n" * above + text.split("\n", above)[-1].lstrip("#")
    header, *rows = (row for row in split_table(body, source, delimiter).rows if any(row.cells))
    rows = [row for row in rows if row.cells != header.cells]  # joined files repeat it
    _refuse_wider(rows, len(header.cells), source)
    return NamedTable(source, header.cells, rows)


def _find_header(text: str, needed: Sequence[Sequence[str]]) -> tuple[int, str] | None:
    """The number of lines above it, and its delimiter."""
    lines = text[:_START].split("\n")[:_HEADER_LINES]
    for (above, line), delimiter in product(enumerate(lines), "\t,;|"):
        header = NamedTable("", line.split(delimiter), [])
        if all(header.column(each) is not None for each in needed):
            return above, delimiter
    return None


def plain(name: str) -> str:
    """A name as it looks: with ordinary spaces, and no full-width letters or digits."""
    return name if name.isascii() else " ".join(unicodedata.normalize("NFKC", name).split())


def _plain_name(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def split_table(text: str, source: str, delimiter: str | None = None) -> Table:
    lines = text.removesuffix("\n").split("\n")
    skipped = set()
    if declared := re.fullmatch(r"sep=(.)", lines[0]):  # Excel's own hint
        delimiter = declared.group(1)
        skipped = {0}
    filled = [n for n, line in enumerate(lines) if line.strip() and n not in skipped]
    rulers = [
        n for n in filled[1:_MAX_TITLE_LINES] if "|" in lines[n] and _RULER.fullmatch(lines[n])
    ]
    sample = [lines[n] for n in filled[:_SAMPLE_LINES]]
    delimiter = "|" if rulers else delimiter or _delimiter(sample, source)
    skipped.update(rulers[:1], (n for n in filled if _is_comment(lines[n], delimiter)))
    kept = ["" if n in skipped else line for n, line in enumerate(lines)]
    if delimiter == "\t":
        rows = [
            Row(n, list(map(unquoted_cell, line.split("\t")))) for n, line in enumerate(kept, 1)
        ]
    else:
        rows = _quoted_rows(kept, delimiter, source)
    return Table(source, [r for r in rows if r.line - 1 not in skipped], delimiter, bool(rulers))


def split_at_arrows(text: str, source: str) -> Table | None:
    """If every line has one arrow, such as `pater => fater`, and nothing else could divide it."""
    lines = list(enumerate(text.split("\n"), 1))
    filled = [(n, line) for n, line in lines if line.strip() and not line.startswith("# ")]
    body = [line for _, line in filled[len(filled) > 2 :]]  # the first may be a title
    if not body or any(all(mark in line for line in body) for mark in "\t,;|"):
        return None
    for arrow in ARROWS:
        if all(line.count(arrow) == 1 for line in body):
            rows = [Row(n, [cell.strip() for cell in line.split(arrow)]) for n, line in filled]
            return Table(source, rows, arrow, has_header=False)
    return None


def two_columns(
    table: Table,
    headings: Headings,
    columns: ColumnChoice | None = None,
    needs_both: bool = True,
) -> Columns:
    """Each row's two cells. A row too short to have the second keeps only the first.

    The columns are `columns` (from 1), else those that a header names, else the only two that
    are not labels. Unless it `needs_both`, a header may name only the first, and blank rows stay.
    """
    source = table.source
    rows = [row for row in table.rows if any(row.cells) or not needs_both]
    widths = [sum(map(bool, row.cells)) for row in rows]
    top = next((n for n, width in enumerate(widths[: _MAX_TITLE_LINES + 1]) if width > 1), 0)
    top = _under_titles(rows, top, headings)
    chosen = headings.find(rows[top].cells, needs_both) if rows else None
    if rows and headings.are_open and not (chosen or table.has_header):
        table = table._replace(has_header=_starts_with_header(rows[top:], columns))
    names: list[str] = []
    if chosen or table.has_header or needs_both:
        for title in (row for row in rows[:top] if any(row.cells)):
            notify(f"{source}, line {title.line} is passed over as a title")
        rows = rows[top:]
    if chosen or table.has_header:
        names = rows[0].cells
        lines = ", ".join(
            str(row.line) for row in rows if row.cells == names
        )  # joined files repeat it
        notify(f"{source}, line {lines}: {' '.join(filter(None, names))!r} is read as a header")
        rows = [row for row in rows if row.cells != names]
        _refuse_wider(rows, len(names), source)
    if columns:
        chosen = _indices(columns)
    wanted = chosen or _unnamed(rows, source, headings, needs_both)

    def pick(cells: list[str]) -> list[str]:
        if len(wanted) <= 2 or not any(cells):
            return [cells[index] for index in wanted if index < len(cells)]
        *inputs, output = (cells[index] if index < len(cells) else "" for index in wanted)
        return [NEXT_COLUMN.join(inputs), output]

    for line, cells in rows:
        if any("\n" in cell for cell in pick(cells)):
            raise InputError(
                f"{source}, line {line}: a quoted field runs past the end of its line; "
                "check its quotes"
            )
    picked = [Row(line, pick(cells) or [""]) for line, cells in rows]
    return Columns(picked, table.delimiter, tuple(pick(names)))


def _indices(columns: ColumnChoice) -> tuple[int, ...]:
    """Of the input's columns and then the output's, from 0."""
    numbers = [*str(columns[0]).split("+"), str(columns[1])]
    indices = tuple(int(each) - 1 if each.isdecimal() else -1 for each in numbers)
    if min(indices) < 0 or len(set(indices)) < len(indices):
        raise InputError(
            f"columns must be two different numbers from 1, not {columns[0]} and {columns[1]}; "
            "for several input columns, write 1+2 as the first"
        )
    return indices


def _under_titles(rows: list[Row], top: int, headings: Headings) -> int:
    """The place of a header below titles of any width, if more pairs follow than precede it."""
    for place, row in enumerate(rows[: _MAX_TITLE_LINES + 1]):
        if place >= top and headings.find(row.cells):
            return place if len(rows) > 2 * place + 1 else top
    return top


def _starts_with_header(rows: list[Row], columns: ColumnChoice | None) -> bool:
    def picked(cells: list[str]) -> list[str]:
        if columns:
            return [cells[index] for index in _indices(columns)[-2:] if index < len(cells)]
        return [cell for cell in cells if cell][:2]

    first, *others = (picked(row.cells) for row in rows)
    return is_header(first, [cells for cells in others if cells and cells != first])


def _unnamed(rows: list[Row], source: str, headings: Headings, needs_both: bool) -> Sequence[int]:
    rows = [row for row in rows if any(row.cells)]
    filled = Counter(i for row in rows for i, cell in enumerate(row.cells) if cell)
    usual = sorted(i for i, count in filled.items() if 2 * count > len(rows))
    if len(usual) <= 2:
        first, second = usual if len(usual) == 2 else (0, 1)
        _refuse_wider(rows, second + 1 if needs_both else MAX_FILE_BYTES, source)
        return first, second
    rest_are_labels = [i for i in usual if not _is_label(rows, i)] == usual[:2]
    if _is_id(rows, usual[0]) or (needs_both and not rest_are_labels):
        raise InputError(
            f"{source} has {len(usual)} columns; say which two to use, with --columns 1 2 or "
            f"with a header such as '{headings.first[0]}' and '{headings.second[0]}'"
        )
    _refuse_wider(rows, usual[-1] + 1, source)
    notify(f"{source}: its first columns are read, of {len(usual)}; --columns picks others")
    return usual[:2]


def _is_label(rows: list[Row], index: int) -> bool:
    """Whether a column only sorts the rows into a few kinds, as COGS's third does."""
    values = {cell for row in rows for cell in row.cells[index : index + 1]}
    return len(values) <= len(rows) / _ROWS_PER_LABEL and not any(" " in value for value in values)


def _is_id(rows: list[Row], index: int) -> bool:
    """The first row may be a header of unknown names."""
    values = [cell for row in rows[len(rows) > 1 :] for cell in row.cells[index : index + 1]]
    return len(set(values)) == len(values) and all(map(_ID.fullmatch, values))


def _is_comment(line: str, delimiter: str) -> bool:
    return (
        line.lstrip().startswith("#")
        and delimiter not in line.rstrip(delimiter + " ")
        and len(line.strip()) > 1
    )


def _refuse_wider(rows: list[Row], width: int, source: str) -> None:
    for line, cells in rows:
        if any(cells[width:]):
            raise InputError(
                f"{source}, line {line}: more fields than the other rows; "
                'put "quotes" around a field that holds the separator'
            )


def _quoted_rows(lines: list[str], delimiter: str, source: str) -> list[Row]:
    # The extra line shows a quote that is never closed.
    reader = csv.reader(
        [f"{line}\n" for line in [*lines, ""]], delimiter=delimiter, skipinitialspace=True
    )
    rows = []
    line = 1
    limit = csv.field_size_limit(MAX_FILE_BYTES)
    try:
        for cells in reader:
            if reader.line_num > len(lines) >= line:
                raise csv.Error("a quoted field runs past the end of its line")
            if any(delimiter in cell.partition("\n")[2] for cell in cells):
                notify(f"{source}, lines {line} to {reader.line_num} are one row, by their quotes")
            rows.append(Row(line, [cell.strip() for cell in cells]))
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{source}, line {line}: {error}; check its quotes") from None
    finally:
        csv.field_size_limit(limit)
    return rows[:-1]


def unquoted_cell(cell: str) -> str:
    """Quotes in tab-separated text are data, unless they wrap a cell as a spreadsheet's do."""
    cell = cell.strip()
    if re.fullmatch(r'"(?!\s)([^"]|"")*(?<!\s)"', cell):
        return cell[1:-1].replace('""', '"').strip()
    return cell


def _delimiter(sample: list[str], source: str) -> str:
    """A tab if most lines have one; otherwise the mark that splits lines most evenly."""
    sample = [line for line in sample if not line.startswith("# ")] or sample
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

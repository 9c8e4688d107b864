"""Files of input/output pairs, and of inputs alone."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Literal, NamedTuple

from ggr_gym.compilation.bulk import without_collection
from ggr_gym.errors import InputError, notify
from ggr_gym.files import PathLike, read_text
from ggr_gym.formats import abbadingo, inflection, lexicon
from ggr_gym.formats.json_pairs import Record, is_json, json_records
from ggr_gym.formats.tables import (
    NEXT_COLUMN,
    ColumnChoice,
    Headings,
    Table,
    split_at_arrows,
    split_table,
    two_columns,
    unquoted_cell,
)
from ggr_gym.text import Tokenization, Tokens, as_tokens, checked, of_outputs

MAX_TOKENS = 100_000
"""In one input or output."""

_INPUTS = "input inputs command commands prompt question sentence src source text in trace sequence"
_OUTPUTS = "output outputs action actions completion answer response tgt target label out"
_HEADINGS = Headings(_INPUTS.split(), _OUTPUTS.split(), are_open=True)
_MARKED = re.compile(r"\s*IN\s*:(.*?)(?:(?<!\S)OUT\s*:(.*))?", re.IGNORECASE | re.DOTALL)
_MARKED_PAIR = re.compile(r"\s*(IN\s*:|(?i:IN\s*:.*\sOUT\s*:))")
_DECIMAL_OR_PROSE = re.compile(r"[^,]*\d,\d+\D*|[^,]+(, [^,]+)+")
_TITLE_ROWS = 6
_TWINS = {".src": ".tgt", ".tgt": ".src"}

_Lines = list[tuple[int, str]]


class Pair(NamedTuple):
    input: Tokens
    output: Tokens
    line: int


class Form(NamedTuple):
    """How a file lays out its pairs."""

    kind: Literal["marked", "json", "table", "twins", "inflection", "abbadingo", "lexicon", "log"]
    delimiter: str = "\t"
    header: tuple[str, ...] = ()
    """Its names for the input and the output, if it has any."""


class PairsFile(NamedTuple):
    pairs: list[Pair]
    form: Form
    tokens: Tokenization
    """As asked, except that an inflection table is never read by word."""


class MissingOutputError(InputError):
    def __init__(self, path: PathLike, line: int) -> None:
        super().__init__(path, line)
        self.line = line

    def __str__(self) -> str:
        return (
            f"{self.args[0]}, line {self.line}: no output; write the pair as "
            "'IN: input OUT: output' or with a tab between them, or remove the line. For an output "
            'that is truly empty, use JSON Lines with "output": []. For a word and its sounds with '
            "only spaces between, `ggr discover` takes --tokens characters:words"
        )


@without_collection()
def read_pairs(
    path: PathLike, tokens: Tokenization = "words", columns: ColumnChoice | None = None
) -> PairsFile:
    """Read `IN: … OUT: …` lines, JSON Lines, a table, or `.src`/`.tgt` twins."""
    tokens = checked(tokens)
    form, records = _records(Path(path), columns, tokens, needs_both=True)
    if form.kind == "inflection" and not tokens.startswith("tagged"):
        tokens = "characters"
    pairs = []
    for line, text, output in records:
        if output is None or output == "":
            raise MissingOutputError(path, line)
        if text == "":
            raise InputError(f"{path}, line {line}: no input; add it, or remove the line")
        pair = Pair(as_tokens(text, tokens), as_tokens(output, of_outputs(tokens)), line)
        if max(len(pair.input), len(pair.output)) > MAX_TOKENS:
            raise InputError(f"{path}, line {line}: over {MAX_TOKENS:,} tokens; shorten it")
        pairs.append(pair)
    if not pairs:
        raise InputError(f"{path} holds no pairs; write one a line, as 'IN: input OUT: output'")
    return PairsFile(pairs, form, tokens)


def read_inputs(
    path: PathLike, tokens: Tokenization = "words", columns: ColumnChoice | None = None
) -> list[Tokens]:
    """An input for each line of plain text, or for each record of a pairs file, in any form."""
    return list(numbered_inputs(path, tokens, columns).values())


def numbered_inputs(
    path: PathLike, tokens: Tokenization = "words", columns: ColumnChoice | None = None
) -> dict[int, Tokens]:
    """The same, by line."""
    records = _records(source_files(path)[0], columns, tokens, needs_both=False)[1]
    return {line: as_tokens(text, tokens) for line, text, _ in records}


def source_files(path: PathLike) -> list[Path]:
    """Every file that `read_pairs` opens for this path, inputs first."""
    path = Path(path)
    return [path.with_suffix(suffix) for suffix in _TWINS] if path.suffix in _TWINS else [path]


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _records(
    path: Path, columns: ColumnChoice | None, tokens: Tokenization, needs_both: bool
) -> tuple[Form, Iterable[Record]]:
    if path.suffix in _TWINS and needs_both:
        inputs, outputs = source_files(path)
        return Form("twins"), _twin_records(inputs, outputs, tokens)
    text = read_text(path)
    source = str(path)
    every_line = list(enumerate(_lines(text), 1))
    lines = [(number, line) for number, line in every_line if line.strip()]
    sample = [line for _, line in lines[:20] if not line.lstrip().startswith("#")]
    marked = sum(bool(_MARKED.fullmatch(line)) for line in sample)
    if needs_both and 2 * marked >= len(sample) > 0:
        return Form("marked"), _marked_records(lines, path)
    if marked == len(sample) > 0 and all(map(_MARKED_PAIR.match, sample)):
        return Form("marked"), _marked_inputs(every_line)
    if is_json(sample) and path.suffix not in _TWINS:
        header, records = json_records(text, source, _HEADINGS, needs_both)
        _note_padding(lines, None, source, tokens)
        return Form("json", header=header), records
    if not columns and abbadingo.is_abbadingo(lines):
        return Form("abbadingo"), abbadingo.traces(lines, source, needs_both)
    if not columns and lexicon.is_lexicon(lines, path, needs_both and tokens == "characters:words"):
        return Form("lexicon"), lexicon.entries(lines, source)
    if needs_both or columns:
        table = split_at_arrows(text, source) or split_table(text, source)
    elif (found := _table_of_inputs(text, path, [line for _, line in lines])) is not None:
        table = found
    else:
        return Form("table"), _listed(every_line, path)
    full = [[*filter(None, row.cells)] for row in table.rows if any(row.cells)][:20]
    if not columns and inflection.is_inflection(full) and (needs_both or tokens != "words"):
        return Form("inflection"), _inflection_records(table, tokens)
    _note_padding(lines, re.escape(table.delimiter), source, tokens)
    rows, delimiter, header = two_columns(table, _HEADINGS, columns, needs_both)

    def record(line: int, cells: list[str]) -> Record:
        if not needs_both and not tokens.startswith("words") and inflection.has_tags(cells):
            return line, inflection.tagged_input(cells, tokens), None
        text = cells[0]
        if tokens.startswith("words"):
            text = text.replace(NEXT_COLUMN, f" {NEXT_COLUMN} ")
        return line, text, cells[1] if len(cells) > 1 else None

    return Form("table", delimiter, header), (record(*row) for row in rows)


def _note_padding(lines: _Lines, delimiter: str | None, source: str, tokens: Tokenization) -> None:
    """Read by character, a field's outer spaces may be meant. With no delimiter it is JSON."""
    if "characters" not in tokens:
        return
    padded = r'[:\[,]\s*" +[^"\s]|[^"\s:,\[] +"\s*[,}\]]'
    if delimiter:
        padded = f'(^|{delimiter})"? +\\S|\\S +"?({delimiter}|$)'
    if number := next((number for number, line in lines if re.search(padded, line)), None):
        notify(
            f"{source}, line {number}: the spaces around each input and output are stripped; to "
            'keep them, use JSON Lines with lists of tokens, such as {"input": [" ", "7"], …}'
        )


def _table_of_inputs(text: str, path: Path, lines: list[str]) -> Table | None:
    """A file of inputs is a list, a line for each, unless all its lines show it to be a table."""
    rows = [line for line in lines if not line.lstrip().startswith("#")]
    if 2 * sum("\t" in row.strip() for row in rows) > len(rows):
        return split_table(text, str(path), "\t")
    is_csv = path.suffix.lower() == ".csv"
    names = [re.split("[,;|]", row) for row in rows[:_TITLE_ROWS]]
    is_named = any(len(each) > 1 and _HEADINGS.find(each, not is_csv) for each in names)
    if is_named or text.startswith("sep="):
        return split_table(text, str(path))
    unquoted = [re.sub(r'"[^"]*"', "", row) for row in rows[len(rows) > 2 :]]
    if not (is_csv and rows and any(all(mark in row for row in unquoted) for mark in ",;|")):
        return None
    if all(map(_DECIMAL_OR_PROSE.fullmatch, unquoted)) and not any(";" in row for row in unquoted):
        raise InputError(
            f"{path}: its commas may divide columns, or belong to the inputs; give --columns 1 2 "
            "for the first, or name the file .txt for the second"
        )
    notify(f"{path} is read as a table, with its inputs in the first column")
    return split_table(text, str(path))


def _listed(lines: _Lines, path: Path) -> Iterator[Record]:
    """A spreadsheet puts quotes around a cell of a single column too."""
    is_from_spreadsheet = path.suffix.lower() in (".csv", ".tsv")
    for number, line in lines:
        yield number, unquoted_cell(line) if is_from_spreadsheet else line, None


def _marked_inputs(lines: _Lines) -> Iterator[Record]:
    for number, line in lines:
        marked = _MARKED.fullmatch(line)
        yield number, marked[1] if marked else line, None


def _marked_records(lines: _Lines, path: Path) -> Iterator[Record]:
    for number, line in lines:
        if marked := _MARKED.fullmatch(line):
            yield number, marked.group(1).strip(), (marked.group(2) or "").strip()
        elif not line.lstrip().startswith("#"):
            raise InputError(
                f"{path}, line {number}: expected 'IN: input OUT: output' as on the other lines; "
                "start the line with # if it is a comment"
            )


def _inflection_records(table: Table, tokens: Tokenization) -> Iterator[Record]:
    rows = [(row.line, [*filter(None, row.cells)]) for row in table.rows if any(row.cells)]
    while len(rows[0][1]) == 1:
        number, _ = rows.pop(0)
        notify(f"{table.source}, line {number} has one field, and is passed over as a title")
    for number, cells in rows:
        if len(cells) != 3:
            raise InputError(f"{table.source}, line {number}: expected a lemma, a form and tags")
        if cells[2].lower() in ("tags", "tag", "features", "msd"):
            notify(f"{table.source}, line {number}: {' '.join(cells)!r} is read as a header")
        else:
            yield number, inflection.tagged_input(cells, tokens), cells[1]


def _twin_records(source: Path, target: Path, tokens: Tokenization) -> Iterator[Record]:
    inputs, outputs = (_lines(read_text(path).rstrip()) for path in (source, target))
    if len(inputs) != len(outputs):
        raise InputError(
            f"{source} has {len(inputs):,} lines and {target} has {len(outputs):,}; "
            "twin files need an output line for each input line"
        )
    for path, lines in (source, inputs), (target, outputs):
        _note_padding(list(enumerate(lines, 1)), "\t", str(path), tokens)
    for number, (text, output) in enumerate(zip(inputs, outputs, strict=True), 1):
        if text.strip() or output.strip():
            yield number, text.strip(), output.strip()

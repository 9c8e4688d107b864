"""Files of input/output pairs, and of inputs alone."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple
from unicodedata import normalize

from ggr_gym.errors import InputError
from ggr_gym.files import PathLike, read_text
from ggr_gym.formats import inflection
from ggr_gym.formats.tables import Headings, two_columns
from ggr_gym.text import Tokenization, Tokens, as_tokens, checked, of_outputs, split

MAX_TOKENS = 100_000
"""In one input or output."""

_HEADINGS = Headings(
    ("input", "inputs", "in", "source", "src", "command", "commands", "sentence", "question"),
    ("output", "outputs", "out", "target", "tgt", "action", "actions", "label", "answer"),
)
_MARKED = re.compile(r"\s*IN\s*:(.*?)(?:(?<!\S)OUT\s*:(.*))?", re.IGNORECASE | re.DOTALL)
_JSON = re.compile(r'\s*(\{\s*"|\[\s*["\[{])')
_TWINS = {".src": ".tgt", ".tgt": ".src"}

_Field = str | list[str]
_Record = tuple[int, _Field, _Field | None]
_Lines = list[tuple[int, str]]


class Pair(NamedTuple):
    input: Tokens
    output: Tokens
    line: int


class Form(NamedTuple):
    """How a file lays out its pairs."""

    kind: Literal["marked", "json", "table", "twins", "inflection"]
    delimiter: str = "\t"
    header: tuple[str, ...] = ()
    """Its names for the input and the output, if it has any."""


class PairsFile(NamedTuple):
    pairs: list[Pair]
    form: Form
    tokens: Tokenization
    """As asked, except that an inflection table is never read by word."""


def read_pairs(
    path: PathLike, tokens: Tokenization = "words", columns: tuple[int, int] | None = None
) -> PairsFile:
    """Read `IN: … OUT: …` lines, JSON Lines, a table, or `.src`/`.tgt` twins."""
    tokens = checked(tokens)
    form, records = _records(Path(path), columns, tokens)
    if form.kind == "inflection" and not tokens.startswith("tagged"):
        tokens = "characters"
    pairs = []
    for line, text, output in records:
        if output is None or output == "":
            raise InputError(
                f"{path}, line {line}: no output; write the pair as 'IN: input OUT: output' or "
                "with a tab between them, or remove the line. For an output that is truly "
                'empty, use JSON Lines with "output": []'
            )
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
    path: PathLike, tokens: Tokenization = "words", columns: tuple[int, int] | None = None
) -> list[Tokens]:
    """An input for each line. Of a pair, only the input is read.

    A JSON Lines or CSV file, known by its suffix, gives an input for each record.
    """
    if columns or Path(path).suffix.lower() in (".jsonl", ".json", ".csv"):
        return [as_tokens(text, tokens) for _, text, _ in _records(Path(path), columns, tokens)[1]]
    inputs = []
    for line in _lines(read_text(source_files(path)[0])):
        marked, cells = _MARKED.fullmatch(line), line.strip().split("\t")
        if not tokens.startswith("words") and inflection.has_tags(cells):
            inputs.append(tuple(inflection.tagged_input(cells, tokens)))
        else:
            inputs.append(split(marked.group(1) if marked else cells[0], tokens))
    return inputs


def source_files(path: PathLike) -> list[Path]:
    """Every file that `read_pairs` opens for this path, inputs first."""
    path = Path(path)
    return [path.with_suffix(suffix) for suffix in _TWINS] if path.suffix in _TWINS else [path]


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _records(
    path: Path, columns: tuple[int, int] | None, tokens: Tokenization
) -> tuple[Form, Iterator[_Record]]:
    if path.suffix in _TWINS:
        return Form("twins"), _twin_records(*source_files(path))
    text = read_text(path)
    lines = [(number, line) for number, line in enumerate(_lines(text), 1) if line.strip()]
    sample = [line for _, line in lines[:20] if not line.lstrip().startswith("#")]
    if 2 * sum(bool(_MARKED.fullmatch(line)) for line in sample) >= len(sample) > 0:
        return Form("marked"), _marked_records(lines, path)
    if _JSON.match("".join(sample[:3])):
        return _json_records(text, lines, path)
    if not columns and inflection.is_inflection(sample):
        return Form("inflection"), _inflection_records(lines, path, tokens)
    rows, delimiter, header = two_columns(text, str(path), _HEADINGS, columns)
    records = ((line, cells[0], cells[1] if len(cells) > 1 else None) for line, cells in rows)
    return Form("table", delimiter, header), records


def _marked_records(lines: _Lines, path: Path) -> Iterator[_Record]:
    for number, line in lines:
        if marked := _MARKED.fullmatch(line):
            yield number, marked.group(1).strip(), (marked.group(2) or "").strip()
        elif not line.lstrip().startswith("#"):
            raise InputError(
                f"{path}, line {number}: expected 'IN: input OUT: output' as on the other lines; "
                "start the line with # if it is a comment"
            )


def _inflection_records(lines: _Lines, path: Path, tokens: Tokenization) -> Iterator[_Record]:
    for number, line in lines:
        cells = line.strip().split("\t")
        if len(cells) == 3 and cells[2].strip().lower() not in ("tags", "tag", "features", "msd"):
            yield number, inflection.tagged_input(cells, tokens), cells[1].strip()
        elif len(cells) != 3 and not line.lstrip().startswith("#"):
            raise InputError(f"{path}, line {number}: expected a lemma, a form and tags, with tabs")


def _json_records(text: str, lines: _Lines, path: Path) -> tuple[Form, Iterator[_Record]]:
    """A line for each record, or one array of objects, whose items are then numbered."""
    whole = _json(text) if text.lstrip().startswith("[") else None
    if isinstance(whole, list) and all(isinstance(item, dict) for item in whole):
        values = list(enumerate(whole, 1))
    else:
        values = [(n, _json(line)) for n, line in lines if not line.lstrip().startswith("#")]
    names = list(values[0][1]) if isinstance(values[0][1], dict) else []
    header = tuple(names[index] for index in _HEADINGS.find(names) or ())
    return Form("json", header=header), (_json_record(*value, path) for value in values)


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _json_record(number: int, record: Any, path: Path) -> _Record:
    if isinstance(record, dict) and (found := _HEADINGS.find(list(record))):
        record = [list(record.values())[index] for index in found]
    if not (isinstance(record, list) and len(record) == 2 and all(map(_is_field, record))):
        raise InputError(
            f'{path}, line {number}: expected one JSON object, {{"input": …, "output": …}}, '
            "with text or a list of tokens for each"
        )
    text, output = map(_cleaned, record)
    return number, text, output


def _is_field(value: object) -> bool:
    return isinstance(value, str) or (
        isinstance(value, list) and all(isinstance(token, str) for token in value)
    )


def _cleaned(field: _Field) -> _Field:
    """JSON's escapes hide decomposed accents from `read_text`."""
    if isinstance(field, str):
        return normalize("NFC", field).strip()
    return [normalize("NFC", token) for token in field]


def _twin_records(source: Path, target: Path) -> Iterator[_Record]:
    inputs, outputs = (_lines(read_text(path).rstrip()) for path in (source, target))
    if len(inputs) != len(outputs):
        raise InputError(
            f"{source} has {len(inputs):,} lines and {target} has {len(outputs):,}; "
            "twin files need an output line for each input line"
        )
    for number, (text, output) in enumerate(zip(inputs, outputs, strict=True), 1):
        if text.strip() or output.strip():
            yield number, text.strip(), output.strip()

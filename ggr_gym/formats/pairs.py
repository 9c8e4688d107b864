"""Files of input/output pairs, and of inputs alone."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from ggr_gym.errors import InputError
from ggr_gym.files import PathLike, read_text
from ggr_gym.formats.tables import Headings, two_columns
from ggr_gym.text import Tokenization, Tokens, as_tokens, split

MAX_TOKENS = 100_000
"""In one input or output."""

_HEADINGS = Headings(
    ("input", "inputs", "in", "source", "src", "command", "commands", "sentence", "question"),
    ("output", "outputs", "out", "target", "tgt", "action", "actions", "label", "answer"),
)
_MARKED = re.compile(r"\s*IN\s*:(.*?)(?:(?<!\S)OUT\s*:(.*))?", re.IGNORECASE | re.DOTALL)
_TWINS = {".src": ".tgt", ".tgt": ".src"}

_Field = str | list[str]
_Record = tuple[int, _Field, _Field | None]


class Pair(NamedTuple):
    input: Tokens
    output: Tokens
    line: int


def read_pairs(
    path: PathLike, tokens: Tokenization = "words", columns: tuple[int, int] | None = None
) -> list[Pair]:
    """Read `IN: … OUT: …` lines, JSON Lines, a TSV or CSV table, or `.src`/`.tgt` twins."""
    pairs = []
    for line, text, output in _records(Path(path), columns):
        if output is None or output == "":
            raise InputError(
                f"{path}, line {line}: no output; write the pair as 'IN: input OUT: output' or "
                "with a tab between them, or remove the line. For an output that is truly "
                'empty, use JSON Lines with "output": []'
            )
        if text == "":
            raise InputError(f"{path}, line {line}: no input; add it, or remove the line")
        pair = Pair(as_tokens(text, tokens), as_tokens(output, tokens), line)
        if max(len(pair.input), len(pair.output)) > MAX_TOKENS:
            raise InputError(f"{path}, line {line}: over {MAX_TOKENS:,} tokens; shorten it")
        pairs.append(pair)
    if not pairs:
        raise InputError(f"{path} holds no pairs; write one a line, as 'IN: input OUT: output'")
    return pairs


def read_inputs(path: PathLike, tokens: Tokenization = "words") -> list[Tokens]:
    """An input for each line. Of a pair, marked `IN:` or cut by a tab, only the input is read."""
    inputs = []
    for line in _lines(read_text(path)):
        marked = _MARKED.fullmatch(line)
        inputs.append(split(marked.group(1) if marked else line.strip().split("\t")[0], tokens))
    return inputs


def source_files(path: PathLike) -> list[Path]:
    """Every file that `read_pairs` opens for this path, inputs first."""
    path = Path(path)
    return [path.with_suffix(suffix) for suffix in _TWINS] if path.suffix in _TWINS else [path]


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []


def _records(path: Path, columns: tuple[int, int] | None) -> Iterator[_Record]:
    if path.suffix in _TWINS:
        return _twin_records(*source_files(path))
    text = read_text(path)
    lines = [(number, line) for number, line in enumerate(_lines(text), 1) if line.strip()]
    sample = [line for _, line in lines[:20]]
    if 2 * sum(bool(_MARKED.fullmatch(line)) for line in sample) >= len(sample):
        return _marked_records(lines, path)
    if all(re.match(r'\s*(\{\s*"|\[\s*["\[])', line) for line in sample[:1]):
        return _json_records(lines, path)
    rows = two_columns(text, str(path), _HEADINGS, columns)
    return ((line, cells[0], cells[1] if len(cells) > 1 else None) for line, cells in rows)


def _marked_records(lines: list[tuple[int, str]], path: Path) -> Iterator[_Record]:
    for number, line in lines:
        if marked := _MARKED.fullmatch(line):
            yield number, marked.group(1).strip(), (marked.group(2) or "").strip()
        elif not line.lstrip().startswith("#"):
            raise InputError(
                f"{path}, line {number}: expected 'IN: input OUT: output' as on the other lines; "
                "start the line with # if it is a comment"
            )


def _json_records(lines: list[tuple[int, str]], path: Path) -> Iterator[_Record]:
    for number, line in lines:
        try:
            record = json.loads(line)
        except (ValueError, RecursionError):
            record = None
        if isinstance(record, dict) and (found := _HEADINGS.find(list(record))):
            record = [list(record.values())[index] for index in found]
        if not (isinstance(record, list) and len(record) == 2 and all(map(_is_field, record))):
            raise InputError(
                f'{path}, line {number}: expected one JSON object, {{"input": …, "output": …}}, '
                "with text or a list of tokens for each"
            )
        text, output = (field.strip() if isinstance(field, str) else field for field in record)
        yield number, text, output


def _is_field(value: object) -> bool:
    return isinstance(value, str) or (
        isinstance(value, list) and all(isinstance(token, str) for token in value)
    )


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

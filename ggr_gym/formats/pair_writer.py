"""Writing pairs in the form of a file that was read."""

import csv
import io
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ggr_gym.errors import InputError
from ggr_gym.files import Kind, PathLike, write_whole
from ggr_gym.formats.inflection import lemma_and_tags
from ggr_gym.formats.pairs import Form, read_pairs, source_files
from ggr_gym.formats.tables import ARROWS
from ggr_gym.text import Tokenization, Tokens, join, of_outputs, split


def kind_of(source: PathLike, form: Form, tokens: Tokenization) -> Kind:
    """What `write_pairs` makes of pairs in the form of this file."""
    suffixes = {"json": [".jsonl", ".json"], "twins": [".src", ".tgt"]}.get(form.kind, [".txt"])
    if form.kind in ("table", "inflection", "lexicon"):
        suffixes.append(".tsv" if form.delimiter == "\t" else ".csv")

    def is_alike(path: Path) -> bool:
        return read_pairs(path, tokens).form.kind == form.kind

    listed = list(dict.fromkeys(filter(None, [Path(source).suffix.lower(), *suffixes])))
    return Kind(f"pairs in the form of {source}", listed, is_alike)


def written_files(path: PathLike, form: Form) -> list[Path]:
    if form.kind != "twins":
        return [Path(path)]
    return source_files(path if len(source_files(path)) == 2 else f"{path}.src")


def write_pairs(
    path: PathLike, pairs: Mapping[Tokens, Tokens], form: Form, tokens: Tokenization = "words"
) -> None:
    """A table gets two columns, under its header if it had one. Twins go to `.src` and `.tgt`."""
    sides = tokens, of_outputs(tokens)
    rows = (list(map(_spell, pair, sides)) for pair in pairs.items())
    match form.kind:
        case "twins":
            spelled = list(rows)
            contents = [_lines(row[side] for row in spelled) for side in (0, 1)]
        case "marked":
            contents = [_lines(f"IN: {text} OUT: {output}" for text, output in rows)]
        case "json":
            fields = (list(map(_field, pair, sides)) for pair in pairs.items())
            records = (dict(zip(form.header, f, strict=True)) if form.header else f for f in fields)
            contents = [_lines(json.dumps(record, ensure_ascii=False) for record in records)]
        case "abbadingo":
            symbols = {token for text in pairs for token in text}
            traces = (" ".join([*label, str(len(text)), *text]) for text, label in pairs.items())
            contents = [_lines([f"{len(pairs)} {len(symbols)}", *traces])]
        case "lexicon":
            contents = [_lines(("\t" if " " in row[0] else " ").join(row) for row in rows)]
        case "inflection":
            contents = [_lines(_inflected(*pair, tokens) for pair in pairs.items())]
        case "table" if form.delimiter in ARROWS:
            arrow = f" {form.delimiter} "
            contents = [_lines(map(arrow.join, [*filter(None, [form.header]), *rows]))]
        case _:
            contents = [_table([*filter(None, [form.header]), *rows], form.delimiter)]
    for file, content in zip(written_files(path, form), contents, strict=True):
        write_whole(file, content)


def _spell(string: Tokens, tokens: Tokenization) -> str:
    text = join(string, tokens)
    if not string or split(text, tokens) != string or "\n" in text or "\t" in text:
        raise InputError(f"only JSON Lines can hold {list(string)}; convert the pairs to that")
    return text


def _field(string: Tokens, tokens: Tokenization) -> str | Tokens:
    text = join(string, tokens)
    return text if string and split(text, tokens) == string else string


def _inflected(text: Tokens, output: Tokens, tokens: Tokenization) -> str:
    lemma, tags = lemma_and_tags(text, tokens)
    return f"{_spell(lemma, 'characters')}\t{_spell(output, of_outputs(tokens))}\t{tags}"


def _lines(lines: Iterable[str]) -> str:
    return "".join(f"{line}\n" for line in lines)


def _table(rows: Iterable[Sequence[str]], delimiter: str) -> str:
    # A leading space, which readers trim, keeps a spreadsheet from taking text for a formula.
    guarded = [[f" {cell}" if cell[0] in "=+-@" else cell for cell in row] for row in rows]
    if delimiter == "\t":
        quoted = [
            '"' + c.replace('"', '""') + '"' if c[0] == c[-1] == '"' else c
            for r in guarded
            for c in r
        ]
        return _lines(map("\t".join, zip(quoted[::2], quoted[1::2], strict=True)))
    is_ambiguous = any(mark in cell for row in guarded for cell in row for mark in ",;|")
    with io.StringIO() as text:
        quoting: Any = csv.QUOTE_ALL if is_ambiguous else csv.QUOTE_MINIMAL
        csv.writer(text, delimiter=delimiter, lineterminator="\n", quoting=quoting).writerows(
            guarded
        )
        return text.getvalue()

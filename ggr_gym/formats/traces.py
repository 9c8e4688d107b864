"""Traces of a machine: with outputs, with labels, or a plain log of accepted ones."""

from ggr_gym.errors import InputError, notify
from ggr_gym.files import PathLike, peek_text
from ggr_gym.formats import abbadingo
from ggr_gym.formats.pairs import Form, Pair, PairsFile, read_pairs, source_files
from ggr_gym.formats.tables import ARROWS, ColumnChoice
from ggr_gym.text import Tokenization, split

ACCEPTED, REJECTED = ("1",), ("0",)
_MARKS_OF_PAIRS = ("\t", ",", ";", "|", "{", "[", "IN:", *ARROWS)


def read_traces(
    path: PathLike, tokens: Tokenization = "words", columns: ColumnChoice | None = None
) -> PairsFile:
    """As `read_pairs`, but a file in which no line has an output lists accepted traces."""
    if not columns and len(source_files(path)) == 1 and (log := _log(peek_text(path))):
        notify(f"{path} has no outputs, so each line is read as an accepted trace")
        pairs = [Pair(split(line, tokens), ACCEPTED, number) for number, line in log]
        return PairsFile(pairs, Form("abbadingo"), tokens)
    read = read_pairs(path, tokens, columns)
    if read.form.kind == "abbadingo":
        for trace in read.pairs:
            if trace.output not in (ACCEPTED, REJECTED):
                raise InputError(f"{path}, line {trace.line}: a DFA needs the label 0 or 1")
    return read


def are_labelled(read: PairsFile) -> bool:
    return all(pair.output in (ACCEPTED, REJECTED) for pair in read.pairs)


def _log(text: str) -> list[tuple[int, str]]:
    numbered = enumerate(text.split("\n"), 1)
    lines = [(n, line.strip()) for n, line in numbered if line.strip() and line[:2] != "# "]
    has_outputs = any(mark in line for _, line in lines for mark in _MARKS_OF_PAIRS)
    if has_outputs or "out:" in text.lower() or abbadingo.is_abbadingo(lines):
        return []
    return lines

"""Pronouncing dictionaries, as Kaldi, Sequitur and CMUdict write them: a word, and its sounds."""

import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ggr_gym.errors import notify

_Lines = Sequence[tuple[int, str]]
_SAMPLE_LINES = 200
_SUFFIXES = (".dict", ".dic", ".lex")
_COMMENT = re.compile(r"^\s*(;;;|##|#\s*$).*|\s#\s+\w.*")  # a word may start with ; or #
_VARIANT = re.compile(r"(?<=.)\(\d+\)$")
_PROBABILITY = re.compile(r"\d\.\d+(e-?\d+)?|\de-\d+")


def is_lexicon(lines: _Lines, path: Path, may_be_unnamed: bool) -> bool:
    """Few lines have a table's separator. If the file's name says so, a tab is allowed."""
    name = path.name.lower()
    is_named = name.endswith(_SUFFIXES) or name.startswith(("cmudict", "lexicon"))
    is_named = is_named and not name.endswith((".csv", ".tsv"))
    if not (is_named or may_be_unnamed):
        return False
    separators = re.compile(r".[,;|]" if is_named else r".[,;|\t]")
    sample = [line for _, line in _entries(lines[: 2 * _SAMPLE_LINES])][:_SAMPLE_LINES]
    fitting = sum(len(line.split()) > 1 and not separators.search(line) for line in sample)
    return 2 * fitting > len(sample)


def entries(lines: _Lines, source: str) -> Iterator[tuple[int, str, str]]:
    """Each one's line, word and sounds. The `(2)` of a second pronunciation is dropped."""
    rows = [(number, _fields(line)) for number, line in _entries(lines)]
    weighed = sum(len(row) > 2 and bool(_PROBABILITY.fullmatch(row[1])) for _, row in rows)
    has_probabilities = 2 * weighed > len(rows)
    if has_probabilities:
        notify(f"{source}: the numbers after each word are probabilities, and are dropped")
    for number, (word, *sounds) in rows:
        while has_probabilities and sounds and re.fullmatch(r"\d[\d.e-]*", sounds[0]):
            del sounds[0]
        yield number, _VARIANT.sub("", word), " ".join(sounds)


def _entries(lines: _Lines) -> Iterator[tuple[int, str]]:
    for number, line in lines:
        entry = _COMMENT.sub("", line).strip()
        if entry and not entry.startswith("# "):
            yield number, entry


def _fields(line: str) -> list[str]:
    """Before a tab, a word may hold spaces."""
    word, *rest = line.split("\t" if "\t" in line else None, 1)
    return [word.strip(), *"".join(rest).split()]

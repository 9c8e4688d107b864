"""The tables of comparative linguistics, CLDF's and LingPy's, which have one form in each row."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from ggr_gym.errors import InputError, notify
from ggr_gym.files import PathLike, peek_text, read_text
from ggr_gym.formats.pairs import Form, Pair, PairsFile
from ggr_gym.formats.tables import MISSING, NamedTable, has_header, named_table, plain
from ggr_gym.text import Tokenization, Tokens, split

# The names of each column. Earlier ones win.
_LANGUAGE = ("language_id", "doculect", "language", "taxon", "taxa", "lang")
_SEGMENTS = ("segments", "tokens")
_FORM = ("form", "ipa", "value", "counterpart", "word")
_COGNATE = ("cognateset_id", "cogid", "cognacy", "cognate_set", "cognate_class", "cognate")
_CONCEPT = ("parameter_id", "concept", "gloss", "meaning")
_NEEDED = (_LANGUAGE, _SEGMENTS + _FORM, _COGNATE + _CONCEPT)
_BOUNDARIES = ("+", "_", "#")  # between morphemes and words
_NO_COGNATE = ("", "0", *MISSING)
_SHOWN_LANGUAGES = 40


class _Entry(NamedTuple):
    line: int
    language: str
    concept: str
    cognates: list[str]
    segments: str
    form: str


def is_wordlist(path: PathLike) -> bool:
    return has_header(peek_text(path), _NEEDED)


def read_wordlist(
    path: PathLike, languages: tuple[str, str] | None, tokens: Tokenization | None = None
) -> PairsFile:
    """Each form of the first language, paired with each cognate of it in the second.

    Without `tokens`, the table's own segments are used if it has them. Without `languages`, the
    error lists them.
    """
    table = named_table(read_text(path), str(path), _NEEDED)
    if not table:
        raise InputError(
            f"{path}: --languages is for a table with one form in each row; name its columns "
            "Language_ID, Form and Cognacy, or DOCULECT, IPA and COGID"
        )
    if not (entries := list(_entries(table, Path(path)))):
        raise InputError(f"{path} has no forms below its header; add some")
    chosen = _chosen(languages, entries, Path(path))
    sides = [[each for each in entries if _key(each.language) == _key(name)] for name in chosen]
    has_segments = all(any(each.segments for each in side) for side in sides)
    tokens = tokens or ("words" if has_segments else "sounds")
    pairs = [
        Pair(_word(old, tokens), _word(new, tokens), new.line)
        for old, new in _joined(sides, entries, path)
    ]
    if not (pairs := [pair for pair in pairs if pair.input and pair.output]):
        raise InputError(f"{path}: {' and '.join(chosen)} share no cognate set; choose others")
    return PairsFile(pairs, Form("table"), tokens)


def _entries(table: NamedTable, path: Path) -> Iterator[_Entry]:
    """A CLDF data set may keep its cognate sets in a file of their own, beside the forms."""
    judged = defaultdict(list)
    if others := _beside(path, "cognates.csv", ("form_id",), ("cognateset_id",)):
        for _, (form, cognate) in others.cells(("form_id",), ("cognateset_id",)):
            judged[form].append(cognate)
    columns = ("id",), _LANGUAGE, _CONCEPT, _COGNATE, _SEGMENTS, _FORM
    for line, (name, language, concept, cognates, segments, form) in table.cells(*columns):
        if segments or form:
            own = [each for each in map(_key, cognates.split(",")) if each not in _NO_COGNATE]
            yield _Entry(line, language, _key(concept), judged.get(name) or own, segments, form)


def _key(name: str) -> str:
    """The same for the ways in which one name gets typed."""
    return plain(name).casefold().strip(" .")


def _beside(path: Path, name: str, *needed: Sequence[str]) -> NamedTable | None:
    file = path.with_name(name)
    is_cldf = path.name == "forms.csv" and file.is_file()
    return named_table(read_text(file), str(file), needed) if is_cldf else None


def _chosen(languages: tuple[str, str] | None, entries: list[_Entry], path: Path) -> list[str]:
    """As the table spells them. The user may give any case, or the names in languages.csv."""
    listed = sorted({each.language for each in entries} - {""})
    known = {_key(language): language for language in listed}
    if names := _beside(path, "languages.csv", ("id",), ("name",)):
        for _, (language, name) in names.cells(("id",), ("name",)):
            known.setdefault(_key(name), language)
    shown = ", ".join(listed[:_SHOWN_LANGUAGES])
    if len(listed) > _SHOWN_LANGUAGES:
        shown += f" and {len(listed) - _SHOWN_LANGUAGES:,} more"
    if not languages:
        raise InputError(
            f"{path} has one form in each row; choose two of its languages with --languages FROM "
            f"TO. It has {shown}"
        )
    for language in languages:
        if _key(language) not in known:
            raise InputError(f"{path} has no language {language!r}; choose from {shown}")
    return [known[_key(each)] for each in languages]


def _joined(
    sides: list[list[_Entry]], entries: list[_Entry], path: PathLike
) -> Iterator[tuple[_Entry, _Entry]]:
    cognates = {cognate for each in entries for cognate in each.cognates}
    concepts = {each.concept for each in entries if each.cognates}
    # Some lists number the sets of each concept anew, and so have far fewer numbers than concepts.
    are_by_concept = len(cognates) < len(concepts) * 3 / 4
    if not cognates:
        notify(f"{path} names no cognate sets, so the forms of each concept are paired")
    sets: dict[tuple[str, str], tuple[list[_Entry], ...]] = defaultdict(lambda: ([], []))
    for number, side in enumerate(sides):
        for each in side:
            for cognate in each.cognates if cognates else [each.concept]:
                sets[each.concept if are_by_concept else "", cognate][number].append(each)
    for older, newer in sets.values():
        yield from product(older, newer)


def _word(entry: _Entry, tokens: Tokenization) -> Tokens:
    """A segment such as `ɪ/j` is one that was written ɪ, and is taken for j."""
    segments = [each.rpartition("/")[2] for each in entry.segments.split()]
    sounds = tuple(each for each in segments if each and each not in _BOUNDARIES)
    if tokens == "words":
        return sounds or split(entry.form.lstrip("*"), "sounds")
    return split(entry.form.lstrip("*") or "".join(sounds), tokens)

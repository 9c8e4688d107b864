"""Files of premises, or of hypotheses: text, edge lists and two published JSON forms."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ggr_gym.errors import InputError
from ggr_gym.files import PathLike, read_text
from ggr_gym.formats.tables import ColumnChoice, Headings, split_table, two_columns
from ggr_gym.logic.formulas import (
    ALL,
    ARROW,
    Formula,
    KnowledgeBase,
    constant,
    require_names,
    require_no_connective,
)

MAX_FORMULAS = 500_000

_HEADINGS = Headings(
    ("source", "from", "lhs", "premise", "antecedent", "if", "subject", "child"),
    ("target", "to", "rhs", "conclusion", "consequent", "then", "predicate", "parent"),
)
_COMMENT = re.compile(r"(?:^|\s)(?:#|//|%)(?:\s.*|$)|^\s*(?:#|//).*")
# Around a whole formula: a bullet or a number, quotes, and a separator at the end.
_DRESSED = re.compile(
    r"""(?:[-*•+]\s+|\d+[.)]\s+)?(?:["“`'](?P<quoted>[^"']*)["”`']|(?P<bare>.*?))[\s,;]*"""
)

Written = tuple[Formula, str]
"""A formula, and how its file spells it."""


def read_knowledge_base(path: PathLike, columns: ColumnChoice | None = None) -> KnowledgeBase:
    return KnowledgeBase(_read(path, columns, "premises"))


def read_hypotheses(path: PathLike, columns: ColumnChoice | None = None) -> list[Written]:
    """In the file's order, repeats included."""
    return _read(path, columns, "hypotheses")


def _read(path: PathLike, columns: ColumnChoice | None, what: str) -> list[Written]:
    text = read_text(path)
    if text.count("\n") > MAX_FORMULAS and not _is_json(text):
        raise InputError(f"{path}: over {MAX_FORMULAS:,} lines; use a part of it")
    if _is_json(text):
        found = _from_json(text, str(path), what)
    else:
        lines = [_COMMENT.sub("", line) for line in text.split("\n")]
        if columns or _is_edge_list(lines, Path(path).suffix.lower()):
            found = _from_table("\n".join(lines), str(path), columns)
        else:
            found = _from_lines(lines, str(path))
    formulas = list(found)
    if not formulas:
        raise InputError(f"{path} holds no {what}; write one a line, such as 'a -> b'")
    if len(formulas) > MAX_FORMULAS:
        raise InputError(f"{path}: over {MAX_FORMULAS:,} {what}; use a part of it")
    return formulas


def _from_lines(lines: list[str], source: str) -> Iterator[Written]:
    numbered = ((n, line) for n, line in enumerate(map(_undressed, lines), 1) if line)
    found = {n: (Formula.parse(line, f"{source}, line {n}"), line) for n, line in numbered}
    names = {term for formula, _ in found.values() for term in formula.terms}
    for number, (formula, line) in found.items():
        if ARROW.search(line):
            require_no_connective(formula.terms, f"{source}, line {number}")
        for term in formula.terms:
            parts = {part.strip() for part in re.split("[&,;]| and ", term)}
            if len(parts) > 1 and parts <= names:
                raise InputError(
                    f"{source}, line {number}: {term!r} would be one name; join conditions with "
                    "' & ', and give each conclusion a line"
                )
    return iter(found.values())


def _undressed(line: str) -> str:
    found = _DRESSED.fullmatch(line.strip())
    return (found["quoted"] or found["bare"] or "").strip() if found else line


def _is_json(text: str) -> bool:
    return bool(re.match(r'\s*\{\s*["}]', text))


def _is_edge_list(lines: list[str], suffix: str) -> bool:
    """Most lines have a separator, or the file is named as a table; and few lines are formulas."""
    sample = [line for line in lines if line.strip()][:50]
    separated = sum(bool(re.search(r"\S *[,;|\t] *\S", line)) for line in sample)
    is_table = suffix in (".csv", ".tsv") or 2 * separated > len(sample)
    return is_table and 2 * sum(map(_is_formula, sample)) < len(sample)


def _is_formula(line: str) -> bool:
    try:
        Formula.parse(_undressed(line))
    except InputError:
        return bool(ARROW.search(line))
    return True


def _implication(subject: str, predicate: str, place: str) -> Written:
    formula = Formula(ALL, constant(subject), constant(predicate))
    if not all(formula.terms):
        raise InputError(f"{place}: an implication needs two constants; add the missing one")
    require_names(formula.terms, place)
    return formula, f"{subject} -> {predicate}"


def _from_table(text: str, source: str, columns: ColumnChoice | None) -> Iterator[Written]:
    for line, cells in two_columns(split_table(text, source), _HEADINGS, columns).rows:
        subject, predicate, *_ = *cells, ""
        if ARROW.search(subject + predicate):
            raise InputError(f"{source}, line {line}: an arrow among pairs of names; write a,b")
        yield _implication(subject, predicate, f"{source}, line {line}")


def _from_json(text: str, source: str, what: str) -> Iterator[Written]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        raise InputError(f"{source}, line {error.lineno}: {error.msg}; repair the JSON") from None
    except (ValueError, RecursionError):
        document = None
    match document:
        case {"implications": list(entries)}:
            for number, entry in enumerate(entries, 1):
                yield _from_entry(entry, f"{source}, implication {number}")
        case {"KB": {"premises": list(entries)}} if what == "premises":
            for number, entry in enumerate(entries, 1):
                yield Formula.parse(str(entry), f"{source}, premise {number}"), entry
        case {"inferences": dict(groups)} if all(isinstance(g, list) for g in groups.values()):
            for number, entry in enumerate((e for group in groups.values() for e in group), 1):
                written = str(entry[-1] if isinstance(entry, list) and entry else entry)
                yield Formula.parse(written, f"{source}, hypothesis {number}"), written
        case _:
            raise InputError(
                f'{source}: expected {{"implications": [{{"lhs": "a", "rhs": "b"}}]}} or '
                f'{{"KB": {{"premises": ["Ax1x2"]}}}}; or write the {what} as text, one a line'
            )


def _from_entry(entry: Any, place: str) -> Written:
    match entry:
        case {"lhs": str(subject), "rhs": str(predicate)}:
            return _implication(subject, predicate, place)
    raise InputError(f'{place}: expected {{"lhs": "a", "rhs": "b"}}')

"""Libraries in the TPTP language: its `fof` and `cnf` formulas, and includes."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from ggr_gym.compilation.bulk import without_collection
from ggr_gym.errors import InputError, nearest, notify, suggest
from ggr_gym.files import PathLike, peek_text, read_text
from ggr_gym.theorems.library import ASSUMPTIONS, GOALS, PREMISES, Library, Query, Statement, Term

MAX_DEPTH = 150
_GRAMMAR = r"""
start: (statement | include)*
statement: DIALECT "(" name "," LOWER "," formula ("," general)* ")" "."
include: "include" "(" QUOTED ["," "[" names "]"] ")" "."
names: (name ("," name)*)?
name: LOWER | QUOTED | NUMBER

?formula: unit | unit BINARY unit -> infix | unit ("&" unit)+ -> conjunction
        | unit ("|" unit)+ -> disjunction
?unit: "(" formula ")" | "~" unit -> negation | term | term EQUALITY term -> infix
     | QUANTIFIER "[" variable ("," variable)* "]" ":" unit -> quantified
?term: variable
     | (LOWER | QUOTED | DEFINED | NUMBER | OBJECT) ("(" term ("," term)* ")")? -> applied
variable: UPPER

// Annotations are only checked for their brackets.
general: (WORD | QUOTED | OBJECT | "(" _generals ")" | "[" _generals? "]")+
_generals: general ("," general)*

DIALECT: "fof" | "cnf"
BINARY: "<=>" | "<~>" | "=>" | "<=" | "~|" | "~&"
EQUALITY: "!=" | /=(?!>)/
QUANTIFIER: "!" | "?"
LOWER: /[a-z]\w*/
UPPER: /[A-Z]\w*/
DEFINED: /\$\$?[a-z]\w*/
NUMBER: /[-+]?\d+(\/\d+|(\.\d+)?([eE][-+]?\d+)?)/
QUOTED: /'([^'\\\n]|\\.)+'/
OBJECT: /"([^"\\\n]|\\.)*"/
WORD: /([^\s,()\[\]'"%\/]|\/(?!\*))+/
%ignore /\s+/ | /[%#][^\n]*/ | /\/\*(.|\n)*?\*\//
"""
_COMMENTS = r"(?:\s|[%#].*|/\*(?s:.*?)\*/)*+"
_START = re.compile(_COMMENTS + r"(fof|cnf|tff|thf|tcf|tpi|include)\s*\(")
_NEGATED = "negated_conjecture"
_ROLES = (*PREMISES, *GOALS, _NEGATED)
_SUFFIXES = (".p", ".ax", ".tptp")
_BARE_NAME = re.compile(r"^[ \t]*(\w+|'[^'\n]+')[ \t]*$", re.MULTILINE)


class _Read(NamedTuple):
    line: int
    statement: Statement


class _Include(NamedTuple):
    line: int
    file: str
    names: list[str] | None


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def start(self, *entries: _Read | _Include) -> tuple[_Read | _Include, ...]:
        return entries

    def statement(self, dialect: Token, name: str, role: Token, formula: Term, *_: Any) -> _Read:
        if role not in _ROLES:
            choices = suggest(role, _ROLES)
            raise InputError(f"line {role.line}: the role '{role}' is not read; {choices}")
        level = [formula]
        for _depth in range(MAX_DEPTH):
            if not (level := [part for node in level for part in node.parts]):
                closed = formula.closed() if dialect == "cnf" else formula
                return _Read(dialect.line or 1, Statement(name, closed, str(role)))
        raise InputError(f"line {dialect.line}: it nests over {MAX_DEPTH} deep; name its parts")

    def include(self, file: Token, names: list[str] | None) -> _Include:
        return _Include(file.line or 1, _unquoted(file), names)

    def names(self, *names: str) -> list[str]:
        return list(names)

    def name(self, token: Token) -> str:
        return _unquoted(token)

    def infix(self, left: Term, sign: Token, right: Term) -> Term:
        return Term(str(sign), (left, right))

    def conjunction(self, *parts: Term) -> Term:
        return Term("&", parts)

    def disjunction(self, *parts: Term) -> Term:
        return Term("|", parts)

    def negation(self, part: Term) -> Term:
        return Term("~", (part,))

    def quantified(self, sign: Token, *parts: Term) -> Term:
        return Term(str(sign), parts)

    def applied(self, head: Token, *parts: Term) -> Term:
        is_needless = re.fullmatch(r"'[a-z]\w*'", head, re.ASCII)  # 'cat' is cat
        return Term(head[1:-1] if is_needless else str(head), parts)

    def variable(self, name: Token) -> Term:
        return Term(str(name))


def is_tptp_file(path: PathLike) -> bool:
    return Path(path).suffix.lower() in _SUFFIXES or bool(_START.match(peek_text(path)))


@without_collection()
def read_library(path: PathLike, proofs: PathLike | None = None) -> Library:
    """A file of `proofs` has lines such as `name:premise premise`."""
    library = Library(_statements(read_text(path), Path(path)))
    if not len(library):
        raise InputError(f"{path} holds no formulas; write them as fof(name, axiom, formula).")
    if proofs:
        _add_proofs(library, proofs)
    return library


def read_queries(path: PathLike, library: Library) -> list[Query]:
    """Names of the library's formulas, one a line, and conjectures. They keep the file's order."""
    text = read_text(path)
    found: list[tuple[int, Query]] = []
    for bare in [*_BARE_NAME.finditer(text)][::-1]:
        before = re.sub(r"[%#].*", "", text[: bare.start()]).rstrip() if "(" in text else ""
        if not before or before.endswith(").") or _BARE_NAME.fullmatch(before.split("\n")[-1]):
            line = text.count("\n", 0, bare.start()) + 1
            found.append((line, _named(bare[1], library, f"{path}, line {line}")))
            text = text[: bare.start()] + text[bare.end() :]
    written = _goals(text, Path(path))
    found += [(line, Query(statement, len(library))) for line, statement in written]
    if not found:
        raise InputError(f"{path} holds no queries; write a formula's name on each line")
    return [query for _, query in sorted(found, key=lambda each: each[0])]


def parse_query(text: str, library: Library) -> Query:
    """A name, `fof(…).` or a bare formula."""
    if _unquoted(text.strip()) in library.places or (
        _BARE_NAME.fullmatch(text)
        and not any(text.strip() in each.symbols for each in library.statements)
    ):
        return _named(text.strip(), library, "the hypothesis")
    whole = text if _START.match(text) else f"fof(goal, conjecture, {text}\n)."
    goals = _goals(whole, Path("the hypothesis"))
    if len(goals) != 1:
        raise InputError(
            f"the hypothesis holds {len(goals)} formulas to prove; give one, or use --queries"
        )
    return Query(goals[0].statement, len(library))


def _goals(text: str, path: Path) -> list[_Read]:
    """Each formula is one. But beside a conjecture, an axiom or a hypothesis is assumed."""
    entries = _merged(list(_entries(text, path, ())))
    assumed = tuple(each for _, each in entries if each.role in ASSUMPTIONS)
    if not (assumed and any(each.role in GOALS for _, each in entries)):
        return entries
    names = ", ".join(each.name for each in assumed)
    notify(f"{path}: by their roles, these formulas are assumed and not proved: {names}")
    return [
        _Read(line, replace(each, assumed=assumed + each.assumed))
        for line, each in entries
        if each.role not in ASSUMPTIONS
    ]


def _named(name: str, library: Library, place: str) -> Query:
    number = _place_of(name, library, place)
    statement = library.statements[number]
    if not statement.is_premise:
        later = sum(each.is_premise for each in library.statements[number + 1 :])
        if later:
            notify(
                f"{statement.name} is proved from the formulas before it, and the {later:,} after "
                "it are left out; to use them all, name no formula"
            )
    return Query(statement, number)


def _place_of(name: str, library: Library, place: str) -> int:
    if (name := _unquoted(name)) not in library.places:
        guess = "".join(f"did you mean {near!r}? " for near in nearest(name, library.places))
        raise InputError(f"{place}: the library has no formula {name!r}; {guess}check the name")
    return library.places[name]


def _add_proofs(library: Library, path: PathLike) -> None:
    backwards = []
    for number, line in enumerate(read_text(path).split("\n"), 1):
        words = re.findall(r"'(?:[^'\\]|\\.)+'|[#%].*|:|[^\s:,]+", line)
        place = f"{path}, line {number}"
        if not (words := [word for word in words if word[0] not in "#%"]):
            continue
        if words[1:2] != [":"]:
            raise InputError(f"{place}: expected 'name:premise premise', with a colon")
        theorem, *premises = (_place_of(word, library, place) for word in words[:1] + words[2:])
        if all(premise < theorem for premise in premises):
            library.add_proof(theorem, premises)
        else:
            backwards.append(number)
    if backwards:
        notify(
            f"{path}: {len(backwards):,} proofs, the first on line {backwards[0]}, use a formula "
            "that comes later in the library, and are left out; put the library in order"
        )


def _statements(text: str, path: Path) -> list[Statement]:
    """A repeated formula counts once. Another formula of the same name gets a number."""
    found: dict[str, Statement] = {}
    for _, statement in _merged(list(_entries(text, path, ()))):
        name = statement.name
        number = 1
        while found.setdefault(statement.name, statement) != statement:
            number += 1
            statement = replace(statement, name=f"{name} ({number})")
        if number > 1:
            notify(f"{statement.place}: two formulas are {name}, so this is {statement.name}")
    return list(found.values())


def _merged(entries: list[_Read]) -> list[_Read]:
    """Negated conjectures are no premises, and belong to the file's own problem.

    Its conjectures assume them. With none, they are one conjecture: that they cannot all hold.
    """
    negated = [each for each in entries if each.statement.role == _NEGATED]
    others = [each for each in entries if each.statement.role != _NEGATED]
    if not negated:
        return entries
    clauses = tuple(each.statement for each in negated)
    if any(each.role in GOALS for _, each in others):
        return [
            _Read(line, replace(each, assumed=clauses) if each.role in GOALS else each)
            for line, each in others
        ]
    formulas = tuple(each.formula for each in clauses)
    denial = Term("~", (Term("&", formulas) if formulas[1:] else formulas[0],))
    goal = replace(clauses[0], formula=denial, role="conjecture", is_refutation=True)
    return [*others, _Read(negated[0].line, goal)]


def _entries(text: str, path: Path, including: tuple[Path, ...]) -> Iterator[_Read]:
    """An included formula has the line of its include."""
    for entry in _parse(text, str(path)):
        if isinstance(entry, _Read):
            yield _Read(entry.line, replace(entry.statement, place=f"{path}, line {entry.line}"))
            continue
        place = f"{path}, line {entry.line}"
        folders = [path.parent, os.environ.get("TPTP")]
        files = (Path(folder, entry.file) for folder in folders if folder)
        if (file := next(filter(os.path.isfile, files), None)) is None:
            raise InputError(f"{place}: {entry.file} is not beside it or under $TPTP; set that")
        if file.resolve() in including:
            raise InputError(f"{place}: {entry.file} includes itself; remove the include")
        inner = [s for _, s in _entries(read_text(file), file, (*including, file.resolve()))]
        for name in set(entry.names or ()) - {each.name for each in inner}:
            raise InputError(f"{place}: {entry.file} has no formula {name!r}; check the name")
        yield from (
            _Read(entry.line, s) for s in inner if entry.names is None or s.name in entry.names
        )


def _parse(text: str, source: str) -> tuple[_Read | _Include, ...]:
    try:
        return _parser().parse(text)  # type: ignore[return-value]
    except InputError as error:
        raise InputError(f"{source}, {error}") from None
    except UnexpectedInput as error:
        place = f"{source}, line {error.line}"
        rest = text[error.pos_in_stream or 0 :]
        if dialect := re.match(r"(tff|thf|tcf|tpi)\s*\(", rest):
            raise InputError(f"{place}: {dialect[1]} is not read; translate it to fof") from None
        raise InputError(
            f"{place}, column {error.column}: this is not TPTP's fof or cnf, at "
            f"{rest[:20].partition(chr(10))[0]!r}; check its brackets, and the full stop before it"
        ) from None


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def _unquoted(name: str) -> str:
    return re.sub(r"\\(.)", r"\1", name[1:-1]) if name.startswith("'") else str(name)

"""One line of the `.ggr` syntax, read and written."""

import json
import re
import unicodedata
from collections.abc import Container, Iterable, Mapping, Sequence
from typing import NamedTuple, NoReturn, cast

from ggr_gym.errors import InputError
from ggr_gym.rules.symbols import (
    BUILT_IN,
    MAIN,
    MAX_NESTING,
    UNICODE,
    WORD,
    Call,
    Item,
    Symbol,
    TokenClass,
    Variable,
    complement,
    variables_in,
)

_BARE = r'[^\s()"$\#=]+'
_NAME = r"\w[\w-]*"
_LEXEME = re.compile(
    rf"""(?P<comment>\#.*) | (?P<open>T\s*\(|{_NAME}\() | (?P<close>\)) | (?P<equals>=)
       | (?P<variable>\$[^\s()"$\#=]*) | (?P<quoted>"(?:[^"\\]|\\.)*")
       | (?P<bare>{_BARE}) | (?P<stray>\S)""",
    re.VERBOSE,
)
_VARIABLE = re.compile(rf"\$(\w+)(?::(!?)({_NAME})([+*]?|\{{[1-9]\d{{0,5}}\}}))?")
_SEEN = "# tokens seen in training: "  # a comment, so that it needs no later format
TOO_DEEP = f"calls nest more than {MAX_NESTING} deep; give the inner ones a function of their own"


class Lexeme(NamedTuple):
    kind: str
    text: str
    column: int

    @property
    def function(self) -> str:
        """The name in an opening bracket."""
        return self.text[:-1].rstrip()


def called(text: str) -> set[str]:
    """T, and the names that stand directly before a bracket."""
    found = (each for each in _LEXEME.finditer(text) if each.lastgroup == "open")
    return {MAIN, *(Lexeme("open", each.group(), 0).function for each in found)}


class LineReader:
    """Reads the lexemes of a line in order. Its errors name the place and point at it."""

    def __init__(self, line: str, place: str) -> None:
        self._line = line
        self._place = place
        self._end = Lexeme("end", "", len(line.rstrip()))
        self._lexemes = (
            Lexeme(str(found.lastgroup), found.group(), found.start())
            for found in _LEXEME.finditer(line)
            if found.lastgroup != "comment"
        )
        self.next = next(self._lexemes, self._end)

    def take(self, kind: str | None = None, otherwise: str = "") -> Lexeme:
        if kind and self.next.kind != kind:
            self.fail(otherwise)
        taken = self.next
        self.next = next(self._lexemes, self._end)
        return taken

    def fail(self, problem: str, at: Lexeme | None = None) -> NoReturn:
        column = (at or self.next).column
        start = max(0, column - 60)
        excerpt = f"  {self._line[start : column + 40]}\n  {' ' * (column - start)}^"
        raise InputError(f"{self._place}, column {column + 1}: {problem}\n{excerpt}")

    def token(self) -> str:
        lexeme = self.take()
        if lexeme.kind == "quoted":
            try:
                return str(json.loads(lexeme.text))
            except json.JSONDecodeError:
                self.fail("a quoted token must be a JSON string; write \\\\ for \\", lexeme)
        if lexeme.text == '"':
            self.fail('this quote is never closed; add the closing "', lexeme)
        if lexeme.kind != "bare":
            quoted = json.dumps(lexeme.text)
            self.fail(f"unexpected {lexeme.text}; as a token, write {quoted}", lexeme)
        return lexeme.text


class _Sides:
    """Reads the items of an equation, and keeps each variable to one class."""

    def __init__(
        self, reader: LineReader, classes: Mapping[str, TokenClass], functions: Container[str]
    ) -> None:
        self._reader = reader
        self._classes = classes
        self._functions = functions
        self._variables: dict[str, Variable] = {}
        self.may_declare = True

    def items(self, until: str) -> tuple[Item, ...]:
        found: list[Item] = []
        while self._reader.next.kind not in (until, "end"):
            found.append(self.call() if self._reader.next.kind == "open" else self._symbol())
        return tuple(found)

    def call(self, depth: int = 1) -> Call:
        reader = self._reader
        opening = reader.take("open", "a rule starts with T(, as in T($x twice) = T($x) T($x)")
        if opening.function not in self._functions and opening.function not in BUILT_IN:
            name = opening.function
            fix = f'write a rule {name}(…) = …, or for two tokens, {name} "("'
            reader.fail(f"the function {name} is undefined; {fix}", opening)
        if depth > MAX_NESTING:
            reader.fail(TOO_DEEP, opening)
        argument: list[Item] = []
        while reader.next.kind not in ("close", "end", "equals"):
            if reader.next.kind == "open" and self.may_declare:
                reader.fail(f"calls do not nest here; close {opening.text} with ) first")
            argument.append(self.call(depth + 1) if reader.next.kind == "open" else self._symbol())
        reader.take("close", f"expected ) to close {opening.function}(")
        return Call(tuple(argument), opening.function)

    def _symbol(self) -> Symbol:
        reader = self._reader
        if reader.next.kind != "variable":
            return reader.token()
        lexeme = reader.take()
        variable = _read_variable(reader, lexeme, self._classes, self._functions)
        if not self.may_declare and variable.name not in self._variables:
            reader.fail(f"${variable.name} must also occur in the pattern, left of =", lexeme)
        declared = self._variables.setdefault(variable.name, variable)
        if ":" in lexeme.text and variable != declared:
            reader.fail(f"give ${variable.name} its class once, where it first occurs", lexeme)
        return declared


def read_rule(
    reader: LineReader, classes: Mapping[str, TokenClass], functions: Container[str] = (MAIN,)
) -> tuple[tuple[Symbol, ...], tuple[Item, ...], str]:
    """The pattern, the right side and the function of `T(pattern) = right side`."""
    sides = _Sides(reader, classes, functions)
    left = sides.call()
    reader.take("equals", "expected = after the pattern")
    sides.may_declare = False
    return cast(tuple[Symbol, ...], left.argument), sides.items(until="end"), left.function


def read_equation(
    reader: LineReader, classes: Mapping[str, TokenClass]
) -> tuple[tuple[Item, ...], tuple[Item, ...]]:
    """The two sides of a generalized transduction rule."""
    sides = _Sides(reader, classes, (MAIN,))
    left = sides.items(until="equals")
    if not any(isinstance(item, Call) for item in left):
        reader.fail("the left side needs a call, such as T($x)")
    reader.take("equals", "expected = between the two sides")
    return left, sides.items(until="end")


def read_interpretation(
    line: str, place: str
) -> tuple[tuple[Symbol, ...], tuple[Item, ...]] | None:
    """A rule as Lake and Baroni (2023) print it, `x1 after u1 -> [u1] [x1]`; None for any other."""
    left, arrow, right = line.replace("→", "->").partition("->")
    if not arrow or re.search(r'[()"$#=]', left):
        return None

    def symbol(word: str) -> Symbol:
        is_variable = re.fullmatch(r"[xu]\d+", word)
        return Variable(word, WORD, "+" if word[0] == "x" else "") if is_variable else word

    pattern = tuple(map(symbol, left.split()))
    output: list[Item] = []
    for called, word in re.findall(r"\[([^\[\]]*)\]|(\S+)", right.partition("#")[0]):
        output.append(word or Call(tuple(map(symbol, called.split()))))
    if any("[" in item or "]" in item for item in output if isinstance(item, str)):
        raise InputError(f"{place}: a bracket is not closed; write each call as [x1]")
    if unbound := set(variables_in(output)) - set(pattern):
        raise InputError(f"{place}: {unbound.pop().name} must also occur left of ->")
    return pattern, tuple(output)


def _read_variable(
    reader: LineReader, lexeme: Lexeme, classes: Mapping[str, TokenClass], functions: Container[str]
) -> Variable:
    found = _VARIABLE.fullmatch(lexeme.text)
    if not found:
        reader.fail(
            'write a variable as $x, $x:class, $x:class+, $x:class* or $x:class{3}, and $ as "$"',
            lexeme,
        )
    name, negation, class_name, repeat = found.groups()
    if class_name is None:
        return Variable(name)
    token_class = WORD if class_name == WORD.name else classes.get(class_name)
    if token_class is None and class_name in functions:
        if negation:
            reader.fail("a function's domain has no complement; use a class", lexeme)
        if repeat:
            reader.fail(
                f"a function's domain takes no {repeat}; write ${name}:{class_name}", lexeme
            )
        return Variable(name, WORD, "*", class_name)
    token_class = token_class or UNICODE.get(class_name)
    if token_class is None:
        reader.fail(f"unknown class; declare it first: class {class_name} = token token", lexeme)
    if negation:
        token_class = complement(token_class)
    return Variable(name, token_class, repeat)


def read_class(reader: LineReader) -> TokenClass:
    """The rest of `class name = token token …`."""
    name = reader.take("bare", "expected a name, as in: class side = left right")
    reader.take("equals", "expected =, as in: class side = left right")
    members = read_tokens(reader)
    try:
        return declare_class(name.text, members)
    except InputError as error:
        reader.fail(str(error), name)


def read_tokens(reader: LineReader) -> list[str]:
    """To the end of the line."""
    tokens = []
    while reader.next.kind != "end":
        tokens.append(reader.token())
    return tokens


def declare_class(name: str, members: Iterable[str]) -> TokenClass:
    if name == WORD.name or not re.fullmatch(_NAME, name):
        raise InputError(f"name a class with letters, digits, _ or -, and not 'word': {name!r}")
    tokens = tuple(dict.fromkeys(members.split() if isinstance(members, str) else members))
    if not tokens:
        raise InputError(f"class {name} is empty; list its tokens")
    return TokenClass(name, tokens)


def write_token(token: str) -> str:
    # Escapes carry what would not survive a file: control characters and decomposed accents.
    fragile = not token.isprintable() or not unicodedata.is_normalized("NFC", token)
    if not fragile and re.fullmatch(_BARE, token):
        return token
    return json.dumps(token, ensure_ascii=fragile)


def write_class(token_class: TokenClass) -> str:
    members = map(write_token, token_class.members or ())
    return f"class {token_class.name} = {' '.join(members)}"


def write_equation(left: Iterable[Item], right: Iterable[Item]) -> str:
    declared: set[Variable] = set()

    def write(item: Item) -> str:
        if isinstance(item, str):
            return write_token(item)
        if isinstance(item, Call):
            return f"{item.function}({' '.join(map(write, item.argument))})"
        if item in declared or item == Variable(item.name):
            return f"${item.name}"
        declared.add(item)
        return f"${item.name}:{item.domain or item.token_class.name + item.repeat}"

    return " ".join([*map(write, left), "=", *map(write, right)])


def declare_classes(classes: Mapping[str, Iterable[str]] | None) -> dict[str, TokenClass]:
    return {name: declare_class(name, members) for name, members in (classes or {}).items()}


def write_seen(tokens: Sequence[str]) -> str:
    return f"{_SEEN}{' '.join(map(write_token, tokens))}\n" if tokens else ""


def read_seen(text: str) -> list[str]:
    """Nothing, if the comment has been spoilt."""
    tokens = []
    for line in (line for line in text.split("\n") if line.startswith(_SEEN)):
        reader = LineReader(line.removeprefix(_SEEN), "")
        try:
            while reader.next.kind != "end":
                tokens.append(reader.token())
        except InputError:
            return []
    return tokens

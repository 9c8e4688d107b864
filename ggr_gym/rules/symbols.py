"""What rules are made of: tokens, variables and calls."""

from __future__ import annotations

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

from ggr_gym.text import Tokens, without_accents


@dataclass(frozen=True)
class TokenClass:
    """A named set of tokens. `members` is None where they cannot be listed, as for `word`."""

    name: str
    members: Tokens | None

    def __hash__(self) -> int:
        return hash(self.name)  # it may have thousands of members

    def __contains__(self, token: str) -> bool:
        return self.members is None or token in self.members


@dataclass(frozen=True)
class UnicodeClass(TokenClass):
    """The tokens whose characters are all of one kind."""

    def __hash__(self) -> int:
        return hash(self.name)

    def __contains__(self, token: str) -> bool:
        return bool(token) and all(map(_KINDS[self.name], token))


@dataclass(frozen=True)
class Complement(TokenClass):
    """The tokens that another class lacks."""

    of: TokenClass

    def __hash__(self) -> int:
        return hash(self.name)

    def __contains__(self, token: str) -> bool:
        return token not in self.of


def complement(token_class: TokenClass) -> TokenClass:
    if isinstance(token_class, Complement):
        return token_class.of
    return Complement(f"!{token_class.name}", None, token_class)


def declared(token_class: TokenClass) -> TokenClass | None:
    """The class that a file must list, for this one to be used."""
    listed = token_class.of if isinstance(token_class, Complement) else token_class
    return None if listed.members is None else listed


def _is_letter(character: str) -> bool:
    return unicodedata.category(character)[0] in "LM"  # an accent belongs to its letter


_KINDS: dict[str, Callable[[str], bool]] = {
    "letter": _is_letter,
    "capital": str.isupper,
    "small": str.islower,
    "digit": str.isdecimal,
    "alphanumeric": lambda character: _is_letter(character) or character.isdecimal(),
    "space": str.isspace,
}
UNICODE = {name: UnicodeClass(name, None) for name in _KINDS}
CASES: dict[str, Callable[[str], str]] = {"Upper": str.upper, "Lower": str.lower}
BUILT_IN = {**CASES, "Unaccent": without_accents}
"""The functions that need no rules. Each changes every token."""
WORD = TokenClass("word", None)
UNBOUNDED = 2**30
MAIN = "T"
"""The function that a grammar computes."""
MAX_NESTING = 32
"""Of calls within calls, in one rule."""


@dataclass(frozen=True)
class Variable:
    """Ranges over one token of a class (`repeat=""`), one or more ("+") or any number ("*").

    `repeat` may also be a count, such as "{3}".

    With a `domain`, it takes only strings on which that function is defined.
    """

    name: str
    token_class: TokenClass = WORD
    repeat: str = "+"
    domain: str | None = None

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def count(self) -> int | None:
        return int(self.repeat[1:-1]) if self.repeat.startswith("{") else None

    @property
    def shortest(self) -> int:
        return self.count or (0 if self.repeat == "*" else 1)

    @property
    def longest(self) -> int:
        return self.count or (UNBOUNDED if self.repeat else 1)


Symbol = str | Variable
Assignment = Mapping[str, Tokens]
"""The value of each variable, by name."""


@dataclass(frozen=True)
class Call:
    """T(Āᵢ): a function's output for a string of tokens, variables and other calls."""

    argument: tuple[Item, ...]
    function: str = MAIN

    @property
    def is_innermost(self) -> bool:
        return not any(isinstance(item, Call) for item in self.argument)


Item = Symbol | Call
_I = TypeVar("_I", Symbol, Item)


Functions = Callable[[str, Tokens], Tokens | None]
"""The output of a named function, or None where it is undefined."""


def every_item(items: Iterable[Item]) -> Iterator[Item]:
    """The items and all that their calls hold. A call comes after its argument."""
    for item in items:
        if isinstance(item, Call):
            yield from every_item(item.argument)
        yield item


def variables_in(symbols: Iterable[Item]) -> tuple[Variable, ...]:
    """The distinct variables, in order of first occurrence, looking inside calls."""
    return tuple(dict.fromkeys(item for item in every_item(symbols) if isinstance(item, Variable)))


def nesting(items: Iterable[Item]) -> int:
    return max((1 + nesting(item.argument) for item in items if isinstance(item, Call)), default=0)


def substitute(symbols: Iterable[Item], assignment: Assignment) -> Tokens:
    """The value of a string that holds no call."""
    return evaluate(symbols, assignment, lambda _: None) or ()


def rewrite(items: Iterable[_I], parts: Mapping[Symbol, tuple[Symbol, ...]]) -> tuple[_I, ...]:
    """The items with each symbol's `parts` in its place, inside calls too."""
    written: list[Any] = []
    for item in items:
        if isinstance(item, Call):
            written.append(Call(rewrite(item.argument, parts), item.function))
        else:
            written += parts.get(item, (item,))
    return tuple(written)


def variable_name(index: int) -> str:
    """The name that generated rules give to their variable number `index`."""
    return "xyzuvw"[index] if index < 6 else f"x{index + 1}"


def evaluate(
    items: Iterable[Item],
    assignment: Assignment,
    transduce: Callable[[Tokens], Tokens | None],
    functions: Functions | None = None,
) -> Tokens | None:
    """One side of a rule where T is Python code, such as a model. None if a call has no value."""
    output: list[str] = []
    for item in items:
        if isinstance(item, str):
            output.append(item)
        elif isinstance(item, Variable):
            output += assignment[item.name]
        else:
            value = evaluate(item.argument, assignment, transduce, functions)
            if value is not None and item.function == MAIN:
                value = transduce(value)
            elif value is not None:
                value = functions(item.function, value) if functions else None
            if value is None:
                return None
            output += value
    return tuple(output)

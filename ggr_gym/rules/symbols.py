"""What rules are made of: tokens, variables and calls."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

from ggr_gym.text import Tokens


@dataclass(frozen=True)
class TokenClass:
    """A named set of tokens. `members` is None for `word`, the class of all tokens."""

    name: str
    members: Tokens | None

    def __contains__(self, token: str) -> bool:
        return self.members is None or token in self.members


WORD = TokenClass("word", None)
UNBOUNDED = 2**30


@dataclass(frozen=True)
class Variable:
    """Ranges over one token of a class (`repeat=""`), one or more ("+") or any number ("*")."""

    name: str
    token_class: TokenClass = WORD
    repeat: Literal["", "+", "*"] = "+"

    def __hash__(self) -> int:
        return hash(self.name)  # a class may have thousands of members

    @property
    def shortest(self) -> int:
        return 0 if self.repeat == "*" else 1

    @property
    def longest(self) -> int:
        return UNBOUNDED if self.repeat else 1


Symbol = str | Variable
Assignment = Mapping[str, Tokens]
"""The value of each variable, by name."""


@dataclass(frozen=True)
class Call:
    """T(Āᵢ): the transduction of a string of tokens and variables."""

    argument: tuple[Symbol, ...]


Item = Symbol | Call
_I = TypeVar("_I", Symbol, Item)


def variables_in(symbols: Iterable[Item]) -> tuple[Variable, ...]:
    """The distinct variables, in order of first occurrence, looking inside calls."""
    found: dict[Variable, None] = {}
    for item in symbols:
        inner = item.argument if isinstance(item, Call) else (item,)
        found.update((symbol, None) for symbol in inner if isinstance(symbol, Variable))
    return tuple(found)


def substitute(symbols: Iterable[Symbol], assignment: Assignment) -> Tokens:
    string: list[str] = []
    for symbol in symbols:
        if isinstance(symbol, str):
            string.append(symbol)
        else:
            string += assignment[symbol.name]
    return tuple(string)


def rewrite(items: Iterable[_I], parts: Mapping[Symbol, tuple[Symbol, ...]]) -> tuple[_I, ...]:
    """The items with each symbol's `parts` in its place, inside calls too."""
    written: list[Any] = []
    for item in items:
        if isinstance(item, Call):
            written.append(Call(rewrite(item.argument, parts)))
        else:
            written += parts.get(item, (item,))
    return tuple(written)


def variable_name(index: int) -> str:
    """The name that generated rules give to their variable number `index`."""
    return "xyzuvw"[index] if index < 6 else f"x{index + 1}"


def evaluate(
    items: Iterable[Item], assignment: Assignment, transduce: Callable[[Tokens], Tokens | None]
) -> Tokens | None:
    """One side of a rule under an assignment, or None if `transduce` lacks one of its calls."""
    output: list[str] = []
    for item in items:
        if isinstance(item, str):
            output.append(item)
        elif isinstance(item, Variable):
            output += assignment[item.name]
        elif (value := transduce(substitute(item.argument, assignment))) is not None:
            output += value
        else:
            return None
    return tuple(output)

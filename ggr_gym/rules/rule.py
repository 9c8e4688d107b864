"""A generalized grammar rule, equation (3.4)."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property

from ggr_gym.errors import InputError
from ggr_gym.rules import syntax
from ggr_gym.rules.symbols import (
    Assignment,
    Call,
    Item,
    Symbol,
    Variable,
    evaluate,
    rewrite,
    variables_in,
)
from ggr_gym.text import Tokens


@dataclass(frozen=True)
class Rule:
    """T(A) = B̄₀ T(Ā₁) B̄₁ … T(Āₖ) B̄ₖ, where `pattern` is A and `output` is the right side.

    >>> rule = Rule.parse("T($x after $y) = T($y) T($x)")
    >>> [variable.name for variable in rule.variables], rule.size
    (['x', 'y'], 5)
    """

    pattern: tuple[Symbol, ...]
    output: tuple[Item, ...]

    def __post_init__(self) -> None:
        used = variables_in(self.pattern + self.output)
        if used != self.variables or len({variable.name for variable in used}) < len(used):
            raise InputError(f"{self}: each variable must occur in the pattern, with one class")

    @classmethod
    def parse(cls, text: str, classes: Mapping[str, Iterable[str]] | None = None) -> Rule:
        """Read one rule in `.ggr` syntax. `classes` gives the tokens of each class it names."""
        known = syntax.declare_classes(classes)
        return cls(*syntax.read_rule(syntax.LineReader(text, "rule"), known))

    def __str__(self) -> str:
        return syntax.write_equation([Call(self.pattern)], self.output)

    def __repr__(self) -> str:
        return f"<Rule {self}>"

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return variables_in(self.pattern)

    @cached_property
    def used_variables(self) -> tuple[Variable, ...]:
        """The variables that the right side uses."""
        return variables_in(self.output)

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        """The distinct calls on the right side."""
        return tuple(dict.fromkeys(item for item in self.output if isinstance(item, Call)))

    @cached_property
    def size(self) -> int:
        """The number of tokens and variables written, on both sides."""
        right = sum(len(item.argument) if isinstance(item, Call) else 1 for item in self.output)
        return len(self.pattern) + right

    def renamed(self, replacements: Mapping[Variable, Variable]) -> Rule:
        """The rule with other variables in place of these."""
        parts: dict[Symbol, tuple[Symbol, ...]] = {old: (new,) for old, new in replacements.items()}
        return Rule(rewrite(self.pattern, parts), rewrite(self.output, parts))

    def right_side(
        self, assignment: Assignment, transduce: Callable[[Tokens], Tokens | None]
    ) -> Tokens | None:
        """B̂ for an assignment, or None if `transduce` has no value for one of the calls."""
        return evaluate(self.output, assignment, transduce)

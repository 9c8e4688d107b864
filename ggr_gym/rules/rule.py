"""A generalized grammar rule, equation (3.4)."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

from ggr_gym.errors import InputError
from ggr_gym.rules import syntax
from ggr_gym.rules.symbols import (
    MAIN,
    MAX_NESTING,
    WORD,
    Assignment,
    Call,
    Functions,
    Item,
    Symbol,
    TokenClass,
    Variable,
    evaluate,
    every_item,
    nesting,
    rewrite,
    variables_in,
)
from ggr_gym.text import Tokens


@dataclass(frozen=True)
class Rule:
    """T(A) = B̄₀ T(Ā₁) B̄₁ … T(Āₖ) B̄ₖ, where `pattern` is A and `output` is the right side.

    A rule of another `function` has that name in place of the first T.

    >>> rule = Rule.parse("T($x after $y) = T($y) T($x)")
    >>> [variable.name for variable in rule.variables], rule.size
    (['x', 'y'], 5)

    Raises:
        InputError: If the rule is malformed, as when its right side has a variable that its pattern
            lacks.
    """

    pattern: tuple[Symbol, ...]
    output: tuple[Item, ...]
    function: str = MAIN
    place: str = field(default="", compare=False)
    """The file and line that it was read from."""

    def __post_init__(self) -> None:
        if {*map(type, self.pattern), *map(type, self.output)} <= {str}:
            # A grammar may list a whole corpus, so such a rule is settled at once.
            vars(self).update(variables=(), calls=(), guards=(), open_classes=(), may_grow=False)
            return
        used = variables_in(self.pattern + self.output)
        if used != self.variables or len({variable.name for variable in used}) < len(used):
            raise InputError(f"{self}: each variable must occur in the pattern, with one class")
        if nesting(self.output) > MAX_NESTING:
            raise InputError(syntax.TOO_DEEP)

    @classmethod
    def parse(cls, text: str, classes: Mapping[str, Iterable[str]] | None = None) -> Rule:
        """Read one rule in `.ggr` syntax. `classes` gives the tokens of each class it names."""
        known = syntax.declare_classes(classes)
        return cls(*syntax.read_rule(syntax.LineReader(text, "rule"), known, syntax.called(text)))

    def __str__(self) -> str:
        return syntax.write_equation([Call(self.pattern, self.function)], self.output)

    def __repr__(self) -> str:
        return f"<Rule {self}>"

    def located(self) -> str:
        return f"{self} ({self.place})" if self.place else str(self)

    @cached_property
    def variables(self) -> tuple[Variable, ...]:
        return variables_in(self.pattern)

    @cached_property
    def used_variables(self) -> tuple[Variable, ...]:
        """The variables that the right side uses."""
        return variables_in(self.output)

    @cached_property
    def calls(self) -> tuple[Call, ...]:
        """The distinct calls on the right side, inner ones first."""
        return tuple(dict.fromkeys(self.every_call))

    @cached_property
    def every_call(self) -> tuple[Call, ...]:
        return tuple(item for item in every_item(self.output) if isinstance(item, Call))

    @cached_property
    def guards(self) -> tuple[Call, ...]:
        """The calls that must succeed for the variables to be in their domains."""
        return tuple(Call((each,), each.domain) for each in self.variables if each.domain)

    @cached_property
    def size(self) -> int:
        """The number of tokens and variables written, on both sides."""
        return len(self.pattern) + sum(not isinstance(i, Call) for i in every_item(self.output))

    @cached_property
    def is_plain(self) -> bool:
        """Whether format 1 can hold it: it has no function but T, no domain and no nesting."""
        plain_calls = all(call.function == MAIN and call.is_innermost for call in self.calls)
        return self.function == MAIN and plain_calls and not self.guards

    @cached_property
    def open_classes(self) -> tuple[TokenClass, ...]:
        """Its classes that format 3 is needed for: those of Unicode, and complements."""
        classes = (variable.token_class for variable in self.variables)
        return tuple(each for each in classes if each.members is None and each != WORD)

    @cached_property
    def may_grow(self) -> bool:
        """Whether a call could be longer than the input."""

        def is_within(argument: tuple[Item, ...]) -> bool:
            spare = Counter[Item](self.pattern)
            spare.subtract(argument)
            open_ended = (each for each in self.variables if each.repeat)
            shortest = (
                n * (s.shortest if isinstance(s, Variable) else 1) for s, n in spare.items()
            )
            return all(spare[each] >= 0 for each in open_ended) and sum(shortest) >= 0

        return not all(call.is_innermost and is_within(call.argument) for call in self.calls)

    def renamed(self, replacements: Mapping[Variable, Variable]) -> Rule:
        """The rule with other variables in place of these."""
        parts: dict[Symbol, tuple[Symbol, ...]] = {old: (new,) for old, new in replacements.items()}
        return Rule(rewrite(self.pattern, parts), rewrite(self.output, parts), self.function)

    def right_side(
        self,
        assignment: Assignment,
        transduce: Callable[[Tokens], Tokens | None],
        functions: Functions | None = None,
    ) -> Tokens | None:
        """B̂ for an assignment, or None if `transduce` has no value for one of the calls."""
        return evaluate(self.output, assignment, transduce, functions)

"""The instances of rules among given inputs, each with its weight in Err_β."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol

from ggr_gym.errors import WorkLimitError, require_positive
from ggr_gym.rules.derivation import Deriver
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.matching import matcher
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Assignment, Call, substitute
from ggr_gym.text import Tokens


class Data(Protocol):
    alphabet: Tokens

    @property
    def pairs(self) -> Mapping[Tokens, Tokens]: ...


class Instance(NamedTuple):
    """A claim about any T: its output for `input` is the right side under this assignment."""

    rule: Rule
    input: Tokens
    assignment: Assignment
    weight: float

    @property
    def calls(self) -> list[Tokens]:
        """The input of each call on the right side, in order and with repeats."""
        calls = (item for item in self.rule.output if isinstance(item, Call))
        return [substitute(call.argument, self.assignment) for call in calls]

    def right_side(self, transduce: Callable[[Tokens], Tokens | None]) -> Tokens | None:
        return self.rule.right_side(self.assignment, transduce)


def instances(data: Data, rules: Rule | Grammar, beta: float = 1.0) -> list[Instance]:
    """Of a rule, every way in which it fits an input of the data.

    Of a grammar, one for each input: the first rule and split whose calls are all in the data or
    derivable, or failing that the first that fits at all.

    >>> from ggr_gym import Transduction
    >>> data = Transduction.from_pairs({"walk twice": "W W"})
    >>> instances(data, Rule.parse("T($x twice) = T($x) T($x)"))[0].calls
    [('walk',), ('walk',)]
    """
    require_positive("beta", beta)
    if isinstance(rules, Rule):
        found = ((rules, text, each) for text in data.pairs for each in matcher(rules).every(text))
    else:
        claimant = Claimant(rules, data.pairs)
        found = (
            (c[0], text, c[1]) for text in data.pairs if (c := claimant(text) or claimant.fit(text))
        )
    decay = beta + math.log(max(1, len(data.alphabet)))
    return [
        Instance(rule, text, assignment, math.exp(-decay * sum(map(len, assignment.values()))))
        for rule, text, assignment in found
    ]


class Claimant:
    """Finds the rule of a grammar that is responsible for an input, if the work limit allows."""

    def __init__(self, grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> None:
        self.derive = Deriver(grammar.rules, facts=pairs)
        self._matchers = [matcher(rule) for rule in grammar]

    def __call__(self, text: Tokens) -> tuple[Rule, Assignment] | None:
        def succeeds(call: Tokens) -> bool:
            return len(call) <= len(text) and call != text and self.derive(call) is not None

        return next(self._matches(text, succeeds), None)

    def output(self, text: Tokens) -> Tokens | None:
        """The data's output for a phrase, or else the grammar's."""
        try:
            return self.derive(text)
        except WorkLimitError:
            return None

    def fit(self, text: Tokens) -> tuple[Rule, Assignment] | None:
        """The first rule whose pattern fits, whatever becomes of its calls."""
        return next(self._matches(text, lambda _: True), None)

    def _matches(
        self, text: Tokens, succeeds: Callable[[Tokens], bool]
    ) -> Iterator[tuple[Rule, Assignment]]:
        with suppress(WorkLimitError):
            for index in self.derive.candidates(text):
                if (assignment := self._matchers[index].first(text, succeeds)) is not None:
                    yield self.derive.rules[index], assignment

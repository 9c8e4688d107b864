"""The instances of rules among given inputs, each with its weight in Err_β."""

import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from typing import NamedTuple, Protocol

from ggr_gym.errors import WorkLimitError, require_positive
from ggr_gym.rules.engine.deriver import FACT, Deriver
from ggr_gym.rules.engine.matching import matcher
from ggr_gym.rules.error.sums import Context, require_context
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN, Assignment, Functions, Variable, evaluate
from ggr_gym.text import Tokens

_WHOLE = Variable("input")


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
    whole: Rule | None = None
    """Under weights, what the rule's whole derivation claims. The assignment is to this one."""

    @property
    def claim(self) -> Rule:
        return self.whole or self.rule

    @property
    def calls(self) -> list[Tokens]:
        """The input of each call of T that holds no other call, in order and with repeats."""
        return [
            evaluate(call.argument, self.assignment, lambda _: None) or ()
            for call in self.claim.every_call
            if call.function == MAIN and call.is_innermost
        ]

    def right_side(
        self, transduce: Callable[[Tokens], Tokens | None], functions: Functions | None = None
    ) -> Tokens | None:
        """A rule that calls other functions needs them, as `grammar.call` gives them."""
        return self.claim.right_side(self.assignment, transduce, functions)


def instances(
    data: Data, rules: Rule | Grammar, beta: float = 1.0, *, grammar: Grammar | None = None
) -> list[Instance]:
    """List the weighted claims that rules make about the inputs of some data.

    A claim needs no label, so it can serve as a loss for a model.

    Args:
        data: The pairs whose inputs are matched.
        rules: A rule gives every way in which it fits an input. A grammar gives one for each input:
            the first rule and split whose calls are known or derivable, or else the first that
            fits. A grammar with weights gives one for each rule of each input's best derivation.
        beta: How fast long instances lose weight. It must be above 0.
        grammar: Defines the other functions that a single rule names.

    Returns:
        The instances, each with its `input`, its `calls` and its `weight`.

    Raises:
        InputError: If `beta` is out of range, or the rule needs a `grammar`.

    Examples:
        >>> from ggr_gym import Transduction
        >>> data = Transduction.from_pairs({"walk twice": "W W"})
        >>> instances(data, Rule.parse("T($x twice) = T($x) T($x)"))[0].calls
        [('walk',), ('walk',)]
    """
    require_positive("beta", beta)
    decay = beta + math.log(max(1, len(data.alphabet)))
    if isinstance(rules, Grammar) and rules.weights:
        return list(_in_best_derivations(rules, data, decay))
    if isinstance(rules, Rule):
        require_context(rules, grammar)
        context = Context(grammar, data.pairs)
        matches = ((text, each) for text in data.pairs for each in matcher(rules).every(text))
        found: Iterator[tuple[Rule, Tokens, Assignment]] = (
            (rules, text, each) for text, each in matches if context.admits(rules, each)
        )
    else:
        found = Claimant(rules, data.pairs).of_each_input()
    return [
        Instance(rule, text, assignment, math.exp(-decay * sum(map(len, assignment.values()))))
        for rule, text, assignment in found
    ]


def _in_best_derivations(grammar: Grammar, data: Data, decay: float) -> Iterator[Instance]:
    """A phrase's output depends on its slot, so a rule makes no claim apart from a whole input."""
    for text in data.pairs:
        with suppress(WorkLimitError):
            steps = grammar.deriver.steps(text)
            weight = math.exp(-decay * len(text))
            whole = Rule((_WHOLE,), steps[-1].output) if steps else None
            for number in dict.fromkeys(step.rule for step in steps):
                yield Instance(grammar.rules[number], text, {_WHOLE.name: text}, weight, whole)


class Claimant:
    """Finds the rule of a grammar that is responsible for an input, if the work limit allows."""

    def __init__(self, grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> None:
        self._grammar = grammar
        self._pairs = pairs
        self.derive = Deriver(grammar.rules, pairs, grammar.format)

    def __call__(self, text: Tokens, function: str = MAIN) -> tuple[Rule, Assignment] | None:
        claim = self.derive.claim(text, function)
        return claim and (self._grammar.rules[claim[0]], claim[1])

    def of_each_input(self) -> Iterator[tuple[Rule, Tokens, Assignment]]:
        """Where no rule derives an input, the first whose pattern fits is responsible for it."""
        texts = list(self._pairs)
        claims = dict(zip(texts, self.derive.claims(texts), strict=True))
        if underived := [text for text in texts if not claims[text]]:
            claims.update(zip(underived, self._patterns().claims(underived), strict=True))
        for text, claim in claims.items():
            if claim:
                yield self._grammar.rules[claim[0]], text, claim[1]

    def output(self, text: Tokens) -> Tokens | None:
        """The data's output for a phrase, or else the grammar's."""
        return self._pairs[text] if text in self._pairs else self.call(MAIN, text)

    def call(self, function: str, text: Tokens) -> Tokens | None:
        with suppress(WorkLimitError):
            return self.derive(text, function)
        return None

    def helpers(self, function: str, text: Tokens) -> Iterator[Rule]:
        """The rules that derive a call of another function, down to its calls of T."""
        with suppress(WorkLimitError):
            steps = self.derive.steps(text, function)
            pending = steps[-1:]
            for step in pending:
                if step.rule != FACT and (rule := self._grammar.rules[step.rule]).function != MAIN:
                    pending += [steps[part] for part in step.parts if steps[part] not in pending]
                    yield rule

    def _patterns(self) -> Deriver:
        bare = [Rule(r.pattern, (), r.function) if r.function == MAIN else r for r in self._grammar]
        return Deriver(bare, format=self._grammar.format)

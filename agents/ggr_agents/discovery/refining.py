"""Neighbours of a rule: with a variable for a token, or narrowed to classes or a context."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from ggr_agents.discovery.candidates import SHARED, Candidate
from ggr_agents.discovery.fitting import Pairs
from ggr_gym.rules.engine.matching import matcher
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import (
    WORD,
    Call,
    Symbol,
    TokenClass,
    Variable,
    rewrite,
    variable_name,
    variables_in,
)
from ggr_gym.text import Tokens

_EXAMPLES = 100  # right ones, and as many wrong ones
_Votes = Sequence[tuple[Tokens, float]]
"""A variable's value in each example, with a weight that is negative if the rule fails there."""


class Refiner:
    def __init__(self, pairs: Pairs, examples: Mapping[Tokens, Tokens]) -> None:
        self._pairs, self._known = pairs, dict(pairs)
        read, written = set().union(*examples), set().union(*examples.values())
        self._shared = TokenClass(SHARED, tuple(sorted(read & written)))

    def __call__(self, candidate: Candidate) -> Iterator[Rule]:
        rule = candidate.rule
        yield from _abstracted(rule)
        if not len(candidate.wrong):
            return
        votes = self._votes(candidate)
        copied = [variable for variable in rule.variables if variable in rule.output]
        values = (value for variable in copied for value, _ in votes[variable.name])
        if not set().union(*values) <= set(self._shared.members or ()):
            open_ones = (v for v in rule.variables if v.token_class == WORD and v in copied)
            yield rule.renamed({v: replace(v, token_class=self._shared) for v in open_ones})
        for variable in rule.variables:
            own = votes[variable.name]
            if len(candidate.right) > 1:
                alone = [(value, vote) for value, vote in own if len(value) == 1]
                if words := _winners(alone, 0):
                    yield rule.renamed({variable: Variable(variable.name, words, "")})
            if variable in copied and variable.repeat:
                yield from _in_context(rule, variable, own)

    def _votes(self, candidate: Candidate) -> Mapping[str, _Votes]:
        votes: dict[str, list[tuple[Tokens, float]]] = defaultdict(list)
        first = matcher(candidate.rule).first
        for examples, sign in (candidate.right, 1), (candidate.wrong, -1):
            for example in examples[:_EXAMPLES]:
                text = self._pairs[example][0]
                # Short examples outvote long ones, on which a true rule loses to looser operators.
                weight = math.exp(-2 * len(text)) if candidate.rule.calls else 1
                for name, value in (first(text, self._known.__contains__) or {}).items():
                    votes[name].append((value, sign * weight))
        return votes


def foldings(rules: Sequence[Rule]) -> Iterator[Rule]:
    """Where a rule spells out the right side of a shorter one, the rule that calls it instead."""
    calling = [rule for rule in rules if rule.calls]
    unary = [rule for rule in calling if len(rule.variables) == 1 and len(rule.output) > 1]
    for rule, other in product(calling, unary):
        for variable in rule.variables if len(other.pattern) < len(rule.pattern) else ():
            callee, output = other.renamed({other.variables[0]: variable}), list(rule.output)
            for start in range(len(output)):
                if tuple(output[start : (end := start + len(callee.output))]) == callee.output:
                    output[start:end] = [Call(callee.pattern)]
            if len(output) < len(rule.output):
                yield Rule(rule.pattern, tuple(output))


def _abstracted(rule: Rule) -> Iterator[Rule]:
    """For each token in a call, the rule with a variable in its place: new, or one that it has."""
    new = Variable(variable_name(len(rule.variables)))
    anchors = [symbol for symbol in rule.pattern if isinstance(symbol, str)]
    arguments = (call.argument for call in rule.calls if variables_in([call]))
    for token in dict.fromkeys(s for each in arguments for s in each if isinstance(s, str)):
        if token not in anchors:
            yield from (_expanded(rule, token, (variable,)) for variable in rule.variables)
        elif len(anchors) > 1:
            yield _expanded(rule, token, (new,))


def _winners(votes: _Votes, position: int) -> TokenClass | None:
    """The tokens at this position for which the rule holds, if there are others too."""
    totals: dict[str, float] = defaultdict(float)
    for value, vote in votes:
        if -len(value) <= position < len(value):
            totals[value[position]] += vote
    words = tuple(sorted(word for word, total in totals.items() if total > 0))
    # A class with a member for each example only lists the examples.
    is_general = len(words) == 1 or sum(vote > 0 for _, vote in votes) >= 1.3 * len(words)
    return TokenClass("words", words) if is_general and 0 < len(words) < len(totals) else None


def _in_context(rule: Rule, variable: Variable, votes: _Votes) -> Iterator[Rule]:
    """The rule for values whose last token, or last but one, is of a class."""
    names = (variable_name(len(rule.variables) + n) for n in range(2))
    edge, beyond = (Variable(name, WORD, "") for name in names)
    for position, skipped in (-1, ()), (-2, (beyond,)):
        if words := _winners(votes, position):
            token, *others = words.members or ()
            context = replace(edge, token_class=words) if others else token
            yield _expanded(rule, variable, (variable, context, *skipped))


def _expanded(rule: Rule, old: Symbol, parts: tuple[Symbol, ...]) -> Rule:
    return _in_order(Rule(rewrite(rule.pattern, {old: parts}), rewrite(rule.output, {old: parts})))


def _in_order(rule: Rule) -> Rule:
    return rule.renamed(
        {v: replace(v, name=variable_name(n)) for n, v in enumerate(rule.variables)}
    )


def with_plain_names(rules: Sequence[Rule]) -> list[Rule]:
    """Variables are x, y and so on, and classes `class1`, `class2` and so on, in order of use."""
    names: dict[Tokens, TokenClass] = {}

    def named(variable: Variable) -> Variable:
        members = variable.token_class.members
        if members is None:
            return variable
        new = names.setdefault(members, TokenClass(f"class{len(names) + 1}", members))
        return replace(variable, token_class=new)

    return [_in_order(rule.renamed({v: named(v) for v in rule.variables})) for rule in rules]

"""The ways in which a rule's pattern fits an input: earlier variables take longer spans first.

A match is an array of cuts: symbol i of the pattern covers `text[cuts[i]:cuts[i + 1]]`.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.encoding import (
    ANY_TOKEN,
    CLASS,
    LONGEST,
    POSITION,
    SHORTEST,
    RuleCode,
    encode_with,
    flip,
)
from ggr_gym.rules.engine.table import MISSING, same
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Assignment, substitute
from ggr_gym.text import Tokens, join

MAX_WORK = 1_000_000
"""Steps for one input."""
SPANS_PER_STEP = 10
_MATCH_WORK = 10 * SPANS_PER_STEP  # of handing a match to Python


@jitable
def next_span(rule: RuleCode, depth: int, text: Array, cuts: Array) -> bool:
    """Move symbol `depth` to its next shorter span, or to its first if its end is MISSING."""
    code = rule.pattern[depth]
    start = cuts[depth]
    previous = cuts[depth + 1]
    if code >= 0:
        cuts[depth + 1] = start + 1
        return bool(previous == MISSING and start < len(text) and text[start] == code)
    variable = rule.variables[flip(code)]
    if variable[POSITION] < depth:
        value = cuts[variable[POSITION]]
        length = span_length(cuts, variable[POSITION])
        cuts[depth + 1] = start + length
        fits = previous == MISSING and start + length <= len(text)
        return bool(fits and same(text, start, text, value, length))
    least_after, most_after = lengths(rule, depth + 1)
    end = previous - 1
    if previous == MISSING:
        end = min(len(text) - least_after, start + variable[LONGEST])
        if variable[CLASS] != ANY_TOKEN:
            end = end_of_class(rule.members[variable[CLASS]], text, start, end)
    least = max(start + variable[SHORTEST], len(text) - most_after)
    if depth + 1 < len(rule.pattern) and rule.pattern[depth + 1] >= 0:
        while end >= least and text[end] != rule.pattern[depth + 1]:
            end -= 1
    cuts[depth + 1] = end
    return bool(end >= least)


@jitable
def lengths(rule: RuleCode, first: int) -> tuple[int, int]:
    """The fewest and the most tokens that the pattern covers from symbol `first` on."""
    least = most = 0
    for position in range(first, len(rule.pattern)):
        code = rule.pattern[position]
        least += 1 if code >= 0 else rule.variables[flip(code), SHORTEST]
        most += 1 if code >= 0 else rule.variables[flip(code), LONGEST]
    return least, most


@jitable
def end_of_class(members: Array, text: Array, start: int, limit: int) -> int:
    end = min(start, limit)
    while end < limit and members[min(text[end], len(members) - 1)]:
        end += 1
    return end


@jitable
def may_match(text: Array, pattern: Array) -> bool:
    """Whether it has the pattern's tokens in order, and a token for each variable between them."""
    place = 0
    for code in pattern:
        while code >= 0 and place < len(text) and text[place] != code:
            place += 1
        place += 1
        if place > len(text):
            return False
    return True


@jitable
def span_length(cuts: Array, position: int) -> int:
    return int(cuts[position + 1] - cuts[position])


@jitable
def next_match(
    rule: RuleCode, text: Array, cuts: Array, is_first: bool, spans_left: int
) -> tuple[bool, int]:
    """Whether there is another match, and the spans that may still be tried."""
    depth = len(rule.pattern) - 1
    if is_first:
        depth = 0
        cuts[0] = 0
        cuts[1] = MISSING
    while depth >= 0 and spans_left >= 0:
        spans_left -= 1
        if depth == len(rule.pattern):
            if cuts[depth] == len(text):
                return True, spans_left
            depth -= 1
        elif next_span(rule, depth, text, cuts):
            depth += 1
            cuts[depth + 1] = MISSING
        else:
            depth -= 1
    return False, spans_left


_next_match = kernel(next_match)


def assignment_of(rule: Rule, text: Tokens, cuts: Sequence[int]) -> Assignment:
    return {
        symbol.name: text[cuts[position] : cuts[position + 1]]
        for position, symbol in enumerate(rule.pattern)
        if not isinstance(symbol, str)
    }


def gave_up(text: Tokens, steps: int, rule: Rule) -> WorkLimitError:
    return WorkLimitError(
        f"gave up on {join(text)[:60]!r} after {steps:,} steps, in {rule.located()}; shorten the "
        "input, anchor the rule's variables with tokens or classes, or make its calls end"
    )


class Matcher:
    """The matches of one rule's pattern, for Python. A variable's function is not looked at."""

    def __init__(self, rule: Rule) -> None:
        self._rule = rule
        self.literals = frozenset(symbol for symbol in rule.pattern if isinstance(symbol, str))
        listed = (token for each in rule.variables for token in each.token_class.members or ())
        self._ids = {token: number for number, token in enumerate({*self.literals, *listed})}
        self._code = encode_with(Rule(rule.pattern, ()), self._ids)

    def every(self, text: Tokens) -> list[Assignment]:
        """All assignments that turn the pattern into `text`."""
        return list(self._matches(text))

    def first(self, text: Tokens, succeeds: Callable[[Tokens], bool]) -> Assignment | None:
        """The first assignment for which `succeeds` accepts the input of each innermost call."""
        calls = [call.argument for call in self._rule.calls if call.is_innermost]
        matches = self._matches(text)
        return next((a for a in matches if all(succeeds(substitute(c, a)) for c in calls)), None)

    def _matches(self, text: Tokens) -> Iterator[Assignment]:
        if not self.literals.issubset(text):
            return
        ids, code = self._ids, self._code
        if self._rule.open_classes:  # which must be asked about each token
            ids = {token: number for number, token in enumerate({*ids, *text})}
            code = encode_with(Rule(self._rule.pattern, ()), ids)
        others = {token: len(ids) + number for number, token in enumerate(text)}
        tokens = np.array([ids.get(token, others[token]) for token in text], np.int32)
        cuts = np.zeros(len(self._rule.pattern) + 2, np.int32)
        found, left = _next_match(code, tokens, cuts, True, MAX_WORK * SPANS_PER_STEP)
        while found:
            yield assignment_of(self._rule, text, cuts.tolist())
            found, left = _next_match(code, tokens, cuts, False, left - _MATCH_WORK)
        if left < 0:
            raise gave_up(text, MAX_WORK, self._rule)


@lru_cache(maxsize=4096)
def matcher(rule: Rule) -> Matcher:
    return Matcher(rule)

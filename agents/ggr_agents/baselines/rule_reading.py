"""The shortest rule for a target, from the pairs that are shown beside it and nothing else.

A rule costs its symbols. Where no pair says what a variable's call gives, the output is searched
for that value, among the tokens that the variable's words keep company with, and the value costs
its length too. The shown pairs that the pattern fits can then speak for or against the rule.
"""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

from ggr_gym.envs.rule_writing.items import CALL, CALL_PAIR, COPY, WRITE

Text = str
"""A string of tokens, with one character for each."""
Span = tuple[int, int]
Item = tuple[int, int, Text]
"""A verb of the cursor, its index, and the output that it gives."""

# The costs were tuned on the validation problems of the two Hard levels.
_KEPT_COST, _VARIABLE_COST, _ODD_COST = 2.0, 0.5, 2.0
_CALL_COST, _PAIR_COST, _LITERAL_COST = 0.6, 1.0, 3.2
_GUESSED_WORD_COST, _GUESSED_TOKEN_COST, _STRAY_COST = 0.5, 0.85, 4.0
_NO_PHRASE = 2
_SUPPORT, _REFUTATION = 1.5, 1.0
_MOST_KEPT, _FINALISTS, _SLACK = 4, 24, 5.0


class Reading(NamedTuple):
    cost: float
    spans: tuple[Span, ...]
    items: tuple[Item, ...]


class Target:
    def __init__(self, pairs: tuple[tuple[Text, Text], ...], variables: int, guesses: bool) -> None:
        (self.text, self.output), *self.pairs = pairs
        self.known = dict(self.pairs)
        self.variables = variables
        self.guesses = guesses
        self._guess_costs = dict[tuple[Text, Text], float]()
        self.firsts, self.lasts = ({text[end] for text, _ in pairs} for end in (0, -1))
        # The words of the target that never occur without an output token may be its source.
        self.sources = {
            token: {
                w for w in self.text if all(token in output for text, output in pairs if w in text)
            }
            for token in set(self.output)
        }
        # Two phrases never stand side by side, so a word beside a known one, or beside itself, is
        # an operator's.
        beside = {pair for text, _ in pairs for pair in (*pairwise(text), *pairwise(text[::-1]))}
        self.operators = {one for one, other in beside if other in self.known or other == one}
        # Words that occur equally often in every input are probably parts of one operator.
        counts = {word: [text.count(word) for text, _ in pairs] for word in self.text}
        self.companions = [
            (one, other)
            for one, other in combinations(counts, 2)
            if counts[one] == counts[other] and sum(map(bool, counts[one])) > 1
        ]

    def pattern_cost(self, spans: tuple[Span, ...]) -> float:
        """Kept words pay, the more if they are phrases. So does parting two companions."""
        values = [self.text[start:end] for start, end in spans]
        kept = [word for at, word in enumerate(self.text) if not any(a <= at < b for a, b in spans)]
        parted = sum(any(v.count(a) != v.count(b) for v in values) for a, b in self.companions)
        if any(set(value) <= self.operators for value in values):
            parted += _NO_PHRASE
        odd = parted + sum(word in self.known for word in kept)
        return _KEPT_COST * len(kept) + _VARIABLE_COST * len(spans) + _ODD_COST * odd

    def patterns(self) -> Iterator[tuple[Span, ...]]:
        length = len(self.text)
        pending: list[tuple[tuple[Span, ...], int]] = [((), 0)]
        while pending:
            spans, kept = pending.pop()
            at = spans[-1][1] if spans else 0
            if not spans or 0 < kept + length - at <= _MOST_KEPT:
                yield spans
            if len(spans) < self.variables:
                for start, end in combinations(range(at, length + 1), 2):
                    if kept + start - at <= _MOST_KEPT and (start > at or not spans):
                        pending.append(((*spans, (start, end)), kept + start - at))

    def readings(self, spans: tuple[Span, ...], bound: float) -> list[Reading]:
        """The right sides for a pattern that cost under `bound`, and use every variable.

        One guessed call alone would fit any target, so that is no reading.
        """
        values = [self.text[start:end] for start, end in spans]
        kept = len(self.text) - sum(map(len, values))
        outputs = {k: self.known[value] for k, value in enumerate(values) if value in self.known}
        fixed = [(COPY, k, value, _CALL_COST, {k}) for k, value in enumerate(values)]
        for index, (text, output) in enumerate(self.pairs):
            used, symbols = _spell(text, values)
            if used and 1 < symbols < kept + len(spans) and output and text not in self.text:
                fixed.append(
                    (
                        CALL_PAIR,
                        index,
                        output,
                        _PAIR_COST + _LITERAL_COST * (symbols - len(used)),
                        used,
                    )
                )
        guessable = {k for k in range(len(spans)) if k not in outputs}
        found = []

        def extend(
            at: int, cost: float, items: tuple[Item, ...], outputs: dict[int, Text], used: set[int]
        ) -> None:
            nonlocal bound
            least = cost + _CALL_COST if at < len(self.output) else cost
            if least > bound:
                return
            if at == len(self.output):
                if len(used) == len(spans) and (len(items) > 1 or not outputs.keys() & guessable):
                    found.append(Reading(cost, spans, items))
                    bound = min(bound, cost + _SLACK / 2)
                return
            calls = [(CALL, k, output, _CALL_COST, {k}) for k, output in outputs.items() if output]
            for verb, index, output, price, uses in calls + fixed:
                if self.output.startswith(output, at):
                    extend(
                        at + len(output),
                        cost + price,
                        (*items, (verb, index, output)),
                        outputs,
                        used | uses,
                    )
            for k in range(len(spans)):
                if not self.guesses or k in outputs:
                    continue
                for end in range(at + 1, len(self.output) + 1):
                    guess = self.output[at:end]
                    price = _CALL_COST + self._guess_cost(values[k], guess)
                    extend(
                        end,
                        cost + price,
                        (*items, (CALL, k, guess)),
                        {**outputs, k: guess},
                        used | {k},
                    )
            literal = WRITE, 0, self.output[at]
            extend(at + 1, cost + _LITERAL_COST, (*items, literal), outputs, used)

        extend(0, self.pattern_cost(spans), (), outputs, set())
        return found

    def _guess_cost(self, value: Text, output: Text) -> float:
        """A guess pays for each token that no word of the value explains, or that it leaves out."""
        if (value, output) in self._guess_costs:
            return self._guess_costs[value, output]
        words = set(value)
        strays = sum(
            not sources & words if token in output else bool(sources) and sources <= words
            for token, sources in self.sources.items()
        )
        strays += [value[0] in self.firsts, value[-1] in self.lasts].count(False)
        strays += sum(known not in output for text, known in self.pairs if text in value)
        strays += sum(output not in known for text, known in self.pairs if value in text)
        size = _GUESSED_WORD_COST * len(value) + _GUESSED_TOKEN_COST * len(output)
        return self._guess_costs.setdefault((value, output), size + _STRAY_COST * strays)

    def verdict(self, reading: Reading) -> float:
        """What the shown pairs add to a rule's cost. Those that it can explain lower it."""
        if not reading.spans or any(verb == CALL_PAIR for verb, _, _ in reading.items):
            return -_SUPPORT if reading.spans else 0.0
        edges = [0, *(edge for span in reading.spans for edge in span), len(self.text)]
        pattern = "(.+)".join(re.escape(self.text[a:b]) for a, b in list(pairwise(edges))[::2])
        total = 0.0
        for text, output in self.pairs:
            if match := re.fullmatch(pattern, text):
                fits = re.fullmatch(self._template(reading, match.groups()), output)
                total += -_SUPPORT if fits else _REFUTATION
        return total

    def _template(self, reading: Reading, values: tuple[Text, ...]) -> str:
        parts = []
        named = set()
        for verb, k, output in reading.items:
            if verb == WRITE:
                parts.append(re.escape(output))
            elif verb == COPY:
                parts.append(re.escape(values[k]))
            elif verb != CALL or values[k] in self.known:
                parts.append(re.escape(self.known[values[k]]))
            else:
                parts.append(f"(?P=v{k})" if k in named else f"(?P<v{k}>.+)")
                named.add(k)
        return "".join(parts)


@lru_cache(maxsize=4096)
def shortest(
    pairs: tuple[tuple[Text, Text], ...], variables: int, guesses: bool, consults: bool
) -> Reading:
    """`pairs` starts with the target. With `consults`, the other pairs judge the best few rules."""
    target = Target(pairs, variables, guesses)
    literals = tuple((WRITE, 0, token) for token in target.output)
    found = [Reading(target.pattern_cost(()) + _LITERAL_COST * len(literals), (), literals)]
    bound = found[0].cost + _SLACK

    def unknown(spans: tuple[Span, ...]) -> tuple[int, int]:
        missing = sum(target.text[start:end] not in target.known for start, end in spans)
        return missing, sum(start - end for start, end in spans)

    for spans in sorted(filter(None, target.patterns()), key=unknown):
        readings = target.readings(spans, bound)
        found += readings
        bound = min([bound, *(reading.cost + _SLACK * consults for reading in readings)])
    finalists = sorted(found)[: _FINALISTS if consults else 1]
    return min(finalists, key=lambda reading: reading.cost + target.verdict(reading))


def _spell(text: Text, values: list[Text]) -> tuple[set[int], int]:
    """The variables that a call of this text uses, and its symbols, as the cursor spells it."""
    used = set()
    symbols = 0
    while text:
        fitting = [k for k, value in enumerate(values) if text.startswith(value)]
        longest = sorted(fitting, key=lambda k: -len(values[k]))[:1]
        used.update(longest)
        text = text[len(values[longest[0]]) if longest else 1 :]
        symbols += 1
    return used, symbols

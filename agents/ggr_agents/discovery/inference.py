"""Inferring the outputs of phrases that the data shows only inside longer ones."""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from ggr_agents.discovery.fitting import Check, Lenient, deriver
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.matching import matcher
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Assignment, evaluate, substitute
from ggr_gym.text import Tokens

_READ_CLOSELY = 500  # examples that the rules explain
_UNEXPLAINED = 1500  # and that they do not
_MAX_SEARCHED_LENGTH = 40
_MAX_SPLITS = 8
_PASSES = 3
_HOLE = "\0"


class Inferred(NamedTuple):
    solved: dict[Tokens, Tokens]
    """Outputs that longer examples imply. They include those that outvote a label."""
    derived: dict[Tokens, Tokens]
    """Outputs that the rules give to parts of the examples."""
    promising: list[Tokens]
    """Unexplained examples that share their unexplained tokens with many others."""


def infer(found: Check, known: Mapping[Tokens, Tokens], tried: Container[Tokens]) -> Inferred:
    """What follows from the reliable rules of a grammar.

    A solved output needs two votes. An example has both if it calls the phrase twice, or if it has
    no derivation although it has been `tried` as a focus.
    """
    records = zip(found.rules, found.solved, found.blamed, strict=True)
    support = {r: len(s) for r, s, b in records if len(s) >= 4 * len(b) + 3 or not r.variables}
    widest_first = sorted((r for r in support if r.calls), key=lambda rule: -support[rule])
    solved: dict[Tokens, Tokens] = {}
    for _ in range(_PASSES):
        poll = _Poll(list(support), widest_first, {**known, **solved})
        # Solved phrases are asked first, and their outputs replace the labels.
        for text, output in {**solved, **known, **solved}.items():
            poll.ask(text, output, text in tried)
        before, solved = solved, dict(poll.winners(known))
        if solved == before:
            break
    return Inferred(solved, *poll.parts())


class _Poll:
    """Each example votes on the outputs of its calls."""

    def __init__(
        self, rules: Sequence[Rule], widest_first: Sequence[Rule], facts: Mapping[Tokens, Tokens]
    ) -> None:
        self._derive, self._by_rules = Lenient(rules, facts), deriver(tuple(rules))
        self._explainers, self._facts = Lenient(widest_first), facts
        self._votes: dict[Tokens, Counter[Tokens]] = defaultdict(Counter)
        self._unexplained: list[Tokens] = []
        self._asked = 0

    def ask(self, text: Tokens, output: Tokens, was_tried: bool) -> None:
        """The first examples are read in every way, since a wider rule may fit them too."""
        derivation, self._asked = self._by_rules.derive(text), self._asked + 1
        if derivation and derivation.output == output:
            for call in derivation.calls:
                self._votes[call][self._by_rules(call) or ()] += 1
            if self._asked <= _READ_CLOSELY:
                self._read(text, output, lambda times: 2 * (times > 1))
        elif len(self._unexplained) < _UNEXPLAINED:
            self._unexplained.append(text)
            self._read(
                text, output, lambda times: 1 + (not derivation and (was_tried or times > 1))
            )

    def _read(self, text: Tokens, output: Tokens, weigh: Callable[[int], int]) -> None:
        for index in self._explainers.candidates(text):
            rule = self._explainers.rules[index]
            readings = list(self._readings(rule, text, output))
            # An open call says more than a known one that would have to be wrong.
            agreeing = [r for r in readings if self._derive(r[0]) in (r[1], None)]
            for call, value, times in agreeing or readings:
                self._votes[call][value] += weigh(times)
            if agreeing:
                break

    def winners(self, labels: Mapping[Tokens, Tokens]) -> Iterator[tuple[Tokens, Tokens]]:
        for call, votes in self._votes.items():
            (value, most), (_, rival) = [*votes.most_common(2), ((), 0)][:2]
            if call in labels:
                if most > 2 * (votes[labels[call]] + 1):
                    yield call, value
            elif most > max(1, 2 * rival) and self._by_rules(call) != value:
                yield call, value

    def parts(self) -> tuple[dict[Tokens, Tokens], list[Tokens]]:
        """The derivable parts of the examples, and an example of each common unexplained frame."""
        pending = [call for call, votes in self._votes.items() if votes[self._derive(call) or ()]]
        framed: dict[Tokens, list[Tokens]] = defaultdict(list)
        for text in self._unexplained:
            if len(text) <= _MAX_SEARCHED_LENGTH:
                frame, spans = self._frame(text)
                framed[frame].append(text)
                pending += spans
        parts = {}
        while pending:
            phrase = pending.pop()
            is_new = phrase not in self._facts and phrase not in parts
            if is_new and (derivation := self._derive.derive(phrase)):
                parts[phrase] = derivation.output
                pending += derivation.calls
        common = sorted((each for each in framed.values() if len(each) > 2), key=len, reverse=True)
        return parts, [each[len(each) // 2] for each in common]

    def _frame(self, text: Tokens) -> tuple[Tokens, list[Tokens]]:
        """The text with a hole for each longest derivable span, and those spans."""
        frame, spans, reached = [], [], 0
        for start in range(len(text)):
            ends = range(len(text) - (not start), max(start, reached), -1)
            if end := next((e for e in ends if self._derive(text[start:e]) is not None), 0):
                frame.append(_HOLE)
                spans.append(text[start:end])
                reached = end
            elif start >= reached:
                frame.append(text[start])
        return tuple(frame), spans

    def _readings(
        self, rule: Rule, text: Tokens, output: Tokens
    ) -> Iterator[tuple[Tokens, Tokens, int]]:
        """Each call whose output follows from the others', with the times that it stands there."""
        try:
            splits = matcher(rule).every(text)
        except WorkLimitError:
            return
        for assignment in splits if len(splits) <= _MAX_SPLITS else ():
            for call in dict.fromkeys(substitute(c.argument, assignment) for c in rule.calls):
                if len(call) < len(text) and (found := self._solve(rule, assignment, call, output)):
                    yield call, *found

    def _solve(
        self, rule: Rule, assignment: Assignment, call: Tokens, output: Tokens
    ) -> tuple[Tokens, int] | None:
        def with_value(value: Tokens) -> Tokens | None:
            return evaluate(
                rule.output, assignment, lambda c: value if c == call else self._derive(c)
            )

        frame = with_value((_HOLE,))
        if frame is None:
            return None
        times, start = frame.count(_HOLE), frame.index(_HOLE)
        value = output[start : start + (len(output) - len(frame)) // times + 1]
        return (value, times) if value and with_value(value) == output else None

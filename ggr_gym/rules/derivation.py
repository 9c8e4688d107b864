"""Rules in order, used as a production system."""

from collections import Counter, defaultdict
from collections.abc import Generator, Iterator, Mapping, Sequence
from typing import NamedTuple

from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.matching import MAX_WORK, Work, matcher
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Assignment, Variable, substitute
from ggr_gym.text import Tokens, join

MAX_OUTPUT = 1_000_000
"""Tokens in the output of one call."""
_MAX_REMEMBERED = 20_000_000
FACT = -1
"""In place of a rule's number."""


class Derivation(NamedTuple):
    """The last step of a derivation: which rule fired, on which calls, with what result."""

    rule: int
    calls: tuple[Tokens, ...]
    output: Tokens


_Attempt = Generator[Tokens, Derivation | None, Derivation | None]


class Deriver:
    """Derives inputs under fixed rules, and remembers the phrases that they share.

    A phrase among the `facts` has that output, whatever the rules say.
    """

    max_work = MAX_WORK

    def __init__(self, rules: Sequence[Rule], facts: Mapping[Tokens, Tokens] | None = None) -> None:
        self.rules, self._facts = rules, facts or {}
        self._matchers = [matcher(rule) for rule in rules]
        self._known: dict[Tokens, Derivation | None] = {}
        self._remembered = 0
        # Each rule is filed under its rarest token, so a large lexicon costs nothing per call.
        uses = Counter(token for each in self._matchers for token in each.literals)
        self._by_token: dict[str | None, list[int]] = defaultdict(list)
        for index, each in enumerate(self._matchers):
            self._by_token[min(each.literals, key=uses.__getitem__, default=None)].append(index)

    def __call__(self, text: Tokens) -> Tokens | None:
        derivation = self.derive(text)
        return None if derivation is None else derivation.output

    def derive(self, text: Tokens) -> Derivation | None:
        """Raises WorkLimitError past `max_work` steps or `MAX_OUTPUT` tokens."""
        if text in self._known:
            return self._known[text]
        if self._remembered > _MAX_REMEMBERED:
            self._known.clear()
            self._remembered = 0
        work = Work(text, self.max_work)
        # An explicit stack, because phrases can nest deeper than Python's calls may.
        in_progress = {text: self._attempt(text, work)}
        result = None
        while in_progress:
            caller = next(reversed(in_progress))
            try:
                call = in_progress[caller].send(result)
            except StopIteration as finished:
                result = finished.value
                in_progress.popitem()
                # A call as long as its caller depends on what is in progress: don't reuse it.
                if not in_progress or len(caller) < len(next(reversed(in_progress))):
                    self._known[caller] = result
                    self._remembered += len(caller) + (len(result.output) if result else 0)
                continue
            result = None
            if len(call) < len(caller) and call in self._known:
                result = self._known[call]
            elif len(call) <= len(caller) and call not in in_progress:
                work.spend(len(call))
                in_progress[call] = self._attempt(call, work)
        return result

    def candidates(self, text: Tokens) -> Iterator[int]:
        """The rules, in order, whose tokens all occur in `text`."""
        present = set(text)
        filed = [index for token in (None, *present) for index in self._by_token.get(token, ())]
        return (index for index in sorted(filed) if self._matchers[index].literals <= present)

    def _attempt(self, text: Tokens, work: Work) -> _Attempt:
        if text in self._facts:
            return Derivation(FACT, (), self._facts[text])
        for index in self.candidates(text):
            outputs: dict[Tokens, Tokens] = {}
            search = self._matchers[index].search(text, work)
            try:
                call = next(search)
                while True:
                    derivation = yield call
                    if derivation:
                        outputs[call] = derivation.output
                    call = search.send(derivation is not None)
            except StopIteration as finished:
                if finished.value is not None:
                    return self._fire(index, text, finished.value, outputs, work)
        return None

    def _fire(
        self,
        index: int,
        text: Tokens,
        assignment: Assignment,
        outputs: dict[Tokens, Tokens],
        work: Work,
    ) -> Derivation:
        calls: list[Tokens] = []
        output: list[str] = []
        for item in self.rules[index].output:
            if isinstance(item, str):
                output.append(item)
            elif isinstance(item, Variable):
                output += assignment[item.name]
            else:
                calls.append(substitute(item.argument, assignment))
                output += outputs[calls[-1]]
            if len(output) > MAX_OUTPUT:
                raise WorkLimitError(
                    f"the output for {join(text)[:60]!r} passes {MAX_OUTPUT:,} tokens under "
                    f"{self.rules[index]}; shorten the input or the rule"
                )
        work.spend(len(output))
        return Derivation(index, tuple(calls), tuple(output))

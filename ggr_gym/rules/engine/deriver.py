"""Rules in order, used as a production system: the engine as Python sees it."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from threading import RLock
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.bulk import without_collection
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.derivation import WORK_PER_STEP, claim_all, derive, derive_all
from ggr_gym.rules.engine.matching import MAX_WORK, assignment_of, gave_up, matcher
from ggr_gym.rules.engine.memo import (
    FACT,
    FAILED,
    FULL,
    IN_PROGRESS,
    TOO_LONG,
    MemoUsage,
    Phrase,
    add_facts,
    forget,
    new_memo,
)
from ggr_gym.rules.engine.program import arrange
from ggr_gym.rules.engine.store import Numbering, RuleStore
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import BUILT_IN, MAIN, Assignment
from ggr_gym.text import Tokens, join

__all__ = ["FACT", "MAX_OUTPUT", "Derivation", "Deriver", "Run", "Step", "outputs_of", "too_long"]
MAX_OUTPUT = 1_000_000
"""Tokens in the output of one call."""
_FIRST_PHRASES = 1 << 10
_TOKENS_PER_PHRASE = 64
_REMEMBERED = 1 << 16  # phrases; a larger memo is made only if one input needs it
_MOST_PHRASES = 1 << 20


class Derivation(NamedTuple):
    """The last step of a derivation: which rule fired, on which calls, with what result."""

    rule: int
    calls: tuple[Tokens, ...]
    output: Tokens


class Step(NamedTuple):
    """A step of a whole derivation. Its `parts` are earlier steps, one for each call."""

    rule: int
    input: Tokens
    output: Tokens
    assignment: Assignment
    parts: list[int]


Claim = tuple[int, Assignment]
"""The place of the rule that fires on a phrase, and the values of its variables."""
Run = tuple[Array, Array] | WorkLimitError
"""The size of each of some outputs or FAILED, and their tokens, which the next run overwrites. An
error stands for one input."""


def outputs_of(runs: Iterable[Run], numbering: Numbering) -> list[Tokens | WorkLimitError | None]:
    results: list[Tokens | WorkLimitError | None] = []
    with without_collection():
        for run in runs:
            if isinstance(run, WorkLimitError):
                results.append(run)
                continue
            sizes = run[0]
            tokens = numbering.decode(run[1])
            ends = np.maximum(sizes, 0).cumsum().tolist()
            spans = map(slice, [0, *ends], ends)
            outputs: list[Tokens | None] = list(map(tokens.__getitem__, spans))
            for index in np.flatnonzero(sizes == FAILED).tolist():
                outputs[index] = None
            results += outputs
    return results


def too_long(text: Tokens, limit: int, rule: Rule) -> WorkLimitError:
    return WorkLimitError(
        f"the output for {join(text)[:60]!r} passes {limit:,} tokens under {rule.located()}; "
        "shorten the input or the rule"
    )


class Deriver:
    """Derives inputs under fixed rules, and remembers the phrases that they share.

    A phrase among the `facts` has that output under T, whatever the rules say. Past `max_work`
    steps for one input, or `max_output` tokens, WorkLimitError is raised.
    """

    max_work, max_output = MAX_WORK, MAX_OUTPUT

    def __init__(
        self, rules: Sequence[Rule], facts: Mapping[Tokens, Tokens] | None = None, format: int = 1
    ) -> None:
        self.store = RuleStore()
        self._lock = RLock()
        self._facts = self.store.tokens.encode([s for pair in (facts or {}).items() for s in pair])
        tokens, bounds = self._facts
        needed = max(_FIRST_PHRASES, len(bounds), 2 * len(tokens) // _TOKENS_PER_PHRASE)
        self._make_memo(1 << (needed - 1).bit_length())
        self.use(self.store.add(rules), format)

    def use(self, numbers: Sequence[int], format: int = 1) -> None:
        """Derive with these rules of the `store` from now on."""
        self.rules = [self.store.rules[number] for number in numbers]
        self._longest_pattern = max((len(rule.pattern) for rule in self.rules), default=0)
        arrange(self.store.program, np.array(numbers, np.int64))
        forget(self._memo, self._usage.facts)
        self._usage.may_grow = format > 1 and any(rule.may_grow for rule in self.rules)

    def __call__(self, text: Tokens, function: str = MAIN) -> Tokens | None:
        if self.store.is_built_in(function):
            return tuple(map(BUILT_IN[function], text))
        with self._lock:
            return self._output(self._phrase(text, function))

    def derive(self, text: Tokens) -> Derivation | None:
        with self._lock:
            self._keep_traces()
            phrase = self._phrase(text)
            if (output := self._output(phrase)) is None:
                return None
            calls = (self._input(self._memo.phrases[each]) for each in self._trace(phrase)[1])
            return Derivation(int(phrase.place), tuple(calls), output)

    def claim(self, text: Tokens, function: str = MAIN) -> Claim | None:
        return self.claims([text], function)[0]

    def claims(self, texts: Sequence[Tokens], function: str = MAIN) -> list[Claim | None]:
        """What derives each phrase, as if it were no fact. None if it fails or passes a limit."""
        claims = np.full((len(texts), 2 + self._longest_pattern), FAILED, np.int32)
        with self._lock:
            self._keep_traces()
            tokens, bounds = self.store.tokens.encode(texts)
            done = 0
            while done < len(texts):
                rest = self.store.functions[function], tokens, bounds[done:], claims[done:]
                done += claim_all(self.store.program, self._memo, *rest)
                if done < len(texts) and self._recover(texts[done]):
                    done += 1
        with without_collection():
            return [
                None if rule == FAILED else (rule, assignment_of(self.rules[rule], text, cuts))
                for text, (rule, *cuts) in zip(texts, claims.tolist(), strict=True)
            ]

    def steps(self, text: Tokens, function: str = MAIN) -> list[Step]:
        """The distinct steps that derive a phrase, with its own last. Empty if there are none."""
        with self._lock:
            self._keep_traces()
            root = self._derive(text, function)
            found: dict[int, Step] = {}
            places: dict[int, int] = {}
            pending = [root] * int(self._memo.phrases[root].written != FAILED)
            while pending:
                phrase = self._memo.phrases[pending[-1]]
                cuts, callees = self._trace(phrase)
                if waiting := [each for each in callees if each not in found]:
                    pending += reversed(waiting)
                elif (number := pending.pop()) not in found:
                    rule = int(phrase.place)
                    given = self._input(phrase)
                    values = assignment_of(self.rules[rule], given, cuts) if cuts else {}
                    parts = [places[each] for each in callees]
                    places[number] = len(found)
                    found[number] = Step(rule, given, self._output(phrase) or (), values, parts)
            return list(found.values())

    def candidates(self, text: Tokens) -> Iterator[int]:
        """The rules, in order, whose tokens all occur in `text`."""
        return (n for n, rule in enumerate(self.rules) if matcher(rule).literals.issubset(text))

    def outputs(self, texts: Sequence[Tokens]) -> list[Tokens | WorkLimitError | None]:
        """T of each text, or the error that it gives."""
        with self._lock:
            return outputs_of(self.runs(*self.store.tokens.encode(texts)), self.store.tokens)

    def runs(self, tokens: Array, bounds: Array) -> Iterator[Run]:
        """Derive encoded inputs, a run of them at a time."""
        sizes = np.empty(len(bounds) - 1, np.int64)
        done = 0
        while done < len(sizes):
            arrays = tokens, bounds[done:], sizes[done:], self._gathered
            count = derive_all(self.store.program, self._memo, *arrays)
            run = sizes[done : done + count]
            done += count
            yield run, self._gathered[: run[run > 0].sum()]
            if self._usage.trouble:
                text = self.store.tokens.decode(tokens[bounds[done] : bounds[done + 1]])
                if error := self._recover(text):
                    done += 1
                    yield error

    def _phrase(self, text: Tokens, function: str = MAIN) -> Phrase:
        number = self._derive(text, function)  # which may replace the memo
        return self._memo.phrases[number]

    def _keep_traces(self) -> None:
        if not self._memo.usage["keeps_traces"][0]:
            self._usage.keeps_traces = True
            forget(self._memo, self._usage.facts)

    def _derive(self, text: Tokens, function: str) -> int:
        call = self.store.functions[function], self.store.tokens.encode([text])[0]
        while True:
            root = derive(self.store.program, self._memo, *call)
            if not self._memo.usage["trouble"][0]:
                return root
            if error := self._recover(text):
                raise error

    def _recover(self, text: Tokens) -> WorkLimitError | None:
        """Clear the memo after trouble. Returns the error, unless another try may end better."""
        usage = self._usage
        size = len(self._memo.phrases)
        phrases = self._memo.phrases[usage.facts : usage.phrases]
        unfinished = phrases["place"][phrases["written"] == IN_PROGRESS].tolist() or [0]
        had_it_all = usage.first_new == usage.facts
        trouble = usage.trouble
        forget(self._memo, usage.facts)
        if trouble == FULL and (size < _REMEMBERED or (had_it_all and size < _MOST_PHRASES)):
            self._make_memo(4 * size, usage)
        elif trouble == TOO_LONG:
            return too_long(text, self.max_output, self.rules[unfinished[-1]])
        elif trouble != FULL or had_it_all:
            return gave_up(text, self.max_work, self.rules[Counter(unfinished).most_common()[0][0]])
        return None

    def _make_memo(self, phrases: int, like: MemoUsage | None = None) -> None:
        tokens = phrases * _TOKENS_PER_PHRASE
        work = self.max_work * WORK_PER_STEP
        self._memo = new_memo(phrases, tokens, self.max_output, work)
        self._gathered = np.empty(min(tokens, MAX_OUTPUT), np.int32)
        self._usage = usage = self._memo.usage[0]
        if like is not None:  # go on from the old memo's stamp, which the rule index still holds
            usage.may_grow, usage.keeps_traces = like.may_grow, like.keeps_traces
            usage.stamp = like.stamp
        add_facts(self._memo, *self._facts)

    def _input(self, phrase: Phrase) -> Tokens:
        return self._spell(phrase.start, phrase.length)

    def _output(self, phrase: Phrase) -> Tokens | None:
        return None if phrase.written == FAILED else self._spell(phrase.output, phrase.written)

    def _spell(self, start: int, length: int) -> Tokens:
        return self.store.tokens.decode(self._memo.arena[start : start + length])

    def _trace(self, phrase: Phrase) -> tuple[list[int], list[int]]:
        """A derived phrase's cuts, and the phrase of each of its calls."""
        if phrase.place == FACT:
            return [], []
        arena = self._memo.arena
        middle = phrase.trail + len(self.rules[phrase.place].pattern) + 1
        callees = arena[middle + 1 : middle + 1 + arena[middle]]
        return arena[phrase.trail : middle].tolist(), callees.tolist()

"""Candidates for outputs in positional notation, as the digits of a number's name.

An input is a string of morphemes. Each writes some digits, or nothing, or is a multiplier that adds
zeros to what stands before it. What the parts write is laid one over the other, aligned at the end:

T($x:word* h u n d r e d $y:word*) = Overlay(Times(T($x)) 0 0 | T($y))
T(t w e n t y $y:word*) = Overlay(2 0 | T($y))
"""

from collections import Counter
from collections.abc import Iterator
from functools import cache

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import function
from ggr_agents.discovery.proposers.conditions import Marks
from ggr_agents.discovery.selection import Fit, Pair, Rules, Selection
from ggr_gym import Rule
from ggr_gym.rules.symbols import WORD, Call, Item, Variable
from ggr_gym.text import Tokens

_OVERLAY, _TIMES, _DIGIT = map(function, ["Overlay", "Times", "Digit"])
_X, _Y = Variable("x", WORD, "*"), Variable("y", WORD, "*")
_A, _B = Variable("a", WORD, ""), Variable("b", WORD, "")
_LARGEST_BASE, _LONGEST_NUMBER = 16, 15
_TARGETS, _SHORTLIST = 6, 8

_Meaning = Tokens | int
"""Digits, or the zeros of a multiplier."""
_Lexicon = dict[Tokens, _Meaning]


def propose(selection: Selection) -> None:
    outputs = [output for _, output in selection.pairs]
    digits = {token for output in outputs for token in output}
    leading = Counter(output[0] for output in outputs if len(output) > 1)
    zeros = sorted(digits - leading.keys())
    is_short = max(map(len, outputs)) <= _LONGEST_NUMBER
    if len(zeros) == 1 and 1 < len(digits) <= _LARGEST_BASE and is_short:
        _Learner(selection, zeros[0], Marks.beside(digits).cursor).learn()


class _Learner:
    def __init__(self, selection: Selection, zero: str, mark: str) -> None:
        self._selection = selection
        self._zero = zero
        self._mark = mark
        self._one: Tokens = ()
        """What a multiplier counts when nothing stands before it."""
        self._rule = cache(self._rule_for)
        self._frame = cache(self._frame_for)

    def learn(self) -> None:
        """Add the morpheme that helps most, from those that mend one of the shortest mistakes."""
        selection = self._selection
        pairs = selection.pairs
        lexicon: _Lexicon = {}
        fit = selection.fit(self._rules(lexicon))
        tries: Counter[int] = Counter()
        idle = 0
        fewest = len(pairs)
        while len(fit.mistakes) and idle < settings.PATIENCE:
            targets = sorted(fit.mistakes.tolist(), key=lambda n: (tries[n], len(pairs[n][1]), n))[
                :_TARGETS
            ]
            options = [each for target in targets for each in self._options(lexicon, target)]
            before = fit
            chosen = lexicon, self._one
            for more, self._one in options:
                if better := selection.better(self._rules(more), fit, self._slack(fit, before)):
                    fit = better
                    chosen = more, self._one
            lexicon, self._one = chosen
            mended = len(before.mistakes) - len(fit.mistakes)
            if mended <= 0:
                tries.update(targets)
            # The first morphemes, the digits and the tens, may each mend only one pair.
            needed = 1 if len(lexicon) < 2 * _LARGEST_BASE else 2
            idle = 0 if mended >= needed and len(fit.mistakes) < fewest else idle + 1
            fewest = min(fewest, len(fit.mistakes))
        self._prune(lexicon, fit)

    @staticmethod
    def _slack(fit: Fit, before: Fit) -> float:
        """A morpheme's rule is longer than its one pair, and pays only with those that follow."""
        return settings.LONGEST_WORD + 1 if fit is before else 0

    def _prune(self, lexicon: _Lexicon, fit: Fit) -> None:
        for morpheme in sorted(lexicon, key=len, reverse=True):
            fewer = {each: lexicon[each] for each in lexicon if each != morpheme}
            if better := self._selection.better(self._rules(fewer), fit):
                lexicon = fewer
                fit = better

    def _options(self, lexicon: _Lexicon, target: int) -> list[tuple[_Lexicon, Tokens]]:
        pair = self._selection.pairs[target]
        known_one = self._one
        found: list[tuple[_Lexicon, Tokens]] = []
        for morpheme in _gaps(pair[0], lexicon):
            for meaning in self._meanings(pair):
                is_bare = isinstance(meaning, int) and pair[0][: len(morpheme)] == morpheme
                self._one = known_one or (pair[1][:1] if is_bare else ())
                more = lexicon | {morpheme: meaning}
                if len(self._selection.mended(self._rules(more), np.array([target]))):
                    found.append((more, self._one))
            if len(found) >= _SHORTLIST:
                break
        self._one = known_one
        return found

    def _meanings(self, pair: Pair) -> list[_Meaning]:
        output = pair[1]
        meanings: list[_Meaning] = [(), *range(1, len(output)), output]
        for at, digit in enumerate(output):
            if digit != self._zero:
                meanings += [(digit,), (digit, self._zero), output[at : at + 2]]
                meanings.append((digit, *[self._zero] * (len(output) - at - 1)))
        return list(dict.fromkeys(meanings))

    def _rules(self, lexicon: _Lexicon) -> Rules:
        """The highest multiplier is sought first, and of the other morphemes the longest."""

        def turn(morpheme: Tokens) -> tuple[int, int]:
            meaning = lexicon[morpheme]
            return -meaning if isinstance(meaning, int) else 0, -len(morpheme)

        own = (self._rule(each, lexicon[each]) for each in sorted(lexicon, key=turn))
        return (*self._selection.given.rules, *own, *self._frame(self._one))

    def _rule_for(self, morpheme: Tokens, meaning: _Meaning) -> Rule:
        rest = Call((_Y,))
        if isinstance(meaning, int):
            counted: tuple[Item, ...] = Call((Call((_X,)),), _TIMES), *[self._zero] * meaning
            return Rule((_X, *morpheme, _Y), (Call((*counted, self._mark, rest), _OVERLAY),))
        written = Call((*meaning, self._mark, rest), _OVERLAY) if meaning else rest
        return Rule((*morpheme, _Y), (written,))

    def _frame_for(self, one: Tokens) -> Rules:
        mark, zero = self._mark, self._zero
        both = Call((_X, mark, _Y), _OVERLAY), Call((_A, _B), _DIGIT)
        return (
            Rule((), ()),
            *([Rule((), one, _TIMES)] if one else []),
            Rule((_A, _X), (_A, _X), _TIMES),
            Rule((_X, mark), (_X,), _OVERLAY),
            Rule((mark, _X), (_X,), _OVERLAY),
            Rule((_X, _A, mark, _Y, _B), both, _OVERLAY),
            Rule((zero, _A), (_A,), _DIGIT),
            Rule((_A, zero), (_A,), _DIGIT),
        )


def _gaps(text: Tokens, lexicon: _Lexicon) -> Iterator[Tokens]:
    """The spans that known morphemes leave over, shortest first. A span may occur twice."""
    starts, ends = {0}, {len(text)}
    for at in range(len(text)):
        if at in starts:
            starts.update(at + len(each) for each in lexicon if text[at : at + len(each)] == each)
    for at in range(len(text), 0, -1):
        if at in ends:
            ends.update(at - len(each) for each in lexicon if text[:at][-len(each) :] == each)
    spans = {text[start:end] for start in starts for end in ends if start < end}
    resumes = {
        at for at in range(len(text)) for each in lexicon if text[at : at + len(each)] == each
    }
    spans.update(text[max(starts) : at] for at in resumes if at > max(starts))
    yield from sorted(spans, key=lambda span: (len(span), span))

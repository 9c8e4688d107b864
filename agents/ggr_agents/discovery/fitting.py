"""Choosing a grammar from candidates, and checking the choice by derivation.

A candidate's verdicts come from the table alone. Derivation knows more: it also answers calls that
the table lacks, so a rule may fire where the table was silent. Each such surprise becomes a
verdict, and the rules are ordered again.
"""

from collections.abc import Container, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ggr_agents.discovery.candidates import Candidate, description_length
from ggr_agents.discovery.ordering import decision_list
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.deriver import Derivation, Deriver
from ggr_gym.rules.rule import Rule
from ggr_gym.text import Tokens

Pairs = Sequence[tuple[Tokens, Tokens]]
_REORDERINGS = 4
_DERIVED_WEIGHT = 0.25  # a derived output only repeats what the rules say


class Lenient(Deriver):
    """A runaway candidate is only a wrong one."""

    max_work = 20_000

    def derive(self, text: Tokens) -> Derivation | None:
        try:
            return super().derive(text)
        except WorkLimitError:
            return None


@lru_cache(maxsize=3)
def deriver(rules: tuple[Rule, ...]) -> Lenient:
    """One for all who ask, since it remembers what it has derived."""
    return Lenient(rules)


class Check(NamedTuple):
    """What derivation made of the examples, from the shortest on."""

    rules: tuple[Rule, ...]
    solved: list[list[int]]  # for each rule, the examples that it gets right
    blamed: list[list[int]]  # and the mistakes that are its own
    mistakes: list[int]
    missed: set[Tokens]  # examples that other examples call, and fail by
    cost: float
    """The symbols that it takes to write the rules, and each example not seen to be right."""


def check(rules: tuple[Rule, ...], pairs: Pairs, max_mistakes: int | None = None) -> Check:
    found = Check(rules, [[] for _ in rules], [[] for _ in rules], [], set(), 0)
    derive, known = deriver(rules), dict(pairs)
    cost = sum(map(description_length, rules)) + sum(map(_spelled_out, pairs))
    for example, (text, output) in enumerate(pairs):
        derivation = derive.derive(text)
        if derivation and derivation.output == output:
            found.solved[derivation.rule].append(example)
            cost -= _spelled_out((text, output))
            continue
        found.mistakes.append(example)
        if derivation:
            missed = [c for c in derivation.calls if c in known and derive(c) != known[c]]
            found.missed.update(missed)
            if not missed:
                found.blamed[derivation.rule].append(example)
        if len(found.mistakes) == max_mistakes:
            break
    return found._replace(cost=cost)


def _spelled_out(pair: tuple[Tokens, Tokens]) -> int:
    return len(pair[0]) + len(pair[1]) + 1


class Fitter:
    """Keeps the candidates for one table, and what derivation has shown about them."""

    def __init__(self, pairs: Pairs, derived: Container[Tokens]) -> None:
        self.candidates: dict[Rule, Candidate] = {}
        self._pairs = pairs
        shares = [_DERIVED_WEIGHT if text in derived else 1.0 for text, _ in pairs]
        self._weights = np.multiply(shares, list(map(_spelled_out, pairs)))
        self._numbers = {text: example for example, (text, _) in enumerate(pairs)}
        self._needed = np.zeros(len(pairs), dtype=np.bool_)
        self._checks: dict[tuple[tuple[Rule, ...], int], Check] = {}

    def fit(self, max_mistakes: int) -> Check:
        """The best decision list. Checking one stops at `max_mistakes`."""
        candidates, checks = dict(self.candidates), []
        for _ in range(_REORDERINGS):
            chosen = decision_list(candidates.values(), self._weights, self._needed)
            checks.append(self._check(tuple(each.rule for each in chosen), max_mistakes))
            missed = [self._numbers[text] for text in checks[-1].missed]
            surprised = not self._needed[missed].all()
            self._needed[missed] = True
            self._weights[missed] = [2 * _spelled_out(self._pairs[example]) for example in missed]
            for each, blamed in zip(chosen, checks[-1].blamed, strict=True):
                if blamed and len(wrong := np.union1d(each.wrong, blamed)) > len(each.wrong):
                    right, surprised = np.setdiff1d(each.right, blamed), True
                    candidates[each.rule] = Candidate(each.rule, right, wrong.astype(np.int32))
            if not surprised:
                break
        return min(checks, key=lambda each: each.cost)

    def _check(self, rules: tuple[Rule, ...], max_mistakes: int) -> Check:
        key = rules, max_mistakes
        if key not in self._checks:
            if len(self._checks) > 2 * _REORDERINGS:
                del self._checks[next(iter(self._checks))]
            self._checks[key] = check(rules, self._pairs, max_mistakes)
        return self._checks[key]

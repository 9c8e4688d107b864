"""Choosing a grammar from candidates, and checking the choice by derivation.

A candidate's verdicts come from the data alone. Derivation knows more: it also answers calls that
the data lacks, so a rule may fire where the data was silent. Each such surprise becomes a verdict,
and the rules are ordered again.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ggr_agents.discovery.ordering import Candidate, decision_list, description_length
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.derivation import Derivation, Deriver
from ggr_gym.rules.rule import Rule
from ggr_gym.text import Tokens

_REORDERINGS = 4


class Check(NamedTuple):
    """What derivation made of the examples, from the shortest on."""

    rules: tuple[Rule, ...]
    solved: list[list[int]]  # for each rule, the examples that it gets right
    mistakes: list[int]
    blamed: list[int]  # for each rule, the bits of the mistakes that are its own

    @property
    def cost(self) -> tuple[int, float]:
        return -sum(map(len, self.solved)), sum(map(description_length, self.rules))


class Fitter:
    def __init__(self, pairs: Sequence[tuple[Tokens, Tokens]]) -> None:
        self._pairs, self.known = pairs, dict(pairs)
        self._checks: dict[tuple[tuple[Rule, ...], int], Check] = {}

    def fit(self, candidates: Iterable[Candidate], max_mistakes: int) -> Check:
        """The best decision list. Checking one stops at `max_mistakes`."""
        by_rule = {candidate.rule: candidate for candidate in candidates}
        checks = []
        for _ in range(_REORDERINGS):
            chosen = decision_list(by_rule.values())
            checks.append(self.check(tuple(each.rule for each in chosen), max_mistakes))
            surprised = False
            for each, blamed in zip(chosen, checks[-1].blamed, strict=True):
                surprised |= bool(blamed & ~each.wrong)
                corrected = each._replace(right=each.right & ~blamed, wrong=each.wrong | blamed)
                by_rule[each.rule] = corrected
            if not surprised:
                break
        return min(checks, key=lambda check: check.cost)

    def check(self, rules: tuple[Rule, ...], max_mistakes: int) -> Check:
        key = rules, max_mistakes
        if key not in self._checks:
            if len(self._checks) > 2 * _REORDERINGS:
                del self._checks[next(iter(self._checks))]
            self._checks[key] = self._check(rules, max_mistakes)
        return self._checks[key]

    def complete(self, check: Check) -> Check:
        """The same rules, checked on every example."""
        seen = len(check.mistakes) + sum(map(len, check.solved))
        return check if seen == len(self._pairs) else self.check(check.rules, len(self._pairs))

    def simplify(self, check: Check) -> Check:
        """Drop each rule that derivation can do without."""
        for rule in sorted(check.rules, key=lambda rule: -rule.size):
            others = tuple(other for other in check.rules if other != rule)
            derive = Deriver(others)
            own = (self._pairs[example] for example in check.solved[check.rules.index(rule)])
            if all(_output(derive, text) == output for text, output in own):
                check = min(check, self.check(others, len(self._pairs)), key=lambda c: c.cost)
        return check

    def _check(self, rules: tuple[Rule, ...], max_mistakes: int) -> Check:
        check = Check(rules, [[] for _ in rules], [], [0] * len(rules))
        derive = Deriver(rules)
        for example, (text, output) in enumerate(self._pairs):
            derivation = _derive(derive, text)
            if derivation and derivation.output == output:
                check.solved[derivation.rule].append(example)
                continue
            check.mistakes.append(example)
            known = [c for c in derivation.calls if c in self.known] if derivation else []
            if derivation and all(_output(derive, call) == self.known[call] for call in known):
                check.blamed[derivation.rule] |= 1 << example
            if len(check.mistakes) == max_mistakes:
                break
        return check


def _derive(derive: Deriver, text: Tokens) -> Derivation | None:
    try:
        return derive.derive(text)
    except WorkLimitError:  # a runaway candidate is only a wrong one
        return None


def _output(derive: Deriver, text: Tokens) -> Tokens | None:
    derivation = _derive(derive, text)
    return derivation.output if derivation else None

"""Putting candidate rules in order, as a decision list. Sets of examples are bits of an int."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.compiled import Array
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import variables_in
from ggr_gym.rules.table import Table
from ggr_gym.rules.trial import RIGHT, WRONG, try_rule


class Candidate(NamedTuple):
    """A rule, with the examples that it would get right and wrong if it came first."""

    rule: Rule
    preference: tuple[float, ...]  # the least wins, where the data cannot tell rules apart
    right: int
    wrong: int


def judge(table: Table, rule: Rule, reward: float) -> Candidate:
    verdicts = try_rule(table, rule)[0].verdicts
    preference = (description_length(rule), sum(not v.repeat for v in rule.variables), -reward)
    return Candidate(rule, preference, _bits(verdicts == RIGHT), _bits(verdicts == WRONG))


def _bits(flags: Array) -> int:
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def members(bits: int) -> Iterator[int]:
    """The examples in a set, from the first on."""
    while bits:
        yield (bits & -bits).bit_length() - 1
        bits &= bits - 1


def decision_list(candidates: Iterable[Candidate]) -> list[Candidate]:
    """Next comes the rule that errs least on the examples left, and among those the widest."""
    chosen = []
    left, unclaimed = list(candidates), -1

    def rank(candidate: Candidate) -> tuple[float, int, tuple[float, ...]]:
        right = (candidate.right & unclaimed).bit_count()
        wrong = (candidate.wrong & unclaimed).bit_count()
        return wrong / (right + wrong), -right, candidate.preference

    while left := [candidate for candidate in left if candidate.right & unclaimed]:
        chosen.append(min(left, key=rank))
        unclaimed &= ~(chosen[-1].right | chosen[-1].wrong)
    return _pruned(chosen)


def description_length(rule: Rule) -> float:
    """A rule's symbols, plus a charge for each class, idle variable and constant call."""
    listed = sum(len(variable.token_class.members or ()) for variable in rule.variables)
    idle = len(rule.variables) - len(rule.used_variables)
    constant = sum(not variables_in([call]) for call in rule.calls)
    return rule.size + listed + 2 * idle + constant / 2


def _pruned(chosen: Sequence[Candidate]) -> list[Candidate]:
    """Drop the rules whose examples the later ones would get right as well."""
    unclaimed = [-1]
    for candidate in chosen:
        unclaimed.append(unclaimed[-1] & ~(candidate.right | candidate.wrong))
    kept: list[Candidate] = []
    right_later = 0
    for candidate, left in zip(reversed(chosen), reversed(unclaimed[:-1]), strict=True):
        if candidate.right & left & ~right_later:
            kept.append(candidate)
            right_later = candidate.right | right_later & ~candidate.wrong
    return kept[::-1]

"""A rule on trial: its size, and the examples that it gets right and wrong."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import numpy as np

from ggr_gym.compiled import Array
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.error.trial import RIGHT, WRONG, try_rule
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Item, Variable, variables_in

SHARED = "shared"
"""The class of the tokens that both inputs and outputs have. The data lists it, so it costs 1."""


@dataclass(frozen=True, eq=False)
class Candidate:
    """`right` and `wrong` are the examples that the rule would get so if it came first."""

    rule: Rule
    right: Array
    wrong: Array

    @cached_property
    def size(self) -> float:
        return description_length(self.rule)

    @cached_property
    def preference(self) -> tuple[float, ...]:
        """The least wins, where the data cannot tell rules apart: the shortest, then the widest."""
        variables = self.rule.variables
        narrow = sum(not variable.repeat for variable in variables)
        tokens = sum(isinstance(s, str) for call in self.rule.calls for s in call.argument)
        return self.size, narrow, -len(variables), tokens

    @cached_property
    def right_bits(self) -> int:
        return bits(self.right)

    @cached_property
    def wrong_bits(self) -> int:
        return bits(self.wrong)


def judge(table: Table, rule: Rule) -> Candidate:
    verdicts = try_rule(table, rule)[0].verdicts
    right, wrong = (np.flatnonzero(verdicts == kind).astype(np.int32) for kind in (RIGHT, WRONG))
    return Candidate(rule, right, wrong)


def bits(examples: Array) -> int:
    """A set of examples as an int, for quick tests of overlap."""
    flags = np.zeros(examples.max(initial=0) + 1, dtype=np.bool_)
    flags[examples] = True
    return int.from_bytes(np.packbits(flags, bitorder="little").tobytes(), "little")


def description_length(rule: Rule) -> float:
    """A rule's symbols, plus a charge for what tends to fit by chance."""
    listed = listed_words(rule) + any(v.token_class.name == SHARED for v in rule.variables)
    idle = len(rule.variables) - len(rule.used_variables)
    constant = sum(not variables_in([call]) for call in rule.calls)
    anchors = sum(kind is str for kind, _ in groupby(map(type, rule.pattern)))
    scattered = 3 * max(0, anchors - 1) * (not rule.calls)
    return rule.size + listed + 2 * idle + constant / 2 + scattered + copying_cost(rule.output)


def listed_words(rule: Rule) -> int:
    classes = {variable.token_class for variable in rule.variables}
    return sum(len(each.members or ()) for each in classes if each.name != SHARED)


def copying_cost(right: Sequence[Item]) -> float:
    """Short spans recur in an output by chance, so each copied variable after the first pays."""
    copies = dict.fromkeys(item for item in right if isinstance(item, Variable))
    return sum(2 + 2 * bool(variable.repeat) for variable in list(copies)[1:])

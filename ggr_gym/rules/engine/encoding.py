"""Rules as integer arrays, for compiled code."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN, WORD, Call, Item, TokenClass, Variable, variable_name

# A code is a token's id, `flip(n)` for variable n, or a bracket of a call. The closing bracket
# names the function: CLOSE for T, which is function 0, and `closing(f)` for any.
OPEN, CLOSE = -1, -2
_NAMED = -(2**24)
# The columns of `RuleCode.variables`. POSITION is the first occurrence in the pattern.
SHORTEST, LONGEST, CLASS, POSITION = range(4)
ANY_TOKEN = 0
"""The number of the class `word`."""


class RuleCode(NamedTuple):
    pattern: Array
    output: Array
    variables: Array
    members: Array  # members[class, token id]; a last column stands for all later ids


@jitable
def flip(value: int) -> int:
    """Turn a variable's number into its code, or its code into its number."""
    return -3 - value


@jitable
def is_variable(code: int) -> bool:
    return _NAMED < code < CLOSE


@jitable
def closing(function: int) -> int:
    return _NAMED - function if function else CLOSE


@jitable
def function_of(bracket: int) -> int:
    return 0 if bracket == CLOSE else _NAMED - bracket


def membership(classes: Sequence[TokenClass], table: Table) -> Array:
    return members_of(classes, table.ids)


def members_of(classes: Sequence[TokenClass], ids: Mapping[str, int]) -> Array:
    """The first of the classes must be `word`."""
    members = np.zeros((len(classes), len(ids) + 1), dtype=np.bool_)
    for row, token_class in zip(members, classes, strict=True):
        if token_class.members is None:
            row[[number for token, number in ids.items() if token in token_class]] = True
            row[-1] = token_class == WORD
        else:
            row[[ids[token] for token in token_class.members if token in ids]] = True
    return members


def codes_of(
    items: Iterable[Item], rule: Rule, token_id: Callable[[str], int], functions: Mapping[str, int]
) -> Iterator[int]:
    for item in items:
        if isinstance(item, str):
            yield token_id(item)
        elif isinstance(item, Variable):
            yield flip(rule.variables.index(item))
        else:
            yield OPEN
            yield from codes_of(item.argument, rule, token_id, functions)
            yield closing(functions[item.function])


def variable_rows(rule: Rule, classes: Mapping[TokenClass, int]) -> list[tuple[int, ...]]:
    return [
        (each.shortest, each.longest, classes[each.token_class], rule.pattern.index(each))
        for each in rule.variables
    ]


def encode(rule: Rule, table: Table) -> RuleCode:
    """For a rule that calls only T. Tokens that the table lacks get the id past its vocabulary."""
    return encode_with(rule, table.ids)


def encode_with(rule: Rule, ids: Mapping[str, int]) -> RuleCode:
    classes = list(dict.fromkeys([WORD, *(each.token_class for each in rule.variables)]))
    pattern, output = (
        np.fromiter(codes_of(side, rule, lambda t: ids.get(t, len(ids)), {MAIN: 0}), np.int32)
        for side in (rule.pattern, rule.output)
    )
    variables = variable_rows(rule, {each: number for number, each in enumerate(classes)})
    return RuleCode(
        pattern, output, np.array(variables, np.int32).reshape(-1, 4), members_of(classes, ids)
    )


def decode(code: RuleCode, table: Table, classes: Sequence[TokenClass]) -> Rule:
    """The rule with these codes, which calls only T. A call that is still open is shown closed."""
    variables = [
        Variable(variable_name(number), classes[index], "*+"[shortest] if longest > 1 else "")
        for number, (shortest, longest, index, _) in enumerate(code.variables.tolist())
    ]

    def items(values: Iterator[int]) -> Iterator[Item]:
        for value in values:
            if value == CLOSE:
                return
            if value == OPEN:
                yield Call(tuple(items(values)))
            else:
                yield table.vocabulary[value] if value >= 0 else variables[flip(value)]

    pattern, output = (tuple(items(iter(side.tolist()))) for side in (code.pattern, code.output))
    return Rule(pattern, output)  # type: ignore[arg-type]

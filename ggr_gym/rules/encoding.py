"""Rules as integer arrays, for compiled code."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.compiled import Array, jitable
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Call, Item, Symbol, TokenClass, Variable, variable_name
from ggr_gym.rules.table import Table

# A code is a token's id, one of these brackets of a call, or `flip(n)` for variable n.
OPEN, CLOSE = -1, -2
# The columns of `RuleCode.variables`. POSITION is the first occurrence in the pattern.
SHORTEST, LONGEST, CLASS, POSITION = range(4)


class RuleCode(NamedTuple):
    pattern: Array
    output: Array
    variables: Array
    members: Array  # members[class, token id]


@jitable
def flip(value: int) -> int:
    """Turn a variable's number into its code, or its code into its number."""
    return -3 - value


def membership(classes: Sequence[TokenClass], table: Table) -> Array:
    members = np.ones((len(classes), len(table.vocabulary)), dtype=np.bool_)
    for row, token_class in zip(members, classes, strict=True):
        if token_class.members is not None:
            row[:] = False
            row[[table.ids[token] for token in token_class.members if token in table.ids]] = True
    return members


def encode(rule: Rule, table: Table) -> RuleCode:
    """Tokens that the table lacks all get the one id past its vocabulary."""

    def codes(items: Sequence[Item]) -> Iterator[int]:
        for item in items:
            if isinstance(item, Call):
                yield from (OPEN, *codes(item.argument), CLOSE)
            elif isinstance(item, Variable):
                yield flip(rule.variables.index(item))
            else:
                yield table.ids.get(item, len(table.vocabulary))

    variables = [
        (variable.shortest, variable.longest, number, rule.pattern.index(variable))
        for number, variable in enumerate(rule.variables)
    ]
    return RuleCode(
        np.fromiter(codes(rule.pattern), dtype=np.int32),
        np.fromiter(codes(rule.output), dtype=np.int32),
        np.array(variables, dtype=np.int32).reshape(-1, 4),
        membership([variable.token_class for variable in rule.variables], table),
    )


def decode(code: RuleCode, table: Table, classes: Sequence[TokenClass]) -> Rule:
    """The rule with these codes. A call that is still open is shown closed."""
    variables = [
        Variable(variable_name(number), classes[index], "*+"[shortest] if longest > 1 else "")  # type: ignore[arg-type]
        for number, (shortest, longest, index, _) in enumerate(code.variables.tolist())
    ]

    def symbol(value: int) -> Symbol:
        return table.vocabulary[value] if value >= 0 else variables[flip(value)]

    output: list[Item] = []
    values = iter([*code.output.tolist(), CLOSE])
    for value in values:
        if value == OPEN:
            output.append(Call(tuple(map(symbol, iter(values.__next__, CLOSE)))))
        elif value != CLOSE:
            output.append(symbol(value))
    return Rule(tuple(map(symbol, code.pattern.tolist())), tuple(output))

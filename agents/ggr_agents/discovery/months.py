"""The English names of the months, as rules. A few pairs cannot teach all twelve."""

import re
from functools import cache

from ggr_gym import Grammar, Rule

_NAMES = "january february march april may june july august september october november december"
_NUMBERS = {
    spelling: f"{number:02}"
    for number, name in enumerate(_NAMES.split(), 1)
    for spelling in (name, name[:3])
} | {"sept": "09"}
TO_NUMBERS = """
    Months($x:!letter* $y:letter+ $z:word*) = $x MonthOrWord($y) Months($z)
    Months($x:word*) = $x
    MonthOrWord($x) = Month(Lower($x))
    MonthOrWord($x) = $x
""" + "\n".join(f"Month({' '.join(name)}) = {' '.join(n)}" for name, n in _NUMBERS.items())


def are_named(text: str) -> bool:
    return any(word in _NUMBERS for word in re.findall("[a-z]+", text.lower()))


@cache
def common_knowledge() -> frozenset[Rule]:
    """These rules were not read off the pairs, so a grammar pays only for calling them."""
    return frozenset(Grammar.parse(TO_NUMBERS).rules)

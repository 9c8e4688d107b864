"""A bound on what a partial sum of Err_β leaves out, after Proposition 3.3."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import count

from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Call, Item, Variable


def tail_bound(rule: Rule, beta: float, max_length: int, growth: tuple[float, float]) -> float:
    """Bound the terms with Σ ℓ(aⱼ) > max_length, given ℓ(T(α)) ≤ C · max(1, ℓ(α))^D.

    The paper's (A.4) uses the multiplicities in A for each Āᵢ too, which is too small when an Āᵢ
    repeats a variable. Here each string counts its own.
    """
    scale, degree = growth

    def transduced(symbols: Sequence[Item], length: int) -> float:
        return float(scale * max(1, _longest_instance(symbols, length)) ** degree)

    def distance(length: int) -> float:
        copied = [item for item in rule.output if not isinstance(item, Call)]
        calls = [item.argument for item in rule.output if isinstance(item, Call)]
        right = _longest_instance(copied, length) + sum(transduced(a, length) for a in calls)
        return max(1, transduced(rule.pattern, length), right)

    shortest = sum(variable.shortest for variable in rule.variables)
    free = sum(1 for variable in rule.variables if variable.repeat)
    if not free:
        return 0.0 if shortest <= max_length else math.exp(-beta * shortest) * distance(shortest)

    total = 0.0
    for length in count(max(max_length + 1, shortest)):
        # #Σ^ℓ strings cancel the weight's #Σ^−ℓ, which leaves the ways to share out the length.
        spare = length - shortest
        shares = math.comb(spare + free - 1, free - 1)
        term = math.exp(math.log(shares) - beta * length) * distance(length)
        # No later term grows by more than this ratio, so a geometric series closes the sum.
        ratio = math.exp(-beta) * (spare + free) / (spare + 1) * (1 + 1 / length) ** max(1, degree)
        if ratio < 1 and term / (1 - ratio) <= total / 100:
            return float(total + term / (1 - ratio))
        total += term
    raise AssertionError("unreachable")


def _longest_instance(symbols: Sequence[Item], length: int) -> int:
    occurrences = Counter(symbol for symbol in symbols if isinstance(symbol, Variable))
    tokens = len(symbols) - occurrences.total()
    return tokens + max(occurrences.values(), default=0) * length

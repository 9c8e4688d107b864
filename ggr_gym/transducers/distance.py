"""Err_β between two machines: Σ exp(−(β + log #Σ) ℓ(w)) · dist(T(w), T′(w)), over all inputs w.

This extends the paper's error of a rule.
"""

import math
import random
from collections.abc import Sequence
from itertools import product
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein

from ggr_gym.errors import require_count, require_positive
from ggr_gym.text import Tokens
from ggr_gym.transducers.equivalence import counterexample
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transducers.operations import require_small
from ggr_gym.transducers.weighted import step, step_weight, visits, weigh

DEFAULT_BETA = 0.1
"""Inputs of about 1/β tokens then count. At β = 1, deep states are all but invisible."""


def machine_err(reference: Transducer, other: Transducer, beta: float = DEFAULT_BETA) -> float:
    """Sum the Hamming distance between two machines' outputs over all inputs, exactly.

    The distance counts the steps at which the two write differently, a missing arc included, plus 1
    if they end differently. For complete Mealy machines it bounds Levenshtein's from above.

    Args:
        reference: The machine that is taken to be right.
        other: The machine to judge.
        beta: How fast long inputs lose weight. It must be above 0.

    Returns:
        The sum, weighted as in Err_β.

    Raises:
        WorkLimitError: If the product of the two machines is too large.

    Examples:
        >>> one = Transducer([(0, "a", "x", 0)], start=0)
        >>> other = Transducer([(0, "a", "x", 1), (1, "a", "y", 0)], start=0)
        >>> machine_err(one, other) > machine_err(one, one) == 0
        True
    """
    require_positive("beta", beta)
    alphabet = _alphabet(reference, other)
    per_step = step_weight(len(alphabet), beta)
    pairs = [(reference.start, other.start)]
    number = {pairs[0]: 0}
    targets = []
    costs = []
    for ours, theirs in pairs:
        row = []
        cost = float(reference.halting.get(ours) != other.halting.get(theirs))
        for token in alphabet:
            output, one = step(reference, ours, token)
            echo, another = step(other, theirs, token)
            if output != echo:
                cost += per_step
            if (one, another) not in number:
                number[one, another] = len(pairs)
                pairs.append((one, another))
            row.append(number[one, another])
        targets.append(row)
        costs.append(cost)
        require_small(len(pairs) * len(alphabet), "the product of the two machines")
    first = (reference.initial != other.initial) / -math.expm1(-beta)
    return first + float(visits(np.array(targets, dtype=np.int64), beta) @ costs)


def relative_err(reference: Transducer, other: Transducer, beta: float = DEFAULT_BETA) -> float:
    """Give `machine_err` as a share of that of the best one-state machine.

    Args:
        reference: The machine that is taken to be right.
        other: The machine to judge.
        beta: How fast long inputs lose weight. It must be above 0.

    Returns:
        The ratio. It is 0 only if the machines are equivalent.

    Raises:
        WorkLimitError: If the product of the two machines is too large.

    Examples:
        >>> one = Transducer([(0, "a", "x", 0)], start=0)
        >>> other = Transducer([(0, "a", "x", 1), (1, "a", "y", 0)], start=0)
        >>> round(relative_err(other, one), 6)
        1.0
    """
    if counterexample(other, reference) is None:
        return 0.0
    baseline = weigh(reference, beta).one_state_error() or 1.0
    return max(machine_err(reference, other, beta) / baseline, math.ulp(0))


def levenshtein_err(
    reference: Transducer,
    other: Transducer,
    beta: float = DEFAULT_BETA,
    max_length: int = 60,
    *,
    samples: int = 300,
    seed: int = 0,
) -> float:
    """Sum the edit distance between two machines' outputs, weighted as in Err_β.

    Args:
        reference: The machine that is taken to be right.
        other: The machine to judge.
        beta: How fast long inputs lose weight. It must be above 0.
        max_length: The longest input.
        samples: A length with more inputs than this is estimated from this many.
        seed: Fixes those draws.

    Returns:
        The sum.

    Raises:
        InputError: If an argument is out of range.

    Examples:
        >>> one = Transducer([(0, "a", "x", 0)], start=0)
        >>> levenshtein_err(one, one, max_length=5)
        0.0
    """
    require_positive("beta", beta)
    require_count("max_length", max_length, 0)
    require_count("samples", samples)
    alphabet = _alphabet(reference, other)
    rng = random.Random(seed)
    total = 0.0
    for length in range(max_length + 1 if alphabet else 1):
        if len(alphabet) ** length <= samples:
            inputs: Sequence[Sequence[str]] = list(product(alphabet, repeat=length))
        else:
            inputs = [rng.choices(alphabet, k=length) for _ in range(samples)]
        total += math.exp(-beta * length) * fmean(distance(reference(w), other(w)) for w in inputs)
    return total


def distance(output: Tokens | None, other: Tokens | None) -> int:
    """Levenshtein's. Where only one output exists, its length, and at least 1."""
    return max(Levenshtein.distance(output or (), other or ()), int(output != other))


def _alphabet(reference: Transducer, other: Transducer) -> Tokens:
    return tuple(dict.fromkeys(reference.alphabet + other.alphabet))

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
    """The exact sum under Hamming distance, by one linear solve over the product machine.

    The distance counts the steps at which the two write differently, a missing arc included, plus
    1 if they end differently. For complete Mealy machines it bounds Levenshtein's from above.
    """
    require_positive("beta", beta)
    alphabet = _alphabet(reference, other)
    per_step = step_weight(len(alphabet), beta)
    pairs = [(reference.start, other.start)]
    number, targets, costs = {pairs[0]: 0}, [], []
    for ours, theirs in pairs:
        row, cost = [], float(reference.halting.get(ours) != other.halting.get(theirs))
        for token in alphabet:
            (output, one), (echo, another) = (
                step(reference, ours, token),
                step(other, theirs, token),
            )
            cost += per_step * (output != echo)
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
    """`machine_err` over that of the best one-state machine. It is 0 only for equivalence."""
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
    """The sum up to `max_length`. A length with over `samples` inputs is estimated from as many."""
    require_positive("beta", beta)
    require_count("max_length", max_length, 0)
    require_count("samples", samples)
    alphabet, rng, total = _alphabet(reference, other), random.Random(seed), 0.0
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

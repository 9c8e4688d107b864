"""Floating-point results that are the same on every processor, to the last bit.

Sums, products and quotients are. The exponential, the logarithm and BLAS are not: each processor
has routines of its own, and where two states tie, their last bits would decide an episode.
"""

from decimal import Context, Decimal
from functools import lru_cache

import numpy as np

from ggr_gym.arrays import Array

_EXACT = Context(prec=40)
_KEPT_BITS = 36


@lru_cache(maxsize=4096)
def exp(exponent: float) -> float:
    return float(_EXACT.exp(Decimal(float(exponent))))


def solve(system: Array, wanted: Array) -> Array:
    """The x of `system @ x = wanted`, where each column's diagonal outweighs the rest of it."""
    rows = np.column_stack([system, wanted])
    for pivot in range(len(rows)):
        rows[pivot, pivot:] /= rows[pivot, pivot]
        others = np.flatnonzero(rows[:, pivot])
        others = others[others != pivot]
        rows[others, pivot:] -= rows[others, pivot, None] * rows[pivot, pivot:]
    return rows[:, -1]


def rounded(values: Array) -> Array:
    """To 11 digits, so that values which differ only by rounding errors become equal."""
    fractions, exponents = np.frexp(values)
    return np.asarray(np.ldexp(np.round(np.ldexp(fractions, _KEPT_BITS)), exponents - _KEPT_BITS))

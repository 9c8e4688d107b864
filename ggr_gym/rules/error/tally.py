"""A rule's instances, summed by length Σ ℓ(aⱼ), and the errors that follow from the sums."""

import math

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable

# A tally has a row for each length and these columns.
INSTANCES, DISTANCE, TARGET_LENGTH, UNKNOWN, UNDEFINED = range(5)


def new_tally(max_length: int) -> Array:
    return np.zeros((max_length + 1, 5), dtype=np.float64)


@jitable
def paper_error(tally: Array, beta: float, alphabet_size: int) -> float:
    """Equation (3.5): an instance of length ℓ weighs exp(−(β + log #Σ) ℓ)."""
    decay = beta + math.log(alphabet_size)
    total = 0.0
    for length in range(len(tally)):
        if tally[length, DISTANCE]:
            total += math.exp(-decay * length) * tally[length, DISTANCE]
    return total


@jitable
def relative_error(tally: Array, beta: float) -> float:
    """ρ: the per-length error over that of an empty right side, at most 1."""
    error = empty = 0.0
    shortest = -1  # weights start at 1 there, so that long instances do not underflow
    for length in range(len(tally)):
        if tally[length, INSTANCES]:
            if shortest < 0:
                shortest = length
            weight = math.exp(-beta * (length - shortest)) / tally[length, INSTANCES]
            error += weight * tally[length, DISTANCE]
            empty += weight * tally[length, TARGET_LENGTH]
    if shortest < 0 or error > empty:
        return 1.0
    return error / empty if error else 0.0

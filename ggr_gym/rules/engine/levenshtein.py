"""Levenshtein distance inside compiled code, where rapidfuzz cannot be called."""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable


@jitable
def levenshtein(first: Array, second: Array, positions: Array, carries: Array) -> int:
    """Myers's bit-vector algorithm (1999), over strips of 64 tokens of `first`.

    `positions` is scratch space, a zeroed uint64 for each token id, and is left zeroed. `carries`
    is scratch space at least as long as `second`.
    """
    shared = 0
    while shared < len(first) and shared < len(second) and first[shared] == second[shared]:
        shared += 1
    first, second = first[shared:], second[shared:]
    one = np.uint64(1)
    for column in range(len(second)):
        carries[column] = 1
    for top in range(0, len(first), 64):
        strip = first[top : top + 64]
        for row in range(len(strip)):
            positions[strip[row]] |= one << np.uint64(row)
        last = np.uint64(len(strip) - 1)
        rising = ~np.uint64(0)
        falling = np.uint64(0)
        for column in range(len(second)):
            carry_up, carry_down = np.uint64(carries[column] > 0), np.uint64(carries[column] < 0)
            equal = positions[second[column]]
            vertical = equal | falling
            equal |= carry_down
            horizontal = (((equal & rising) + rising) ^ rising) | equal
            up = falling | ~(horizontal | rising)
            down = rising & horizontal
            carries[column] = np.int64((up >> last) & one) - np.int64((down >> last) & one)
            up, down = (up << one) | carry_up, (down << one) | carry_down
            rising = down | ~(vertical | up)
            falling = up & vertical
        for token in strip:
            positions[token] = 0
    distance = len(first)
    for column in range(len(second)):
        distance += carries[column]
    return distance

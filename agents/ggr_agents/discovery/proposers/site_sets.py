"""Sets of sites as bits, packed in words, so that a condition is tried on all sites at once."""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel


def packed(flags: Array) -> Array:
    """Along the last axis."""
    padding = [(0, 0)] * (flags.ndim - 1) + [(0, -flags.shape[-1] % 64)]
    padded = np.ascontiguousarray(np.pad(flags, padding))
    return np.packbits(padded, axis=-1, bitorder="little").view(np.uint64)


def members(sites: Array) -> list[int]:
    return np.flatnonzero(np.unpackbits(sites.view(np.uint8), bitorder="little")).tolist()


def holds(sets: Array, site: int) -> Array:
    return np.asarray(sets[..., site // 64] >> np.uint64(site % 64) & np.uint64(1), np.bool_)


def count(sets: Array) -> Array:
    return np.asarray(np.bitwise_count(sets).sum(-1, dtype=np.int64))


def shared(rows: Array, sets: Array) -> Array:
    """For each of a few sets, the number of sites that it shares with each of many rows."""
    counts = np.zeros((len(sets), len(rows)), np.int64)
    _count_shared(rows, sets, counts)
    return counts


@kernel
def _count_shared(rows: Array, sets: Array, counts: Array) -> None:
    for number in range(len(sets)):
        for word in range(sets.shape[1]):
            if not sets[number, word]:
                continue
            for row in range(len(rows)):
                bits = sets[number, word] & rows[row, word]
                found = 0
                while bits:  # compiled to one instruction
                    bits = bits & (bits - np.uint64(1))
                    found += 1
                counts[number, row] += found

"""Random numbers for compiled code, and how endless problems are divided among the splits.

A stream is an array that holds the state of a SplitMix64 generator (Steele, Lea and Flood, 2014).
"""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.tasks.task import SPLITS, Split

ENDLESS = 2**31
"""The number of problems in each split of an endless task."""
MAX_DRAWS = 20_000
"""Candidates for one problem, after which a generator gives up."""
Size = int | tuple[int, int]
"""A number, or the smallest and the largest of those that problems are drawn with."""
_BUCKETS = 16


def split_number(split: Split | None) -> int:
    require_choice("split", split, SPLITS)
    return SPLITS.index(split)


def size_range(name: str, size: Size, least: int, most: int) -> tuple[int, int]:
    """The smallest and the largest value that an argument stands for."""
    bounds = size if isinstance(size, tuple | list) else (size, size)
    if len(bounds) != 2:
        raise InputError(f"{name} is a number, or a range such as (4, 8), not {size!r}")
    require_count(name, bounds[0], least, most)
    require_count(name, bounds[1], bounds[0], most)
    return int(bounds[0]), int(bounds[1])


def too_few_problems() -> InputError:
    return InputError(
        f"none of {MAX_DRAWS:,} random problems fits these arguments and this split; "
        "allow larger problems"
    )


@jitable
def scramble(value: int) -> int:
    """A hash of 64 bits."""
    bits = np.uint64(value)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return bits ^ (bits >> np.uint64(31))  # type: ignore[return-value]


@jitable
def mix_hash(so_far: int, value: int) -> int:
    """Add a value to a running hash."""
    return np.int64(scramble(so_far * 31 + value + 1))  # type: ignore[return-value]


@jitable
def mix_all(so_far: int, values: Array) -> int:
    """Add each value of an array to a running hash."""
    for value in values.flat:
        so_far = mix_hash(so_far, value)
    return so_far


@jitable
def split_of(content: int) -> int:
    """The number of the split that a problem with this hash belongs to.

    A generator draws until its problem belongs to the split asked for. Two splits therefore never
    share a problem, however small the problems are.
    """
    bucket = content & (_BUCKETS - 1)
    return bucket if bucket < 3 else 0


@jitable
def seed(stream: Array, split: int, index: int) -> None:
    stream[0] = scramble(mix_hash(split, index))


@jitable
def size_of(problem: int, sizes: tuple[int, int]) -> int:
    """One of a range. It takes nothing from the problem's stream."""
    return sizes[0] + (mix_hash(0, problem) & (ENDLESS - 1)) % (sizes[1] - sizes[0] + 1)


@jitable
def next_bits(streams: Array, row: int) -> int:
    streams[row] += np.uint64(0x9E3779B97F4A7C15)
    return scramble(streams[row])


@jitable
def integer(stream: Array, count: int) -> int:
    """A whole number from 0 to count − 1."""
    return (np.int64(next_bits(stream, 0) >> np.uint64(33)) * count) >> 31  # type: ignore[return-value]


@jitable
def between(stream: Array, least: int, most: int) -> int:
    return least + integer(stream, most - least + 1)


@jitable
def fraction(stream: Array) -> float:
    """A number above 0 and below 1."""
    return (integer(stream, 1 << 30) + 0.5) / (1 << 30)


@jitable
def happens(stream: Array, probability: float) -> bool:
    return integer(stream, 1 << 30) < probability * (1 << 30)


@jitable
def shuffle(stream: Array, values: Array) -> None:
    for last in range(len(values) - 1, 0, -1):
        other = integer(stream, last + 1)
        values[last], values[other] = values[other], values[last]

"""Random DFAs and their strings, as in Abbadingo One (Lang, Pearlmutter and Price 1998).

A string is known by its code: a 1 and then its letters, as a binary number.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.core.rng import Size
from ggr_gym.envs.core.threads import ThreadedSource
from ggr_gym.errors import require_count
from ggr_gym.tasks.task import Split

LETTERS = 2
HELD_OUT = 1800
_USUAL_STATES, _USUAL_STRINGS = 32, 607
_GROWTH = math.log2(1521 / 607)  # so that 64 states get Abbadingo's sparsest sample
_DEPTHS = np.array([0, *(round(2 * math.log2(states)) - 2 for states in range(1, 129))])
ACCEPTS = LETTERS
"""The column of a target that follows its arcs."""


class Problems(NamedTuple):
    """By slot."""

    targets: Array
    strings: Array
    labels: Array
    is_shown: Array  # by code
    streams: Array  # from which the held-out strings are drawn


class RandomAcceptors(ThreadedSource):
    def __init__(self, size: int, split: Split, states: Size, strings: int | None) -> None:
        super().__init__(size)
        sizes = rng.size_range("states", states, 4, 128)
        largest = sizes[1]
        if strings is None:
            strings = round(_USUAL_STRINGS * (largest / _USUAL_STATES) ** _GROWTH)
        self.longest = int(_DEPTHS[largest]) + 5
        self.most_states = 5 * largest // 4
        codes = 2 ** (self.longest + 1)
        require_count("strings", strings, 2, min(codes // 2, 20_000))
        self.problems = Problems(
            np.zeros((size, self.most_states, LETTERS + 1), np.int64),
            np.zeros((size, strings, self.longest), np.int8),
            np.zeros((size, strings), np.int8),
            np.zeros((size, codes), np.bool_),
            np.zeros((size, 1), np.uint64),
        )
        self.make = _generate
        self.shared = self.problems, rng.split_number(split), sizes
        self.scratches = [np.zeros((self.most_states, 3), np.int64)]


@kernel
def _generate(
    generated: Problems,
    split: int,
    sizes: tuple[int, int],
    walk: Array,
    slots: Array,
    problems: Array,
) -> bool:
    for index, slot in enumerate(slots):
        stream = generated.streams[slot]
        rng.seed(stream, split, problems[index])
        states = rng.size_of(problems[index], sizes)
        target = generated.targets[slot, : 5 * states // 4]
        if not _draw_target(stream, target, walk, split, _DEPTHS[states]):
            return False
        is_shown = generated.is_shown[slot]
        is_shown.fill(False)
        for number in range(generated.strings.shape[1]):
            code = new_code(stream, is_shown)
            is_shown[code] = True
            spell(code, generated.strings[slot, number])
            generated.labels[slot, number] = label_of(
                generated.targets[slot], generated.strings[slot, number]
            )
    return True


@jitable
def _draw_target(stream: Array, target: Array, walk: Array, split: int, depth: int) -> bool:
    for _ in range(rng.MAX_DRAWS):
        for state in range(len(target)):
            for letter in range(LETTERS):
                target[state, letter] = rng.integer(stream, len(target))
            target[state, ACCEPTS] = rng.integer(stream, 2)
        if _is_wanted(target, walk, split, depth):
            return True
    return False


@jitable
def _is_wanted(target: Array, walk: Array, split: int, depth: int) -> bool:
    """States are numbered as a walk finds them, so that renaming them changes no split."""
    order, numbers, depths = walk[:, 0], walk[:, 1], walk[:, 2]
    for state in range(len(target)):
        numbers[state] = -1
    order[0] = numbers[0] = depths[0] = 0
    found = 1
    content = accepting = place = 0
    while place < found:
        for letter in range(LETTERS):
            reached = target[order[place], letter]
            if numbers[reached] < 0:
                numbers[reached] = found
                order[found] = reached
                depths[found] = depths[place] + 1
                found += 1
            content = rng.mix_hash(content, numbers[reached])
        content = rng.mix_hash(content, target[order[place], ACCEPTS])
        accepting += target[order[place], ACCEPTS]
        place += 1
    is_deep = depths[found - 1] == depth
    return is_deep and 0 < accepting < found and rng.split_of(content) == split


@jitable
def new_code(stream: Array, is_shown: Array) -> int:
    while True:
        code = rng.between(stream, 1, len(is_shown) - 1)
        if not is_shown[code]:
            return code


@jitable
def spell(code: int, string: Array) -> None:
    for place in range(len(string)):
        string[place] = 1 + (code & 1) if code > 1 else 0
        code >>= 1


@jitable
def label_of(target: Array, string: Array) -> int:
    state = 0
    for letter in string:
        if letter:
            state = target[state, letter - 1]
    return int(target[state, ACCEPTS])

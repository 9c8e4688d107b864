"""Random cascades whose rules feed and block one another, with none to spare."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.compilation.kernels import copy, jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.core.rng import Size
from ggr_gym.envs.core.threads import ThreadedSource
from ggr_gym.errors import require_count
from ggr_gym.tasks.task import Split

ALPHABET = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
LONGEST = 3
"""The most letters on a side of a rule."""
_SHORTEST_INPUT, _LONGEST_INPUT = 2, 6
_INTERACTING = 0.5
_DELETING = 0.1
_DRAWS_OF_A_RULE = 50


class Problems(NamedTuple):
    """By slot, but for `letters` and `sizes`."""

    inputs: Array
    outputs: Array
    rules: Array
    counts: Array  # of the rules
    streams: Array  # from which the held-out words are drawn
    letters: int
    sizes: tuple[int, int]


def new_problems(count: int, pairs: int, rules: Size, letters: int, width: int) -> Problems:
    require_count("pairs", pairs, 2, 200)
    sizes = rng.size_range("rules", rules, 1, 50)
    require_count("letters", letters, 3, len(ALPHABET))
    require_count("width", width, _LONGEST_INPUT + LONGEST, 64)
    return Problems(
        np.zeros((count, pairs, width), np.int16),
        np.zeros((count, pairs, width), np.int16),
        np.zeros((count, sizes[1], 2), np.int64),
        np.full(count, sizes[1]),
        np.zeros((count, 1), np.uint64),
        int(letters),
        sizes,
    )


class RandomCascades(ThreadedSource):
    alphabet = ALPHABET

    def __init__(self, size: int, split: Split, problems: Problems) -> None:
        super().__init__(size)
        self.problems = problems
        self.make = _generate
        self.shared = problems, rng.split_number(split)
        self.scratches = [np.zeros((2, problems.inputs.shape[2]), np.int16)]


@kernel
def _generate(
    generated: Problems, split: int, scratch: Array, slots: Array, problems: Array
) -> bool:
    for index, slot in enumerate(slots):
        rng.seed(generated.streams[slot], split, problems[index])
        generated.counts[slot] = rng.size_of(problems[index], generated.sizes)
        draws = 1
        while not _draw(generated, slot, scratch, split):
            draws += 1
            if draws > rng.MAX_DRAWS:
                return False
    return True


@jitable
def _draw(generated: Problems, slot: int, scratch: Array, split: int) -> bool:
    """One try at a problem. Returns whether it is of this split, and needs each of its rules.

    Each rule takes its source from the words as the earlier rules have left them, so it always
    applies.
    """
    stream = generated.streams[slot]
    inputs = generated.inputs[slot]
    outputs = generated.outputs[slot]
    content = 0
    for index in range(len(inputs)):
        draw_word(stream, generated.letters, inputs[index])
        content = rng.mix_hash(content, words.gram_at(inputs[index], 0, words.LONGEST_GRAM))
    if rng.split_of(content) != split:
        return False
    copy(inputs, outputs)
    rules = generated.rules[slot, : generated.counts[slot]]
    for number in range(len(rules)):
        interacts = number > 0 and rng.happens(stream, _INTERACTING)
        source = _draw_source(stream, inputs, outputs, interacts)
        target = 0
        if not rng.happens(stream, _DELETING):
            for _ in range(rng.between(stream, 1, LONGEST)):
                target = target << words.BITS | rng.between(stream, 1, generated.letters)
        if not (source and words.rewrite(outputs, source, target, scratch[0])):
            return False
        rules[number, 0] = source
        rules[number, 1] = target
    for number in range(len(rules)):
        if _is_spare(inputs, outputs, rules, number, scratch):
            return False
    return True


@jitable
def draw_word(stream: Array, letters: int, word: Array) -> None:
    length = rng.between(stream, _SHORTEST_INPUT, _LONGEST_INPUT)
    for place in range(len(word)):
        word[place] = rng.between(stream, 1, letters) if place < length else 0


@jitable
def _draw_source(stream: Array, inputs: Array, current: Array, interacts: bool) -> int:
    """A part of some word, or 0. If it `interacts`, earlier rules have made or spoilt a site."""
    for _ in range(_DRAWS_OF_A_RULE):
        word = current[rng.integer(stream, len(current))]
        size = rng.between(stream, 1, LONGEST)
        places = words.length_of(word) - size + 1
        if places > 0:
            source = words.gram_at(word, rng.integer(stream, places), size)
            if not interacts or _sites(current, source) != _sites(inputs, source):
                return source
    return 0


@jitable
def _sites(rows: Array, gram: int) -> int:
    size = words.size_of(gram)
    count = 0
    for index in range(len(rows)):
        for start in range(words.length_of(rows[index]) - size + 1):
            if words.gram_at(rows[index], start, size) == gram:
                count += 1
    return count


@jitable
def _is_spare(inputs: Array, outputs: Array, rules: Array, left_out: int, scratch: Array) -> bool:
    word = scratch[1:2]
    for index in range(len(inputs)):
        copy(inputs[index], word)
        for number in range(len(rules)):
            if number != left_out:
                words.rewrite(word, rules[number, 0], rules[number, 1], scratch[0])
        if not are_equal(word[0], outputs[index]):
            return False
    return True


@jitable
def are_equal(word: Array, other: Array) -> bool:
    for place in range(len(word)):  # noqa: SIM110
        if word[place] != other[place]:
            return False
    return True

"""Simulated annealing over a whole cascade, to mend what the beam has found.

A beam never takes a rule back, and with many pairs an early mistake is its usual failure. Here any
rule may be replaced, moved or dropped. The cascade stands in a row of slots, of which half or more
are empty, so that a rule can be put in without moving the others.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.compilation.kernels import are_equal, copy, jitable, kernel
from ggr_gym.envs.core import rng

STRETCH = 500
"""The revisions of one call of `anneal`."""
_PRICE_OF_A_RULE = 2  # edits
_HOPE = 3  # edits that the words not yet tried may still save
_DROPPING, _MOVING, _KEEPING_A_SIDE = 0.03, 0.1, 0.3  # chances of a revision
_SPARE_RULES = 32


class Chain(NamedTuple):
    slots: Array  # the two sides of each rule. An empty slot has no source.
    tried: Array
    stages: Array  # by pair and slot, the word as it reaches that slot. One more is its result.
    outputs: Array
    edits: Array  # of each result
    scratch: Array  # two words
    distances: Array
    stream: Array
    max_rules: int
    longest: int


def new_chain(ends: Array, rules: list[tuple[int, int]], max_rules: int, longest: int) -> Chain:
    _, pairs, width = ends.shape
    max_rules = min(max_rules, len(rules) + _SPARE_RULES)
    slots = np.zeros((2 * max_rules + 1, 2), np.int64)
    for number, rule in enumerate(rules):
        slots[1 + number * 2 * max_rules // len(rules)] = rule
    stages = np.zeros((pairs, len(slots) + 1, width), np.int16)
    stages[:, 0] = ends[0]
    chain = Chain(
        slots,
        slots.copy(),
        stages,
        ends[1],
        np.zeros(pairs, np.int64),
        np.zeros((2, width), np.int16),
        np.zeros((width + 1, width + 1), np.int32),
        np.zeros(1, np.uint64),
        max_rules,
        longest,
    )
    _follow(chain, 0)
    return chain


def rules_of(chain: Chain) -> list[tuple[int, int]]:
    return [(source, target) for source, target in chain.slots.tolist() if source]


@kernel
def anneal(chain: Chain, temperature: float) -> None:
    """It stops early if every pair fits."""
    for _ in range(STRETCH):
        if not chain.edits.any():
            return
        copy(chain.slots, chain.tried)
        pair = _draw_wrong_pair(chain)
        first, last = _revise(chain, pair)
        count = _count_rules(chain.tried)
        if count > chain.max_rules or are_equal(chain.slots, chain.tried):
            continue
        allowed = -temperature * math.log(rng.fraction(chain.stream))
        allowed -= _PRICE_OF_A_RULE * (count - _count_rules(chain.slots))
        if _is_within(chain, pair, first, last, allowed):
            copy(chain.tried, chain.slots)
            _follow(chain, first)


@jitable
def _draw_wrong_pair(chain: Chain) -> int:
    pair = rng.integer(chain.stream, len(chain.edits))
    while not chain.edits[pair]:
        pair = (pair + 1) % len(chain.edits)
    return pair


@jitable
def _count_rules(slots: Array) -> int:
    count = 0
    for slot in range(len(slots)):
        if slots[slot, 0]:
            count += 1
    return count


@jitable
def _revise(chain: Chain, pair: int) -> tuple[int, int]:
    """Change `chain.tried`. Returns the first and the last slot that differ."""
    stream, tried = chain.stream, chain.tried
    slot = rng.integer(stream, len(tried))
    if rng.happens(stream, _DROPPING):
        tried[slot].fill(0)
    elif rng.happens(stream, _MOVING):
        other = rng.integer(stream, len(tried))
        copy(chain.slots[slot], tried[other])
        copy(chain.slots[other], tried[slot])
        return min(slot, other), max(slot, other)
    else:
        _draw_rule(chain, pair, slot)
    return slot, slot


@jitable
def _draw_rule(chain: Chain, pair: int, slot: int) -> None:
    """From a part of a word as it reaches the slot, to a part of its output near the same place."""
    stream, rule = chain.stream, chain.tried[slot]
    word, wanted = chain.stages[pair, slot], chain.outputs[pair]
    length, wanted_length = words.length_of(word), words.length_of(wanted)
    if not length:
        return
    start = rng.integer(stream, length)
    size = min(rng.between(stream, 1, chain.longest), length - start)
    place = start * wanted_length // length + rng.between(stream, -2, 2)
    place = min(max(place, 0), wanted_length)
    written = min(rng.between(stream, 0, chain.longest), wanted_length - place)
    is_used = rule[0] != 0
    if not (is_used and rng.happens(stream, _KEEPING_A_SIDE)):
        rule[0] = words.gram_at(word, start, size)
    if not (is_used and rng.happens(stream, _KEEPING_A_SIDE)):
        rule[1] = words.gram_at(wanted, place, written)


@jitable
def _is_within(chain: Chain, first_pair: int, first: int, last: int, allowed: float) -> bool:
    """Whether the tried cascade adds no more edits than are allowed. It gives up early."""
    pairs, word = len(chain.edits), chain.scratch[0]
    change = 0
    for turn in range(pairs):
        pair = (first_pair + turn) % pairs
        copy(chain.stages[pair, first], word)
        _apply(chain, chain.tried[first : last + 1])
        if not are_equal(word, chain.stages[pair, last + 1]):
            _apply(chain, chain.tried[last + 1 :])
            change += _edits(chain, word, pair) - chain.edits[pair]
            if change > max(allowed, 0) + _HOPE * (1 - turn / pairs):
                return False
    return change <= allowed


@kernel
def _follow(chain: Chain, first: int) -> None:
    """Bring the stages and the edits up to date, from this slot on."""
    word = chain.scratch[0]
    for pair in range(len(chain.edits)):
        copy(chain.stages[pair, first], word)
        for slot in range(first, len(chain.slots)):
            _apply(chain, chain.slots[slot : slot + 1])
            copy(word, chain.stages[pair, slot + 1])
        chain.edits[pair] = _edits(chain, word, pair)


@jitable
def _apply(chain: Chain, slots: Array) -> None:
    """To the first word of the scratch space."""
    for slot in range(len(slots)):
        if slots[slot, 0]:
            words.rewrite(chain.scratch[:1], slots[slot, 0], slots[slot, 1], chain.scratch[1])


@jitable
def _edits(chain: Chain, word: Array, pair: int) -> int:
    wanted = chain.outputs[pair]
    ours, theirs = word[: words.length_of(word)], wanted[: words.length_of(wanted)]
    return words.compare(ours, theirs, chain.distances)[0]

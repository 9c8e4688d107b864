"""How often each piece fills each slot, by Gibbs sampling of one derivation for each pair.

A pair's derivation is drawn given those of all the others. So the pairs come to share pieces, and
a piece that no derivation needs in the end is not counted at all.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ggr_agents.discovery.synchronous.forests import Edge, Forest
from ggr_agents.discovery.synchronous.pieces import Piece, are_wrappers
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Int32, Record, Records, records
from ggr_gym.rules.engine.smoothing import TOP
from ggr_gym.rules.engine.table import MISSING

# Fewer sweeps leave equivalent ways of bracketing a phrase side by side, and blur the slots.
_SHARPNESS = (1.0,) * 30 + (3.0,) * 2  # of each sweep. The last ones settle on likely derivations.
_BACKOFF = 5.0  # uses that each slot shares out by how common the pieces are anywhere
_PRIOR, _PRIOR_PER_SYMBOL = 0.01, 0.3  # uses that a piece has for nothing


class Choice(Record):
    """What the present derivation does at a node."""

    slot: Int32  # that the node fills, or MISSING if the derivation does not pass through it
    piece: Int32  # that fills it
    chance: float  # a uniform number, for the next draw


class Counts(NamedTuple):
    in_slots: Array
    """For each slot and piece."""
    of_slots: Array
    of_pieces: Array
    """With the prior. The last is their total."""
    first_slot: Array
    """Of each piece. Those of its other variables follow."""


def count_fillers(
    pieces: Records[Piece],
    forest: Forest,
    trees: Array,
    rng: np.random.Generator,
    check_time: Callable[[], None],
) -> Counts:
    """Each row of `trees` has the first node of a pair's forest, and its root."""
    slots = TOP + 1 + np.cumsum([0, *pieces["variables"]])
    prior = _PRIOR * _PRIOR_PER_SYMBOL ** pieces["length"]
    in_slots = np.zeros((slots[-1], len(pieces)), np.int32)
    counts = Counts(in_slots, np.zeros(slots[-1]), np.append(prior, 1.0), slots)
    choices = records(Choice, forest.usage[0].nodes)
    choices["slot"] = MISSING
    inside = np.zeros(forest.usage[0].edges)
    _start(forest, trees, counts, np.where(are_wrappers(pieces), np.inf, pieces["length"]), choices)
    for sharpness in _SHARPNESS:
        check_time()
        choices["chance"] = rng.random(len(choices))
        _sweep(forest, trees, counts, sharpness, choices, inside)
    return counts


@kernel
def _start(
    forest: Forest, trees: Array, counts: Counts, priorities: Array, choices: Records[Choice]
) -> None:
    """With derivations whose wrappers are as wide, and whose other pieces as long, as they can be.

    T($x .) = T($x) could as well wrap the last word as the sentence, and would hide that word from
    its slot. Once most pairs agree on one of the two, sampling cannot undo it.
    """
    for index in range(len(trees)):
        first, root = trees[index, 0], trees[index, 1]
        choices[root].slot = TOP
        for number in range(root, first - 1, -1):
            if choices[number].slot == MISSING:
                continue
            chosen = forest.nodes[number].edges
            for edge in range(chosen, forest.nodes[number].edges_end):
                if priorities[forest.edges[edge].piece] > priorities[forest.edges[chosen].piece]:
                    chosen = edge
            _choose(forest, counts, choices, number, chosen)
        _count(counts, choices[first : root + 1], 1)


@kernel
def _sweep(
    forest: Forest,
    trees: Array,
    counts: Counts,
    sharpness: float,
    choices: Records[Choice],
    inside: Array,
) -> None:
    for index in range(len(trees)):
        first, root = trees[index, 0], trees[index, 1]
        _count(counts, choices[first : root + 1], -1)
        for number in range(first, root + 1):
            choices[number].slot = MISSING
            node = forest.nodes[number]
            for edge in range(node.edges, node.edges_end if node.is_used else node.edges):
                inside[edge] = _inside(forest, counts, sharpness, inside, forest.edges[edge])
        choices[root].slot = TOP
        for number in range(root, first - 1, -1):
            if choices[number].slot != MISSING:
                _draw(forest, counts, sharpness, inside, choices, number)
        _count(counts, choices[first : root + 1], 1)


@jitable
def _count(counts: Counts, choices: Records[Choice], change: int) -> None:
    for index in range(len(choices)):
        choice = choices[index]
        if choice.slot != MISSING:
            counts.in_slots[choice.slot, choice.piece] += change
            counts.of_slots[choice.slot] += change
            counts.of_pieces[choice.piece] += change
            counts.of_pieces[-1] += change


@jitable
def _log_chance(counts: Counts, slot: int, piece: int) -> float:
    anywhere = max(counts.of_pieces[piece], 1e-100) / counts.of_pieces[-1]
    uses = counts.in_slots[slot, piece] + _BACKOFF * anywhere
    return math.log(uses / (counts.of_slots[slot] + _BACKOFF))


@jitable
def _inside(forest: Forest, counts: Counts, sharpness: float, inside: Array, edge: Edge) -> float:
    """The logarithm of the mass of all derivations below an edge."""
    total = 0.0
    first_slot = counts.first_slot[edge.piece]
    for slot in range(first_slot, counts.first_slot[edge.piece + 1]):
        child = forest.children[edge.children + slot - first_slot]
        total += _node_mass(forest, counts, sharpness, inside, slot, child)
    return total


@jitable
def _node_mass(
    forest: Forest, counts: Counts, sharpness: float, inside: Array, slot: int, node: int
) -> float:
    total = -math.inf
    for edge in range(forest.nodes[node].edges, forest.nodes[node].edges_end):
        mass = inside[edge] + sharpness * _log_chance(counts, slot, forest.edges[edge].piece)
        total = np.logaddexp(total, mass)
    return total


@jitable
def _draw(
    forest: Forest,
    counts: Counts,
    sharpness: float,
    inside: Array,
    choices: Records[Choice],
    node: int,
) -> None:
    choice = choices[node]
    total = _node_mass(forest, counts, sharpness, inside, choice.slot, node)
    left = choice.chance
    chosen = forest.nodes[node].edges
    while chosen + 1 < forest.nodes[node].edges_end:
        chance = _log_chance(counts, choice.slot, forest.edges[chosen].piece)
        left -= math.exp(inside[chosen] + sharpness * chance - total)
        if left <= 0:
            break
        chosen += 1
    _choose(forest, counts, choices, node, chosen)


@jitable
def _choose(
    forest: Forest, counts: Counts, choices: Records[Choice], node: int, chosen: int
) -> None:
    """Take one of a node's edges, and tell its children which slots they fill."""
    edge = forest.edges[chosen]
    choices[node].piece = edge.piece
    first_slot = counts.first_slot[edge.piece]
    for slot in range(first_slot, counts.first_slot[edge.piece + 1]):
        choices[forest.children[edge.children + slot - first_slot]].slot = slot

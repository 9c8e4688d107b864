"""A knowledge base of implications with a given number of proofs of each length."""

import math
from functools import cache

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import bit_count, jitable, kernel
from ggr_gym.compilation.records import Record, Records, records
from ggr_gym.errors import WorkLimitError, require_count
from ggr_gym.logic.formulas import ALL, Formula, KnowledgeBase

PAPER_CONSTANTS = 70
PAPER_COUNTS = (82, 75, 63, 60, 51, 54, 41, 42, 35, 28)
"""Proofs of length 1 to 10 in Boritchev's corpus, whose premises are not published."""

_RESTARTS, _SWEEPS, _MOVES_PER_SWEEP = 50, 2000, 300
_HOT, _COLD = 1.0, 0.2


class _Constant(Record):
    first_edge: int  # of those that leave it, or −1
    is_used: bool  # some premise names it


@cache
def fit_corpus(
    constants: int = PAPER_CONSTANTS, counts: tuple[int, ...] = PAPER_COUNTS, seed: int = 0
) -> KnowledgeBase:
    """`counts[k − 1]` hypotheses get a smallest proof of length k, and no constant is idle.

    Simulated annealing rewires one premise at a time, keeping the graph acyclic.
    """
    require_count("constants", constants, 2)
    require_count("the number of counts", len(counts), 1, constants - 1)
    rng = np.random.RandomState(seed)  # the one generator whose stream NumPy keeps fixed
    wanted = np.array([*counts, 0])
    nodes = records(_Constant, constants)
    # For each constant and each k, a bit for every constant that is at most k steps on.
    within = np.zeros((constants, len(wanted) + 1, math.ceil(constants / 64)), np.int64)
    for _ in range(_RESTARTS):
        # A row is a source, a higher-numbered target, and scratch space.
        edges = np.array([[*sorted(rng.permutation(constants)[:2]), 0] for _ in range(counts[0])])
        for temperature in np.geomspace(_HOT, _COLD, _SWEEPS):
            _renumber(edges, rng.rand(constants))
            draws = rng.rand(_MOVES_PER_SWEEP, 4)
            if not _sweep(edges, wanted, nodes, within, temperature, draws):
                names = [f"X{number + 1}" for number in range(constants)]
                renamed = rng.permutation(constants)[edges[:, :2]]
                return KnowledgeBase([Formula(ALL, names[a], names[b]) for a, b in renamed], names)
    raise WorkLimitError(f"found no corpus of {constants} constants with {counts}; change them")


def _renumber(edges: Array, ranks: Array) -> None:
    """The same graph in another topological order, which allows other rewirings."""
    rank = ranks.tolist()
    for source, target, _ in sorted(edges.tolist()):
        rank[target] = max(rank[target], rank[source] + 0.03)
    edges[:, :2] = np.argsort(np.argsort(rank, kind="stable"))[edges[:, :2]]


@kernel
def _sweep(
    edges: Array,
    wanted: Array,
    nodes: Records[_Constant],
    within: Array,
    temperature: float,
    draws: Array,
) -> int:
    """Try to move one end of an edge for each row of draws. Returns the cost reached."""
    cost = _cost(edges, wanted, nodes, within)
    for draw in draws:
        edge = edges[int(draw[0] * len(edges))]
        source, target = edge[0], edge[1]
        kept = edge[int(2 * draw[1])]
        end = int(draw[2] * len(nodes))
        if cost and kept != end:
            edge[0] = min(kept, end)
            edge[1] = max(kept, end)
            changed = _cost(edges, wanted, nodes, within)
            if changed - cost <= -temperature * math.log(1 - draw[3]):
                cost = changed
            else:
                edge[0], edge[1] = source, target
    return cost


@jitable
def _cost(edges: Array, wanted: Array, nodes: Records[_Constant], within: Array) -> int:
    """The distance from the wanted counts, plus idle constants.

    Edges point to higher numbers, so one pass from the last constant finds what each reaches within
    k steps. Those that it reaches in k + 1 steps and not in k have a proof of that length.
    """
    for node in nodes:
        node.first_edge = -1
        node.is_used = False
    for index in range(len(edges)):  # chain each constant's edges through the third column
        source, target = nodes[edges[index, 0]], nodes[edges[index, 1]]
        edges[index, 2] = source.first_edge
        source.first_edge = index
        source.is_used = target.is_used = True
    cost = 0
    for number in range(len(nodes) - 1, -1, -1):
        node = nodes[number]
        index = nodes[number].first_edge
        if not node.is_used:
            cost += 2
        own = within[number]
        own.fill(0)
        for length in range(len(wanted) + 1):
            own[length, number >> 6] = 1 << (number & 63)
        while index >= 0:
            further = within[edges[index, 1]]
            index = edges[index, 2]
            for length in range(len(wanted)):
                for word in range(own.shape[1]):
                    own[length + 1, word] |= further[length, word]
    for length in range(len(wanted)):
        found = 0
        for own in within:
            for word in range(own.shape[1]):
                found += bit_count(own[length + 1, word] ^ own[length, word])
        cost += abs(found - wanted[length])
    return cost

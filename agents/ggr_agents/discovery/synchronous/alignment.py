"""Which words go with which output tokens, by IBM model 1 both ways (Brown et al. 1993)."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel

NOTHING = 0
"""The number of the empty token, which is the source of whatever no other token accounts for."""
_ITERATIONS = 8
_SMOOTHING = 10.0  # added to each source's count, or a rare word would claim all that it meets
_LEAST_CHANCE = 1e-4


class Lexicon(NamedTuple):
    """The cost in nats of each token, given each token of the other side as its source."""

    of_outputs: Array
    of_inputs: Array


def align(tokens: Array, bounds: Array, is_mark: Array) -> Lexicon:
    """Each pair has three bounds: its start, the start of its output, and its end."""
    inputs = np.ascontiguousarray(bounds[:, :2])
    outputs = np.ascontiguousarray(bounds[:, 1:])
    never = np.zeros_like(is_mark)
    return Lexicon(
        _costs(tokens, inputs, never, outputs, is_mark),
        _costs(tokens, outputs, is_mark, inputs, never),
    )


def _costs(
    tokens: Array, sources: Array, is_no_source: Array, targets: Array, is_free: Array
) -> Array:
    chances = np.ones((len(is_free), len(is_free)), np.float32)
    chances[is_no_source] = 0
    for _ in range(_ITERATIONS):
        counts = np.zeros_like(chances)
        _expect(tokens, sources, targets, chances, counts)
        counts[:, is_free] = 0
        chances = counts / (counts.sum(axis=1, keepdims=True) + _SMOOTHING)
    costs = -np.log(np.maximum(chances, _LEAST_CHANCE))
    costs[:, is_free] = 0
    return costs


@kernel
def _expect(tokens: Array, sources: Array, targets: Array, chances: Array, counts: Array) -> None:
    for pair in range(len(sources)):
        candidates = tokens[sources[pair, 0] : sources[pair, 1]]
        for target in tokens[targets[pair, 0] : targets[pair, 1]]:
            total = chances[NOTHING, target] + 1e-30
            for source in candidates:
                total += chances[source, target]
            counts[NOTHING, target] += chances[NOTHING, target] / total
            for source in candidates:
                counts[source, target] += chances[source, target] / total


@jitable
def lexical_cost(lexicon: Lexicon, text: Array, output: Array) -> float:
    """Each token is charged to its best source. Variables, which are negative, are free."""
    return _side_cost(lexicon.of_outputs, text, output) + _side_cost(
        lexicon.of_inputs, output, text
    )


@jitable
def _side_cost(costs: Array, sources: Array, targets: Array) -> float:
    total = 0.0
    for target in targets:
        if target >= 0 and costs[NOTHING, target] > 0:
            cost = costs[NOTHING, target]
            for source in sources:
                if source >= 0:
                    cost = min(cost, costs[source, target])
            total += cost
    return total

"""Theorem premises by hand: spend the budget on the candidates with the best sum of measures."""

from collections.abc import Mapping
from functools import partial

import numpy as np

from ggr_agents.baselines.common import Arguments, best_legal
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, ObservationBatch
from ggr_gym.theorems.evidence import HINTS, STRUCTURE

Weights = Mapping[str, float]
NEIGHBOURS: Weights = {"neighbours": 1, "similarity": 0.01}
BAYES: Weights = {"bayes": 1, "similarity": 0.01}
BLEND: Weights = {
    **dict.fromkeys(["neighbours", "similarity"], 1),
    **dict.fromkeys(["symbols_shared", "symbols_voted", "recent_uses"], 0.5),
    **dict.fromkeys(["age", "size"], -0.5),
}
"""The best of a few sums that were tried on Mizar's theorems outside the random test tenth."""


def scripted(arguments: Arguments) -> Actor:
    return partial(_best, NEIGHBOURS)


def search(arguments: Arguments) -> Actor:
    return counts_as_search(partial(_best, BLEND))


def merits(weights: Weights, observation: ObservationBatch) -> Array:
    tables: list[tuple[str, tuple[str, ...]]] = [("structure", STRUCTURE)]
    if "hints" in observation:
        tables.append(("hints", HINTS))
    sums = (observation[key] @ [weights.get(name, 0) for name in names] for key, names in tables)
    return np.asarray(sum(sums))


def _best(weights: Weights, observation: ObservationBatch, mask: Array) -> Array:
    """It submits only when nothing is left to pick."""
    scores = np.pad(merits(weights, observation), [(0, 0), (1, 0)], constant_values=-1e9)
    return best_legal(scores, mask)

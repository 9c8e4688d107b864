"""The small network that says how promising each of some rival states is."""

from collections.abc import Callable

import numpy as np

from ggr_agents.solvers.layers import GAIN, Layers, Values, Weights
from ggr_gym.arrays import Array

Ranking = Callable[[Array], Array]
"""From the counts of each rival to its score. The highest is the most promising."""


def ranking_by(weights: Weights) -> Ranking:
    layers = Layers(weights)
    return lambda counts: np.asarray(learned_scores(layers, inputs_of(counts)))


def inputs_of(counts: Array) -> Array:
    """Each count, and by how much it passes the least among the rivals."""
    excess = np.minimum((counts - counts.min(axis=0)) / 4, 4)
    return np.hstack([np.log1p(counts) / 2, excess], dtype=np.float32)


def learned_scores(layers: Layers, inputs: Values) -> Values:
    hidden = layers.hidden("hidden", inputs)
    return GAIN * layers.linear("score", layers.join(hidden, inputs), 1)[..., 0]

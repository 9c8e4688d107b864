"""Aggregates over tasks and seeds, after Agarwal et al., "Deep reinforcement learning at the edge
of the statistical precipice" (2021). A sample has a list of scores, one for each seed, by task."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array

Sample = Sequence[Sequence[float]]
_RESAMPLES = 2000


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.value:.3f} [{self.low:.3f}, {self.high:.3f}]"


def mean(sample: Sample) -> Estimate:
    """Over tasks, with a 95% interval from a bootstrap that redraws the seeds within each task."""
    rng = np.random.default_rng(0)
    weights = _weights(sample)
    redrawn = np.hstack([rng.choice(scores, (_RESAMPLES, len(scores))) for scores in sample])
    low, high = np.percentile(redrawn @ weights, [2.5, 97.5])
    return Estimate(float(np.hstack(sample) @ weights), float(low), float(high))


def interquartile_mean(sample: Sample) -> float:
    """The mean of the middle half of all runs."""
    scores = np.hstack(sample)
    order = scores.argsort()
    reached = _weights(sample)[order].cumsum().clip(0.25, 0.75)
    return float(2 * scores[order] @ np.diff(reached, prepend=0.25))


def profile(sample: Sample, thresholds: Array) -> Array:
    """The share of runs that score above each threshold."""
    return np.asarray((np.hstack(sample) > thresholds[:, None]) @ _weights(sample))


def _weights(sample: Sample) -> Array:
    """Tasks count equally, so running more seeds of an easy one gains nothing."""
    return np.hstack([[1 / len(scores) / len(sample)] * len(scores) for scores in sample])

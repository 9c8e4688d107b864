"""State merging by hand: partition refinement for a machine, and Bayes's rule for traces."""

from functools import partial

import numpy as np

from ggr_agents.baselines import machine_search
from ggr_agents.baselines.common import Arguments, best_legal, reads_raw_problem, row_by_row
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch
from ggr_gym.envs.quotient.state import AFFORDABLE, IS_SAMPLE, LEAD, NOISE
from ggr_gym.transducers.learning.hypotheses import KEEP

BEAM = 128


def scripted(arguments: Arguments, width: int = 1) -> Actor:
    if not reads_raw_problem(arguments, "folded"):
        return _by_hints
    return row_by_row(
        partial(_merge, states=float(np.mean(arguments.get("states", 5))), width=width)
    )


def search(arguments: Arguments) -> Actor:
    return counts_as_search(scripted(arguments, BEAM))


def _by_hints(observation: ObservationBatch, mask: Array) -> Array:
    hints = observation["hints"]
    scores = hints[..., AFFORDABLE] * hints[..., LEAD]
    scores[:, KEEP] = 1e-6
    return best_legal(scores, mask)


def _merge(seen: Observation, mask: Array, states: float, width: int) -> int:
    status = seen["status"]
    room = len(seen["kept"])
    is_sample = status[IS_SAMPLE]
    noise = (status[NOISE] / 5) ** 2
    if mask.sum() == 1:
        return int(mask.argmax())
    if is_sample:
        scores = machine_search.posterior(seen, noise, states, room, width)
    else:
        classes = _equivalence_classes(seen["targets"], seen["votes"])
        scores = np.array([0.5, *(classes[:room] == classes[room])])
    return int(best_legal(scores, mask))


def _equivalence_classes(targets: Array, votes: Array) -> Array:
    """Moore's algorithm: split the states by their outputs, and then by their targets' classes."""
    outputs = votes.reshape(*targets.shape, -1).argmax(-1)
    classes = np.zeros(len(targets), np.int64)
    while True:
        signatures = np.hstack([outputs, np.where(targets < 0, -1, classes[targets])])
        finer = np.unique(signatures, axis=0, return_inverse=True)[1]
        if finer.max() == classes.max():
            return np.asarray(finer)
        classes = finer


def posterior(arguments: Arguments) -> Actor:
    """`search` is Bayes's rule already."""
    return search(arguments)

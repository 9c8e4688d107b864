"""Bayesian state merging over the folded view of the two environments that build machines.

A machine's weight is the prior of its arcs' targets times the likelihood of all the votes, where
each arc has one true output and a vote is wrong with the chance `noise`. A beam of one is
evidence-driven merging, made tolerant of noise.
"""

import numpy as np

from ggr_agents.solvers.dfas.beam import MergeSearch, Prior
from ggr_agents.solvers.dfas.evidence import by_votes
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.transducers.learning.hypotheses import ARCS, NONE, RANK, WEIGHT

_LEAST_NOISE = 1e-3
_LEAST_UNSEEN = 0.3  # states, however many are in use already


def posterior(seen: Observation, noise: float, states: float, most: int, width: int) -> Array:
    """The log odds that the frontier state is a new one, and then that it is each kept one.

    The machine is expected to have about `states` states, and has at most `most`.
    """
    frontier = len(seen["kept"])
    targets = seen["targets"][: 1 + max(frontier, seen["targets"].max())]
    votes = seen["votes"][: len(targets)].reshape(*targets.shape, -1)
    kept = np.flatnonzero(seen["kept"])
    table = np.full((len(targets), ARCS + targets.shape[1]), NONE, np.int32)
    table[:, ARCS:] = targets
    table[kept, RANK] = np.arange(len(kept))
    table[targets[targets != NONE], WEIGHT] = np.ceil(votes.sum(2)[targets != NONE])
    table[frontier, WEIGHT] = 1 + table[:, WEIGHT].max()  # so that it is decided first
    outputs = np.full(votes.shape[2], 1 / votes.shape[2])
    search = MergeSearch(by_votes(table, votes, outputs, max(noise, _LEAST_NOISE)))
    search.run(width, _prior(states, most))
    odds = np.full(1 + frontier, -np.inf)
    odds[[0, *(1 + kept)]] = search.support
    return odds


def _prior(states: float, most: int) -> Prior:
    used = np.arange(most)
    unseen = np.maximum(_LEAST_UNSEEN, states - used)
    keeping = np.append(np.log(unseen / (used + unseen)), -np.inf)
    return Prior(keeping, -np.log([*(used + unseen), most]))

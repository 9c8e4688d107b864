"""How much a merge speaks for two states being one, as the logarithm of the odds.

A hypothesis may have *tallies* beside its table: for each node, some groups of counts, which a
merge adds up. They are of one of two kinds:

- Votes for a true value, such as an arc's output, each of which may be wrong.
- The next symbols of walks, with the end as one more. What a state never does is then evidence.
  Relatives are ALERGIA (Carrasco and Oncina 1994), and Heule and Verwer (2013).
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, jitable, kernel
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import ACCEPTED, REJECTED, Trial


class Evidence(NamedTuple):
    agreement: Array
    """What two rejected traces that meet are worth, and two accepted ones."""
    priors: Array
    """Of each value that votes are for. With none, the tallies are of walks."""
    penalty: float
    """For each wrong vote."""


class Sample(NamedTuple):
    """A hypothesis to start from, and how its merges are weighed."""

    table: Array
    tallies: Array
    evidence: Evidence


def by_labels(table: Array, agreement: Array) -> Sample:
    return Sample(table, np.zeros((len(table), 0, 0), np.float32), _evidence(agreement))


def by_votes(table: Array, votes: Array, priors: Array, noise: float) -> Sample:
    """`noise` is the chance that a vote is wrong."""
    penalty = math.log((1 - noise) / noise * max(1, len(priors) - 1))
    return Sample(table, votes.astype(np.float32), Evidence(np.zeros(2), priors, penalty))


def by_walks(table: Array, counts: Array) -> Sample:
    return Sample(table, counts[:, None].astype(np.float32), _evidence(np.zeros(2)))


def _evidence(agreement: Array) -> Evidence:
    return Evidence(agreement, np.zeros(0), 0.0)


@jitable
def weigh(sample: Sample, trial: Trial, source: int, letter: int, target: int) -> float:
    """The evidence for a merge, which is not made. It is −∞ if a label contradicts that."""
    if not hypotheses.fits(sample.table, trial, source, letter, target):
        return -math.inf
    agreed, worth = trial.found[0].agreed, sample.evidence.agreement
    total = agreed[REJECTED] * worth[REJECTED] + agreed[ACCEPTED] * worth[ACCEPTED]
    if sample.tallies.size:
        total += _weigh_tallies(sample.tallies, sample.evidence, trial)
    return float(total)


@jitable
def merge(sample: Sample, trial: Trial, source: int, letter: int, target: int) -> None:
    hypotheses.merge(sample.table, trial, source, letter, target)
    for index in range(trial.found[0].overlap):
        _add(sample.tallies, trial.joined[index], 1)


@kernel
def _weigh_tallies(tallies: Array, evidence: Evidence, trial: Trial) -> float:
    """They are added up on the way, since several nodes may be folded into one."""
    joined = trial.joined[: trial.found[0].overlap]
    total = 0.0
    for index in range(len(joined)):
        for group in range(tallies.shape[1]):
            ours, theirs = tallies[joined[index, 0], group], tallies[joined[index, 1], group]
            if len(evidence.priors):
                total += _of_votes(ours, theirs, evidence)
            else:
                total += _of_walks(ours, theirs)
        _add(tallies, joined[index], 1)
    for index in range(len(joined)):
        _add(tallies, joined[index], -1)
    return total


@jitable
def _add(tallies: Array, pair: Array, sign: int) -> None:
    for group in range(tallies.shape[1]):
        for value in range(tallies.shape[2]):
            tallies[pair[0], group, value] += sign * tallies[pair[1], group, value]


@jitable
def _of_votes(ours: Array, theirs: Array, evidence: Evidence) -> float:
    if not (_sum(ours) and _sum(theirs)):
        return 0.0
    apart = _likelihood(ours, theirs, 0, evidence) + _likelihood(theirs, ours, 0, evidence)
    return _likelihood(ours, theirs, 1, evidence) - apart


@jitable
def _likelihood(votes: Array, others: Array, share: int, evidence: Evidence) -> float:
    """The log likelihood of `votes + share * others`, but for a term that no merge changes."""
    most = odds = 0.0
    for value in range(len(votes)):
        most = max(most, votes[value] + share * others[value])
    for value in range(len(votes)):
        behind = most - votes[value] - share * others[value]
        odds += evidence.priors[value] * math.exp(-evidence.penalty * behind)
    return math.log(odds) + evidence.penalty * most


@jitable
def _of_walks(ours: Array, theirs: Array) -> float:
    """The rise in the Dirichlet-multinomial log likelihood, if both have one distribution."""
    total = -_pooled(_sum(ours), _sum(theirs), 1.0)
    for symbol in range(len(ours)):
        total += _pooled(float(ours[symbol]), float(theirs[symbol]), 1 / len(ours))
    return total


@jitable
def _pooled(one: float, other: float, prior: float) -> float:
    if not (one and other):
        return 0.0
    apart = math.lgamma(one + prior) + math.lgamma(other + prior)
    return math.lgamma(one + other + prior) + math.lgamma(prior) - apart


@jitable
def _sum(counts: Array) -> float:
    total = 0.0
    for count in counts:
        total += count
    return total

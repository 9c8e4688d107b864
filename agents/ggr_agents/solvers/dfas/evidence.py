"""How much a merge speaks for two states being one, as the logarithm of the odds.

A hypothesis may have *tallies* beside its table: for each node, some groups of counts, which a
merge adds up. They are of one of two kinds:

- Votes for a true value, such as an arc's output, each of which may be wrong.
- The walks that visit a node, and those that end there. They tell how often each symbol follows a
  state, so what a state never does is evidence too. Relatives are ALERGIA (Carrasco and Oncina
  1994), and Heule and Verwer (2013).
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import (
    ACCEPTED,
    ARCS,
    LABEL,
    NONE,
    RANK,
    REJECTED,
    WEIGHT,
    Trial,
)

_VISITS, _ENDS = range(2)
_CONCENTRATIONS = (1.0, 64.0, 512.0, 4096.0, 32768.0)


class Evidence(NamedTuple):
    agreement: Array
    """What two rejected traces that meet are worth, and two accepted ones."""
    priors: Array
    """Of each value that votes are for. With none, the tallies are of walks."""
    penalty: float
    """For each wrong vote."""
    concentration: float = 1.0
    """Of the Dirichlet prior on a state's next symbols. It is high where states allow many."""


class Sample(NamedTuple):
    """A hypothesis to start from, and how its merges are weighed."""

    table: Array
    tallies: Array
    taken: Array
    """For walks: how many take each arc between kept states, by the source's rank and the letter.
    Any other arc is the only way into its target, so the visits of that node count it."""
    evidence: Evidence


def by_labels(table: Array, agreement: Array) -> Sample:
    return Sample(table, _none(len(table), 0, 0), _none(0, 0), _evidence(agreement))


def by_votes(table: Array, votes: Array, priors: Array, noise: float) -> Sample:
    """`noise` is the chance that a vote is wrong."""
    penalty = math.log((1 - noise) / noise * max(1, len(priors) - 1))
    weighing = Evidence(np.zeros(2), priors, penalty)
    return Sample(table, votes.astype(np.float32), _none(0, 0), weighing)


def by_walks(tree: Array, most_states: int) -> Sample:
    """The walks are the accepted traces, which alone must make up the weights of the tree."""
    tallies = _none(len(tree), 1, 2)
    tallies[:, 0, _VISITS] = tree[:, WEIGHT]
    tallies[:, 0, _ENDS] = tree[:, LABEL] == ACCEPTED
    tallies[0, 0, _VISITS] = tallies[:, 0, _ENDS].sum()  # every walk starts at the root
    taken = _none(min(len(tree), most_states + 1), tree.shape[1] - ARCS)
    concentration = _likeliest_concentration(tallies[:, 0], taken.shape[1] + 1)
    return Sample(tree, tallies, taken, Evidence(np.zeros(2), np.zeros(0), 0.0, concentration))


def _likeliest_concentration(tallies: Array, symbols: int) -> float:
    """By the tree's own likelihood. At 1, states that allow hundreds of symbols never merge."""
    if symbols < _CONCENTRATIONS[1]:
        return 1.0
    from scipy.special import gammaln

    visits = tallies[:, _VISITS].astype(float)
    counts = np.append(visits[1:], tallies[:, _ENDS])

    def likelihood(concentration: float) -> float:
        prior = concentration / symbols
        of_symbols = (gammaln(counts + prior) - gammaln(prior)).sum()
        return float(of_symbols - (gammaln(visits + concentration) - gammaln(concentration)).sum())

    return max(_CONCENTRATIONS, key=likelihood)


def _none(*shape: int) -> Array:
    return np.zeros(shape, np.float32)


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
        total += _weigh_tallies(sample, trial, source, letter)
    return float(total)


@jitable
def keep(sample: Sample, kept: Array, count: int, source: int, letter: int) -> None:
    """Make the node behind this arc the state number `count`."""
    _take_arc(sample, source, letter, sample.table[source, ARCS + letter], 1)
    hypotheses.keep(sample.table, kept, count, source, letter)


@jitable
def merge(sample: Sample, trial: Trial, source: int, letter: int, target: int) -> None:
    _take_arc(sample, source, letter, sample.table[source, ARCS + letter], 1)
    hypotheses.merge(sample.table, trial, source, letter, target)
    for index in range(trial.found[0].overlap):
        _add(sample, trial.joined[index], 1)


@kernel
def _weigh_tallies(sample: Sample, trial: Trial, source: int, letter: int) -> float:
    """They are added up on the way, since several nodes may be folded into one."""
    tallies = sample.tallies
    joined = trial.joined[: trial.found[0].overlap]
    frontier = joined[0, 1]
    total = 0.0
    _take_arc(sample, source, letter, frontier, 1)
    for index in range(len(joined)):
        ours, theirs = joined[index, 0], joined[index, 1]
        if sample.taken.size:
            total += _of_walks(sample, ours, theirs)
        else:
            for group in range(tallies.shape[1]):
                total += _of_votes(tallies[ours, group], tallies[theirs, group], sample.evidence)
        _add(sample, joined[index], 1)
    for index in range(len(joined)):
        _add(sample, joined[index], -1)
    _take_arc(sample, source, letter, frontier, -1)
    return total


@jitable
def _take_arc(sample: Sample, source: int, letter: int, node: int, sign: int) -> None:
    """Count the walks into a node on an arc between kept states."""
    if sample.taken.size:
        visits = sample.tallies[node, 0, _VISITS]
        sample.taken[sample.table[source, RANK], letter] += sign * visits


@jitable
def _add(sample: Sample, pair: Array, sign: int) -> None:
    tallies = sample.tallies
    ours, theirs = pair[0], pair[1]
    for group in range(tallies.shape[1]):
        for value in range(tallies.shape[2]):
            tallies[ours, group, value] += sign * tallies[theirs, group, value]
    rank = sample.table[ours, RANK]
    if sample.taken.size and rank != NONE:
        for letter in range(sample.taken.shape[1]):
            child = sample.table[theirs, ARCS + letter]
            if child != NONE and sample.taken[rank, letter]:
                _take_arc(sample, ours, letter, child, sign)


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
def _of_walks(sample: Sample, ours: int, theirs: int) -> float:
    """One joined pair's part of the rise in the Dirichlet-multinomial log likelihood.

    Each state has a distribution over its next symbols, with the end as one more. The likelihood
    has a term for each state's visits, and one for each of its symbols. A symbol's term changes
    only where both nodes have that arc, and then their two targets are a joined pair too.
    """
    own, other = sample.tallies[ours, 0], sample.tallies[theirs, 0]
    concentration = sample.evidence.concentration
    prior = concentration / (sample.taken.shape[1] + 1)
    total = _pooled(float(own[_ENDS]), float(other[_ENDS]), prior)
    total -= _pooled(float(own[_VISITS]), float(other[_VISITS]), concentration)
    rank = sample.table[ours, RANK]
    if rank == NONE:  # for the one arc that leads here
        return total + _pooled(float(own[_VISITS]), float(other[_VISITS]), prior)
    for letter in range(sample.taken.shape[1]):
        child = sample.table[theirs, ARCS + letter]
        if child != NONE:
            onward = float(sample.tallies[child, 0, _VISITS])
            total += _pooled(float(sample.taken[rank, letter]), onward, prior)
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

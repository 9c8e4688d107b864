"""Bayesian state merging over the folded view: a beam search for the likeliest machines.

A machine's weight is the prior of its arcs' targets times the likelihood of all the votes, where
each arc has one true output and a vote is wrong with the chance `noise`. A beam of one is
evidence-driven merging (Lang, Pearlmutter and Price, 1998), made tolerant of noise.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, jitable, kernel
from ggr_gym.envs.machines.folding import NONE

_LEAST_NOISE = 1e-3
_LEAST_UNSEEN = 0.3  # states, however many are in use already


class _Beam(NamedTuple):
    """Two generations of machines. The last place of each is scratch space."""

    targets: Array
    votes: Array
    kept: Array  # the row of each state in use, or NONE
    weights: Array  # logarithms
    firsts: Array  # the choice that each machine began with
    pending: Array


def posterior(
    targets: Array, votes: Array, kept: Array, noise: float, states: float, most: int, width: int
) -> Array:
    """The chance that the frontier state is each kept state, and last that it is a new one.

    The machine is expected to have about `states` states, and has at most `most`.
    """
    rows, inputs = targets.shape
    beam = _Beam(
        np.zeros((2, width + 1, rows, inputs), np.int32),
        np.zeros((2, width + 1, rows, inputs, votes.shape[1] // inputs), np.float32),
        np.zeros((2, width + 1, len(kept)), np.int32),
        np.zeros((2, width + 1)),
        np.full((2, width + 1), NONE),
        np.zeros((rows, 2), np.int32),
    )
    beam.targets[0, 0] = targets
    beam.votes[0, 0] = votes.reshape(rows, inputs, -1)
    beam.kept[0, 0] = np.where(kept, np.arange(len(kept)), NONE)
    noise = max(noise, _LEAST_NOISE)
    penalty = math.log((1 - noise) / noise * max(1, beam.votes.shape[-1] - 1))
    side, count = _search(beam, 1 + max(len(kept), int(targets.max())), penalty, states, most)
    weights = beam.weights[side, :count]
    chances = np.bincount(beam.firsts[side, :count], np.exp(weights - weights.max()), len(kept) + 1)
    return np.asarray(chances / chances.sum())


@kernel
def _search(beam: _Beam, rows: int, penalty: float, states: float, most: int) -> tuple[int, int]:
    """Returns the generation that holds the finished machines, and their number."""
    side = 0
    count = 1
    is_open = True
    choices = beam.kept.shape[2] + 1
    while is_open:
        made = 0
        is_open = False
        for member in range(count):
            source, column, used = _heaviest_arc(beam, side, member)
            is_open |= source != NONE
            for choice in range(choices if source != NONE else 1):
                is_new = choice == choices - 1
                if source != NONE and (
                    used >= most if is_new else beam.kept[side, member, choice] == NONE
                ):
                    continue
                _copy(beam, side, member, 1 - side, -1, rows)
                if source != NONE:
                    unseen = max(_LEAST_UNSEEN, states - used) if used < most else 0
                    prior = math.log((unseen if is_new else 1) / (used + unseen))
                    gain = _decide(beam, 1 - side, source, column, choice, penalty)
                    beam.weights[1 - side, -1] += prior + gain
                made = _admit(beam, 1 - side, made, rows)
        side = 1 - side
        count = made
    return side, count


@jitable
def _heaviest_arc(beam: _Beam, side: int, member: int) -> tuple[int, int, int]:
    """The undecided arc with the most votes, but at first the frontier's, and the states in use."""
    kept, targets = beam.kept[side, member], beam.targets[side, member]
    source = NONE
    column = 0
    heaviest = 0.0
    used = 0
    for state in kept:
        if state == NONE:
            continue
        used += 1
        for each in range(targets.shape[1]):
            weight = 0.0
            target = targets[state, each]
            for vote in beam.votes[side, member, state, each]:
                weight += vote
            if beam.firsts[side, member] == NONE:
                weight = 1.0 if target == len(kept) else 0.0
            for other in kept:
                if other == target:
                    weight = 0.0
            if weight > heaviest:
                source = state
                column = each
                heaviest = weight
    return source, column, used


@jitable
def _decide(beam: _Beam, side: int, source: int, column: int, choice: int, penalty: float) -> float:
    """Direct an arc of the scratch machine. Returns the gain in its log-likelihood."""
    kept, targets, votes = beam.kept[side, -1], beam.targets[side, -1], beam.votes[side, -1]
    if beam.firsts[side, -1] == NONE:
        beam.firsts[side, -1] = choice
    if choice == len(kept):
        free = 0
        while kept[free] != NONE:
            free += 1
        kept[free] = targets[source, column]
        return 0.0
    beam.pending[0, 0] = kept[choice]
    beam.pending[0, 1] = targets[source, column]
    targets[source, column] = kept[choice]
    waiting = 1
    gain = 0.0
    while waiting:
        waiting -= 1
        ours, theirs = beam.pending[waiting, 0], beam.pending[waiting, 1]
        for each in range(targets.shape[1]):
            if targets[theirs, each] == NONE:
                continue
            is_shared = targets[ours, each] != NONE
            if is_shared:
                gain -= _likelihood(votes[ours, each], penalty) + _likelihood(
                    votes[theirs, each], penalty
                )
            for label in range(votes.shape[2]):
                votes[ours, each, label] += votes[theirs, each, label]
            if is_shared:
                gain += _likelihood(votes[ours, each], penalty)
                beam.pending[waiting, 0] = targets[ours, each]
                beam.pending[waiting, 1] = targets[theirs, each]
                waiting += 1
            else:
                targets[ours, each] = targets[theirs, each]
    return gain


@jitable
def _likelihood(votes: Array, penalty: float) -> float:
    """Of one arc's votes, up to a factor for each vote. A wrong one costs `penalty`."""
    total = most = odds = 0.0
    for vote in votes:
        total = total + vote
        most = max(most, vote)
    for vote in votes:
        odds += math.exp(penalty * (vote - most))
    return math.log(odds / len(votes)) - penalty * (total - most)


@jitable
def _admit(beam: _Beam, side: int, count: int, rows: int) -> int:
    """Keep the scratch machine if there is room, or if it beats the least likely one."""
    place = count
    width = beam.weights.shape[1] - 1
    if count == width:
        place = 0
        for other in range(width):
            place = other if beam.weights[side, other] < beam.weights[side, place] else place
    if count < width or beam.weights[side, -1] > beam.weights[side, place]:
        _copy(beam, side, -1, side, place, rows)
    return min(count + 1, width)


@kernel
def _copy(beam: _Beam, side: int, member: int, to_side: int, to: int, rows: int) -> None:
    beam.weights[to_side, to], beam.firsts[to_side, to] = (
        beam.weights[side, member],
        beam.firsts[side, member],
    )
    for place in range(beam.kept.shape[2]):
        beam.kept[to_side, to, place] = beam.kept[side, member, place]
    targets, votes = beam.targets[side, member], beam.votes[side, member]
    new_targets, new_votes = beam.targets[to_side, to], beam.votes[to_side, to]
    for row in range(rows):
        for column in range(targets.shape[1]):
            new_targets[row, column] = targets[row, column]
            for label in range(votes.shape[2]):
                new_votes[row, column, label] = votes[row, column, label]

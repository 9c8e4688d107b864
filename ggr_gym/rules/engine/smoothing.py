"""From a grammar's weights to the scores that its chart adds up.

Weights are counts, and most things that can go together were never seen together. So each count is
mixed with a guess, which has more say the more varied and the fewer the counts are (Witten and Bell
1991). These formulas are part of the meaning of format 5.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.rules.weights import Slot, Weights

TOP = 0
"""The row of `Scores.fillers` for the whole input. The slots follow."""
_UNLISTED = 0.01  # added to the count of every rule and token, so that none is impossible
_LEAST_GUESS = 0.05  # the share of a slot that is left to the guess, however much is known
_LEAST_BLIND = 0.001  # the share of that guess which ignores the slot


_SECOND_HAND = 0.25  # the share of an analogy that goes by way of a third slot
_HARDLY_USED = 0.1  # a rule with less weight in all is far-fetched in any slot that has weights
_FAR_FETCHED = 0.001  # so is a rule in a slot where it has less of its usual chance than this


class Scores(NamedTuple):
    """Logarithms. After the tokens that the weights name comes one index for all the others."""

    fillers: Array
    """For each slot and rule."""
    is_far_fetched: Array
    """For each slot and rule: whether nothing suggests that the rule belongs there."""
    seams: Array
    """For two output tokens that meet where rules join. The last row is for an output's start."""
    is_mark: Array


def scores_of(weights: Weights, slots: Sequence[Slot], rules: int) -> Scores:
    counts = np.zeros((1 + len(slots), rules), np.float32)
    for index, slot in enumerate([None, *slots]):
        row = weights.fillers.get(slot, {})
        counts[index, list(row)] = list(row.values())
    numbers = {token: number for number, token in enumerate(weights.tokens)}
    is_mark = np.arange(len(numbers) + 1) < len(weights.marks)
    seams = _seam_scores(weights, numbers, is_mark)
    anywhere = _shares(counts.sum(axis=0, keepdims=True) + _UNLISTED)
    chances = _filler_chances(counts, anywhere)
    is_far_fetched = (counts == 0) & (chances < _FAR_FETCHED * anywhere)
    is_far_fetched |= counts.any(axis=1, keepdims=True) & (counts.sum(axis=0) < _HARDLY_USED)
    return Scores(np.log(chances, dtype=np.float32), is_far_fetched, seams, is_mark)


def _filler_chances(counts: Array, anywhere: Array) -> Array:
    """P(rule | slot). The guess is what fills the other slots that this one's fillers fill."""
    totals = counts.sum(axis=1, keepdims=True)
    kinds = np.minimum(counts, 1).sum(axis=1, keepdims=True)
    seen = _shares(counts)
    likeness = seen @ _shares(counts.T)  # of each slot to each other
    by_analogy = likeness @ ((1 - _SECOND_HAND) * seen + _SECOND_HAND * (likeness @ seen))
    blind = _LEAST_BLIND + (1 - _LEAST_BLIND) / (1 + totals)
    guess = (1 - blind) * by_analogy + blind * anywhere
    share = np.maximum(_LEAST_GUESS, (kinds + 1e-9) / (kinds + totals + 1e-9))
    return np.asarray((1 - share) * seen + share * guess)


def _seam_scores(weights: Weights, numbers: Mapping[str, int], is_mark: Array) -> Array:
    """Pointwise mutual information. The next mark and the next other token are separate events."""
    counts = np.zeros((len(numbers) + 2, len(numbers) + 1), np.float32)
    for token, row in weights.followers.items():
        index = -1 if token is None else numbers[token]
        counts[index, [numbers[follower] for follower in row]] = list(row.values())
    scores = np.zeros_like(counts)
    for columns in (is_mark, ~is_mark):
        part = counts[:, columns]
        chance = _shares(part.sum(axis=0, keepdims=True) + _UNLISTED)
        kinds = np.minimum(part, 1).sum(axis=1, keepdims=True) + 0.5
        totals = part.sum(axis=1, keepdims=True)
        scores[:, columns] = np.log((part / chance + kinds) / (totals + kinds))
    return scores


def _shares(counts: Array) -> Array:
    """Each row over its sum. A row of zeros stays so."""
    return np.asarray(counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-30))

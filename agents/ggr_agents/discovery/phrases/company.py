"""Classes of tokens, by the company that they keep."""

from collections.abc import Sequence
from itertools import pairwise, product

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.text import Tokens

Tokenset = frozenset[str]


def clusters(strings: Sequence[Tokens], tokens: Sequence[str]) -> list[Tokenset]:
    """Every group that forms as tokens with like neighbours are joined, by average linkage."""
    counts = _neighbours(strings, tokens)
    company = np.sqrt(np.hstack([counts[:-1], counts.T[:-1]]))
    company /= np.maximum(np.linalg.norm(company, axis=1, keepdims=True), 1e-9)
    groups = [frozenset([token]) for token in tokens]
    centres = list(company)
    found = []
    while len(groups) > 1:
        likeness = np.triu(np.inner(centres, centres) + 1, 1)
        first, second = map(int, np.unravel_index(likeness.argmax(), likeness.shape))
        sizes = [len(groups[first]), len(groups[second])]
        centres[first] = np.average([centres[first], centres.pop(second)], axis=0, weights=sizes)
        groups[first] |= groups.pop(second)
        found.append(groups[first])
    return found


def alternating(strings: Sequence[Tokens], tokens: Sequence[str]) -> list[Tokenset]:
    """The two sets that tend to take turns, as vowels and consonants do. The smaller is first."""
    return sorted(_halves(tokens, _axes(strings, tokens)[0]), key=len)


def agreeing(strings: Sequence[Tokens], tier: Tokenset) -> list[Tokenset]:
    """Parts of the tier whose tokens follow each other when the rest is skipped, as in harmony."""
    tokens = sorted(tier)
    axes = _axes([tuple(t for t in string if t in tier) for string in strings], tokens)
    splits = [_halves(tokens, axis) for axis in axes[-3:-1]]
    quarters = [frozenset.intersection(*halves) for halves in product(*splits) if halves]
    return [each for each in [*(half for split in splits for half in split), *quarters] if each]


def _neighbours(strings: Sequence[Tokens], tokens: Sequence[str]) -> Array:
    """How often each token precedes each. The last row and column are for edges and the rest."""
    numbers = {token: number for number, token in enumerate(tokens)}
    counts = np.zeros((len(tokens) + 1, len(tokens) + 1))
    for string in strings:
        for pair in pairwise([-1, *(numbers.get(token, -1) for token in string), -1]):
            counts[pair] += 1
    return counts


def _axes(strings: Sequence[Tokens], tokens: Sequence[str]) -> Array:
    """Eigenvectors of the neighbour graph: from the one that parts neighbours most, to least."""
    counts = _neighbours(strings, tokens)[:-1, :-1]
    both = counts + counts.T + 1 / max(1, len(tokens))
    scale = both.sum(1) ** -0.5
    return np.asarray(np.linalg.eigh(scale[:, None] * both * scale)[1].T)


def _halves(tokens: Sequence[str], axis: Array) -> list[Tokenset]:
    one = frozenset(token for token, value in zip(tokens, axis, strict=True) if value * axis[0] > 0)
    return [one, frozenset(tokens) - one]

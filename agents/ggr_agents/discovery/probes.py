"""New inputs that are like the given ones, on which two grammars can be compared."""

import random
from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise, permutations

from ggr_gym.text import Tokens

_PROBES, _DRAWS, _TOKENS = 400, 8000, 100
_ALIKE = 0.7  # the share of their neighbours that two tokens have in common
_Sites = dict[str, list[tuple[Tokens, int]]]
"""For each token, the inputs that have it, and where."""


def new_inputs(texts: list[Tokens], rng: random.Random) -> list[Tokens]:
    """Of those drawn in each of two ways, first the ones with new neighbours, then the short."""
    sites: _Sites = defaultdict(list)
    for text in texts:
        for place, token in enumerate(text):
            sites[token].append((text, place))
    known = set(texts)
    longest = max(map(len, texts))
    bigrams = {two for text in texts for two in pairwise(text)}

    def rank(text: Tokens) -> tuple[bool, int]:
        return bigrams.issuperset(pairwise(text)), len(text)

    found = []
    for drawn in _spliced(sites, rng), _substituted(sites, rng):
        new = (text for text in drawn if len(text) <= longest and text not in known)
        found += sorted(dict.fromkeys(new), key=rank)[:_PROBES]
    return list(dict.fromkeys(found))


def _spliced(sites: _Sites, rng: random.Random) -> Iterator[Tokens]:
    """The start of one input and the end of another, joined where they share a token."""
    for token in rng.choices(list(sites), k=_DRAWS):
        (first, end), (second, start) = rng.choices(sites[token], k=2)
        yield first[:end] + second[start:]


def _substituted(sites: _Sites, rng: random.Random) -> Iterator[Tokens]:
    """An input with one token replaced by another that mostly has the same neighbours."""
    neighbours = {
        token: {(text[:place][-1:], text[place + 1 : place + 2]) for text, place in own}
        for token, own in sites.items()
    }
    common = sorted(sites, key=lambda token: -len(sites[token]))[:_TOKENS]
    alike = [
        (old, new)
        for old, new in permutations(common, 2)
        if len(neighbours[old] & neighbours[new]) >= _ALIKE * len(neighbours[old] | neighbours[new])
    ]
    for old, new in rng.choices(alike, k=_DRAWS) if alike else ():
        text, place = rng.choice(sites[old])
        yield (*text[:place], new, *text[place + 1 :])

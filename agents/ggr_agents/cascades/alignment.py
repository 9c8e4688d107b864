"""What each token writes, and what is inserted before it, where outputs keep the inputs' order."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.text import Tokens

Pair = tuple[Tokens, Tokens]
LONGEST_CHUNK = 4
"""The most tokens that one site writes."""
_ROUNDS = 12
_LENGTH_ODDS = 0.25  # of each token more or less than usual, or a long chunk would fit anything
_COPY_ODDS = 20.0  # at the start
_BELIEF = 5.0  # the sightings that a likeness of 1 is worth
_LOSS, _FURTHER_PART = 0.1, 0.02  # as likenesses
_HOSTS = 3  # tokens beside which a thing must appear, to count as inserted


class Aligned(NamedTuple):
    """Both lists have an entry for each token of the text, and a last one for its end."""

    text: Tokens
    inserted: list[Tokens]
    written: list[Tokens]
    tags: Tokens = ()
    """Tokens after the text, which write nothing themselves."""


def align(
    pairs: Sequence[Pair],
    check_time: Callable[[], None],
    most_written: int,
    most_inserted: int,
    likeness: Callable[[str, str], float] | None = None,
) -> list[Aligned]:
    """By expectation maximisation of P(chunk | site), where a site is a token or a gap.

    `likeness` says how likely a token is to become another, before the pairs have been seen. Among
    few pairs, that decides what their counts leave open.

    Pairs that cannot be aligned within the limits are left out.
    """
    sources: dict[str | None, int] = {None: 0}
    chunks: dict[Tokens, int] = {}
    lattices = [_lattice(pair, sources, chunks) for pair in pairs]
    check_time()
    events, edges = np.unique(np.concatenate([e.ravel() for e in lattices]), return_inverse=True)
    source = events >> 32
    chunk = events & (2**32 - 1)
    lengths = np.array([len(each) for each in chunks])[chunk]
    is_gap = source == 0
    is_allowed = lengths <= np.where(is_gap, most_inserted, most_written)
    prior = is_allowed * _LENGTH_ODDS ** np.abs(lengths - ~is_gap)
    copies = np.array([chunks.get((token or "",), -1) for token in sources])
    weights = prior * np.where(chunk == copies[source], _COPY_ODDS, 1)
    believed = np.zeros(len(events))
    if likeness:
        weights = prior * _likeness_of_events(list(sources), list(chunks), source, chunk, likeness)
        believed = _BELIEF * weights

    bounds = list(pairwise(np.cumsum([0, *(each.size for each in lattices)])))
    numbered = [edges[a:b].reshape(e.shape) for (a, b), e in zip(bounds, lattices, strict=True)]
    paths = np.zeros((2, *np.max([each.shape[:2] for each in lattices], axis=0) + 1))
    for _ in range(_ROUNDS):
        check_time()
        counts = believed.copy()
        for lattice in numbered:
            _count(lattice, weights, paths[0], paths[1], counts)
        weights = prior * counts / np.maximum(np.bincount(source, counts), 1e-9)[source]

    found = []
    for (text, output), lattice in zip(pairs, numbered, strict=True):
        cuts = np.zeros(len(lattice) + 1, np.int64)
        if _best_cuts(lattice, weights, paths[0], cuts):
            parts = [output[start:end] for start, end in pairwise(cuts.tolist())]
            found.append(Aligned(text, parts[::2], [*parts[1::2], ()]))
    return found


def align_backwards(pairs: Sequence[Pair], check_time: Callable[[], None]) -> list[Aligned]:
    """For outputs that are terser than their inputs: find the run that each output token reads.

    The run's first token writes it. One that reads nothing is inserted.
    """
    found = []
    for output, skipped, runs, _ in align(
        [pair[::-1] for pair in pairs], check_time, LONGEST_CHUNK, 1
    ):
        text: Tokens = ()
        inserted, written = defaultdict[int, Tokens](tuple), defaultdict[int, Tokens](tuple)
        for at, run in enumerate(runs):
            text += skipped[at]
            (written if run else inserted)[len(text)] += output[at : at + 1]
            text += run
        sites = range(len(text) + 1)
        found.append(Aligned(text, [inserted[n] for n in sites], [written[n] for n in sites]))
    return found


def usual_chunks(aligned: Sequence[Aligned]) -> dict[str, Tokens]:
    """What each token writes most often."""
    seen = Counter(site for each in aligned for site in zip(each.text, each.written, strict=False))
    return dict(site for site, _ in reversed(seen.most_common()))


def with_insertions(aligned: Sequence[Aligned]) -> list[Aligned]:
    """Where a token writes something beside its usual chunk, take that for an insertion.

    It must stand at an end of the text, or beside several tokens. Otherwise it is a part of what
    that token became, as in the breaking of a vowel.
    """
    usual = usual_chunks(aligned)

    @cache
    def parts(token: str, chunk: Tokens) -> tuple[Tokens, Tokens, Tokens]:
        for core in filter(None, [usual[token], (token,)]):
            if chunk[: len(core)] == core:
                return (), core, chunk[len(core) :]
            if chunk[-len(core) :] == core:
                return chunk[: -len(core)], core, ()
        return (), chunk, ()

    hosts = defaultdict(set)
    for each in aligned:
        for token, chunk in zip(each.text, each.written, strict=False):
            before, _, after = parts(token, chunk)
            hosts[before + after].add(token)
    found = []
    for text, inserted, written, tags in aligned:
        inserted, written = list(inserted), list(written)
        for at, token in enumerate(text):
            before, core, after = parts(token, written[at])
            is_at_an_end = (before and at == 0) or (after and at == len(text) - 1)
            if is_at_an_end or len(hosts[before + after]) >= _HOSTS:
                inserted[at] += before
                written[at] = core
                inserted[at + 1] = after + inserted[at + 1]
        found.append(Aligned(text, inserted, written, tags))
    return found


def _likeness_of_events(
    sources: list[str | None],
    chunks: list[Tokens],
    source: Array,
    chunk: Array,
    likeness: Callable[[str, str], float],
) -> Array:
    """A chunk is as like a token as its likest part is, and each further part counts against it."""
    numbers = {token: n for n, token in enumerate({each for some in chunks for each in some})}
    table = np.zeros((len(sources), len(numbers) + 1))
    table[1:, :-1] = [[likeness(each or "", token) for token in numbers] for each in sources[1:]]
    parts = np.array([[numbers[t] for t in c] + [-1] * (LONGEST_CHUNK - len(c)) for c in chunks])
    lengths = (parts >= 0).sum(1)[chunk]
    alike = table[source[:, None], parts[chunk]].max(1) * _FURTHER_PART ** (lengths - 1.0)
    alike[lengths == 0] = _LOSS
    alike[source == 0] = 1  # a gap is like nothing
    return np.asarray(alike)


def _lattice(pair: Pair, sources: dict[str | None, int], chunks: dict[Tokens, int]) -> Array:
    """The event of each site writing from each place in the output, for each length."""
    text, output = pair
    sites = np.zeros(2 * len(text) + 1, np.int64)
    sites[1::2] = [sources.setdefault(token, len(sources)) for token in text]
    spans = [
        [chunks.setdefault(output[at : at + n], len(chunks)) for n in range(LONGEST_CHUNK + 1)]
        for at in range(len(output) + 1)
    ]
    return np.asarray(sites[:, None, None] << 32 | np.array(spans))


@kernel
def _forward(lattice: Array, weights: Array, paths: Array, only_best: bool) -> float:
    """`paths[s, n]` is the weight with which the first s sites write the first n tokens."""
    sites, places, lengths = lattice.shape
    for place in range(places):
        paths[0, place] = place == 0
    for site in range(sites):
        for end in range(places):
            total = 0.0
            for n in range(min(lengths, end + 1)):
                weight = paths[site, end - n] * weights[lattice[site, end - n, n]]
                total = max(total, weight) if only_best else total + weight
            paths[site + 1, end] = total
    return float(paths[sites, places - 1])


@kernel
def _count(lattice: Array, weights: Array, before: Array, after: Array, counts: Array) -> None:
    """Add how often each event is expected in this pair."""
    sites, places, lengths = lattice.shape
    total = _forward(lattice, weights, before, False)
    for place in range(places):
        after[sites, place] = place == places - 1
    for site in range(sites - 1 if total > 0 else -1, -1, -1):
        for start in range(places):
            after[site, start] = 0
            for n in range(min(lengths, places - start)):
                event = lattice[site, start, n]
                weight = weights[event] * after[site + 1, start + n]
                after[site, start] += weight
                counts[event] += before[site, start] * weight / total


@kernel
def _best_cuts(lattice: Array, weights: Array, paths: Array, cuts: Array) -> bool:
    sites, places, lengths = lattice.shape
    if _forward(lattice, weights, paths, True) <= 0:
        return False
    cuts[sites] = places - 1
    for site in range(sites - 1, -1, -1):
        end = cuts[site + 1]
        for n in range(min(lengths, end + 1)):
            weight = paths[site, end - n] * weights[lattice[site, end - n, n]]
            if weight >= paths[site + 1, end] * (1 - 1e-9):  # of equals, the earliest start
                cuts[site] = end - n
    return True

"""Alignment where an output is mostly a copy of its input, with another ending."""

from collections import Counter
from collections.abc import Sequence
from difflib import Match, SequenceMatcher
from itertools import pairwise

from ggr_agents.cascades.alignment import Aligned
from ggr_agents.discovery.selection import Pair
from ggr_agents.discovery.settings import LONGEST_WORD, SIGHTINGS
from ggr_gym.text import Tokens

_CHANGE = 2  # tokens that may differ within a stem, or at its end


def trailing_tags(pairs: Sequence[Pair]) -> set[str]:
    """The tokens that are never written, never come first, and are followed only by each other."""
    tags = {token for text, _ in pairs for token in text[1:]}
    tags -= {token for text, output in pairs for token in (text[0], *output)}
    neighbours = {each for text, _ in pairs for each in pairwise(text)}
    while inner := {first for first, second in neighbours if first in tags and second not in tags}:
        tags -= inner
    return tags


def align_endings(pairs: Sequence[Pair], tags: set[str], often: float) -> list[Aligned]:
    """An input's ending that is lost this `often` counts as always lost, which is more regular."""
    texts = [tuple(token for token in text if token not in tags) for text, _ in pairs]
    stems = [_stem(text, output) for text, (_, output) in zip(texts, pairs, strict=True)]
    # Each ending is counted with its first token, and with any token in that one's place.
    seen, lost = Counter[Tokens](), Counter[Tokens]()
    for text, stem in zip(texts, stems, strict=True):
        for at in range(len(text)):
            forms = [text[at:], ("", *text[at + 1 :])]
            seen.update(forms)
            if at >= len(stem):
                lost.update(forms)

    def is_often_lost(ending: Tokens) -> bool:
        return all(lost[e] >= max(often * seen[e], SIGHTINGS) for e in (ending, ("", *ending[1:])))

    aligned = []
    for text, stem, (whole, output) in zip(texts, stems, pairs, strict=True):
        while len(stem) > 1 and is_often_lost(text[len(stem) - 1 :]):
            stem.pop()
        written = [*stem, *[()] * (len(text) - len(stem)), output[sum(map(len, stem)) :]]
        aligned.append(Aligned(text, [()] * len(written), written, whole[len(text) :]))
    endings = Counter((each.tags, each.written[-1]) for each in aligned)
    for each, stem in zip(aligned, stems, strict=True):
        _give_back(each, len(stem), endings)
    return aligned


def _stem(text: Tokens, output: Tokens) -> list[Tokens]:
    """What each token writes, up to the last that is copied. Far or short matches are chance."""
    blocks = SequenceMatcher(None, text, output, autojunk=False).get_matching_blocks()[:-1]
    kept: list[Match] = []
    for block in blocks:
        if (
            not kept
            or max(block.size for block in blocks) == block.size
            or (
                block.b - kept[-1].b - kept[-1].size <= _CHANGE <= block.size
                and block.a + block.size < len(text)
            )
        ):
            kept.append(block)
    written: list[Tokens] = []
    at = 0
    for block in kept:
        changed = len(written)
        written += [()] * (block.a - changed) + [(t,) for t in text[block.a : block.a + block.size]]
        written[changed] = output[at : block.b] + written[changed]
        at = block.b + block.size
    return written


def _give_back(aligned: Aligned, stem: int, endings: Counter[tuple[Tokens, Tokens]]) -> None:
    """A rare ending that ends in a common one began with a change to the stem."""
    ending = aligned.written[-1]
    counts = [endings[aligned.tags, ending[n:]] for n in range(min(LONGEST_WORD, len(ending)))]
    if cut := next((n for n, count in enumerate(counts) if count > 3 * counts[0]), 0):
        aligned.written[min(stem, len(aligned.text) - 1)] += ending[:cut]
        aligned.written[-1] = ending[cut:]

"""A pair as a template: its known words become slots, each linked to the places where it writes."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

from ggr_agents.discovery.phrases.lexicon import Lexicon
from ggr_agents.discovery.selection import Pair
from ggr_gym.text import Tokens

Side = tuple[str | int, ...]


class Template(NamedTuple):
    """Tokens, and slots numbered in the input's order: `0 after 1` writes `1 0`."""

    input: Side
    output: Side

    @property
    def size(self) -> int:
        return len(self.input) + len(self.output) + 1


class Tree(NamedTuple):
    """A template, and what fills each of its slots."""

    template: Template
    parts: tuple[Tree, ...] = ()

    def pair(self) -> Pair:
        parts = [part.pair() for part in self.parts]
        text, output = (
            tuple(t for s in symbols for t in (parts[s][side] if isinstance(s, int) else (s,)))
            for side, symbols in enumerate(self.template)
        )
        return text, output


def link(pair: Pair, lexicon: Lexicon, lengths: Collection[int]) -> Tree | None:
    """None where it is unclear which word wrote what. `lengths` are those of the words."""
    words = _segment(pair[0], lexicon, lengths)
    values = [lexicon.get(word) for word in words]
    present = {value for value in values if value}
    pieces = _segment(pair[1], present, {len(value) for value in present})
    if (sources := _sources(values, pieces)) is None:
        return None
    slots: dict[int, int] = {}
    text: list[str | int] = []
    leaves: list[Template] = []
    for at, (word, value) in enumerate(zip(words, values, strict=True)):
        if not value or at not in sources:
            text += word
        elif at and word == value and words[at - 1] == values[at - 1] and _follows(at, sources):
            leaves[-1] = Template(leaves[-1].input + word, leaves[-1].output + word)
        else:
            text.append(slots.setdefault(at, len(slots)))
            leaves.append(Template(word, value))
    output: list[str | int] = []
    for piece, source in zip(pieces, sources, strict=True):
        if source is None:
            output += piece
        elif source in slots:
            output.append(slots[source])
    return Tree(Template(tuple(text), tuple(output)), tuple(map(Tree, leaves)))


def _segment(string: Tokens, known: Collection[Tokens], lengths: Collection[int]) -> list[Tokens]:
    """Cut off the longest known run each time, or else one token."""
    runs = []
    at = 0
    longest_first = sorted(lengths, reverse=True)
    while at < len(string):
        starts = (string[at : at + length] for length in longest_first)
        runs.append(next((run for run in starts if run in known), string[at : at + 1]))
        at += len(runs[-1])
    return runs


def _sources(values: list[Tokens | None], pieces: list[Tokens]) -> list[int | None] | None:
    """The word that wrote each piece: one that has not written yet, with like neighbours."""

    def run_length(word: int, piece: int) -> int:
        after = zip(values[word:], pieces[piece:], strict=False)
        before = zip(values[word::-1], pieces[piece::-1], strict=False)
        return sum([*(a == b for a, b in side), False].index(False) for side in (before, after))

    rivals = [[at for at, value in enumerate(values) if value == piece] for piece in pieces]
    sources = [words[0] if len(words) == 1 else None for words in rivals]
    contested = {
        piece: {word: run_length(word, piece) for word in words}
        for piece, words in enumerate(rivals)
        if len(words) > 1
    }
    for piece, runs in sorted(contested.items(), key=lambda item: -max(item[1].values())):
        ranked = sorted(((word not in sources, run), word) for word, run in runs.items())
        if ranked[-1][0] == ranked[-2][0]:
            return None
        sources[piece] = ranked[-1][1]
    return sources


def _follows(word: int, sources: list[int | None]) -> bool:
    """Whether this word and the one before it always write side by side."""
    neighbours = zip([None, *sources], [*sources, None], strict=True)
    return all((before == word - 1) == (after == word) for before, after in neighbours)

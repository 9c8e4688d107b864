"""Sound laws, `A → B / L _ R`: A becomes B wherever L stands before it and R after it.

A *block* is some laws that apply at once. Each reads its context in the word as the block received
it, and where several fit one place, the first of them applies. A *cascade* is blocks in turn.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from ggr_gym.rules.symbols import TokenClass
from ggr_gym.text import Tokens

EDGE = "<edge>"
"""Stands beyond each end of a word."""
SAME = "<same>"
"""Next to the one segment that a law changes, this stands for that segment again."""


class Run(NamedTuple):
    """Any number of a class's segments, or none. The place beyond it is never of that class."""

    of: TokenClass


Place = str | TokenClass | Run
"""A segment, the edge, the same segment, one of a class, or a run."""


class Law(NamedTuple):
    """With nothing `old`, it inserts between two segments."""

    old: tuple[Place, ...]
    new: Tokens
    left: tuple[Place, ...] = ()
    right: tuple[Place, ...] = ()

    def spelled(self, separator: str = "") -> tuple[str, ...]:
        """Its two sides, and then its contexts if it has any."""
        own = _name(self.old[0]) if self.old else ""
        if SAME in self.left + self.right and not isinstance(self.old[0], str):
            own += "₁"

        def spell(places: Sequence[Place]) -> str:
            return separator.join(own if each == SAME else _name(each) for each in places)

        old = own if len(self.old) == 1 else spell(self.old)
        contexts = (spell(self.left), spell(self.right)) if self.left or self.right else ()
        return old, spell(self.new), *contexts

    def text(self, separator: str = "") -> str:
        old, new, *context = self.spelled(separator)
        change = f"{old or '∅'} → {new or '∅'}"
        return f"{change} / {' _ '.join(context).strip()}" if context else change

    def matches(self, padded: Tokens, at: int) -> bool:
        """In a word between two edges, with what it changes starting at this index."""
        return _stands(self.old + self.right, padded, at, 1, padded[at]) and _stands(
            self.left[::-1], padded, at - 1, -1, padded[at]
        )


Block = tuple[Law, ...]
"""Its laws for several segments stand first."""


def fits(place: Place, segment: str) -> bool:
    if isinstance(place, str):
        return place == segment
    members = place.of if isinstance(place, Run) else place
    return segment != EDGE and segment in members


def applied(blocks: Iterable[Block], words: Iterable[Tokens]) -> list[Tokens]:
    results = list(words)
    for block in blocks:
        results = list(map(Applier(block), results))
    return results


class Applier:
    """A block, with its laws sorted by the segment that they may change."""

    def __init__(self, block: Block) -> None:
        self._block = block
        self._insertions = [law for law in block if not law.old]
        self._by_segment: dict[str, list[Law]] = {}

    def __call__(self, word: Tokens, without: Law | None = None) -> Tokens:
        return tuple(segment for _, written in self.steps(word, without) for segment in written)

    def steps(self, word: Tokens, without: Law | None = None) -> list[tuple[Law | None, Tokens]]:
        """From left to right, each law that applies and what it writes, or else the segment."""
        padded = (EDGE, *word, EDGE)
        steps: list[tuple[Law | None, Tokens]] = []
        at = 1
        while at < len(padded):
            if law := _first(self._insertions, padded, at, without):
                steps.append((law, law.new))
            if law := _first(self._laws_for(padded[at]), padded, at, without):
                steps.append((law, law.new))
            elif at <= len(word):
                steps.append((None, padded[at : at + 1]))
            at += len(law.old) if law else 1
        return steps

    def _laws_for(self, segment: str) -> list[Law]:
        if segment not in self._by_segment:
            own = [law for law in self._block if law.old and fits(law.old[0], segment)]
            self._by_segment[segment] = own
        return self._by_segment[segment]


def _first(laws: list[Law], padded: Tokens, at: int, without: Law | None) -> Law | None:
    for law in laws:
        if law is not without and law.matches(padded, at):
            return law
    return None


def _stands(places: Sequence[Place], padded: Tokens, at: int, step: int, own: str) -> bool:
    """Whether the places follow one another from this index on, in the direction of `step`."""
    for place in places:
        if isinstance(place, Run):
            while 0 <= at < len(padded) and fits(place, padded[at]):
                at += step
        elif 0 <= at < len(padded) and fits(own if place == SAME else place, padded[at]):
            at += step
        else:
            return False
    return True


def _name(place: Place) -> str:
    if isinstance(place, Run):
        return f"{_name(place.of)}₀"
    if isinstance(place, TokenClass):
        return place.name if len(place.name) == 1 else f"[{place.name}]"
    if place == EDGE:
        return "#"
    could_mislead = place in ("V", "C", "#", "_", "/", "∅") or not place.strip()
    could_mislead |= not place.isprintable()  # a line break would end a comment in a rule file
    return repr(place) if could_mislead else place

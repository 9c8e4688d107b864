"""From words and what they became, to blocks of laws: align, learn, and learn what is left."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import permutations

from rapidfuzz.distance import Levenshtein

from ggr_agents.cascades import alignment, sounds
from ggr_agents.cascades.alignment import LONGEST_CHUNK, Aligned
from ggr_agents.cascades.law_search import LawSearch
from ggr_agents.cascades.laws import Block, Law, applied, fits
from ggr_gym.rules.symbols import TokenClass
from ggr_gym.text import Tokens

Entry = tuple[Tokens, Sequence[Tokens]]
"""A word, and the outputs that count as right."""
_SURCHARGES = (0.0, 0.5)  # by block. The second mends what is left, of which more is irregular.
_MOST_CELLS = 250_000  # of the tables that align the words, which is about 3,000 words


class BlockLearner:
    """`given` has the user's own classes.

    Attributes:
        blocks: Those so far. They stay if `check_time` raises.
        aligned: The words, as the first block saw them.
    """

    def __init__(
        self,
        given: Mapping[str, Sequence[str]],
        most_laws: int,
        longest: int,
        check_time: Callable[[], None],
    ) -> None:
        self._given = given
        self._most_laws = most_laws
        self._longest = longest
        self._check_time = check_time
        self.blocks: list[Block] = []
        self.aligned: list[Aligned] = []

    def learn(self, entries: Sequence[Entry]) -> list[Block]:
        """From the first of the entries, as many as there is room for."""
        entries = _first_of(entries)
        words = [word for word, _ in entries]
        outputs = [own for _, own in entries]
        self.aligned = aligned = self._align(words, outputs)
        usual = alignment.usual_chunks(aligned)
        segments = {each for word, own in entries for side in (word, *own) for each in side}
        classes = sounds.classes_of(segments, self._given, {a: b[0] for a, b in usual.items() if b})
        for surcharge in _SURCHARGES:
            if not (aligned and self._add_block(aligned, classes, surcharge)):
                break
            results = applied(self.blocks[-1:], words)
            self.blocks[-1] = _grouped(self._joined(self.blocks[-1], words, results))
            words = results
            if surcharge != _SURCHARGES[-1]:
                aligned = self._align(words, outputs)
        return self.blocks

    def _align(self, words: list[Tokens], outputs: list[Sequence[Tokens]]) -> list[Aligned]:
        """Of several right outputs, the nearest is taken."""
        pairs = [
            (word, min(own, key=lambda output: Levenshtein.distance(word, output)))
            for word, own in zip(words, outputs, strict=True)
            if word
        ]
        if not pairs:
            return []
        longest = min(self._longest, LONGEST_CHUNK)
        aligned = alignment.align(pairs, self._check_time, longest, 0, sounds.likeness)
        return alignment.with_insertions(aligned)

    def _add_block(
        self, aligned: list[Aligned], classes: list[TokenClass], surcharge: float
    ) -> bool:
        search = LawSearch(aligned, classes, surcharge)
        try:
            search.run(self._most_laws - sum(map(len, self.blocks)), self._check_time)
        finally:
            if search.block:
                self.blocks.append(search.block)
        return bool(search.block)

    def _joined(self, block: Block, words: list[Tokens], results: list[Tokens]) -> Block:
        """With `a → ∅ / _ i` and `i → e / a _` as `ai → e`, where that changes no word."""
        for first, second in permutations(block, 2):
            both = first.old + second.old
            are_segments = len(both) == 2 and all(isinstance(each, str) for each in both)
            are_halves = first.right == second.old + second.right
            are_halves &= second.left == first.left + first.old
            new = first.new + second.new
            if are_segments and are_halves and max(2, len(new)) <= self._longest:
                others = (law for law in block if law not in (first, second))
                shorter = (Law(both, new, first.left, second.right), *others)
                if applied([shorter], words) == results:
                    block = shorter
        return block


def _first_of(entries: Iterable[Entry]) -> list[Entry]:
    taken = []
    cells = 0
    for word, outputs in entries:
        if cells > _MOST_CELLS:
            break
        taken.append((word, outputs))
        cells += (len(word) + 1) * (len(outputs[0]) + 1)
    return taken


def _grouped(block: Block) -> Block:
    """The same laws, with those of each segment together, as far as their order allows.

    A law may not pass one for a class that holds its segment, or one for its own segment.
    """
    several = [law for law in block if len(law.old) > 1]
    single = [law for law in block if len(law.old) == 1]
    order = {}
    for number, law in enumerate(single):
        (own,) = law.old
        if isinstance(own, str):
            above = (n for n in range(number) if _is_for_a_class_with(single[n], own))
            order[law] = max(above, default=-1), own
        else:
            # It must also stay below the earlier laws, which have all risen at least this far.
            order[law] = number, ""
    insertions = [law for law in block if not law.old]
    return *several, *sorted(single, key=order.__getitem__), *insertions


def _is_for_a_class_with(law: Law, segment: str) -> bool:
    return not isinstance(law.old[0], str) and fits(law.old[0], segment)

"""The punctuation of the outputs, which says where their terms start and end.

It is found from where tokens stand, and never from how they are spelt.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise, permutations
from typing import NamedTuple

from ggr_agents.discovery.settings import MOSTLY, RELIABLE
from ggr_gym.text import Tokens

WORD, OPENING, CLOSING, SEPARATOR, LINK = range(5)
"""What a token is. In `f ( key = a , b )`, the comma is a separator and the `=` is a link."""
_CANDIDATES = 12  # the commonest tokens, among which brackets are sought
_NOTABLE = 0.05  # the share of the outputs that must hold a mark
_NEARLY_ALL = 0.99


class Punctuation(NamedTuple):
    marks: dict[str, int]
    has_arguments: bool
    """Whether outputs are like `f ( a , b )`. If not, any span with balanced brackets is a term."""
    frame: tuple[Tokens, Tokens] = ((), ())
    """What comes before and after the rest of nearly every output, such as `answer (` and `)`."""

    def unframed(self, output: Tokens) -> Tokens:
        """Nothing, if the output lacks the frame."""
        before, after = self.frame
        inside = output[len(before) : len(output) - len(after)]
        return inside if before + inside + after == output else ()


def punctuation_of(outputs: Sequence[Tokens]) -> Punctuation:
    holders = Counter(token for output in outputs for token in dict.fromkeys(output))
    uses = Counter(token for output in outputs for token in output)
    common = [t for t, _ in uses.most_common() if holders[t] >= _NOTABLE * len(outputs)]
    marks = _brackets(outputs, common[:_CANDIDATES])
    if not _has_arguments(outputs, marks):
        return Punctuation(marks, False)
    _add_infixes(outputs, common, marks)
    return Punctuation(marks, True, _frame(outputs, marks))


def _brackets(outputs: Sequence[Tokens], common: Sequence[str]) -> dict[str, int]:
    """Two tokens that balance may do so by chance. Brackets also nest, or end most outputs."""
    marks: dict[str, int] = {}
    for opening, closing in permutations(common, 2):
        if opening in marks or closing in marks:
            continue
        holding = [output for output in outputs if opening in output or closing in output]
        depths = [_depth(output, opening, closing) for output in holding]
        if sum(depth > 0 for depth in depths) < RELIABLE * len(holding):
            continue
        nests = sum(depth > 1 for depth in depths) >= _NOTABLE * len(holding)
        ends = sum(output[-1] == closing for output in holding) >= MOSTLY * len(outputs)
        if nests or ends:
            marks[opening] = OPENING
            marks[closing] = CLOSING
    return marks


def _depth(output: Tokens, opening: str, closing: str) -> int:
    """How deeply the two nest, or 0 if they do not balance."""
    if output.count(opening) != output.count(closing):
        return 0
    depths = list(accumulate((token == opening) - (token == closing) for token in output))
    return max(depths) if min(depths) >= 0 else 0


def _has_arguments(outputs: Sequence[Tokens], marks: dict[str, int]) -> bool:
    """Whether outputs end in a bracket, and each bracket is opened after a word."""
    longer = [output for output in outputs if len(output) > 2]
    calls = 0
    for output in longer:
        kinds = [OPENING, *(marks.get(token, WORD) for token in output)]
        follow_words = all(one == WORD for one, other in pairwise(kinds) if other == OPENING)
        calls += follow_words and kinds[-1] == CLOSING
    return calls > MOSTLY * len(longer)


def _add_infixes(outputs: Sequence[Tokens], common: Sequence[str], marks: dict[str, int]) -> None:
    """These always stand between two terms. Those that can follow a bracket divide arguments."""
    neighbours = Counter(pair for output in outputs for pair in pairwise((None, *output, None)))
    follow_brackets = set()
    for token in (each for each in common if each not in marks):
        uses = sum(count for (one, _), count in neighbours.items() if one == token)
        unclosed = (mark for mark in marks if marks[mark] != CLOSING)
        starts = sum(neighbours[other, token] for other in (None, *unclosed))
        ends = sum(neighbours[token, other] for other in (None, *marks))
        if starts + ends <= (1 - _NEARLY_ALL) * uses:
            marks[token] = SEPARATOR
            if any(neighbours[mark, token] for mark in marks if marks[mark] == CLOSING):
                follow_brackets.add(token)
    for token in marks:
        if follow_brackets and marks[token] == SEPARATOR and token not in follow_brackets:
            marks[token] = LINK


def _frame(outputs: Sequence[Tokens], marks: dict[str, int]) -> tuple[Tokens, Tokens]:
    """A call of one argument. No word of the input stands for it, so no cut could take it off."""
    frames: Counter[tuple[Tokens, Tokens]] = Counter()
    for output in (each for each in outputs if len(each) > 3):
        kinds = [marks.get(token, WORD) for token in output[1:-1]]
        depths = list(accumulate((kind == OPENING) - (kind == CLOSING) for kind in kinds))
        outermost = {kind for kind, depth in zip(kinds, depths, strict=True) if depth == 1}
        if kinds[0] == OPENING and min(depths) > 0 and outermost.isdisjoint({SEPARATOR, LINK}):
            frames[output[:2], output[-1:]] += 1
    usual = (frame for frame, count in frames.items() if count >= _NEARLY_ALL * len(outputs))
    return next(usual, ((), ()))

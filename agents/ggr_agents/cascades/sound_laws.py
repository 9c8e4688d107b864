"""From words and what they became, to sound laws and what each of them does."""

import random
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ggr_agents.cascades.finding import require_limits, search_cascade
from ggr_agents.cascades.law_search import LawSearch
from ggr_agents.cascades.laws import Law, applied
from ggr_agents.estimates import Estimate, estimate_of
from ggr_agents.solvers.deadlines import OutOfTime
from ggr_gym.rules.symbols import TokenClass
from ggr_gym.text import Tokens

Reflexes = Mapping[Tokens, Sequence[Tokens]]
"""For each word, the outputs that count as right."""
_Entry = tuple[Tokens, Sequence[Tokens]]
_SAMPLE = 2000  # words that laws are learned from


class Cascade(NamedTuple):
    laws: list[Law]
    estimate: Estimate | None
    why_no_estimate: str | None = None
    was_cut_short: bool = False
    """Whether the time ran out before the search for the laws had ended."""


class Effect(NamedTuple):
    """The words that come out nearer to their output with a law than without it, and farther."""

    mended: list[Tokens]
    harmed: list[Tokens]


def find_laws(
    words: Reflexes, classes: Sequence[TokenClass], most_laws: int, longest: int, seconds: float
) -> Cascade:
    require_limits(len(words), max(len(each) for w in words for each in (w, *words[w])))
    deadline = time.perf_counter() + seconds
    entries = random.Random(0).sample(list(words.items()), min(len(words), _SAMPLE))

    def judge(seen: Sequence[_Entry]) -> Callable[[_Entry], bool]:
        other = LawSearch(dict(seen), classes, longest, deadline)
        other.run(most_laws)
        laws = other.laws
        return lambda entry: applied(laws, entry[0]) in entry[1]

    search = LawSearch(dict(entries), classes, longest, deadline)
    was_cut_short = True
    with suppress(OutOfTime):
        search.run(most_laws)
        was_cut_short = False
        return Cascade(search.laws, estimate_of(judge, entries), "there is only one word")
    return Cascade(search.laws, None, "the time ran out; raise --time-limit", was_cut_short)


def find_replacements(
    words: Reflexes,
    most_laws: int,
    longest: int,
    seconds: float,
    on_progress: Callable[[int, int], None],
) -> Cascade:
    """`find_cascade`, on segments."""
    pairs = [(word, outputs[0]) for word, outputs in words.items()]
    segments = sorted({segment for pair in pairs for word in pair for segment in word})
    codes = {segment: chr(number) for number, segment in enumerate(segments, 1)}
    coded = [("".join(map(codes.get, a)), "".join(map(codes.get, b))) for a, b in pairs]  # type: ignore[arg-type]
    found, was_cut_short = search_cascade(coded, most_laws, longest, seconds, on_progress)

    def spelled(text: str) -> Tokens:
        return tuple(segments[ord(code) - 1] for code in text)

    laws = [Law(spelled(old), spelled(new)) for old, new in found]
    why_not = "plain replacements are fitted to every pair; give others as --test"
    return Cascade(laws, None, why_not, was_cut_short)


def effects(laws: Sequence[Law], words: Reflexes) -> list[Effect]:
    found = [Effect([], []) for _ in laws]
    for word, targets in words.items():
        stages = [word]
        for law in laws:
            stages.append(law(stages[-1]))
        edits = _edits(stages[-1], targets)
        for place, effect in enumerate(found):
            if stages[place] == stages[place + 1]:
                continue
            without = _edits(applied(laws[place + 1 :], stages[place]), targets)
            if without != edits:
                (effect.mended if without > edits else effect.harmed).append(word)
    return found


def _edits(word: Tokens, targets: Sequence[Tokens]) -> int:
    return min(Levenshtein.distance(word, target) for target in targets)

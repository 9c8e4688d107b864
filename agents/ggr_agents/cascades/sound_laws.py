"""From words and what they became, to sound laws and what each of them does."""

import random
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from typing import NamedTuple

from rapidfuzz.distance import Levenshtein

from ggr_agents.cascades.blocks import BlockLearner, Entry
from ggr_agents.cascades.finding import require_limits, search_cascade
from ggr_agents.cascades.laws import Applier, Block, Law, applied
from ggr_agents.estimates import Estimate, estimate_of
from ggr_agents.solvers.deadlines import NEVER, Deadline, OutOfTime
from ggr_gym.text import Tokens

Reflexes = Mapping[Tokens, Sequence[Tokens]]
"""For each word, the outputs that count as right."""


class Cascade(NamedTuple):
    blocks: list[Block]
    estimate: Estimate | None
    why_no_estimate: str | None = None
    was_cut_short: bool = False
    """Whether the time ran out before the search for the laws had ended."""


class Effect(NamedTuple):
    """The words that come out nearer to their output with a law than without it, and farther."""

    law: Law
    block: int
    mended: list[Tokens]
    harmed: list[Tokens]


def find_laws(
    words: Reflexes,
    classes: Mapping[str, Sequence[str]],
    most_laws: int,
    longest: int,
    seconds: float,
) -> Cascade:
    """`classes` are the user's own. The seconds are without compilation."""
    require_limits(len(words), max(len(each) for w in words for each in (w, *words[w])))
    compile_learner()
    deadline = Deadline.after(seconds)
    entries = random.Random(0).sample(list(words.items()), len(words))

    def judge(seen: Sequence[Entry]) -> Callable[[Entry], bool]:
        blocks = BlockLearner(classes, most_laws, longest, deadline.check).learn(seen)
        return lambda entry: applied(blocks, [entry[0]])[0] in entry[1]

    learner = BlockLearner(classes, most_laws, longest, deadline.check)
    was_cut_short = True
    with suppress(OutOfTime):
        learner.learn(entries)
        was_cut_short = False
        return Cascade(learner.blocks, estimate_of(judge, entries), "there is only one word")
    return Cascade(learner.blocks, None, "the time ran out; raise --time-limit", was_cut_short)


@cache
def compile_learner() -> None:
    """Learn one law with a context, so that no compiling counts against a later deadline."""
    changed, kept = (("a", "p"), [("a", "f")]), (("p",), [("p",)])
    BlockLearner({}, 9, 1, NEVER.check).learn([changed] * 3 + [kept] * 4)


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

    blocks: list[Block] = [(Law(spelled(old), spelled(new)),) for old, new in found]
    why_not = "plain replacements are fitted to every pair; give others as --test"
    return Cascade(blocks, None, why_not, was_cut_short)


def effects(blocks: Sequence[Block], words: Reflexes) -> list[Effect]:
    found = {
        (number, law): Effect(law, number, [], [])
        for number, block in enumerate(blocks)
        for law in block
    }
    appliers = list(map(Applier, blocks))
    for word, targets in words.items():
        for number, law, result, without in _with_and_without(appliers, word):
            gain = _edits(without, targets) - _edits(result, targets)
            if gain:
                effect = found[number, law]
                (effect.mended if gain > 0 else effect.harmed).append(word)
    return list(found.values())


def _with_and_without(
    appliers: Sequence[Applier], word: Tokens
) -> Iterator[tuple[int, Law, Tokens, Tokens]]:
    """For each law that applies to a word: its block, itself, and the word's two results."""
    stages = [word]
    for applier in appliers:
        stages.append(applier(stages[-1]))
    for number, applier in enumerate(appliers):
        for law in dict.fromkeys(law for law, _ in applier.steps(stages[number]) if law):
            without = applier(stages[number], without=law)
            for later in appliers[number + 1 :]:
                without = later(without)
            yield number, law, stages[-1], without


def _edits(word: Tokens, targets: Sequence[Tokens]) -> int:
    return min(Levenshtein.distance(word, target) for target in targets)

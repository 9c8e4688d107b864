"""A candidate of sound laws, for pronunciation, transliteration and sound change."""

from collections import Counter
from typing import NamedTuple

from ggr_agents.cascades.alignment import LONGEST_CHUNK
from ggr_agents.cascades.blocks import BlockLearner
from ggr_agents.cascades.files import as_rules
from ggr_agents.cascades.laws import Block, Law, Place, Run, fits
from ggr_agents.cascades.sounds import base
from ggr_agents.discovery import settings
from ggr_agents.discovery.selection import Pair, Rules, Selection
from ggr_gym.rules.symbols import TokenClass
from ggr_gym.text import split

_MOST_LAWS = 1000


class Laws(NamedTuple):
    rules: Rules
    are_letter_by_letter: bool
    """Whether each output is about what its letters became, and not those with an ending added."""


def are_words(pairs: list[Pair]) -> bool:
    """Whether the inputs are spelled out: nearly all their tokens are one letter or one sound."""
    tokens = Counter(token for text, _ in pairs for token in text)
    sounds = (
        n for each, n in tokens.items() if base(each).isalpha() and len(split(each, "sounds")) == 1
    )
    return sum(sounds) > settings.MOSTLY * tokens.total()


def candidate(selection: Selection) -> Laws:
    given = {each.name: each.members or () for each in selection.given.classes}
    learner = BlockLearner(given, _MOST_LAWS, LONGEST_CHUNK, selection.check_time)
    blocks = learner.learn([(text, [output]) for text, output in selection.pairs])
    seen = sorted({token for pair in selection.pairs for side in pair for token in side})
    plain = sum(not any(each.inserted) for each in learner.aligned)
    rules = as_rules([_with_listed_classes(block, seen, set(given)) for block in blocks])
    return Laws(tuple(rules), 2 * plain > len(selection.pairs))


def _with_listed_classes(block: Block, seen: list[str], given: set[str]) -> Block:
    """A grammar pays for each member of a class, so a class keeps only those of the pairs."""

    def listed(place: TokenClass) -> TokenClass:
        if place.name in given:
            return place
        return TokenClass(place.name, tuple(each for each in seen if fits(place, each)))

    def places(some: tuple[Place, ...]) -> tuple[Place, ...]:
        runs = (Run(listed(each.of)) if isinstance(each, Run) else each for each in some)
        return tuple(listed(each) if isinstance(each, TokenClass) else each for each in runs)

    return tuple(
        Law(places(law.old), law.new, places(law.left), places(law.right)) for law in block
    )

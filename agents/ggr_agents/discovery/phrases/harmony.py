"""Endings whose vowels follow from the vowel before them, as under vowel harmony.

Such a vowel is written as an open symbol, so that all variants of an ending become one. Rules that
run over the whole word then settle each symbol, from left to right.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations, pairwise
from typing import NamedTuple

from rapidfuzz.distance import Prefix

from ggr_agents.discovery.naming import class_of, function
from ggr_agents.discovery.phrases.company import alternating
from ggr_agents.discovery.phrases.endings import trailing_tags
from ggr_agents.discovery.selection import Pair, Rules
from ggr_agents.discovery.settings import MOSTLY, SAMPLE, SHORTLIST, SIGHTINGS
from ggr_gym import Rule
from ggr_gym.rules.symbols import WORD, Call, Variable, complement
from ggr_gym.text import Tokens

_AGREE = function("Agree")
_Step = tuple[str, str]
"""A vowel, and the one that follows it."""


class Harmony(NamedTuple):
    vowels: frozenset[str]
    symbols: dict[_Step, str]

    def bare(self, pair: Pair) -> Tokens:
        output = list(pair[1])
        for place, step in _steps(pair, self.vowels):
            output[place] = self.symbols.get(step, output[place])
        return tuple(output)

    def restoring(self) -> Rules:
        before, after = Variable("l", WORD, "*"), Variable("r", WORD, "*")
        between = Variable("x", complement(class_of({*self.vowels, *self.symbols.values()})), "*")
        causes = defaultdict(set)
        for (cause, vowel), symbol in self.symbols.items():
            causes[symbol, vowel].add(cause)
        rules = []
        for (symbol, vowel), members in sorted(causes.items()):
            start = before, Variable("a", class_of(members), ""), between
            settled = Call((*start, vowel, after), _AGREE)
            rules.append(Rule((*start, symbol, after), (settled,), _AGREE))
        whole = Variable("x", complement(class_of(self.symbols.values())), "*")
        return *rules, Rule((whole,), (whole,), _AGREE)


def harmony_of(pairs: Sequence[Pair]) -> Harmony | None:
    """If open symbols leave far fewer endings. What a vowel is, the inputs alone tell."""
    if not (tags := trailing_tags(pairs)):
        return None
    stems = [tuple(token for token in text if token not in tags) for text, _ in pairs]
    tokens = Counter(token for stem in stems for token in stem)
    vowels = frozenset(alternating(stems, [token for token, _ in tokens.most_common()])[0])
    taken = {token for pair in pairs for side in pair for token in side}
    free = (name for n in range(1, SAMPLE) if (name := f"V{n}") not in taken)
    groups = zip(_alternations(pairs, tags, vowels), free, strict=False)
    harmony = Harmony(vowels, {step: symbol for group, symbol in groups for step in group.items()})

    def endings(outputs: Sequence[Tokens]) -> int:
        """Those of a set of tags beyond its first."""
        cut = zip(pairs, outputs, strict=True)
        seen = {(_tags(pair, tags), output[Prefix.similarity(*pair) :]) for pair, output in cut}
        return len(seen) - len({own for own, _ in seen})

    plain = endings([output for _, output in pairs])
    return harmony if endings(list(map(harmony.bare, pairs))) < MOSTLY * plain else None


def _tags(pair: Pair, tags: set[str]) -> Tokens:
    return tuple(token for token in pair[0] if token in tags)


def _steps(pair: Pair, vowels: frozenset[str]) -> Iterator[tuple[int, _Step]]:
    """Each vowel of the ending that has one before it, and its place."""
    stem = Prefix.similarity(*pair)
    places = [place for place, token in enumerate(pair[1]) if token in vowels]
    for before, place in pairwise(places):
        if place >= stem:
            yield place, (pair[1][before], pair[1][place])


def _alternations(
    pairs: Sequence[Pair], tags: set[str], vowels: frozenset[str]
) -> list[dict[str, str]]:
    """Steps are joined if they take each other's place in endings that are otherwise alike."""
    alike = defaultdict(list)
    for pair in pairs:
        frame = tuple("" if t in vowels else t for t in pair[1][Prefix.similarity(*pair) :])
        alike[_tags(pair, tags), frame].append([step for _, step in _steps(pair, vowels)])
    votes: Counter[tuple[_Step, _Step]] = Counter()
    for endings in alike.values():
        for one, other in combinations(endings[:SHORTLIST], 2):
            votes.update((min(two), max(two)) for two in zip(one, other, strict=False))
    group_of: dict[_Step, dict[str, str]] = {}
    for steps, count in votes.most_common():
        ours, theirs = (group_of.get(step, dict([step])) for step in steps)
        if count >= SIGHTINGS / 2 and ours.keys().isdisjoint(theirs):
            joined = ours | theirs
            group_of.update(dict.fromkeys(joined.items(), joined))
    groups = {tuple(sorted(group.items())): group for group in group_of.values()}
    return [group for _, group in sorted(groups.items()) if len(set(group.values())) > 1]

"""What a rule can ask about a place in a string, and how that is written as a pattern."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import class_of, function
from ggr_agents.discovery.phrases.company import Tokenset, agreeing, alternating, clusters
from ggr_agents.discovery.proposers.site_sets import packed
from ggr_gym import Rule
from ggr_gym.arrays import Array
from ggr_gym.rules.symbols import WORD, Call, Symbol, Variable
from ggr_gym.text import Tokens

LEFT, HERE, RIGHT = Variable("l", WORD, "*"), Variable("a", WORD, ""), Variable("r", WORD, "*")
_HAS, _ENDS = function("Has"), function("Ends")
Kind = Literal["at", "anywhere", "nearest", "ending", "tag", "tags"]


class Marks(NamedTuple):
    """A place is written `tags start left cursor right end`, with tokens that the data lacks."""

    start: str
    cursor: str
    end: str

    @classmethod
    def beside(cls, taken: set[str]) -> "Marks":
        def free(mark: str) -> str:
            return free(mark + mark[0]) if mark in taken else mark

        return cls(*map(free, "<|>"))


class Site(NamedTuple):
    """A place in an input. `left` and `right` include the marks of its start and end."""

    tags: Tokens
    left: Tokens
    right: Tokens


class Condition(NamedTuple):
    """One of the tokens is `at` the offset, `anywhere` on that side, or that side's `nearest` of
    the tier. Or they are the input's `ending`, one `tag`, or all its `tags`.
    """

    kind: Kind
    tokens: Tokens
    offset: int = -1
    """From the token after the cursor. Where it only names a side, it is -1 or 1."""


class Conditions:
    """Every condition worth asking about these sites, and the sites at which each is `met`."""

    def __init__(
        self,
        sites: Sequence[Site],
        marks: Marks,
        given: Iterable[Tokenset],
        check_time: Callable[[], None],
    ) -> None:
        self._check_time = check_time
        texts = [site.right[:-1] for site in sites if len(site.left) == 1]
        seen = Counter(token for text in texts for token in text)
        tokens = [token for token, _ in seen.most_common(settings.KNOWN_TOKENS)]
        tier, rest = alternating(texts, tokens)
        words = [frozenset([token]) for token in tokens]
        kinds = [*agreeing(texts, tier), *(each for each in words if each <= tier)]
        edges = [frozenset([marks.start]), frozenset([marks.end])]
        groups = [*words, *edges, *given, tier, rest, *kinds, *clusters(texts, tokens)]
        classes = [each for each in dict.fromkeys(groups) if each]
        all_but = [frozenset(seen) - word for word in words[: settings.SIGHTINGS] if len(seen) > 2]
        endings = Counter((*text[-n:], marks.end) for text in texts for n in (1, 2))

        self._marks = marks
        self._skipped = class_of(seen.keys() - tier)
        self._all: list[Condition] = []
        self._rows: list[Array] = []
        for offset in range(-settings.WINDOW, settings.WINDOW + 1):
            sides = (site.left if offset < 0 else site.right for site in sites)
            there = [side[offset : offset + 1 or None] for side in sides]
            self._ask("at", offset, there, classes + all_but if abs(offset) <= 2 else classes)
        for side in (-1, 1):
            outward = [site.left[::-1] if side < 0 else site.right[1:] for site in sites]
            self._ask("anywhere", side, outward, words)
            self._ask("nearest", side, [[t for t in s if t in tier][:1] for s in outward], kinds)
        tags = [site.tags for site in sites]
        self._ask("tag", -1, tags, [[tag] for tag in sorted({t for each in tags for t in each})])
        self._ask_whole("tags", -1, [[each] for each in tags], sorted(set(tags) - {()}))
        ahead = [[site.right[1:][-2:], site.right[1:][-3:]] for site in sites]
        common = [ending for ending, _ in endings.most_common(settings.KNOWN_TOKENS)]
        self._ask_whole("ending", 1, ahead, common)

        self.met = np.concatenate(self._rows)
        self.uses = np.zeros(len(self.met))
        """How many rules, of those that mend several sites, have each condition."""
        self._numbers = {condition: number for number, condition in enumerate(self._all)}
        self._sizes = np.array([settings.CONDITION_SIZES[each.kind] for each in self._all])
        self._offsets = np.array([c.offset if c.kind == "at" else np.nan for c in self._all])
        self._sizes_beside: dict[frozenset[int], Array] = {}  # by the offsets that a rule names

    def _ask(
        self, kind: Kind, offset: int, seen: Sequence[Sequence[str]], sets: Sequence[Iterable[str]]
    ) -> None:
        self._check_time()
        self._all += [Condition(kind, tuple(sorted(each)), offset) for each in sets]
        self._rows.append(_among(seen, sets))

    def _ask_whole(
        self, kind: Kind, offset: int, seen: Sequence[Sequence[Tokens]], runs: Sequence[Tokens]
    ) -> None:
        self._all += [Condition(kind, run, offset) for run in runs]
        self._rows.append(_among(seen, [[run] for run in runs]))

    def are_usual(self, chosen: Sequence[int]) -> bool:
        """Whether other rules have shown that all of these matter."""
        return all(self.uses[n] >= 2 or self._all[n].kind == "tags" for n in chosen)

    def of_token(self, token: str) -> int | None:
        """The condition that this token is the one after the cursor."""
        return self._numbers.get(Condition("at", (token,), 0))

    def all_met(self, chosen: Sequence[int]) -> Array:
        return np.asarray(np.bitwise_and.reduce(self.met[list(chosen)]))

    def sizes(self, chosen: Sequence[int], further: Array) -> Array:
        """What each further condition would add to a rule. One that other rules have is cheaper."""
        anchors = frozenset(self._all[n].offset for n in chosen if self._all[n].kind == "at")
        if anchors not in self._sizes_beside:
            apart = np.abs(self._offsets[:, None] - [0, *anchors]).min(1)
            skipped = np.maximum(0, apart - 1)
            distance = settings.SKIPPED * skipped + settings.DISTANT * np.abs(self._offsets)
            self._sizes_beside[anchors] = self._sizes + np.nan_to_num(distance)
        sizes = self._sizes_beside[anchors][further]
        return np.asarray(sizes / (1 + np.log1p(self.uses[further])))

    def written(self, chosen: Iterable[int]) -> tuple[tuple[Symbol, ...], list[Call], list[Rule]]:
        """A pattern, calls that write nothing but fail where a condition does, and their rules."""
        conditions = [self._all[number] for number in chosen]
        window: dict[int, set[str]] = {}
        for _, tokens, offset in (each for each in conditions if each.kind == "at"):
            window.setdefault(offset, set(tokens)).intersection_update(tokens)

        def symbol(offset: int) -> Symbol:
            name = f"at{offset}" if offset else HERE.name
            tokens = window.get(offset)
            if tokens is None:
                return Variable(name, WORD, "")
            return min(tokens) if len(tokens) == 1 else Variable(name, class_of(tokens), "")

        tags = next((each.tokens for each in conditions if each.kind == "tags"), ())
        left = (*tags, LEFT, *map(symbol, range(min([0, *window]), 0)))
        right = (symbol(0), *map(symbol, range(1, max([0, *window]) + 1)))
        if tags and self._marks.start not in left:
            left = (*tags, self._marks.start, *left[len(tags) :])
        if self._marks.end not in right:
            right = (*right, RIGHT)
        tests = [self._test(each, left if each.offset < 0 else right[1:]) for each in conditions]
        calls = [t[0] for t in tests if t]
        rules = [t[1] for t in tests if t]
        return (*left, self._marks.cursor, *right), calls, rules

    def _test(self, condition: Condition, side: tuple[Symbol, ...]) -> tuple[Call, Rule] | None:
        """For a condition that is not in the pattern: a call on its side, and a rule for that."""
        kind, tokens, offset = condition
        if kind in ("anywhere", "tag"):
            asked = side[: side.index(LEFT) + 1] if kind == "tag" else side
            return Call((*tokens, *asked), _HAS), Rule((HERE, LEFT, HERE, RIGHT), (), _HAS)
        if kind == "ending":
            run = Variable("x")
            cursor = self._marks.cursor
            return Call((*tokens, cursor, *side), _ENDS), Rule((run, cursor, LEFT, run), (), _ENDS)
        if kind == "nearest":
            name = function("Last" if offset < 0 else "Next", tokens)
            pattern = LEFT, Variable("a", class_of(tokens), ""), Variable("x", self._skipped, "*")
            return Call(side, name), Rule(pattern[::-offset], (), name)
        return None


def _among(seen: Sequence[Sequence[object]], classes: Sequence[Iterable[object]]) -> Array:
    """For each class, the sites that have seen one of its members."""
    numbers = {item: n for n, item in enumerate({item for each in classes for item in each})}
    flags = np.zeros((len(numbers) + 1, len(seen)), np.bool_)
    sites = np.repeat(np.arange(len(seen)), [len(items) for items in seen])
    flags[[numbers.get(item, -1) for items in seen for item in items], sites] = True
    rows = packed(flags)
    found = [np.bitwise_or.reduce(rows[[numbers[item] for item in each]]) for each in classes]
    return np.array(found, np.uint64).reshape(len(classes), rows.shape[1])

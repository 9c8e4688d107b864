"""Grammars that walk along the input, and write something for each token by its context.

T($x) = Walk(< | $x >)
Walk($l | $a $r) = Insert($l | $a $r) Write($l | $a $r) Walk($l $a | $r)
Write($l | c e $r) = θ
Write($l | $a $r) = Usual($a)
"""

import random
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np

from ggr_agents.cascades.alignment import Aligned, align, align_backwards
from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import class_of, function
from ggr_agents.discovery.phrases.endings import align_endings, trailing_tags
from ggr_agents.discovery.proposers.conditions import HERE, LEFT, RIGHT, Conditions, Marks, Site
from ggr_agents.discovery.proposers.decision_list import Option, learn, pruned
from ggr_agents.discovery.proposers.edits import without_unused_functions
from ggr_agents.discovery.proposers.site_sets import holds, packed
from ggr_agents.discovery.selection import Pair, Rules, Selection
from ggr_gym import Rule
from ggr_gym.rules.symbols import WORD, Call, Item, Variable, rewrite
from ggr_gym.text import Tokens

_WALK, _INSERT, _WRITE, _USUAL, _OTHER, _TAGS = map(
    function, ["Walk", "Insert", "Write", "Usual", "Other", "Tags"]
)
_RULE_SYMBOLS = 12  # about, in a rule with a context
_Answer = tuple[Item, ...]
"""A right side, in which HERE stands for the token after the cursor."""


class _OutOfReach(Exception):
    pass


def alignments(pairs: Sequence[Pair], check_time: Callable[[], None]) -> Iterator[list[Aligned]]:
    """Rival accounts of what each token writes."""
    if tags := trailing_tags(pairs):
        for often in (settings.OFTEN, 1.0):
            yield align_endings(pairs, tags, often)
    yield align(pairs, check_time, most_written=settings.LONGEST_WORD, most_inserted=0)
    yield align(pairs, check_time, most_written=1, most_inserted=settings.LONGEST_WORD)
    yield align_backwards(pairs, check_time)


def candidate(
    aligned: Sequence[Aligned], selection: Selection, rng: random.Random, reach: float
) -> Rules:
    """Empty if it becomes clear that the candidate would cost more than `reach`."""
    if len(aligned) < settings.MOSTLY * len(selection.pairs):
        return ()
    marks = Marks.beside({token for pair in selection.pairs for side in pair for token in side})
    sites = [
        Site(each.tags, (marks.start, *each.text[:at]), (*each.text[at:], marks.end))
        for each in aligned
        for at in range(len(each.text) + 1)
    ]
    given = [frozenset(each.members or ()) for each in selection.given.classes]
    conditions = Conditions(sites, marks, given, selection.check_time)
    lists = _Lists(conditions, [site.right[0] for site in sites], marks, selection, rng, reach)
    inserted = [chunk for each in aligned for chunk in each.inserted]
    try:
        rules = lists.writing([chunk for each in aligned for chunk in each.written])
        rules += lists.inserting(inserted) if any(inserted) else []
    except _OutOfReach:
        return ()
    steps = [_INSERT, _WRITE] if any(inserted) else [_WRITE]
    frame = _frame(marks, {tag for each in aligned for tag in each.tags}, steps)
    return without_unused_functions(tuple(dict.fromkeys([*frame, *rules])))


def _frame(marks: Marks, tags: set[str], steps: Sequence[str]) -> list[Rule]:
    """The walk. Any tags are first moved to the front."""
    start, cursor, end = marks
    text = Variable("x", WORD, "*")
    place = (LEFT, cursor, HERE, RIGHT)
    onward = Call((LEFT, HERE, cursor, RIGHT), _WALK)
    walk = [
        Rule(place, (*(Call(place, step) for step in steps), onward), _WALK),
        Rule((LEFT, cursor), (), _WALK),
    ]
    if not tags:
        return [Rule((text,), (Call((start, cursor, text, end), _WALK),)), *walk]
    tag = Variable("a", class_of(tags), "")
    return [
        Rule((text,), (Call((start, text), _TAGS),)),
        Rule((LEFT, start, text, tag), (Call((tag, LEFT, start, text), _TAGS),), _TAGS),
        Rule((LEFT, start, text), (Call((LEFT, start, cursor, text, end), _WALK),), _TAGS),
        *walk,
    ]


class _Lists:
    """Learns the rules of one step of the walk, from the chunk that each site should get."""

    def __init__(
        self,
        conditions: Conditions,
        tokens: list[str],
        marks: Marks,
        selection: Selection,
        rng: random.Random,
        reach: float,
    ) -> None:
        self._reach = reach
        self._conditions = conditions
        self._tokens = tokens
        self._selection = selection
        self._rng = rng
        self._anywhere = (LEFT, marks.cursor, HERE, RIGHT)
        self._everywhere = packed(np.ones(len(tokens), np.bool_))

    def inserting(self, chunks: list[Tokens]) -> list[Rule]:
        return self._rules(_INSERT, chunks, self._option((), [() for _ in chunks], chunks), [])

    def writing(self, chunks: list[Tokens]) -> list[Rule]:
        """Tables give each token's two most common chunks, so that tokens can share a rule."""
        seen: dict[str, Counter[Tokens]] = defaultdict(Counter)
        for token, chunk in zip(self._tokens, chunks, strict=True):
            seen[token][chunk] += round(1 / settings.OFTEN) if chunk == (token,) else 1
        tables = []
        rules = []
        for rank, name in enumerate([_USUAL, _OTHER]):
            table = {t: c.most_common()[rank][0] for t, c in sorted(seen.items()) if len(c) > rank}
            rules += [Rule((t,), c, name) for t, c in table.items() if rank or c != (t,)]
            values = [table.get(token) for token in self._tokens]
            tables.append(self._option((Call((HERE,), name),), values, chunks))
        copying = Rule((HERE,), (HERE,), _USUAL)
        rules = sorted([*rules, copying], key=lambda rule: rule.function != _USUAL)
        return self._rules(_WRITE, chunks, tables[0], tables) + rules

    def _option(
        self, answer: _Answer, values: Sequence[Tokens | None], chunks: list[Tokens]
    ) -> Option:
        right = np.array([value == chunk for value, chunk in zip(values, chunks, strict=True)])
        return Option(answer, packed(right), packed(np.array([v is not None for v in values])))

    def _rules(
        self,
        name: str,
        chunks: list[Tokens],
        default: Option,
        tables: list[Option],
    ) -> list[Rule]:
        # A chunk is an answer as it stands, and with a copy in place of the site's own token.
        copying = [rewrite(c, {t: (HERE,)}) for c, t in zip(chunks, self._tokens, strict=True)]
        sites_of: dict[_Answer, list[int]] = defaultdict(list)
        for site, answers in enumerate(zip(chunks, copying, strict=True)):
            for answer in answers:
                sites_of[answer].append(site)

        @cache
        def option(answer: _Answer) -> Option:
            right = np.zeros(len(chunks), np.bool_)
            right[sites_of[answer]] = True
            return Option(answer, packed(right), self._everywhere)

        def options_at(site: int) -> list[Option]:
            options = [each for each in tables if holds(each.right, site)]
            if not tables or not chunks[site] or HERE in copying[site]:
                return [option(copying[site] if tables else chunks[site]), *options]
            # Tokens that are spelled out are the sound, or the like, of this one token.
            own = self._conditions.of_token(self._tokens[site])
            return [option(chunks[site])._replace(needs=() if own is None else (own,)), *options]

        entries = []
        outlooks = []
        wrong = self._everywhere & ~default.right
        for entry, to_come in learn(self._conditions, wrong, options_at, self._rng):
            self._selection.check_time()
            entries.append(entry)
            outlooks.append((len(entries) + to_come) * _RULE_SYMBOLS)
            if (
                len(outlooks) > settings.SHORTLIST
                and min(outlooks[-settings.SHORTLIST :]) > self._reach
            ):
                raise _OutOfReach
        rules = []
        helpers = []
        for entry in pruned(entries, self._conditions, default.right):
            pattern, tests, needed = self._conditions.written(entry.conditions)
            here = pattern[pattern.index(self._anywhere[1]) + 1]
            rules.append(
                Rule(pattern, (*tests, *rewrite(entry.option.answer, {HERE: (here,)})), name)
            )
            helpers += needed
        return [*rules, Rule(self._anywhere, default.answer, name), *helpers]

"""Sentences like SLOG's, put together in ways that its training file never shows.

Their words and their logical forms are read from that file. So they test structural generalisation
without any of the published generalisation set.
"""

import random
import re
from collections import Counter
from collections.abc import Callable, Mapping

from ggr_gym.text import Tokens, join, split

Phrase = tuple[str, str]
"""Some words, and their logical form."""
_NOUN = r"(?:[Aa]|[Tt]he) (\w+)"
_FRAMES = {
    "noun": rf"{_NOUN} \w+ \.\t\w+ \( agent = (?:\* )?\1 \)",
    "name": r"([A-Z]\w+) \w+ \.\t\w+ \( agent = \1 \)",
    "intransitive": r"\w+ (\w+) \.\t(\w+) \( agent = \w+ \)",
    "transitive": r"\w+ (\w+) (?:a|the) \w+ \.\t(\w+) \( agent = \w+ , theme = (?:\* )?\w+ \)",
    "passive": r"\w+ \w+ was (\w+) by \w+ \.\t(\w+) \( theme = (?:\* )?\w+ , agent = \w+ \)",
    "giving": r"\w+ (\w+) a \w+ to \w+ \.\t(\w+) \( agent = \w+ , theme = \w+ , recipient = \w+ \)",
    "saying": r"\w+ (\w+) that .*\t(\w+) \( agent = \w+ , ccomp = .*",
    "bare": r"What did \w+ (\w+) \?\t(\w+) \(.*",
}


class _Sentences:
    def __init__(self, pairs: Mapping[Tokens, Tokens], rng: random.Random) -> None:
        lines = [f"{join(text)}\t{join(output)}" for text, output in pairs.items()]
        self._rng = rng
        self._words = {}
        for kind, frame in _FRAMES.items():
            matches = filter(None, map(re.compile(frame).fullmatch, lines))
            found = Counter((each[1], each.groups()[-1]) for each in matches)
            self._words[kind] = sorted(found)

    def word(self, kind: str) -> Phrase:
        return self._rng.choice(self._words[kind])

    def noun(self) -> Phrase:
        noun, _ = self.word("noun")
        return self._rng.choice([(f"a {noun}", noun), (f"the {noun}", f"* {noun}")])

    def placed(self, depth: int = 1) -> Phrase:
        text, form = self.noun()
        if depth == 0:
            return text, form
        preposition = self._rng.choice(["in", "on", "beside"])
        place = self.placed(depth - 1)
        return f"{text} {preposition} {place[0]}", f"{form} ( nmod . {preposition} = {place[1]} )"

    def relative(self, depth: int = 1) -> Phrase:
        text, form = self.noun()
        if depth == 0:
            return text, form
        agent = self.relative(depth - 1)
        verb = self.word("transitive")
        clause = f"{verb[1]} ( agent = {agent[1]} , theme = {form} )"
        return f"{text} that {agent[0]} {verb[0]}", f"{form} ( nmod = {clause} )"

    def clause(self, agent: Phrase, theme: Phrase) -> Phrase:
        verb, form = self.word("transitive")
        return (
            f"{agent[0]} {verb} {theme[0]}",
            f"{form} ( agent = {agent[1]} , theme = {theme[1]} )",
        )

    def reported(self, depth: int) -> Phrase:
        if depth == 0:
            return self.clause(self.word("name"), self.noun())
        name, verb, said = self.word("name"), self.word("saying"), self.reported(depth - 1)
        text = f"{name[0]} {verb[0]} that {said[0]}"
        return text, f"{verb[1]} ( agent = {name[1]} , ccomp = {said[1]} )"

    def given(self, recipient: Phrase) -> Phrase:
        name, verb, gift = self.word("name"), self.word("giving"), self.noun()
        form = f"{verb[1]} ( agent = {name[1]} , theme = {gift[1]} , recipient = {recipient[1]} )"
        return f"{name[0]} {verb[0]} {gift[0]} to {recipient[0]}", form

    def who(self) -> Phrase:
        verb, form = self.word("intransitive")
        return f"Who {verb} ?", f"{form} ( agent = ? )"

    def what_was(self) -> Phrase:
        verb, agent = self.word("passive"), self.noun()
        return (
            f"What was {verb[0]} by {agent[0]} ?",
            f"{verb[1]} ( theme = ? , agent = {agent[1]} )",
        )

    def what_did(self, agent: Phrase) -> Phrase:
        verb, form = self.word("bare")
        return f"What did {agent[0]} {verb} ?", f"{form} ( agent = {agent[1]} , theme = ? )"


def new_combinations(
    pairs: Mapping[Tokens, Tokens], count: int = 100
) -> dict[str, dict[Tokens, Tokens]]:
    """So many pairs of each kind, given SLOG's training pairs."""
    rng = random.Random(0)
    make = _Sentences(pairs, rng)
    kinds: dict[str, Callable[[], Phrase]] = {
        "5 to 12 prepositions": lambda: make.clause(make.noun(), make.placed(rng.randint(5, 12))),
        "5 to 12 reports": lambda: make.reported(rng.randint(5, 12)),
        "5 to 12 relative clauses": lambda: make.clause(
            make.noun(), make.relative(rng.randint(5, 12))
        ),
        "a preposition in a subject": lambda: make.clause(make.placed(), make.noun()),
        "a relative clause in a subject": lambda: make.clause(make.relative(), make.noun()),
        "a preposition in a recipient": lambda: make.given(make.placed()),
        "a relative clause in a recipient": lambda: make.given(make.relative()),
        "a question with no object": make.who,
        "a passive question": make.what_was,
        "a preposition in a question": lambda: make.what_did(make.placed()),
    }
    return {name: dict(_as_pair(*kind()) for _ in range(count)) for name, kind in kinds.items()}


def _as_pair(text: str, form: str) -> tuple[Tokens, Tokens]:
    ending = "" if text.endswith("?") else " ."
    return split(text[0].upper() + text[1:] + ending), split(form)

"""Which answers the training pairs leave in doubt, and which input is best to label next."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ggr_agents.discovery import settings
from ggr_agents.discovery.proposers.string_edits import are_strings
from ggr_agents.discovery.selection import CautiousDeriver, Rules, mistakes_of
from ggr_agents.discovery.strings.rules import rivals
from ggr_gym import Grammar
from ggr_gym.rules.uses.support import Support, is_close, unseen
from ggr_gym.text import Tokens


class Disputes(NamedTuple):
    """Of some inputs, by their places."""

    places: list[int]
    best_to_label: int
    answers: list[Tokens]
    """Those that it gets, the grammar's own first."""


class Doubts:
    """A *rival* is an edit that fits the same pairs at about the same cost."""

    def __init__(self, grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> None:
        self._grammar = grammar
        self._pairs = pairs
        self._rivals = _rivals(pairs)

    def disputes(self, texts: Sequence[Tokens]) -> Disputes | None:
        """The inputs to which a rival gives another output than the grammar."""
        own = self._grammar.attempt(texts)
        against: dict[int, list[Tokens]] = {}
        for rules in self._rivals:
            for place, output in enumerate(CautiousDeriver(rules, format=2).outputs(texts)):
                if isinstance(output, tuple) and own[place] not in (None, output):
                    against.setdefault(place, []).append(output)
        if not against:
            return None
        best = max(sorted(against), key=lambda place: len(against[place]))
        answers = [each for each in (own[best], *against[best]) if isinstance(each, tuple)]
        return Disputes(sorted(against), best, list(dict.fromkeys(answers)))

    def doubted(self, texts: Sequence[Tokens], min_support: int) -> set[int]:
        """The places of the inputs that are disputed or close, or have a weak rule or token."""
        disputes = self.disputes(texts)
        places = set(disputes.places if disputes else ())
        support = Support(self._grammar, self._pairs)
        seen = {token for text in self._pairs for token in text}
        named_kinds = set(map(str.isalnum, _named_tokens(self._grammar)))
        for place, (text, new) in enumerate(zip(texts, unseen(texts, seen), strict=True)):
            backing = support.weakest(text)
            is_weak = backing and len(backing.inputs) < min_support
            is_weak = is_weak or is_close(self._grammar, text, min_support)
            # Rules that name no letter treat a new one like the others. So it is with marks.
            if is_weak or (backing and named_kinds & set(map(str.isalnum, new))):
                places.add(place)
        return places


def _rivals(pairs: Mapping[Tokens, Tokens]) -> list[Rules]:
    listed = list(pairs.items())
    longest = max(len(side) for pair in listed for side in pair)
    if not are_strings(listed) or longest > settings.LONGEST_EDIT:
        return []
    examples = [("".join(text), "".join(output)) for text, output in listed]
    candidates = [(rule,) for rule in rivals(examples[: 2 * settings.EDIT_PAIRS])]
    return [rules for rules in candidates if not mistakes_of(rules, listed)]


def _named_tokens(grammar: Grammar) -> set[str]:
    named = {symbol for rule in grammar for symbol in rule.pattern if isinstance(symbol, str)}
    return named.union(*(each.members or () for each in grammar.classes))

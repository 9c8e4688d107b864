"""From pieces and their counts to a grammar that a user can read."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from ggr_agents.discovery.selection import Pair
from ggr_agents.discovery.settings import OFTEN
from ggr_agents.discovery.synchronous.brackets import Punctuation
from ggr_agents.discovery.synchronous.counting import Counts
from ggr_agents.discovery.synchronous.pieces import Piece
from ggr_gym import Grammar, Rule
from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Records
from ggr_gym.rules.engine.smoothing import TOP
from ggr_gym.rules.symbols import WORD, Call, TokenClass, Variable, variable_name
from ggr_gym.rules.weights import Slot, Weights
from ggr_gym.text import Tokens

_PHRASE, _TOKEN = Variable("x"), Variable("y", WORD, "")
_LAST_RESORT = 0.05  # a rule with so little weight is only used where nothing else gives an output
_FOLLOWED = 2000  # the commonest output tokens, whose followers are counted
Followers = dict[str | None, dict[str, float]]


@dataclass
class Draft:
    """Rules in the order of the file, and the weight of each in each slot."""

    punctuation: Punctuation
    rules: list[Rule] = field(default_factory=list)
    fillers: dict[Slot | None, dict[int, float]] = field(default_factory=dict)
    top: Slot | None = None
    """The slot of a whole input. That is the frame's, if the outputs have one."""

    def add_frame(self, uses: int) -> None:
        before, after = self.punctuation.frame
        if before:
            self.fillers[None] = {len(self.rules): uses}
            self.top = Slot(len(self.rules), _PHRASE.name)
            self.rules.append(Rule((_PHRASE,), (*before, Call((_PHRASE,)), *after)))

    def add_pieces(
        self, pieces: Records[Piece], tokens: Array, names: Tokens, counts: Counts
    ) -> None:
        """Those with variables come first, and within each kind the most used."""
        uses = counts.in_slots.sum(axis=0)
        order = np.lexsort((-uses, pieces["variables"] == 0))
        order = order[uses[order] > 0]
        numbers = np.zeros(len(pieces), np.int64)
        numbers[order] = len(self.rules) + np.arange(len(order))

        def fillers_of(slot: int) -> dict[int, float]:
            row = counts.in_slots[slot]
            used = np.argsort(-row, kind="stable")[: np.count_nonzero(row)]
            return dict(zip(numbers[used].tolist(), row[used].tolist(), strict=True))

        self.fillers[self.top] = fillers_of(TOP)
        for index in order.tolist():
            for variable in range(pieces[index].variables):
                slot = Slot(len(self.rules), variable_name(variable))
                self.fillers[slot] = fillers_of(counts.first_slot[index] + variable)
            self.rules.append(_rule_of(pieces[index], tokens, names))

    def add_guesses(self) -> None:
        """Rules for the words that no other rule takes. Where words are often copied, so are those,
        and so is a word that was only seen alone. Any word may be passed over."""
        words = {n: rule for n, rule in enumerate(self.rules) if not rule.variables}
        copies = {n for n, rule in words.items() if rule.pattern == rule.output}
        if len(copies) > OFTEN * len(words):
            within = {n for slot, row in self.fillers.items() if slot != self.top for n in row}
            alone = (
                rule for n, rule in words.items() if n not in within and len(rule.pattern) == 1
            )
            if members := [rule.pattern[0] for rule in alone if rule.pattern[0] in rule.output]:
                self._add_copier(TokenClass("alone", tuple(map(str, members))), copies, 1)
            self._add_copier(WORD, copies, _LAST_RESORT)
        for pattern in (_TOKEN, _PHRASE), (_PHRASE, _TOKEN):
            self.rules.append(Rule(pattern, (Call((_PHRASE,)),)))

    def _add_copier(self, tokens: TokenClass, copies: set[int], weight: float) -> None:
        """The weight is shared among the slots by how many words each is known to copy."""
        copied = {slot: len(copies & row.keys()) for slot, row in self.fillers.items()}
        total = sum(copied.values())
        for slot in filter(copied.get, copied):
            self.fillers[slot][len(self.rules)] = float(f"{weight * copied[slot] / total:.1g}")
        token = Variable("x", tokens, "")
        self.rules.append(Rule((token,), (token,)))

    def add_pair(self, pair: Pair) -> None:
        """A rule for just this input."""
        rule = Rule(pair[0], self.punctuation.unframed(pair[1]))
        if rule not in self.rules:
            self.rules.append(rule)
        row = self.fillers[self.top]
        number = self.rules.index(rule)
        row[number] = row.get(number, 0) + 1

    def grammar(self, followers: Followers) -> Grammar:
        fillers = {slot: dict(row) for slot, row in self.fillers.items()}
        return Grammar(
            self.rules, weights=Weights(fillers, tuple(self.punctuation.marks), followers)
        )


def followers_of(outputs: Sequence[Tokens], marks: Tokens, with_words: bool) -> Followers:
    """The mark right after each token, and if asked for, the next token that is no mark."""
    uses = Counter(token for output in outputs for token in output)
    common = {None, *(token for token, _ in uses.most_common(_FOLLOWED))}
    counts: dict[str | None, Counter[str]] = defaultdict(Counter)
    for output in outputs:
        last_token: str | None = None
        last_word: str | None = None
        for token in output:
            before = last_token if token in marks else last_word
            if before in common and token in common and (with_words or token in marks):
                counts[before][token] += 1
            last_token = token
            if token not in marks:
                last_word = token
    return {token: dict(row.most_common()) for token, row in counts.items()}


def _rule_of(piece: Piece, tokens: Array, names: Tokens) -> Rule:
    def symbol(token: int) -> str | Variable:
        return names[token] if token >= 0 else Variable(variable_name(-1 - token))

    pattern = map(symbol, tokens[piece.start : piece.middle].tolist())
    output = map(symbol, tokens[piece.middle : piece.end].tolist())
    return Rule(tuple(pattern), tuple(s if isinstance(s, str) else Call((s,)) for s in output))

"""Outputs that are terms, such as `f ( a , g ( b ) )`: their brackets follow from the arities."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ggr_agents.discovery.naming import class_of, function
from ggr_agents.discovery.selection import Pair, Rules
from ggr_agents.discovery.settings import MOSTLY, RELIABLE
from ggr_gym import Rule
from ggr_gym.rules.symbols import WORD, Call, Item, Variable
from ggr_gym.text import Tokens

_TERM = function("Term")


class Notation(NamedTuple):
    opening: str
    closing: str
    separator: str | None
    arities: dict[str, int]

    def bare(self, pair: Pair) -> Tokens:
        return tuple(t for t in pair[1] if t not in (self.opening, self.closing, self.separator))

    def restoring(self) -> Rules:
        return tuple(self._bracketing())

    def _bracketing(self) -> Iterator[Rule]:
        """The commonest arity is left to any symbol, so that its class need not be listed."""
        counts = Counter(arity for arity in self.arities.values() if arity)
        for arity, _ in counts.most_common()[::-1]:
            members = class_of(symbol for symbol, own in self.arities.items() if own == arity)
            is_usual = arity == counts.most_common(1)[0][0] and arity == 1
            head = Variable("f", WORD if is_usual else members, "")
            parts = [Variable(f"x{number}") for number in range(arity)]
            inside: list[Item] = [
                each for p in parts for each in (Call((p,), _TERM), str(self.separator))
            ]
            yield Rule((head, *parts), (head, self.opening, *inside[:-1], self.closing), _TERM)
        leaf = Variable("a", WORD, "")
        yield Rule((leaf,), (leaf,), _TERM)


def notation_of(pairs: Sequence[Pair]) -> Notation | None:
    """If nearly all outputs are terms, and nearly every symbol keeps to one arity."""
    outputs = [output for _, output in pairs if len(output) > 3]
    if len(outputs) < MOSTLY * len(pairs):
        return None
    ((opening, closing), _), *_ = Counter((each[1], each[-1]) for each in outputs).most_common()
    # Only the separator can follow a first argument's symbol, and be neither bracket.
    after = (
        each[at + 1]
        for each in outputs
        for at in range(2, len(each) - 1)
        if each[at - 1] == opening
    )
    following = Counter(token for token in after if token not in (opening, closing))
    separator = max(following, key=following.__getitem__, default=None)
    seen: dict[str, Counter[int]] = defaultdict(Counter)
    terms = [each for each in (_arities(o, opening, closing, separator) for o in outputs) if each]
    for symbol, arity in (each for term in terms for each in term):
        seen[symbol][arity] += 1
    arities = {symbol: counts.most_common(1)[0][0] for symbol, counts in seen.items()}
    regular = sum(all(arities[symbol] == arity for symbol, arity in term) for term in terms)
    is_notation = opening != closing and regular >= RELIABLE * len(outputs)
    return Notation(opening, closing, separator, arities) if is_notation else None


def _arities(
    output: Tokens, opening: str, closing: str, separator: str | None
) -> list[tuple[str, int]]:
    """Of each symbol in a term, or nothing if it is none."""
    symbols: list[str] = []
    arities: list[int] = []
    unclosed: list[int] = []
    wants_symbol = True
    for token in output:
        if wants_symbol == (token in (opening, closing, separator)):
            return []
        if token == opening:
            unclosed.append(len(symbols) - 1)
        elif not wants_symbol and not unclosed:
            return []
        if wants_symbol:
            symbols.append(token)
            arities.append(0)
        elif token == closing:
            unclosed.pop()
        else:
            arities[unclosed[-1]] += 1
        wants_symbol = token in (opening, separator)
    return [] if unclosed else list(zip(symbols, arities, strict=True))

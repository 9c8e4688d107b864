"""Listing the rules that reproduce a pair, from the shortest on."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, islice, pairwise
from operator import itemgetter

from ggr_agents.usage import counts_as_search
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import (
    WORD,
    Assignment,
    Call,
    Item,
    Symbol,
    Variable,
    variable_name,
    variables_in,
)
from ggr_gym.text import Tokens

_PIECES = 32
_PATTERNS = 200
_RIGHT_SIDES = 3
# Beyond its symbols, a rule pays for what tends not to generalise.
_LITERAL_COST, _ONE_WORD_COST, _IDLE_VARIABLE_COST = 0.5, 0.6, 2.5

_Pattern = tuple[tuple[Symbol, ...], Assignment]
_RightSide = tuple[float, tuple[Item, ...]]


@counts_as_search
def shortest_rules(
    text: Tokens, output: Tokens, known: Mapping[Tokens, Tokens], max_variables: int
) -> Iterator[tuple[Rule, Assignment]]:
    """Rules that give this output by calling `known` phrases, which are listed short to long."""
    return _Target(text, output, known).rules(max_variables)


def _copying_cost(right: Sequence[Item]) -> float:
    """Short spans recur in an output by chance, so each copied variable after the first pays."""
    copies = dict.fromkeys(item for item in right if isinstance(item, Variable))
    return sum(4 if variable.repeat else 2 for variable in list(copies)[1:])


class _Places(dict[Tokens, list[int]]):
    """Where each span starts in a string, found when it is first asked for."""

    def __init__(self, string: Tokens) -> None:
        self._string = string
        self[()] = list(range(len(string)))

    def __missing__(self, span: Tokens) -> list[int]:
        starts = self[span[:1] if len(span) > 1 else ()]
        self[span] = [at for at in starts if self._string[at : at + len(span)] == span]
        return self[span]


class _Target:
    def __init__(self, text: Tokens, output: Tokens, known: Mapping[Tokens, Tokens]) -> None:
        self.text = text
        self.output = output
        self.known = known
        self._finishes: dict[tuple[int, int, int], bool] = {}
        self.places = _Places(output)
        fitting = (t for t, o in known.items() if 1 < len(t) < len(text) and o and self.places[o])
        self.pieces = list(islice(fitting, _PIECES))
        in_pieces = {(token,) for piece in self.pieces for token in piece}
        self.abstractable = {
            span
            for span in (text[start:end] for start, end in combinations(range(len(text) + 1), 2))
            if self.places[span] or span in in_pieces or (span in known and span != text)
        }

    def rules(self, max_variables: int) -> Iterator[tuple[Rule, Assignment]]:
        lengths = range(1, len(self.text) + 1)
        patterns = (p for n in lengths for p in self._patterns(0, n, 0, max_variables))
        found = []
        for pattern, assignment in islice(patterns, _PATTERNS):
            values = {s: assignment[s.name] for s in pattern if isinstance(s, Variable)}
            price = len(pattern) + _ONE_WORD_COST * sum(not variable.repeat for variable in values)
            for cost, right in self._right_sides(len(pattern), values):
                if _has_needless_split(pattern, right):
                    continue
                idle = len(values) - len(variables_in(right))
                rank = (
                    cost + price + _IDLE_VARIABLE_COST * idle + _copying_cost(right),
                    -len(values),
                )
                found.append((rank, pattern, right, assignment))
        found.sort(key=itemgetter(0))
        return ((Rule(pattern, right), assignment) for _, pattern, right, assignment in found)

    def _patterns(self, start: int, symbols: int, number: int, most: int) -> Iterator[_Pattern]:
        """The patterns of exactly this many symbols for `text[start:]`."""
        if not self._can_finish(start, symbols, most - number):
            return
        if not symbols:
            yield (), {}
            return
        for rest, assignment in self._patterns(start + 1, symbols - 1, number, most):
            yield (self.text[start], *rest), assignment
        name = variable_name(number)
        if number >= most:
            return
        for end in self._ends(start):
            kinds = [Variable(name)]
            if end == start + 1:
                kinds.append(Variable(name, WORD, ""))
            for rest, assignment in self._patterns(end, symbols - 1, number + 1, most):
                for variable in kinds:
                    yield (variable, *rest), {name: self.text[start:end], **assignment}

    def _ends(self, start: int) -> list[int]:
        ends = range(len(self.text), start, -1)
        return [end for end in ends if self.text[start:end] in self.abstractable]

    def _can_finish(self, start: int, symbols: int, variables: int) -> bool:
        key = start, symbols, variables
        if not symbols or start == len(self.text):
            return not symbols and start == len(self.text)
        if key not in self._finishes:
            finishes = self._can_finish(start + 1, symbols - 1, variables)
            if variables and not finishes:
                ends = self._ends(start)
                finishes = any(self._can_finish(end, symbols - 1, variables - 1) for end in ends)
            self._finishes[key] = finishes
        return self._finishes[key]

    def _right_sides(self, symbols: int, values: Mapping[Variable, Tokens]) -> list[_RightSide]:
        """The cheapest ways to write the target's output, after a pattern of this many symbols."""
        items: list[tuple[Item, Tokens, float]] = [(v, value, 1) for v, value in values.items()]
        arguments: dict[tuple[Symbol, ...], Tokens] = {(v,): value for v, value in values.items()}
        longest_first = sorted(values.items(), key=lambda each: -len(each[1]))
        for piece in self.pieces:
            if argument := _spell(piece, longest_first, symbols - 1):
                arguments[argument] = piece
        for argument, text in arguments.items():
            if len(argument) < symbols and (output := self.known.get(text)):
                constants = sum(isinstance(symbol, str) for symbol in argument)
                items.append((Call(argument), output, len(argument) + _LITERAL_COST * constants))

        starting: list[list[tuple[Item, int, float]]] = [[] for _ in self.output]
        for item, tokens, price in items:
            for start in self.places[tokens]:
                starting[start].append((item, start + len(tokens), price))
        best: list[list[_RightSide]] = [[] for _ in self.output] + [[(0.0, ())]]
        for start in reversed(range(len(self.output))):
            steps = [*starting[start], (self.output[start], start + 1, 1 + _LITERAL_COST)]
            options = [
                (price + cost, (item, *rest))
                for item, end, price in steps
                for cost, rest in best[end]
            ]
            best[start] = sorted(options, key=itemgetter(0))[:_RIGHT_SIDES]
        return best[0]


def _has_needless_split(pattern: tuple[Symbol, ...], right: tuple[Item, ...]) -> bool:
    """Whether two variables stand side by side wherever either stands, so that one would do."""
    twins = [pair for pair in pairwise(pattern) if not any(isinstance(s, str) for s in pair)]
    if not twins:
        return False
    strings = [right, *(item.argument for item in right if isinstance(item, Call))]
    neighbours = {pair for string in strings for pair in pairwise([None, *string, None])}
    return any(all((a == one) == (b == two) for a, b in neighbours) for one, two in twins)


def _spell(
    text: Tokens, values: Sequence[tuple[Variable, Tokens]], most: int
) -> tuple[Symbol, ...]:
    """The text, with the first variable that fits at each place. Empty if that is too long."""
    symbols: list[Symbol] = []
    while text and len(symbols) < most:
        symbol: Symbol = text[0]
        length = 1
        for variable, value in values:
            if text[: len(value)] == value:
                symbol = variable
                length = len(value)
                break
        symbols.append(symbol)
        text = text[length:]
    return () if text else tuple(symbols)

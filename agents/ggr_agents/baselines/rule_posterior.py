"""The likeliest grammars of the levels' generator that explain some pairs.

A beam of partial grammars takes in the pairs, shortest first. Each is parsed, with new patterns for
the words that are new, and then its output is matched, with new right sides. Costs are negative
logarithms of the chances in `envs/rule_writing/random_rules.py`. A character is a token.
"""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

HOLE, MODIFIER = "_", "m"
Pairs = tuple[tuple[str, str], ...]
Side = tuple[int | str, ...]
"""A right side: the number of a variable that is called, or an output token."""
_Cut = tuple[str, tuple[str, ...], float]

_PATTERNS = {
    "w": 0.9,
    "ww": 0.1,
    "_w_": 0.3,
    "_w_w_": 0.07,
    "w_": 0.18,
    "ww_": 0.02,
    "w_w_": 0.05,
    "_w": 0.35,
    "_w_w": 0.05,
    "w_w": 0.06,
    "ww_w": 0.007,
    "w_w_w": 0.017,
    "_wm": 0.08,
}
_REPEATS = (4 / 9, 3 / 9, 2 / 9)
_LITERALS = (0.585, 0.38, 0.035)
_SECOND_OUTPUT, _BARE_CALL = 0.15, 0.3
_TOKEN, _PHRASE, _NEW_RULE, _ORDER = math.log(20), 2.0, -1.0, math.log(2)
_BEAM, _MARGIN, _EFFORT = 40, 7.0, 30_000


class Tree(NamedTuple):
    pattern: str
    values: tuple[str, ...]
    parts: tuple["Tree", ...]


class Guess(NamedTuple):
    cost: float
    patterns: dict[str, str]
    """By word."""
    sides: dict[str, Side]
    """By pattern."""
    inside: frozenset[tuple[str, str]]
    """Operators, and those that bind more tightly."""
    target: Tree | None = None

    def output(self, tree: Tree) -> str:
        side = self.sides[tree.pattern]
        return "".join(i if isinstance(i, str) else self.output(tree.parts[i]) for i in side)


@lru_cache(maxsize=1024)
def likeliest(pairs: Pairs) -> list[Guess]:
    """Each has a tree for the first pair. Another pair that none explains is passed over."""
    guesses = [Guess(0.0, {}, {}, frozenset())]
    inputs = [text for text, _ in pairs]
    cuts = lru_cache(maxsize=None)(lambda text: list(_cuts(text, inputs)))
    for text, output in sorted(pairs, key=lambda pair: (len(pair[0]), len(pair[1]))):
        explained = _Explainer(cuts, output).explain(text, guesses, is_target=text == inputs[0])
        if explained or text == inputs[0]:
            guesses = explained
    return guesses


def _cuts(text: str, inputs: list[str]) -> Iterator[_Cut]:
    """Each pattern that a text has and that no input rules out, with its values and its cost."""
    for shape, chance in _PATTERNS.items():
        for cuts in combinations(range(1, len(text)), len(shape) - 1):
            pieces = [text[a:b] for a, b in zip((0, *cuts), (*cuts, len(text)), strict=True)]
            named = list(zip(shape, pieces, strict=True))
            if all(kind == HOLE or len(piece) == 1 for kind, piece in named):
                pattern = "".join(piece if kind == "w" else kind for kind, piece in named)
                values = tuple(piece for kind, piece in named if kind == HOLE)
                if MODIFIER in shape:
                    values += (values[0] + text[-1],)
                if all(_allows(each, pattern) for each in inputs):
                    yield pattern, values, _NEW_RULE - math.log(chance)


def words_of(pattern: str) -> str:
    return pattern.replace(HOLE, "").replace(MODIFIER, "")


def _allows(text: str, pattern: str) -> bool:
    words = words_of(pattern)
    if len(set(words)) < len(words) or len({text.count(word) for word in words}) > 1:
        return False
    return text[0] not in pattern[1:] and text[-1] not in pattern[:-1]


class _Explainer:
    """For one pair. It drops what costs far more than the best explanation so far."""

    def __init__(self, cuts: Callable[[str], list[_Cut]], output: str) -> None:
        self._cuts = cuts
        self._output = output
        self._bound = math.inf
        self._effort_left = _EFFORT

    def explain(self, text: str, guesses: list[Guess], is_target: bool) -> list[Guess]:
        found = []
        parses = [each for guess in guesses for each in self._parse(text, guess, None, False)]
        self._effort_left = _EFFORT
        for tree, parsed in sorted(parses, key=lambda each: each[1].cost):
            for end, guess in self._write(tree, 0, parsed):
                if end == len(self._output):
                    self._bound = min(self._bound, guess.cost + _MARGIN)
                    found.append(guess._replace(target=tree) if is_target else guess)
        found.sort(key=lambda guess: guess.cost)
        return [guess for guess in found[:_BEAM] if guess.cost <= self._bound]

    def _is_hopeless(self, guess: Guess) -> bool:
        self._effort_left -= 1
        return self._effort_left < 0 or guess.cost > self._bound

    def _parse(
        self, text: str, guess: Guess, outer: str | None, may_nest: bool
    ) -> Iterator[tuple[Tree, Guess]]:
        if self._is_hopeless(guess):
            return
        for pattern, values, cost_if_new in self._cuts(text):
            words = words_of(pattern)
            cost, patterns, inside = guess.cost + _PHRASE, guess.patterns, guess.inside
            if patterns.get(words[0]) != pattern:
                if not patterns.keys().isdisjoint(words):
                    continue
                cost += cost_if_new
                patterns = patterns | dict.fromkeys(words, pattern)
            if values and outer:
                if (pattern, outer) in inside or (pattern == outer and not may_nest):
                    continue
                if pattern != outer and (outer, pattern) not in inside:
                    cost += _ORDER
                    inside |= {(outer, pattern)}
            begun = Guess(cost, patterns, guess.sides, inside, guess.target)
            yield from self._parse_parts(Tree(pattern, values, ()), begun)

    def _parse_parts(self, tree: Tree, guess: Guess) -> Iterator[tuple[Tree, Guess]]:
        pattern, values, parts = tree
        if len(parts) == len(values):
            yield tree, guess
            return
        is_infix = pattern[0] == pattern[-1] == HOLE
        may_nest = not parts and (len(values) == 1 or is_infix)
        for part, after in self._parse(values[len(parts)], guess, pattern, may_nest):
            if MODIFIER not in pattern or len(part.parts) == len(parts):
                yield from self._parse_parts(Tree(pattern, values, (*parts, part)), after)

    def _write(self, tree: Tree, start: int, guess: Guess) -> Iterator[tuple[int, Guess]]:
        """Each place at which a phrase's output can end."""
        if self._is_hopeless(guess):
            return
        if tree.pattern in guess.sides:
            yield from self._follow(tree, guess.sides[tree.pattern], start, guess)
        elif tree.parts and MODIFIER not in tree.pattern:
            yield from self._invent(tree, (), start, guess)
        else:
            for side, cost in self._fixed_sides(tree, start, guess):
                sides = guess.sides | {tree.pattern: side}
                yield from self._follow(
                    tree, side, start, guess._replace(cost=guess.cost + cost, sides=sides)
                )

    def _fixed_sides(self, tree: Tree, start: int, guess: Guess) -> Iterator[tuple[Side, float]]:
        """Those of a word, or of the operator over modifiers."""
        if tree.parts:
            for calls in range(2, 5):
                yield (1,) * calls, -math.log((1 - _BARE_CALL) / 3)
                yield (*(1,) * calls, 0), -math.log(_BARE_CALL / 3)
            return
        taken = {side[0] for pattern, side in guess.sides.items() if HOLE not in pattern}
        rest = self._output[start:]
        if rest and rest[0] not in taken:
            yield (rest[0],), _TOKEN - math.log(1 - _SECOND_OUTPUT)
            if len(rest) > 1:
                yield (rest[0], rest[1]), 2 * _TOKEN - math.log(_SECOND_OUTPUT)

    def _follow(self, tree: Tree, side: Side, at: int, guess: Guess) -> Iterator[tuple[int, Guess]]:
        if not side:
            yield at, guess
        elif isinstance(side[0], int):
            for end, after in self._write(tree.parts[side[0]], at, guess):
                yield from self._follow(tree, side[1:], end, after)
        elif self._output.startswith(side[0], at):
            yield from self._follow(tree, side[1:], at + 1, guess)

    def _invent(self, tree: Tree, side: Side, at: int, guess: Guess) -> Iterator[tuple[int, Guess]]:
        """Go on with a new right side. A phrase inside may have the same rule, and settle it."""
        if (settled := guess.sides.get(tree.pattern)) is not None:
            if settled[: len(side)] == side:
                refund = _TOKEN * sum(isinstance(item, str) for item in side)
                paid = guess._replace(cost=guess.cost - refund)
                yield from self._follow(tree, settled[len(side) :], at, paid)
            return
        called = [item for item in side if isinstance(item, int)]
        literals = len(side) - len(called)
        repeats = len(called) - len(set(called))
        if len(set(called)) == len(tree.parts) and len(side) > 1:
            cost = guess.cost + _cost_of(side, len(tree.parts))
            yield at, guess._replace(cost=cost, sides=guess.sides | {tree.pattern: side})
        if at == len(self._output):
            return
        for number, part in enumerate(tree.parts):
            if number not in called or repeats + 1 < len(_REPEATS):
                for end, after in self._write(part, at, guess):
                    yield from self._invent(tree, (*side, number), end, after)
        if literals + 1 < len(_LITERALS):
            paid = guess._replace(cost=guess.cost + _TOKEN)
            yield from self._invent(tree, (*side, self._output[at]), at + 1, paid)


def _cost_of(side: Side, arity: int) -> float:
    """Of its shape: how many calls and literals it has, and their order."""
    counts = Counter(item if isinstance(item, int) else None for item in side)
    literals = counts[None]
    repeats = len(side) - literals - arity
    chance = _REPEATS[repeats] * _LITERALS[literals] / arity**repeats
    if len(side) == 2 and literals:  # one call alone is given a literal too
        chance += _REPEATS[0] * _LITERALS[0]
    orders = math.factorial(len(side)) / math.prod(map(math.factorial, counts.values()))
    return math.log(orders / chance)

"""The classical baseline: list the rules that reproduce a focus, from the shortest on.

It draws on the same evidence as the hints, and each rule that it has scored is an episode.
"""

import heapq
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np

from ggr_gym.compiled import Array
from ggr_gym.envs.rule_search.dynamics import RuleSearch
from ggr_gym.envs.rule_search.plans import Planner
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD, Assignment, Call, Item, Symbol, Variable, variable_name
from ggr_gym.text import Tokens

_PIECES = 32
_PATTERNS = 200
_RIGHT_SIDES = 3
# Beyond its symbols, a rule pays for what tends not to generalise.
_LITERAL_COST, _ONE_WORD_COST, _IDLE_VARIABLE_COST = 0.5, 0.6, 2.5

_Pattern = tuple[tuple[Symbol, ...], Assignment]
_RightSide = tuple[float, tuple[Item, ...]]


class Enumeration:
    """A proposer: asked for a problem again, it plays that problem's next rule."""

    def __init__(self, dynamics: RuleSearch) -> None:
        self._dynamics = dynamics
        self._plans: dict[int, Iterator[list[int]]] = {}

    def __call__(self, problems: Sequence[int]) -> tuple[Sequence[int], Array]:
        for problem in problems:
            self._plans.setdefault(problem, plans(self._dynamics, problem))
        chosen = [(p, plan) for p in problems if (plan := next(self._plans[p], None))]
        played = [problem for problem, _ in chosen]
        return played, self._dynamics.replay(played, [plan for _, plan in chosen])


def play_best(dynamics: RuleSearch, problems: Array, queries: int = 16) -> Array:
    """For each problem, score the shortest rules and play the best of them."""
    best = []
    for problem in problems:
        options = list(islice(plans(dynamics, problem), queries)) or [[-1]]
        best.append(options[np.argmax(dynamics.replay([problem] * len(options), options))])
    return dynamics.replay(problems, best)


def plans(dynamics: RuleSearch, problem: int) -> Iterator[list[int]]:
    text, output = dynamics.table.pairs[dynamics.pool.foci[problem]]
    focus = _Focus(text, output, _known(dynamics, dynamics.pool.task_of[problem]))
    planner = Planner(dynamics, problem)
    for rule, assignment in focus.rules(dynamics.sizes.max_variables):
        if plan := planner.plan(rule, assignment):
            yield plan


@lru_cache(maxsize=1)
def _known(dynamics: RuleSearch, task: int) -> dict[Tokens, Tokens]:
    rows = dynamics.table.tasks[task]
    return dict(dynamics.table.pairs[rows.first : rows.last])


def _spans(string: Tokens) -> set[Tokens]:
    return {string[i:j] for j in range(len(string) + 1) for i in range(j)}


class _Focus:
    def __init__(self, text: Tokens, output: Tokens, known: Mapping[Tokens, Tokens]) -> None:
        self.text, self.output, self.known = text, output, known
        self._finishes: dict[tuple[int, int, int], bool] = {}
        in_output = _spans(output)
        fitting = (t for t, o in known.items() if 1 < len(t) < len(text) and o in in_output)
        self.pieces = list(islice(fitting, _PIECES))
        in_pieces = {(token,) for piece in self.pieces for token in piece}
        self.abstractable = {
            span
            for span in _spans(text)
            if span in in_output or span in in_pieces or (span in known and span != text)
        }

    def rules(self, max_variables: int) -> Iterator[tuple[Rule, Assignment]]:
        lengths = range(1, len(self.text) + 1)
        patterns = (p for n in lengths for p in self._patterns(0, n, 0, max_variables))
        found = []
        for pattern, assignment in islice(patterns, _PATTERNS):
            for cost, right in self._right_sides(pattern, assignment):
                rule = Rule(pattern, right)
                cost += len(pattern) + _ONE_WORD_COST * sum(not v.repeat for v in rule.variables)
                cost += _IDLE_VARIABLE_COST * (len(rule.variables) - len(rule.used_variables))
                found.append((cost, -len(rule.variables), rule, assignment))
        return ((rule, each) for _, _, rule, each in sorted(found, key=lambda entry: entry[:2]))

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
        for end in self._ends(start) if number < most else ():
            kinds = [Variable(name)] + [Variable(name, WORD, "")] * (end == start + 1)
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
            self._finishes[key] = self._can_finish(start + 1, symbols - 1, variables) or any(
                self._can_finish(end, symbols - 1, variables - 1)
                for end in (self._ends(start) if variables else ())
            )
        return self._finishes[key]

    def _right_sides(self, pattern: tuple[Symbol, ...], assignment: Assignment) -> list[_RightSide]:
        """The cheapest ways to write the focus's output."""
        values = {s: assignment[s.name] for s in pattern if isinstance(s, Variable)}
        items: list[tuple[Item, Tokens, float]] = [(v, value, 1) for v, value in values.items()]
        calls = {Call((v,)): value for v, value in values.items() if value in self.known}
        calls.update((Call(_spell(piece, values)), piece) for piece in self.pieces)
        for call, text in calls.items():
            if len(call.argument) < len(pattern) and self.known[text]:
                constants = sum(isinstance(symbol, str) for symbol in call.argument)
                items.append(
                    (call, self.known[text], len(call.argument) + _LITERAL_COST * constants)
                )

        best: list[list[_RightSide]] = [[] for _ in self.output] + [[(0.0, ())]]
        for start in reversed(range(len(self.output))):
            literal = self.output[start], self.output[start : start + 1], 1 + _LITERAL_COST
            options = [
                (price + cost, (item, *rest))
                for item, tokens, price in [*items, literal]
                if self.output[start : start + len(tokens)] == tokens
                for cost, rest in best[start + len(tokens)]
            ]
            best[start] = heapq.nsmallest(_RIGHT_SIDES, options, key=lambda option: option[0])
        return best[0]


def _spell(text: Tokens, values: Mapping[Variable, Tokens]) -> tuple[Symbol, ...]:
    """The text, with the longest variable that fits at each place."""
    symbols: list[Symbol] = []
    while text:
        fitting = [v for v, value in values.items() if text[: len(value)] == value]
        variable = max(fitting, key=lambda v: len(values[v]), default=None)
        symbols.append(variable or text[0])
        text = text[len(values[variable]) if variable else 1 :]
    return tuple(symbols)

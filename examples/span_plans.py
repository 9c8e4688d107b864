"""From a rule to the actions that build it: what a search, or an expert to imitate, needs."""

from collections.abc import Iterator, Sequence

import numpy as np

from ggr_gym.envs.rule_writing.base import RuleWriting
from ggr_gym.envs.rule_writing.spans import moves
from ggr_gym.envs.rule_writing.spans.actions import (
    CALL,
    END,
    EXTEND,
    KEEP,
    NARROW,
    NEST,
    PHRASE,
    SHUT,
    WORD,
    WRITE,
)
from ggr_gym.envs.rule_writing.state import new_episodes
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Assignment, Call, Item, TokenClass, Variable


class Planner:
    """Plans for one target of the pool."""

    def __init__(self, dynamics: RuleWriting, problem: int) -> None:
        sizes, table = dynamics.sizes, dynamics.table
        episodes = new_episodes(1, sizes, equal_length=False)
        moves.start(table.examples, dynamics.pool, episodes, np.array([0]), np.array([problem]))
        slots = episodes[0].slots[: episodes[0].slot_count]
        named = [(table.vocabulary[code], slot) for slot, code in enumerate(slots) if code >= 0]
        first_literal = sizes.max_variables + sizes.max_words
        self._words = {token: slot for token, slot in named if slot < first_literal}
        self._literals = {token: slot for token, slot in named if slot >= first_literal}
        self._numbers = {(v, i): n for n, (v, i) in enumerate(dynamics.actions.tolist())}
        self._classes: Sequence[TokenClass] = dynamics.classes
        self._sizes = sizes

    def plan(self, rule: Rule, assignment: Assignment) -> list[int] | None:
        """`assignment` turns the pattern into the target. None if the rule exceeds the spaces."""
        if len(rule.variables) > self._sizes.max_variables:
            return None
        if rule.size - len(rule.pattern) > self._sizes.max_symbols:
            return None
        try:
            return [self._numbers[move] for move in self._moves(rule, assignment)]
        except (KeyError, ValueError):  # a token with no slot, or a class with no action
            return None

    def _moves(self, rule: Rule, assignment: Assignment) -> Iterator[tuple[int, int]]:
        def slot(item: Item, tokens: dict[str, int]) -> int:
            if isinstance(item, Call):
                (item,) = item.argument
            return tokens[item] if isinstance(item, str) else rule.variables.index(item)

        for symbol in rule.pattern:
            if isinstance(symbol, str):
                yield KEEP, 0
            elif symbol.repeat == "+":
                yield PHRASE, len(assignment[symbol.name])
                if symbol != Variable(symbol.name):
                    yield NARROW, self._classes.index(symbol.token_class)
            else:
                yield WORD, -1 if symbol.repeat else self._classes.index(symbol.token_class)
        for item in rule.output:
            if isinstance(item, Call):
                for place, inner in enumerate(item.argument, 1):
                    verb = CALL if place == len(item.argument) else EXTEND
                    yield NEST if isinstance(inner, Call) else verb, slot(inner, self._words)
                if isinstance(item.argument[-1], Call):
                    yield SHUT, 0
            else:
                yield WRITE, slot(item, self._literals)
        yield END, 0

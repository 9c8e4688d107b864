"""How far an output can be trusted: the training pairs behind its weakest rule."""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.weighted_deriver import WeightedDeriver
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.text import Tokens
from ggr_gym.variants import is_right


class Backing(NamedTuple):
    rule: Rule
    inputs: list[Tokens]


class Support:
    """A pair supports each rule of its derivation, if that gives its output.

    Attributes:
        inputs: Those of the pairs that support each rule.
    """

    def __init__(self, grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> None:
        self._deriver = grammar.deriver
        self.inputs: dict[Rule, list[Tokens]] = defaultdict(list)
        for text in pairs:
            output, rules = self._derive(text)
            if is_right(pairs, text, output):
                for rule in rules:
                    self.inputs[rule].append(text)

    def weakest(self, text: Tokens) -> Backing | None:
        """The rule with the least support in an input's derivation, if it has one."""
        backings = [Backing(rule, self.inputs[rule]) for rule in self._derive(text)[1]]
        return min(backings, key=lambda each: len(each.inputs), default=None)

    def _derive(self, text: Tokens) -> tuple[Tokens | None, list[Rule]]:
        try:
            steps = self._deriver.steps(text)
        except WorkLimitError:
            return None, []
        numbers = dict.fromkeys(step.rule for step in steps)
        return steps[-1].output if steps else None, [self._deriver.rules[n] for n in numbers]


def unseen(texts: Iterable[Tokens], seen: Iterable[str]) -> list[list[str]]:
    """For each input, its tokens that training never showed. None are, if `seen` is empty."""
    known = set(seen)
    return [[t for t in dict.fromkeys(text) if known and t not in known] for text in texts]


def is_close(grammar: Grammar, text: Tokens, min_support: int) -> bool:
    """Whether a weighted grammar's best output has less than `1 + min_support` times the weight of
    the next best."""
    if not isinstance(grammar.deriver, WeightedDeriver):
        return False
    try:
        return grammar.deriver.lead(grammar.spaced(text)) < math.log(1 + min_support)
    except WorkLimitError:
        return False

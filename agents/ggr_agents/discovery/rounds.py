"""Rounds of search on one table: take examples that the grammar gets wrong, and ask for rules."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from ggr_agents.discovery.candidates import judge
from ggr_agents.discovery.fitting import Check, Fitter
from ggr_agents.discovery.refining import Refiner, foldings
from ggr_gym import Rule, Transduction
from ggr_gym.envs.rule_search.actions import LARGEST
from ggr_gym.envs.rule_search.dynamics import RuleSearch
from ggr_gym.errors import WorkLimitError
from ggr_gym.text import Tokens

_FOCI_PER_BATCH = 4
_RULES_PER_FOCUS = 16
_TRIES_PER_FOCUS = 3
_MISTAKES_PER_CHECK = 48
_IDLE_ROUNDS = 4
_REFINEMENTS = 2

Proposer = Callable[[Sequence[int]], Sequence[int]]
"""Plays episodes on up to these problems, and returns the problems played."""


class Method(NamedTuple):
    """How to make a proposer, and the arguments that it needs of its environment."""

    on: Callable[[RuleSearch], Proposer]
    arguments: dict[str, Any]


@dataclass
class Ledger:
    """What a discovery has spent and learned, over all its tables."""

    budget: int
    deadline: float
    rng: random.Random
    scored: int = 0
    proposed: dict[Rule, bool] = field(default_factory=dict)
    """Every rule tried, and whether the agent itself built each."""
    tries: Counter[Tokens] = field(default_factory=Counter)

    def is_late(self) -> bool:
        return time.perf_counter() > self.deadline

    def is_spent(self) -> bool:
        return self.scored >= self.budget or self.is_late()


class Rounds:
    """Only `examples` can be foci. The `derived` phrases are there to be called."""

    def __init__(
        self,
        examples: Mapping[Tokens, Tokens],
        derived: Mapping[Tokens, Tokens],
        proposer: Method,
        ledger: Ledger,
    ) -> None:
        self._dynamics = _environment(
            Transduction.from_pairs({**derived, **examples}), proposer.arguments
        )
        self._propose, self._ledger = proposer.on(self._dynamics), ledger
        self._table = table = self._dynamics.table
        foci = enumerate(self._dynamics.pool.foci.tolist())
        self._problem_of = {focus: n for n, focus in foci if table.pairs[focus][0] in examples}
        self._fitter, self._refine = Fitter(table.pairs, derived), Refiner(table.pairs, examples)
        self._tries: Counter[int] = Counter()
        self._horizon = _MISTAKES_PER_CHECK
        for rule in ledger.proposed:
            self._add(rule)
        self.is_stalled = False

    def run(self, rules: int, promising: Sequence[Tokens]) -> Check:
        """Score about this many more rules, unless that stops paying."""
        ledger, idle = self._ledger, 0
        enough = ledger.scored + rules
        numbers = {self._table.pairs[example][0]: example for example in self._problem_of}
        untried = [
            numbers[text] for text in promising if text in numbers and not ledger.tries[text]
        ]
        self._ask(untried[: rules // (2 * _RULES_PER_FOCUS)])
        best = check = self._fitter.fit(self._horizon)
        while ledger.scored < enough and not ledger.is_spent() and idle < _IDLE_ROUNDS:
            # A large grammar takes long to fit, so it grows by more at a time.
            wanted = _FOCI_PER_BATCH * (1 + len(check.rules) // 24)
            foci = self._open(check.mistakes)
            fresh = sum(not ledger.tries[self._table.pairs[focus][0]] for focus in foci)
            if fresh < wanted and len(check.mistakes) == self._horizon:
                self._horizon *= 2  # look past the mistakes that have had their turn
            self._ask(list(islice(chain(foci, self._weakest(check)), wanted)))
            self._consider_all(foldings(check.rules), 1)
            check, idle = self._fitter.fit(self._horizon), idle + 1
            if check.cost < best.cost:
                best, idle = check, 0
        self.is_stalled = idle == _IDLE_ROUNDS
        return best

    def _open(self, examples: Sequence[int]) -> list[int]:
        """Those that can still be a focus: the least tried first, and then the shortest."""
        usable = [
            e for e in examples if e in self._problem_of and self._tries[e] < _TRIES_PER_FOCUS
        ]
        return sorted(usable, key=lambda example: self._ledger.tries[self._table.pairs[example][0]])

    def _weakest(self, check: Check) -> Iterator[int]:
        """Examples of the rules that explain least, which a wider rule might replace."""
        compound = [
            (sum(self._tries[example] for example in solved) + len(solved) ** 0.5, solved)
            for rule, solved in zip(check.rules, check.solved, strict=True)
            if len(rule.pattern) > 1
        ]
        for _, solved in sorted(compound):
            if usable := self._open(solved[:64]):
                yield self._ledger.rng.choice(usable[:8])

    def _ask(self, foci: Sequence[int]) -> None:
        for first in range(0, len(foci), _FOCI_PER_BATCH):
            if not self._ledger.is_spent():
                self._play(foci[first : first + _FOCI_PER_BATCH])

    def _play(self, foci: Sequence[int]) -> None:
        ledger = self._ledger
        self._tries.update(foci)
        ledger.tries.update(self._table.pairs[focus][0] for focus in foci)
        problems = [self._problem_of[focus] for _ in range(_RULES_PER_FOCUS) for focus in foci]
        played = self._propose(problems[: ledger.budget - ledger.scored])
        ledger.scored += len(played)
        for row in np.flatnonzero(self._dynamics.metrics["confirmed"][: len(played)]).tolist():
            self._consider(self._dynamics.rule(row), 0)

    def _consider(self, rule: Rule, refinements: int) -> None:
        if rule in self._fitter.candidates or not self._add(rule):
            return
        self._ledger.proposed[rule] = not refinements
        if refinements < _REFINEMENTS:
            self._consider_all(self._refine(self._fitter.candidates[rule]), refinements + 1)

    def _consider_all(self, neighbours: Iterable[Rule], refinements: int) -> None:
        for rule in neighbours:
            if rule not in self._fitter.candidates and not self._ledger.is_spent():
                self._ledger.scored += 1
                self._consider(rule, refinements)

    def _add(self, rule: Rule) -> bool:
        try:
            self._fitter.candidates[rule] = judge(self._table, rule)
        except WorkLimitError:
            return False
        return True


def _environment(data: Transduction, arguments: dict[str, Any]) -> RuleSearch:
    """Rule search over every example, with spaces as large as the data needs."""
    inputs, outputs = data.pairs.keys(), data.pairs.values()
    longest_output = max(map(len, outputs))
    needed = {
        "max_input": max(map(len, inputs)),
        "max_output": longest_output,
        "max_symbols": min(max(longest_output, 20), 48),
        "max_words": max(min(len(data.alphabet), 48), *(len(set(text)) for text in inputs)),
        "max_literals": max(len(set(output)) for output in outputs),
    }
    sizes = {name: max(1, min(size, getattr(LARGEST, name))) for name, size in needed.items()}
    size = _FOCI_PER_BATCH * _RULES_PER_FOCUS
    return RuleSearch(
        size, data, split=None, **{"max_variables": 5, "pairs": 0, **sizes, **arguments}
    )

"""Fitting rules to a sample of the pairs, which their mistakes on the others then join."""

import math
import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.refining import Ledger, without_exceptions
from ggr_agents.discovery.selection import Pair, Rules, Selection, mistakes_of
from ggr_agents.discovery.strategies import Strategy, Trial, from_string_edits
from ggr_gym import Grammar
from ggr_gym.arrays import Array


def is_short(pair: Pair) -> bool:
    return 0 < len(pair[0]) <= settings.LONGEST_INPUT and len(pair[1]) <= settings.LONGEST_OUTPUT


@dataclass
class Learner:
    """Holds the best `rules` so far, the sample that they fit, and the strategy that won."""

    given: Grammar
    ledger: Ledger
    rng: random.Random
    deadline: float
    note: Callable[[Rules], None]
    rules: Rules
    sample: Sequence[Pair] = ()
    strategy: Strategy | None = None
    effort: Array = field(default_factory=lambda: np.zeros(1, np.int64))

    def learn(self, pairs: list[Pair], strategies: Sequence[Strategy]) -> None:
        short = list(filter(is_short, pairs))
        if len(short) < len(pairs):  # only an edit can be learned from the others
            self.sample = pairs[: settings.SAMPLE // 10]
            self._search(len(pairs), [each for each in strategies if each is from_string_edits])
            if not mistakes_of(self.rules, self.sample):
                return
        if not short:
            return
        self.sample = sample_of(short)
        self._search(len(pairs), strategies)
        self.refit(pairs)

    def refit(self, pairs: list[Pair]) -> None:
        """Mistakes join the sample, and the strategy that won is taken again while that helps."""
        before = math.inf
        if self.strategy is not from_string_edits:
            pairs = list(filter(is_short, pairs))
        for _ in range(settings.REFITS):
            mistakes = mistakes_of(self.rules, pairs)
            seen = set(self.sample)
            new = [pair for pair in mistakes if pair not in seen][: settings.SAMPLE // 2]
            if not new or not self.strategy or len(mistakes) > settings.MOSTLY * before:
                return
            if len(pairs) <= 2 * settings.SAMPLE:
                new = [pair for pair in pairs if pair not in seen]
            self.sample = [*self.sample, *new]
            before = len(mistakes)
            self._search(len(pairs), [self.strategy])

    def selection(self, population: int) -> Selection:
        weight = max(1, population / max(1, len(self.sample)))
        return Selection(self.sample, weight, self.given, self.deadline)

    def _search(self, population: int, strategies: Sequence[Strategy]) -> None:
        selection = self.selection(population)
        selection.effort = self.effort
        trial = Trial(selection, self.ledger, self.rng)
        selection.fit(self.rules)
        try:
            for strategy in strategies:
                before = selection.best
                if self.ledger.left and not trial.is_solved:
                    strategy(trial)
                if selection.best is not before:
                    self.strategy = strategy
                    self.note(selection.best.rules)
        finally:
            self.rules = selection.best.rules
        self.rules = without_exceptions(selection.best, selection).rules


def sample_of(shuffled: list[Pair]) -> list[Pair]:
    """The shortest pairs, random ones, and enough others to show each token a few times."""
    shortest = sorted(shuffled, key=lambda pair: len(pair[0]))[: settings.SAMPLE // 4]
    sample = list(dict.fromkeys(shortest + shuffled[: settings.SAMPLE]))[: settings.SAMPLE]
    seen = Counter(token for text, _ in sample for token in text)
    taken = set(sample)
    rare = {token for text, _ in shuffled for token in text if seen[token] < settings.SIGHTINGS}
    for pair in shuffled:
        if not rare:
            break
        if len(sample) < 4 * settings.SAMPLE and not rare.isdisjoint(pair[0]) and pair not in taken:
            sample.append(pair)
            seen.update(pair[0])
            rare -= {token for token in pair[0] if seen[token] >= settings.SIGHTINGS}
    return sample

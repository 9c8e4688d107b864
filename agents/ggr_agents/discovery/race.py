"""Ordered rules against a weighted grammar, judged on pairs that neither has seen."""

from collections.abc import Sequence

from ggr_agents.discovery import settings
from ggr_agents.discovery.fitting import Learner, is_short
from ggr_agents.discovery.proposers.string_edits import are_strings
from ggr_agents.discovery.refining import Ledger
from ggr_agents.discovery.selection import Pair, mistakes_of
from ggr_agents.discovery.strategies import Strategy, from_sound_laws, from_templates
from ggr_agents.discovery.synchronous.brackets import punctuation_of
from ggr_agents.discovery.synchronous.learner import learn_weighted
from ggr_agents.solvers.deadlines import Deadline
from ggr_gym import Grammar


class Race:
    """Ordered rules win a tie, since they are simpler and say more about long inputs."""

    def __init__(self, learner: Learner, seen: list[Pair], aside: list[Pair], seed: int) -> None:
        self._learner = learner
        self._seen = seen
        self._aside = aside
        self._seed = seed
        self._punctuation = punctuation_of([output for _, output in seen[: settings.SAMPLE]])
        self._weighted: Grammar | None = None
        self._weighted_accuracy = 0.0

    @property
    def weighted(self) -> Grammar | None:
        """The weighted grammar, if it is in the lead."""
        if self._weighted and self._weighted_accuracy > self._ordered_accuracy():
            return self._weighted
        return None

    def run(self, strategies: Sequence[Strategy]) -> None:
        """Outputs with brackets suit a weighted grammar, so there it starts. Elsewhere it waits."""
        may_enter = bool(self._aside) and not are_strings(self._seen)
        starts = may_enter and bool(self._punctuation.marks)
        if starts:
            self._enter_weighted()
            if not self._ordered_has_a_chance():
                return
        self._learner.learn(self._seen, strategies)
        if not may_enter or starts or self._learner.strategy is from_sound_laws:
            return
        if self._ordered_accuracy() < settings.MOSTLY:
            self._enter_weighted()

    def learn_from_all(self, pairs: list[Pair]) -> None:
        """The winner also learns from the pairs that were set aside."""
        if self.weighted:
            self._weighted = self._learn(pairs) or self._weighted
        else:
            self._weighted = None
            self._learner.refit(pairs)

    def _enter_weighted(self) -> None:
        self._weighted = self._learn(self._seen)
        if self._weighted:
            self._weighted_accuracy = self._weighted.accuracy(dict(self._aside))

    def _learn(self, pairs: Sequence[Pair]) -> Grammar | None:
        short = list(filter(is_short, pairs))
        return learn_weighted(short, self._punctuation, self._seed, self._check_time)

    def _ordered_has_a_chance(self) -> bool:
        """Where ordered rules fail, they take minutes to do so. So they are tried on few pairs."""
        if not self._weighted or self._weighted_accuracy < settings.AHEAD:
            return True
        if self._weighted_accuracy >= settings.RELIABLE:  # then only a short grammar is any gain
            return sum(rule.pattern != rule.output for rule in self._weighted) < settings.TEMPLATES
        ours = self._learner
        ledger = Ledger(ours.ledger.writer, ours.ledger.budget)
        other = Learner(ours.given, ledger, ours.rng, ours.deadline, lambda _: None, ())
        other.learn(self._seen[: settings.PROBATION], [from_templates])
        selection = other.selection(len(other.sample))
        return 2 * selection.fit(other.rules).cost < selection.listing

    def _ordered_accuracy(self) -> float:
        return 1 - len(mistakes_of(self._learner.rules, self._aside)) / len(self._aside)

    def _check_time(self) -> None:
        Deadline(self._learner.deadline).check()

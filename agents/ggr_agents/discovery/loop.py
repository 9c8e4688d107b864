"""Discovery from start to end: sample the pairs, try each route, and check on all the data."""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ggr_agents.discovery import settings
from ggr_agents.discovery.outcome import Discovery, Outcomes, mistakes_of
from ggr_agents.discovery.proposers.agents import load_writer
from ggr_agents.discovery.refining import Ledger, without_exceptions
from ggr_agents.discovery.routes import AGENT_ROUTES, ROUTES, Route, Search
from ggr_agents.discovery.selection import OutOfTime, Pair, Rules, Selection
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.errors import require_count, require_positive
from ggr_gym.files import PathLike

__all__ = ["Discovery", "discover"]


def discover(
    data: Transduction,
    agent: PathLike = "search",
    *,
    seed: int = 0,
    budget: int = 30_000,
    time_limit: float | None = None,
    report: Callable[[Discovery], None] | None = None,
    start: Grammar | None = None,
) -> Discovery:
    """Find a short grammar for some pairs.

    The search ends when it stops paying, or at the budget or the time limit.

    Args:
        data: The pairs.
        agent: Who proposes rules for phrases: `search`, `policy`, `random`, or the folder of a run.
        seed: Fixes every random choice.
        budget: The most rules to score.
        time_limit: The most seconds, without compilation.
        report: Is given each better grammar on the way.
        start: Rules and classes to extend, and to repair where the data contradicts them.

    Returns:
        The grammar, with its estimated accuracy, its exceptions and why the search stopped.

    Raises:
        InputError: If no pair is usable, or an argument is out of range.

    Examples:
        >>> from ggr_gym.tasks import language
        >>> miniscan = language("miniscan")
        >>> discover(miniscan.train).grammar.accuracy(miniscan.test.pairs)
        1.0
    """
    require_count("budget", budget)
    require_count("seed", seed, 0)
    if time_limit is not None:
        require_positive("the time limit", time_limit)
    usable = [pair for pair in data.pairs.items() if _is_usable(pair)]
    if not any(text for text, _ in usable):
        raise InputError(
            f"there are no pairs to learn from; give some with 1 to {settings.LONGEST_INPUT} input "
            f"tokens and up to {settings.LONGEST_OUTPUT} output tokens"
        )
    given = start or Grammar([])
    ledger = Ledger(load_writer(agent, seed), budget)
    deadline = math.inf
    if time_limit is not None:
        _compile(ledger)
        deadline = time.perf_counter() + time_limit
    outcomes = Outcomes(data, given, ledger, report)
    rng = random.Random(seed)
    rng.shuffle(usable)
    aside = min(settings.SAMPLE, int(settings.SET_ASIDE * len(usable)))
    if len(usable) < settings.FEW_PAIRS:
        aside = 0
    learner = _Learner(given, ledger, rng, deadline, outcomes.note, given.rules)
    outcomes.note(learner.rules)
    stop: Literal["finished", "budget", "time limit"] = "finished"
    try:
        learner.learn(usable[aside:], ROUTES if agent == "search" else AGENT_ROUTES)
        outcomes.estimate(learner.rules, usable[:aside])
        learner.refit(usable)
    except OutOfTime:
        stop = "time limit"
        outcomes.estimate(learner.rules, usable[:aside])
    if not ledger.left:
        stop = "budget"
    return outcomes.final(learner.rules, stop, usable if stop == "finished" else [])


def _is_usable(pair: Pair) -> bool:
    return 0 < len(pair[0]) <= settings.LONGEST_INPUT and len(pair[1]) <= settings.LONGEST_OUTPUT


def _compile(ledger: Ledger) -> None:
    """Run each route on a few pairs, so that no compiling counts against a time limit."""
    pairs: list[Pair] = [(("a",), ("A",)), (("a", "b"), ("A", "A"))]
    search = Search(Selection(pairs, 1, Grammar([])), Ledger(ledger.writer, 99), random.Random(0))
    for route in ROUTES:
        route(search)
    mistakes_of(search.selection.best.rules, pairs)


@dataclass
class _Learner:
    """Holds the best `rules` so far, the sample that they were fitted to, and the route to them."""

    given: Grammar
    ledger: Ledger
    rng: random.Random
    deadline: float
    note: Callable[[Rules], None]
    rules: Rules
    sample: Sequence[Pair] = ()
    route: Route | None = None

    def learn(self, pairs: list[Pair], routes: Sequence[Route]) -> None:
        self.sample = _sample(pairs)
        self._search(len(pairs), routes)
        self.refit(pairs)

    def refit(self, pairs: list[Pair]) -> None:
        """Mistakes join the sample, and the route that won is taken again while that helps."""
        before = math.inf
        for _ in range(settings.REFITS):
            mistakes = mistakes_of(self.rules, pairs)
            seen = set(self.sample)
            new = [pair for pair in mistakes if pair not in seen][: settings.SAMPLE // 2]
            if not new or not self.route or len(mistakes) > settings.MOSTLY * before:
                return
            if len(pairs) <= 2 * settings.SAMPLE:
                new = [pair for pair in pairs if pair not in seen]
            self.sample = [*self.sample, *new]
            before = len(mistakes)
            self._search(len(pairs), [self.route])

    def _search(self, population: int, routes: Sequence[Route]) -> None:
        weight = max(1, population / len(self.sample))
        selection = Selection(self.sample, weight, self.given, self.deadline)
        search = Search(selection, self.ledger, self.rng)
        selection.fit(self.rules)
        try:
            for route in routes:
                before = selection.best
                if self.ledger.left and not search.is_solved:
                    route(search)
                if selection.best is not before:
                    self.route = route
                    self.note(selection.best.rules)
        finally:
            self.rules = selection.best.rules
        self.rules = without_exceptions(selection.best, selection).rules


def _sample(shuffled: list[Pair]) -> list[Pair]:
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

"""Discovery from start to end: sample the pairs, try each route, and check on all the data."""

import math
import random
import time
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.annealing import Annealing
from ggr_agents.discovery.given import harmless, with_catch_alls
from ggr_agents.discovery.outcome import Discovery, Outcomes, Stop
from ggr_agents.discovery.proposers.agents import load_writer
from ggr_agents.discovery.proposers.string_edits import are_strings
from ggr_agents.discovery.refining import Ledger, without_exceptions
from ggr_agents.discovery.routes import AGENT_ROUTES, ROUTES, Route, Search
from ggr_agents.discovery.selection import OutOfTime, Pair, Rules, Selection, mistakes_of
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.compiled import Array
from ggr_gym.errors import notify, require_count, require_positive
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
    catch_interrupt: bool = False,
) -> Discovery:
    """Find a short grammar for some pairs.

    The search ends when it stops paying, or at the budget or the time limit. After the time limit,
    each pair that the rules so far get wrong has a rule of its own.

    Args:
        data: The pairs.
        agent: Who proposes rules for phrases: `search`, `policy`, `random`, or the folder of a run.
        seed: Fixes every random choice.
        budget: The most rules to score.
        time_limit: The most seconds, without compilation.
        report: Is given each better grammar on the way.
        start: Rules and classes to extend, and to repair where the data contradicts them.
        catch_interrupt: Whether Ctrl-C ends the search as the time limit would.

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
    usable = _usable(list(data.pairs.items()))
    rng = random.Random(seed)
    rng.shuffle(usable)
    given, held_back = harmless(start or Grammar([]), usable)
    ledger = Ledger(load_writer(agent, seed), budget)
    outcomes = Outcomes(data, start or given, ledger, report)
    learner = _Learner(given, ledger, rng, math.inf, outcomes.note, given.rules)
    aside = min(settings.SAMPLE, int(settings.SET_ASIDE * len(usable)))
    if len(usable) < settings.FEW_PAIRS:
        aside = 0
    stop: Stop = "finished"
    try:
        if time_limit is not None:
            _compile(ledger)
            outcomes.started = time.perf_counter()
            tokens = sum(len(text) + len(output) for text, output in data.pairs.items())
            learner.deadline = outcomes.started + time_limit - settings.FINISHING * tokens
        outcomes.note(learner.rules)
        learner.learn(usable[aside:], ROUTES if agent == "search" else AGENT_ROUTES)
        outcomes.estimate(learner.rules, usable[:aside])
        learner.refit(usable)
    except OutOfTime:
        stop = "time limit"
    except KeyboardInterrupt:
        if not catch_interrupt:
            raise
        stop = "interrupted"
    if stop != "finished":
        if not outcomes.is_estimated:
            outcomes.estimate(learner.rules, usable[:aside])
        notify("the search stopped early, so each pair that it had not learned has its own rule")
        return outcomes.cut_short(learner.rules, stop)
    rules = with_catch_alls(learner.rules, held_back, usable)
    if not ledger.left:
        return outcomes.final(rules, "budget", [])
    if not aside and len(usable) > 1:
        _leave_one_out(learner, usable, outcomes)
    return outcomes.final(rules, stop, usable)


def _usable(pairs: list[Pair]) -> list[Pair]:
    if are_strings(pairs):
        usable = [p for p in pairs if p[0] and max(map(len, p)) <= settings.LONGEST_EDIT]
    else:
        usable = list(filter(_is_short, pairs))
    if not usable:
        raise InputError(
            f"there are no pairs to learn from; give some with 1 to {settings.LONGEST_INPUT} input "
            f"tokens and up to {settings.LONGEST_OUTPUT} output tokens, or with up to "
            f"{settings.LONGEST_EDIT:,} characters and --tokens characters"
        )
    return usable


def _is_short(pair: Pair) -> bool:
    return 0 < len(pair[0]) <= settings.LONGEST_INPUT and len(pair[1]) <= settings.LONGEST_OUTPUT


def _leave_one_out(learner: "_Learner", pairs: list[Pair], outcomes: Outcomes) -> None:
    """By the route that won, for as long as the search took, and at least for a moment."""
    now = time.perf_counter()
    deadline = min(learner.deadline, now + max(settings.MOMENT, now - outcomes.started))
    routes = [learner.route] if learner.route else []
    with suppress(OutOfTime):
        for pair in pairs:
            ledger = Ledger(learner.ledger.writer, learner.ledger.budget)
            given = learner.given
            other = _Learner(given, ledger, learner.rng, deadline, lambda _: None, given.rules)
            other.learn([each for each in pairs if each != pair], routes)
            outcomes.estimate(other.rules, [pair])


def _compile(ledger: Ledger) -> None:
    """Run each route on a few pairs, so that no compiling counts against a time limit."""
    pairs: list[Pair] = [(("a",), ("A",)), (("a", "b"), ("A", "A"))]
    search = Search(Selection(pairs, 1, Grammar([])), Ledger(ledger.writer, 99), random.Random(0))
    for route in ROUTES:
        route(search)
    Annealing(np.zeros((1, 1), np.int16), np.zeros((1, 1), np.int16), 1).run(1)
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
    effort: Array = field(default_factory=lambda: np.zeros(1, np.int64))

    def learn(self, pairs: list[Pair], routes: Sequence[Route]) -> None:
        short = list(filter(_is_short, pairs))
        if len(short) < len(pairs):  # only an edit can be learned from the others
            self.sample = pairs[: settings.SAMPLE // 10]
            self._search(len(pairs), [each for each in routes if each is Search.from_string_edits])
            if not short or not mistakes_of(self.rules, self.sample):
                return
        self.sample = _sample(short)
        self._search(len(pairs), routes)
        self.refit(pairs)

    def refit(self, pairs: list[Pair]) -> None:
        """Mistakes join the sample, and the route that won is taken again while that helps."""
        before = math.inf
        if self.route is not Search.from_string_edits:
            pairs = list(filter(_is_short, pairs))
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
        selection.effort = self.effort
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

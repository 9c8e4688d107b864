"""Discovery from start to end: sample the pairs, try each strategy, and check on all the data."""

import math
import random
import time
from collections.abc import Callable

from ggr_agents.cascades.sound_laws import compile_learner
from ggr_agents.discovery import settings
from ggr_agents.discovery.contest import Contest
from ggr_agents.discovery.fitting import Learner, is_short
from ggr_agents.discovery.given import harmless, with_catch_alls
from ggr_agents.discovery.outcome import Discovery, Outcomes, Stop
from ggr_agents.discovery.proposers.agents import Writer, enumerate_rules, load_writer
from ggr_agents.discovery.proposers.string_edits import are_strings
from ggr_agents.discovery.race import Race
from ggr_agents.discovery.refining import Ledger
from ggr_agents.discovery.selection import CautiousDeriver, Pair, Selection, mistakes_of
from ggr_agents.discovery.strategies import STRATEGIES, Trial
from ggr_agents.discovery.synchronous.brackets import punctuation_of
from ggr_agents.discovery.synchronous.learner import learn_weighted
from ggr_agents.estimates import folds
from ggr_agents.solvers.deadlines import NEVER, OutOfTime
from ggr_agents.solvers.grammars.solver import GrammarSolver
from ggr_agents.usage import counts_as_search
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.errors import notify, require_count, require_positive
from ggr_gym.files import PathLike


@counts_as_search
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
    each pair that the rules so far get wrong has a rule of its own. With an agent, the search
    first runs alone, and its grammar stands unless the agent's is at least as good.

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
    if start and start.weights:
        raise InputError("only ordered rules can be extended, and these have weights; start afresh")
    writer = load_writer(agent, int(seed))
    pairs = list(data.pairs.items())
    rng = random.Random(int(seed))
    rng.shuffle(pairs)
    is_usable = _usability(pairs)
    usable = list(filter(is_usable, pairs))
    given, held_back = harmless(start or Grammar([]), usable)
    ledger = Ledger(enumerate_rules, budget)
    outcomes = Outcomes(data, start or given, ledger, report)
    learner = Learner(given, ledger, rng, math.inf, outcomes.note, given.rules)
    if start and start.rules:
        outcomes.withhold("the rules that it started from may have seen any of the pairs")
    elif len(pairs) == 1:
        outcomes.withhold("there is only one pair")
    aside = 0
    if len(pairs) >= settings.FEW_PAIRS and not outcomes.is_settled:
        aside = min(settings.SAMPLE, int(settings.SET_ASIDE * len(pairs)))
    race = Race(learner, list(filter(is_usable, pairs[aside:])), pairs[:aside], int(seed))
    stop: Stop = "finished"
    try:
        if time_limit is not None:
            _compile(writer)
            outcomes.started = time.perf_counter()
            tokens = sum(len(text) + len(output) for text, output in pairs)
            learner.deadline = outcomes.started + time_limit - settings.FINISHING * tokens
        outcomes.note(learner.rules)
        race.run(STRATEGIES)
        if aside:
            outcomes.estimate([(race.weighted or learner.rules, pairs[:aside])])
        race.learn_from_all(usable)
    except OutOfTime:
        stop = "time limit"
    except KeyboardInterrupt:
        if not catch_interrupt:
            raise
        stop = "interrupted"
    if writer is not enumerate_rules:
        outcomes.credited = set()
    if aside and not outcomes.is_settled:
        outcomes.estimate([(race.weighted or learner.rules, pairs[:aside])])
    if weighted := race.weighted:
        if writer is not enumerate_rules:
            notify("a grammar with weights suits these pairs best, and no agent writes those")
        return outcomes.weighted(weighted, stop)
    if stop != "finished":
        notify("the search stopped early, so each pair that it had not learned has its own rule")
        return outcomes.cut_short(learner.rules, stop)
    is_spent = not ledger.left
    with_agent = writer is not enumerate_rules
    try:
        if not outcomes.is_settled:
            _cross_validate(learner, pairs, is_usable, outcomes)
        if with_agent:
            _let_the_agent_try(writer, learner, usable, outcomes)
    except (OutOfTime, KeyboardInterrupt) as error:
        if isinstance(error, KeyboardInterrupt) and not catch_interrupt:
            raise
        if with_agent:  # without one, only the estimate is lost
            stop = "time limit" if isinstance(error, OutOfTime) else "interrupted"
    rules = with_catch_alls(learner.rules, held_back, usable)
    if is_spent:
        return outcomes.final(rules, "budget", [])
    return outcomes.final(rules, stop, usable)


def _let_the_agent_try(
    writer: Writer, learner: Learner, pairs: list[Pair], outcomes: Outcomes
) -> None:
    selection = learner.selection(len(pairs))
    contest = Contest(learner.rules, selection, pairs, learner.rng)
    won = contest.hold(writer, learner.ledger)
    if won is None:
        notify("the agent found no grammar as good as the search's own, which is kept")
        return
    learner.rules = won.rules
    outcomes.credited = won.written
    if not won.agrees:
        outcomes.withhold("the agent's rules were learned from all the pairs")


def _usability(pairs: list[Pair]) -> Callable[[Pair], bool]:
    """Which pairs can be learned from. The others count in every accuracy all the same."""
    is_usable = _is_editable if are_strings(pairs) else is_short
    if not any(map(is_usable, pairs)):
        raise InputError(
            f"there are no pairs to learn from; give some with 1 to {settings.LONGEST_INPUT} input "
            f"tokens and up to {settings.LONGEST_OUTPUT} output tokens, or with up to "
            f"{settings.LONGEST_EDIT:,} characters and --tokens characters"
        )
    return is_usable


def _is_editable(pair: Pair) -> bool:
    return bool(pair[0]) and max(map(len, pair)) <= settings.LONGEST_EDIT


def _cross_validate(
    learner: Learner, pairs: list[Pair], is_usable: Callable[[Pair], bool], outcomes: Outcomes
) -> None:
    """Learn again without each part of the pairs in turn, by the strategy that won."""
    strategies = [learner.strategy] if learner.strategy else []
    trials = []
    for seen, unseen in folds(pairs):
        ledger = Ledger(enumerate_rules, learner.ledger.budget)
        other = Learner(learner.given, ledger, learner.rng, learner.deadline, lambda _: None, ())
        other.learn(list(filter(is_usable, seen)), strategies)
        trials.append((other.rules, unseen))
    outcomes.estimate(trials)


def _compile(writer: Writer) -> None:
    """Run each strategy on a few pairs, so that no compiling counts against a time limit."""
    pairs: list[Pair] = [(("a",), ("A",)), (("a", "b"), ("A", "A"))]
    trial = Trial(Selection(pairs, 1, Grammar([])), Ledger(writer, 99), random.Random(0))
    for strategy in STRATEGIES:
        strategy(trial)
    GrammarSolver.compile()
    compile_learner()
    terms: list[Pair] = [((f, x), (f, "(", x, ")")) for f in "fg" for x in "ab"]
    learn_weighted(terms, punctuation_of([output for _, output in terms]), 0, NEVER.check)
    mistakes_of(trial.selection.best.rules, pairs)
    CautiousDeriver(trial.selection.best.rules).claims([("a",)])

"""The discovery loop: search for rules, infer what they imply, and search again with that."""

import math
import random
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from ggr_agents.actors import AGENTS, load_actor, load_policy
from ggr_agents.discovery.enumeration import Enumeration
from ggr_agents.discovery.fitting import Check, Pairs, check, deriver
from ggr_agents.discovery.guessing import guess
from ggr_agents.discovery.inference import Inferred, infer
from ggr_agents.discovery.refining import with_plain_names
from ggr_agents.discovery.rounds import Ledger, Method, Proposer, Rounds
from ggr_agents.discovery.simplifying import simplify
from ggr_agents.discovery.widening import widen
from ggr_gym import Grammar, InputError, Transduction
from ggr_gym.envs.registry import DEFAULT_ENV, rung_of
from ggr_gym.envs.rule_search.actions import LARGEST
from ggr_gym.envs.rule_search.dynamics import RuleSearch
from ggr_gym.envs.rule_search.problems import fits
from ggr_gym.errors import require_count, require_positive
from ggr_gym.files import PathLike
from ggr_gym.rules.engine.table import Table
from ggr_gym.text import Tokens

_FIRST_EPOCH = 512  # rules to score before the first inference. Each epoch doubles that.
_IDLE_EPOCHS = 2
_VIEW = ("cursor", "hints", "pairs", "max_variables")
_NOTABLE = 0.005  # the share of the cost that an epoch must save, or count as idle


@dataclass(frozen=True)
class Discovery:
    grammar: Grammar
    train_accuracy: float
    uncovered: list[Tokens]
    """The training inputs that the grammar gets wrong, or cannot derive."""
    exceptions: dict[Tokens, Tokens]
    """Those of them that contradict a rule which mostly holds, with the grammar's output."""
    rules_by_agent: int
    """Rules that stand as the agent built them. Search rewrote the others."""
    rules_scored: int
    seconds: float


def discover(
    data: Transduction,
    agent: PathLike = "search",
    *,
    seed: int = 0,
    budget: int = 30_000,
    time_limit: float | None = None,
    report: Callable[[Discovery], None] | None = None,
) -> Discovery:
    """Find a grammar for the data. `agent` is `policy`, `search`, `random` or a run's folder.

    The search ends when it stops paying, has scored `budget` rules, or has run for `time_limit`
    seconds. `report` is given each better grammar on the way.
    """
    require_count("budget", budget)
    require_count("seed", seed, 0)
    if time_limit is not None:
        require_positive("the time limit", time_limit)
    pairs = sorted(data.pairs.items(), key=lambda pair: len(pair[0]))
    usable = {text: output for text, output in pairs if fits(text, output, LARGEST)}
    if not usable:
        raise InputError(
            f"there are no pairs to learn from; give some with 1 to {LARGEST.max_input} input "
            f"tokens and up to {LARGEST.max_output} output tokens"
        )
    started = time.perf_counter()
    ledger = Ledger(budget, started + (time_limit or math.inf), random.Random(seed))

    def outcome(found: Check) -> Discovery:
        return Discovery(
            Grammar(with_plain_names(found.rules), data.tokens),
            train_accuracy=1 - len(found.mistakes) / len(pairs),
            uncovered=[pairs[example][0] for example in found.mistakes],
            exceptions=dict(_exceptions(found, pairs)),
            rules_by_agent=sum(ledger.proposed.get(rule, False) for rule in found.rules),
            rules_scored=ledger.scored,
            seconds=time.perf_counter() - started,
        )

    try:
        for best in _improvements(pairs, usable, _proposer(agent, seed), ledger):
            if report:
                report(outcome(best))
        if not ledger.is_late() and (rules := widen(best.rules, Table([usable]))) != best.rules:
            wider = check(simplify(rules, pairs, ledger.is_late), pairs)
            best = min(wider, best, key=lambda each: len(each.mistakes))
        return outcome(best)
    finally:
        deriver.cache_clear()


def _proposer(agent: PathLike, seed: int) -> Method:
    if agent == "search":
        return Method(Enumeration, {})
    env_id, trained = DEFAULT_ENV, {}
    if agent not in AGENTS:
        config = load_policy(agent, DEFAULT_ENV).config
        if rung_of(config.env).family == DEFAULT_ENV:
            env_id, trained = config.env, config.arguments
    actor = load_actor(agent, env_id, seed, sample=True, arguments=trained)
    # A policy that writes with the cursor must see the data as it did in training.
    arguments = {name: trained[name] for name in _VIEW if name in trained and trained.get("cursor")}

    def on(dynamics: RuleSearch) -> Proposer:
        def propose(problems: Sequence[int]) -> Sequence[int]:
            dynamics.play(problems, actor)
            return problems

        return propose

    return Method(on, arguments)


def _improvements(
    pairs: Pairs,
    usable: Mapping[Tokens, Tokens],
    proposer: Method,
    ledger: Ledger,
) -> Iterator[Check]:
    """Ever better grammars. They are found with inferred phrases, and judged on the data alone."""
    known, inferred = {**guess(usable), **usable}, Inferred({}, {}, [])
    rounds, size, idle = Rounds(known, {}, proposer, ledger), _FIRST_EPOCH, 0
    yield (best := check((), pairs))
    while True:
        rules = rounds.run(size, inferred.promising).rules
        found = check(simplify(rules, pairs, ledger.is_late), pairs)
        idle = idle + 1 if found.cost > (1 - _NOTABLE) * best.cost else 0
        if found.cost < best.cost:
            yield (best := found)
        if ledger.is_spent() or idle == _IDLE_EPOCHS:
            return
        before, inferred = inferred, infer(check(rules, list(known.items())), known, ledger.tries)
        is_news = inferred.solved != before.solved or (not idle and inferred != before)
        if rounds.is_stalled and not is_news:
            return
        if inferred != before:
            rounds = Rounds({**known, **inferred.solved}, inferred.derived, proposer, ledger)
        size *= 2


def _exceptions(found: Check, pairs: Pairs) -> Iterator[tuple[Tokens, Tokens]]:
    derive = deriver(found.rules)
    for example in found.mistakes:
        if derivation := derive.derive(pairs[example][0]):
            rule = derivation.rule
            mostly_holds = len(found.solved[rule]) > len(found.blamed[rule])
            if mostly_holds or not found.rules[rule].variables:
                yield pairs[example][0], derivation.output

"""The discovery loop: take examples that the grammar gets wrong, and ask for rules about them."""

import random
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from ggr_agents.actors import load_actor
from ggr_agents.discovery.enumeration import Enumeration
from ggr_agents.discovery.fitting import Check, Fitter
from ggr_agents.discovery.ordering import Candidate, judge
from ggr_agents.discovery.word_classes import name_classes, narrowings
from ggr_gym import Grammar, InputError, Rule, Transduction
from ggr_gym.compiled import Array
from ggr_gym.envs.rule_search.actions import LARGEST
from ggr_gym.envs.rule_search.dynamics import RuleSearch
from ggr_gym.errors import require_count
from ggr_gym.files import PathLike
from ggr_gym.text import Tokens

DEFAULT_BUDGET = 8192
_FOCI_PER_ROUND = 4
_RULES_PER_FOCUS = 16
_TRIES_PER_FOCUS = 3
_MISTAKES_PER_CHECK = 48
_IDLE_ROUNDS = 4  # without a gain, once no mistake is left to try

Proposer = Callable[[Sequence[int]], tuple[Sequence[int], Array]]
"""Plays episodes on up to these problems. Returns the problems played, and their rewards."""


@dataclass(frozen=True)
class Discovery:
    grammar: Grammar
    train_accuracy: float
    uncovered: list[Tokens]
    """The training inputs that the grammar gets wrong, or cannot derive."""
    rules_scored: int
    seconds: float


def discover(
    data: Transduction, agent: PathLike = "search", *, seed: int = 0, budget: int = DEFAULT_BUDGET
) -> Discovery:
    """Find a grammar for the data. Every rule in it is one that `agent` built in an episode,
    at most with a variable narrowed to the class of words for which it holds.

    `agent` is `policy`, `search`, `random` or a run's folder. It may score `budget` rules.
    """
    require_count("budget", budget)
    require_count("seed", seed, 0)
    if not data.pairs:
        raise InputError("there are no pairs to learn from; give at least one")
    started = time.perf_counter()
    dynamics = _environment(data)
    search = _Search(dynamics, _proposer(agent, dynamics, seed), random.Random(seed))
    check = search.run(budget)
    return Discovery(
        Grammar(name_classes(check.rules), data.tokens),
        train_accuracy=1 - len(check.mistakes) / len(data.pairs),
        uncovered=[dynamics.table.pairs[example][0] for example in check.mistakes],
        rules_scored=search.scored,
        seconds=time.perf_counter() - started,
    )


def _environment(data: Transduction) -> RuleSearch:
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
    size = _FOCI_PER_ROUND * _RULES_PER_FOCUS
    return RuleSearch(size, data, split=None, max_variables=5, pairs=0, **sizes)  # type: ignore[arg-type]


def _proposer(agent: PathLike, dynamics: RuleSearch, seed: int) -> Proposer:
    if agent == "search":
        return Enumeration(dynamics)
    actor = load_actor(agent, "GGRRuleSearch-v0", seed, sample=True)
    return lambda problems: (problems, dynamics.play(problems, actor))


class _Search:
    def __init__(self, dynamics: RuleSearch, propose: Proposer, rng: random.Random) -> None:
        self.dynamics, self.propose, self.rng = dynamics, propose, rng
        self.problem_of = {int(focus): problem for problem, focus in enumerate(dynamics.pool.foci)}
        self.fitter = Fitter(dynamics.table.pairs)
        self.candidates: dict[Rule, Candidate] = {}
        self.tries: Counter[int] = Counter()
        self.scored = 0

    def run(self, budget: int) -> Check:
        best = check = self.fitter.fit([], _MISTAKES_PER_CHECK)
        horizon, idle = _MISTAKES_PER_CHECK, 0
        while self.scored < budget and idle < _IDLE_ROUNDS:
            foci = self._open(check.mistakes)
            if len(foci) < _FOCI_PER_ROUND and len(check.mistakes) == horizon:
                horizon *= 2  # look past the mistakes that have had all their tries
            elif not foci:
                foci, idle = list(self._weakest(check)), idle + 1
            self._ask(foci[:_FOCI_PER_ROUND], budget)
            check = self.fitter.fit(self.candidates.values(), horizon)
            if check.cost < best.cost:
                best, idle = check, 0
        finalists = map(self.fitter.complete, (best, check))
        return self.fitter.simplify(min(finalists, key=lambda each: each.cost))

    def _open(self, examples: Sequence[int]) -> list[int]:
        """Those that can still be a focus: the least tried first, and then the shortest."""
        usable = [e for e in examples if e in self.problem_of and self.tries[e] < _TRIES_PER_FOCUS]
        return sorted(usable, key=self.tries.__getitem__)

    def _weakest(self, check: Check) -> Iterator[int]:
        """Examples of the rules that explain least, which a wider rule might replace."""
        compound = [
            (sum(self.tries[example] for example in solved) + len(solved) ** 0.5, solved)
            for rule, solved in zip(check.rules, check.solved, strict=True)
            if len(rule.pattern) > 1
        ]
        for _, solved in sorted(compound):
            if usable := self._open(solved):
                yield self.rng.choice(usable[:8])

    def _ask(self, foci: Sequence[int], budget: int) -> None:
        self.tries.update(foci)
        problems = [self.problem_of[focus] for _ in range(_RULES_PER_FOCUS) for focus in foci]
        played, rewards = self.propose(problems[: budget - self.scored])
        self.scored += len(played)
        for row in range(len(played)):
            if self.dynamics.metrics["confirmed"][row]:
                self._consider(self.dynamics.rule(row), rewards[row], budget)

    def _consider(self, rule: Rule, reward: float, budget: int) -> None:
        if rule in self.candidates:
            return
        table = self.dynamics.table
        candidate = self.candidates[rule] = judge(table, rule, reward)
        for narrowed in narrowings(candidate, table.pairs, self.fitter.known):
            if narrowed not in self.candidates and self.scored < budget:
                self.candidates[narrowed] = judge(table, narrowed, reward)
                self.scored += 1

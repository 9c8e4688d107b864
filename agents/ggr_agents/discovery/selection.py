"""The one judge of candidates: their description length on some pairs, by true derivation."""

import math
import time
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.months import common_knowledge
from ggr_agents.solvers.deadlines import OutOfTime
from ggr_gym import Grammar, Rule
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.rules.cost import WRONG_ANSWER, classes_cost, mistake_cost, rule_cost
from ggr_gym.rules.engine.derivation import WORK_PER_STEP, root_of
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.engine.memo import FULL, Memo, forget, new_memo
from ggr_gym.rules.engine.program import Program, arrange
from ggr_gym.rules.engine.store import RuleStore
from ggr_gym.rules.engine.table import same
from ggr_gym.text import Tokens

Pair = tuple[Tokens, Tokens]
Rules = tuple[Rule, ...]
RIGHT, WRONG, UNDERIVED = range(3)
_MOST_RUNAWAYS = 20  # in a row, after which the rest of the pairs count as underived
_MEMO_PHRASES, _MEMO_TOKENS = 1 << 15, 1 << 21


class CautiousDeriver(Deriver):
    """For candidates, which may run away."""

    max_work = settings.MAX_STEPS


def mistakes_of(rules: Rules, pairs: Sequence[Pair]) -> list[Pair]:
    outputs = CautiousDeriver(rules, format=2).outputs([text for text, _ in pairs])
    return [pair for pair, output in zip(pairs, outputs, strict=True) if output != pair[1]]


class Fit(NamedTuple):
    rules: Rules
    cost: float
    verdicts: Array
    """RIGHT, WRONG or UNDERIVED, for each pair."""

    @property
    def mistakes(self) -> Array:
        return np.flatnonzero(self.verdicts)


class Selection:
    """Each of the `pairs` stands for `weight` of the data's. What is `given` costs nothing."""

    def __init__(
        self, pairs: Iterable[Pair], weight: float, given: Grammar, deadline: float = math.inf
    ) -> None:
        self.pairs = sorted(pairs, key=lambda pair: len(pair[0]))
        self.weight = weight
        self.given = given
        self.deadline = deadline
        self.prices = weight * np.array([mistake_cost(*pair) for pair in self.pairs])
        self._store = RuleStore()
        self.effort = np.zeros(1, np.int64)
        """The work of its derivations. Selections may share one."""
        self._stored: dict[Rule, tuple[int, float]] = {}
        self._seen: dict[int, tuple[int, float, Rule]] = {}  # by id, which is quick to hash
        self._strings = self._store.tokens.encode([side for pair in self.pairs for side in pair])
        most_work = settings.MAX_STEPS * WORK_PER_STEP
        self._memo = new_memo(_MEMO_PHRASES, _MEMO_TOKENS, 8 * settings.LONGEST_OUTPUT, most_work)
        self.listing = float(self.prices.sum())
        """The cost of the pairs under no rules."""
        self.best = Fit((), self.listing, np.full(len(self.pairs), UNDERIVED, np.int8))
        """The cheapest fit so far."""

    def fit(self, rules: Rules) -> Fit:
        return self._fit(rules, np.arange(len(self.pairs)), math.inf)

    def better(self, rules: Rules, than: Fit, slack: float = 0.0) -> Fit | None:
        """The fit of these rules, if it costs less. Most that do not are refused early."""
        mistakes_first = np.argsort(than.verdicts == RIGHT, kind="stable")
        limit = than.cost + slack - 1e-6
        found = self._fit(rules, mistakes_first, limit)
        return found if found.cost < limit else None

    def mended(self, rules: Rules, mistakes: Array) -> Array:
        """Those of these pairs that the rules get right."""
        verdicts = np.empty(len(self.pairs), np.int8)
        self._use(rules)
        self._judge(mistakes, math.inf, verdicts)
        return np.asarray(mistakes[verdicts[mistakes] == RIGHT])

    def is_within_reach(self, fit: Fit, rival: float) -> bool:
        """Whether it is near the rival cost, and at least halfway there from having no rules."""
        return fit.cost <= min(settings.WITHIN_REACH * rival, (rival + self.listing) / 2)

    @property
    def is_spent(self) -> bool:
        """Whether it has derived so much that local search should stop."""
        return bool(self.effort[0] > settings.EFFORT * WORK_PER_STEP)

    def check_time(self) -> None:
        if time.perf_counter() > self.deadline:
            raise OutOfTime

    def _fit(self, rules: Rules, order: Array, limit: float) -> Fit:
        size = self._use(rules) + classes_cost(rules, self.given.classes)
        verdicts = np.empty(len(self.pairs), np.int8)
        found = Fit(rules, size + self._judge(order, limit - size, verdicts), verdicts)
        if found.cost < min(limit, self.best.cost) and not self._gives_up_too_much(found):
            self.best = found
        return found

    def _gives_up_too_much(self, found: Fit) -> bool:
        """The cost counts symbols, and not how many rules were tried. So on irregular data, short
        rules that fit a few pairs each by chance can undercut longer ones that really hold."""
        best = self.best
        explains_the_pairs = best.cost < settings.MOSTLY * self.listing
        is_far_shorter = found.cost < settings.FAR_SHORTER * best.cost
        lost = len(found.mistakes) - len(best.mistakes)
        return explains_the_pairs and not is_far_shorter and lost > settings.LOST * len(self.pairs)

    def _use(self, rules: Sequence[Rule]) -> float:
        """Returns the cost of the rules' symbols."""
        self.check_time()
        stored = [self._seen.get(id(rule)) or self._add(rule) for rule in rules]
        arrange(self._store.program, np.array([number for number, _, _ in stored], np.int64))
        forget(self._memo, 0)
        self._memo.usage[0].may_grow = any(rule.may_grow for rule in rules)
        return sum(cost for _, cost, _ in stored)

    def _add(self, rule: Rule) -> tuple[int, float, Rule]:
        if rule not in self._stored:
            is_free = rule in self.given.rules or rule in common_knowledge()
            cost = 0.0 if is_free else rule_cost(rule)
            self._stored[rule] = self._store.add([rule])[0], cost
        return self._seen.setdefault(id(rule), (*self._stored[rule], rule))

    def _judge(self, order: Array, limit: float, verdicts: Array) -> float:
        program = self._store.program
        pairs = *self._strings, self.prices, order
        return _judge(program, self._memo, *pairs, limit, verdicts, self.effort)


@kernel
def _judge(
    program: Program,
    memo: Memo,
    tokens: Array,
    bounds: Array,
    prices: Array,
    order: Array,
    limit: float,
    verdicts: Array,
    effort: Array,
) -> float:
    """The price of the mistakes among the pairs in `order`. Stops once it reaches `limit`."""
    total = 0.0
    runaways = 0
    usage = memo.usage[0]
    for pair in order:
        if total >= limit:
            break
        if runaways == _MOST_RUNAWAYS:
            verdicts[pair] = UNDERIVED
            total += prices[pair]
            continue
        start, middle, end = bounds[2 * pair], bounds[2 * pair + 1], bounds[2 * pair + 2]
        for _ in range(2):  # a memo that earlier pairs have filled is emptied for a second try
            phrase = memo.phrases[root_of(program, memo, 0, tokens[start:middle], False)]
            effort[0] += usage.work
            if usage.trouble:
                forget(memo, 0)
            if usage.trouble != FULL:
                break
        runaways = runaways + 1 if usage.trouble else 0
        if usage.trouble or phrase.written < 0:
            verdicts[pair] = UNDERIVED
        elif phrase.written != end - middle:
            verdicts[pair] = WRONG
        else:
            is_right = same(memo.arena, phrase.output, tokens, middle, end - middle)
            verdicts[pair] = RIGHT if is_right else WRONG
        total += prices[pair] * (WRONG_ANSWER if verdicts[pair] == WRONG else verdicts[pair] > 0)
    return total

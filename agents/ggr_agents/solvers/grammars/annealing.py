"""Simulated annealing over grammar tables, under a prior.

The search starts from the prior's likeliest grammar, draws revisions from the prior, and counts a
revision's surprise against it. It cools in cycles. A prior can be wrong, so each cycle that leaves
a pair wrong is followed by a longer one that trusts the prior less.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ggr_agents.solvers.deadlines import Deadline
from ggr_agents.solvers.grammars import prior as priors
from ggr_agents.solvers.grammars import revisions
from ggr_agents.solvers.grammars.prior import Prior
from ggr_agents.solvers.grammars.revisions import Mix, Reviser
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import are_equal, copy, jitable, kernel
from ggr_gym.compilation.records import Record, Records, records
from ggr_gym.envs.core import rng
from ggr_gym.envs.open_grammars import mutations
from ggr_gym.envs.open_grammars.mutations import HOPELESS
from ggr_gym.rules.grammar_tables import edits, fit, table
from ggr_gym.rules.grammar_tables.fit import PRICE_OF_A_SYMBOL, Deriver, Pairs
from ggr_gym.rules.grammar_tables.table import MOST_ITEMS, RANK, ROWS_OF_A_WORD, SIZE

_STRETCH = 500  # revisions, after which the temperature changes and the clock is read
_BETWEEN_BLAMES = 50  # revisions
_CYCLES_OF_A_START = 2
_LONGEST_CYCLE = 10_000  # revisions for each word
_POLISH = 200  # revisions for each word, once every pair fits
_POLISH_HEAT = 0.5
_ORDERS = 8  # that are tried, for each two operators


class Schedule(NamedTuple):
    """How to anneal under one kind of prior."""

    hot: float
    """The temperature at the start of a cycle. It is scaled by the root of a word's pairs."""
    cold: float
    first_cycle: float
    """Its revisions, for each word."""
    growth: float
    """From one cycle to the next."""
    trust: float
    """How much a nat of surprise counts, in the first cycle."""
    fading: float
    """Of the trust, from one cycle to the next."""
    noise: float
    """On the rules that are drawn from the prior."""
    worth: float
    """What a nat of surprise adds to the description length, among grammars that fit."""
    price: float
    """Of a symbol of the grammar, beside the errors. It is below the environment's, at which a
    rule that few pairs show would not pay."""
    mix: Mix


class _Conditions(NamedTuple):
    """What holds for one stretch of revisions."""

    temperature: float
    trust: float
    noise: float
    worth: float
    price: float
    mix: Mix


class _Progress(Record):
    cost: int  # the description length of the standing grammar
    surprise: float  # of that grammar, under the prior
    least: float  # the cost of the best
    wrong: int  # the pairs that the best does not fit
    judged: int  # grammars so far


class _Chain(NamedTuple):
    standing: Array
    tried: Array
    best: Array
    errors_if_taken: Array  # of each pair, under the grammar that was tried
    progress: Records[_Progress]  # only one
    deriver: Deriver


class Annealing:
    """Inputs and outputs are padded rows of numbers, and the words have the lowest.

    Attributes:
        cycles: Those that have ended so far.
    """

    def __init__(
        self, inputs: Array, outputs: Array, prior: Prior, schedule: Schedule, seed: int = 0
    ) -> None:
        words, symbols = len(prior.roles) - 1, prior.alone.shape[1]
        batch = fit.new_pairs(1, len(inputs), inputs.shape[1], words, symbols)
        pairs = Pairs(*(array[0] for array in batch))
        pairs.inputs[:] = inputs
        outputs = np.array(outputs, np.int16)
        fit.index_pairs(pairs, outputs)
        errors, errors_if_taken = np.zeros((2, len(inputs)), np.int64)
        stream = np.array([seed], np.uint64)
        self._reviser = Reviser(
            pairs, outputs, prior, errors, np.zeros(words + 1), np.zeros(MOST_ITEMS), stream
        )
        standing, tried, best = table.new_grammar_tables(3, words)
        deriver = fit.new_deriver(inputs.shape[1])
        self._chain = _Chain(standing, tried, best, errors_if_taken, records(_Progress, 1), deriver)
        self._progress = self._chain.progress[0]
        self._progress.least = HOPELESS
        self._schedule = schedule
        pairs_of_a_word = pairs.has_word[:, :-1].sum(0)
        self._words = np.count_nonzero(pairs_of_a_word)
        self._scale = math.sqrt(pairs_of_a_word.sum() / self._words)
        self.cycles = 0
        self._restart(0.0)
        self._stretches = self._search()

    @property
    def best(self) -> Array:
        """The grammar table with the shortest description so far."""
        return self._chain.best.copy()

    @property
    def wrong(self) -> int:
        """The pairs that it does not fit."""
        return int(self._progress.wrong)

    @property
    def judged(self) -> int:
        """The grammars that have been tried on the pairs."""
        return int(self._progress.judged)

    @counts_as_search
    def run(self, deadline: Deadline) -> Array:
        """Go on until every pair fits and the grammar is polished, or until the deadline."""
        for _ in self._stretches:
            if deadline.has_passed:
                break
        return self.best

    def rows_in_use(self) -> list[int]:
        """Those of the best grammar table that derive some pair."""
        pairs, deriver = self._reviser.pairs, self._chain.deriver
        is_used = np.zeros(len(self._chain.best), np.bool_)
        _mark_used_rows(self._chain.best, pairs, deriver, is_used)
        return np.flatnonzero(is_used).tolist()

    def _search(self) -> Iterator[None]:
        """It pauses after each stretch of revisions."""
        while self.wrong:
            if self.cycles and self.cycles % _CYCLES_OF_A_START == 0:
                self._restart(self._schedule.noise / 4)
            yield from self._cool()
            self.cycles += 1
        yield from self._polish()
        self._drop_unused_rules()
        self._centre_ranks()

    def _restart(self, noise: float) -> None:
        reviser = self._reviser
        standing = self._chain.standing
        priors.draw_grammar(reviser.stream, reviser.prior, noise, standing, reviser.places)
        _judge_standing(self._chain, reviser, 0.0)

    def _cool(self) -> Iterator[None]:
        schedule = self._schedule
        age = min(self.cycles, 50)  # so that no power overflows
        length = min(schedule.first_cycle * schedule.growth**age, _LONGEST_CYCLE)
        fading = schedule.fading**age
        noise = schedule.noise * (2 - fading)
        for heat in np.linspace(schedule.hot, schedule.cold, self._stretches_in(length)):
            conditions = _Conditions(
                heat * self._scale,
                schedule.trust * fading,
                noise,
                0.0,
                schedule.price,
                schedule.mix,
            )
            _anneal(self._chain, self._reviser, conditions)
            if not self.wrong:
                return
            yield

    def _polish(self) -> Iterator[None]:
        """Among the grammars that fit, seek the shortest and likeliest."""
        schedule = self._schedule
        worth = schedule.worth * schedule.fading ** min(self.cycles, 50)
        temperature = _POLISH_HEAT * self._scale
        conditions = _Conditions(
            temperature,
            worth / temperature,
            schedule.noise,
            worth,
            float(PRICE_OF_A_SYMBOL),
            schedule.mix,
        )
        self._chain.standing[:] = self._chain.best
        self._progress.least = HOPELESS
        _judge_standing(self._chain, self._reviser, worth)
        for _ in range(self._stretches_in(_POLISH)):
            _anneal(self._chain, self._reviser, conditions)
            yield

    def _drop_unused_rules(self) -> None:
        best = self._chain.best
        for row in set(range(len(best))).difference(self.rows_in_use()):
            if table.is_operator(best, row):
                edits.reshape(best, row, table.UNUSED)
            else:
                best[row, SIZE:] = 0

    def _centre_ranks(self) -> None:
        """The pairs leave the order of some operators open. The mean of the orders that fit them
        is right on more new inputs than one of those orders is."""
        chain, reviser = self._chain, self._reviser
        rows = table.operator_rows(chain.best)
        totals = np.zeros(len(rows), np.int64)
        _sum_ranks(chain, reviser, rows, totals)
        chain.tried[:] = chain.best
        chain.tried[rows[totals.argsort(kind="stable")], RANK] = np.arange(len(rows))
        mutations.judge(chain.tried, reviser.pairs, chain.errors_if_taken, chain.deriver)
        if not chain.errors_if_taken.any():
            chain.best[:] = chain.tried

    def _stretches_in(self, revisions_of_a_word: float) -> int:
        return math.ceil(revisions_of_a_word * self._words / _STRETCH)


@kernel
def _anneal(chain: _Chain, reviser: Reviser, conditions: _Conditions) -> None:
    standing, tried, progress = chain.standing, chain.tried, chain.progress[0]
    size = table.size_of(standing)
    for step in range(_STRETCH):
        if step % _BETWEEN_BLAMES == 0:
            revisions.share_out_blame(reviser)
        copy(standing, tried)
        word = revisions.revise(reviser, conditions.mix, conditions.noise, tried)
        if are_equal(standing, tried):
            continue
        surprise = priors.change_in_surprise(reviser.prior, standing, tried, word)
        # Half of the surprise is tested first, which drops most revisions before they are judged.
        tested = conditions.trust * max(0.0, surprise) / 2
        if tested > _luck(reviser.stream):
            continue
        growth = table.size_of(tried) - size
        slack = _luck(reviser.stream) - conditions.trust * surprise + tested
        change = _judge(
            chain, reviser, word, conditions.temperature * slack - conditions.price * growth
        )
        if change != HOPELESS:
            copy(tried, standing)
            copy(chain.errors_if_taken, reviser.errors)
            size += growth
            progress.cost += change + PRICE_OF_A_SYMBOL * growth
            progress.surprise += surprise
            _keep_if_best(chain, reviser.errors, conditions.worth)


@jitable
def _luck(stream: Array) -> float:
    """A draw from the exponential distribution, as the Metropolis rule needs."""
    return -math.log(rng.fraction(stream))


@jitable
def _judge(chain: _Chain, reviser: Reviser, word: int, allowed: float) -> int:
    """What the tried grammar adds to the cost of the errors, or HOPELESS if over `allowed`."""
    chain.progress[0].judged += 1
    return mutations.change_in_errors(
        chain.tried,
        word,
        reviser.pairs,
        reviser.errors,
        chain.errors_if_taken,
        chain.deriver,
        allowed,
    )


@kernel
def _judge_standing(chain: _Chain, reviser: Reviser, worth: float) -> None:
    progress = chain.progress[0]
    progress.cost = mutations.judge(chain.standing, reviser.pairs, reviser.errors, chain.deriver)
    progress.surprise = 0  # only its changes matter
    progress.judged += 1
    _keep_if_best(chain, reviser.errors, worth)


@jitable
def _keep_if_best(chain: _Chain, errors: Array, worth: float) -> None:
    progress = chain.progress[0]
    cost = progress.cost + worth * progress.surprise
    wrong = 0
    for error in errors:
        wrong += min(error, 1)
    is_first = progress.least == HOPELESS
    # A grammar that fits every pair beats any that does not, though its description be longer.
    if is_first or (wrong > 0, cost) < (progress.wrong > 0, progress.least):
        progress.least = cost
        progress.wrong = wrong
        copy(chain.standing, chain.best)


@kernel
def _sum_ranks(chain: _Chain, reviser: Reviser, rows: Array, totals: Array) -> None:
    """Over a random walk among the orders of the best grammar's operators that fit every pair."""
    standing, tried = chain.standing, chain.tried
    copy(chain.best, standing)
    reviser.errors.fill(0)
    for _ in range(_ORDERS * len(rows) ** 2):
        copy(standing, tried)
        moved = rows[rng.integer(reviser.stream, len(rows))]
        edits.rerank(tried, moved, rng.integer(reviser.stream, len(rows)))
        if _judge(chain, reviser, moved // ROWS_OF_A_WORD, 0.0) != HOPELESS:
            copy(tried, standing)
        for index, row in enumerate(rows):
            totals[index] += standing[row, RANK]


@kernel
def _mark_used_rows(grammar_table: Array, pairs: Pairs, deriver: Deriver, is_used: Array) -> None:
    for pair in range(len(pairs.inputs)):
        text = pairs.inputs[pair, : pairs.sizes[pair, 0]]
        for phrase in range(fit.derive(grammar_table, text, deriver)):
            is_used[deriver.phrases[phrase].row] = True

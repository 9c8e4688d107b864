"""Simulated annealing over grammar tables, for pairs that show few of their phrases alone."""

import math
import time
from typing import NamedTuple

import numpy as np

from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import copy, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.open_grammars import mutations
from ggr_gym.rules.grammar_tables import fit, table
from ggr_gym.rules.grammar_tables.fit import PRICE_OF_A_SYMBOL, Deriver, Pairs

_HOT, _COLD = 0.42, 0.12  # temperatures, for each pair
CYCLE = 100_000
_CYCLES_OF_A_START = 3
_BETWEEN_CLOCKS = 5_000
_STANDING, _TRIED, _BEST = range(3)


class _Chain(NamedTuple):
    """Each array but `stream` has a row for the present grammar, the one tried, and the best."""

    grammar_tables: Array
    errors: Array
    costs: Array
    stream: Array


class Annealing:
    """Inputs and outputs are padded rows of numbers, and the words have the lowest.

    Attributes:
        states: The grammar tables that have been judged so far.
    """

    def __init__(self, inputs: Array, outputs: Array, words: int, seed: int = 0) -> None:
        symbols = max(words, int(outputs.max()) + 1)
        batch = fit.new_pairs(1, len(inputs), inputs.shape[1], words, symbols)
        self._pairs = Pairs(*(array[0] for array in batch))
        self._pairs.inputs[:] = inputs
        self._outputs = np.array(outputs, np.int16)
        fit.index_pairs(self._pairs, self._outputs)
        self._deriver = fit.new_deriver(inputs.shape[1])
        self._chain = _Chain(
            table.new_grammar_tables(3, words),
            np.zeros((3, len(inputs)), np.int64),
            np.full(3, mutations.HOPELESS),
            np.array([seed], np.uint64),
        )
        self.states = 0

    @property
    def best(self) -> Array:
        """The grammar table with the shortest description so far."""
        return np.array(self._chain.grammar_tables[_BEST])

    @property
    def wrong(self) -> int:
        """The pairs that it does not fit."""
        return int(np.count_nonzero(self._chain.errors[_BEST]))

    @counts_as_search
    def run(self, states: float = math.inf, deadline: float = math.inf) -> Array:
        """Up to so many states in all. It stops after a cycle of cooling that fits every pair."""
        chain, pairs = self._chain, self._pairs
        heats = np.geomspace(_HOT, _COLD, int(min(states, CYCLE)) // _BETWEEN_CLOCKS or 1)
        while self.states < states and time.perf_counter() < deadline:
            cycle, step = divmod(self.states // _BETWEEN_CLOCKS, len(heats))
            if cycle and not step and not self.wrong:
                break
            if not step and cycle % _CYCLES_OF_A_START == 0:
                _start(chain, pairs, self._deriver)
            temperature = heats[step] * len(self._outputs)
            _anneal(chain, pairs, self._outputs, self._deriver, temperature)
            self.states += _BETWEEN_CLOCKS
        return self.best

    def rows_in_use(self) -> list[int]:
        """Those of the best grammar table that derive some pair."""
        rows = set()
        for text, (length, _) in zip(self._pairs.inputs, self._pairs.sizes, strict=True):
            count = fit.derive(self._chain.grammar_tables[_BEST], text[:length], self._deriver)
            rows.update(self._deriver.phrases["row"][:count].tolist())
        return sorted(rows)


@kernel
def _start(chain: _Chain, pairs: Pairs, work: Deriver) -> None:
    grammar_table = chain.grammar_tables[_STANDING]
    table.clear(grammar_table)
    chain.costs[_STANDING] = mutations.judge(grammar_table, pairs, chain.errors[_STANDING], work)


@kernel
def _anneal(chain: _Chain, pairs: Pairs, outputs: Array, work: Deriver, temperature: float) -> None:
    standing, tried = chain.grammar_tables[_STANDING], chain.grammar_tables[_TRIED]
    errors, after = chain.errors[_STANDING], chain.errors[_TRIED]
    size = table.size_of(standing)
    for _ in range(_BETWEEN_CLOCKS):
        copy(standing, tried)
        word = mutations.mutate(chain.stream, tried, pairs, outputs)
        growth = table.size_of(tried) - size
        luck = (1 + rng.integer(chain.stream, 2**30)) / 2**30
        allowed = -temperature * math.log(luck) - PRICE_OF_A_SYMBOL * growth
        change = mutations.change_in_errors(tried, word, pairs, errors, after, work, allowed)
        if change != mutations.HOPELESS:
            copy(tried, standing)
            copy(after, errors)
            size += growth
            chain.costs[_STANDING] += change + PRICE_OF_A_SYMBOL * growth
        if chain.costs[_STANDING] < chain.costs[_BEST]:
            chain.costs[_BEST] = chain.costs[_STANDING]
            copy(standing, chain.grammar_tables[_BEST])
            copy(errors, chain.errors[_BEST])

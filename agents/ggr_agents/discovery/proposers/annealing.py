"""Candidates by annealing a grammar table under a learned prior, for pairs over a few words."""

import random
from collections.abc import Iterator

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import class_of
from ggr_agents.discovery.selection import Rules, Selection
from ggr_agents.records.shipped import shipped_weights
from ggr_agents.solvers.deadlines import NEVER, Deadline
from ggr_agents.solvers.grammars.solver import annealing_for
from ggr_gym.arrays import Array
from ggr_gym.rules.grammar_tables.fit import LONGEST_OUTPUT, PADDING
from ggr_gym.rules.grammar_tables.table import rules_of
from ggr_gym.text import Tokens


def candidates(
    selection: Selection, rng: random.Random, rounds: tuple[int, int]
) -> Iterator[Rules]:
    """One after each round that found a better grammar table. The last may fit every pair."""
    pairs = [pair for pair in selection.pairs if 0 < len(pair[1]) <= LONGEST_OUTPUT]
    words = sorted({token for text, _ in pairs for token in text})
    if not 0 < len(words) <= min(settings.TABLE_WORDS, len(pairs)):
        return
    pairs = rng.sample(pairs, min(len(pairs), max(settings.TABLE_PAIRS, 3 * len(words))))
    symbols = [*dict.fromkeys([*words, *(token for _, output in pairs for token in output)])]
    inputs, outputs = (_encoded(side, symbols) for side in zip(*pairs, strict=True))
    weights = shipped_weights("grammar-induction-open")
    annealing = annealing_for(inputs, outputs, len(words), weights, rng.getrandbits(32))
    before = None
    patience, most = rounds
    for number in range(1, most + 1):
        effort = number * settings.ROUND * len(words)
        grammar_table = annealing.run(Deadline(effort, lambda: annealing.judged))
        if annealing.wrong:
            selection.check_time()
        else:
            grammar_table = annealing.run(NEVER)  # all that is left is a short polish
        # A grammar table that still fits few pairs is the wrong kind of grammar for this data.
        is_far_off = annealing.wrong > settings.MOSTLY * len(pairs)
        if not is_far_off and (before is None or (grammar_table != before).any()):
            yield tuple(rules_of(grammar_table, symbols, annealing.rows_in_use(), class_of))
        before = grammar_table
        if not annealing.wrong or (is_far_off and number >= patience):
            return


def _encoded(strings: tuple[Tokens, ...], symbols: list[str]) -> Array:
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    rows = np.full((len(strings), max(map(len, strings))), PADDING, np.int16)
    for row, string in zip(rows, strings, strict=True):
        row[: len(string)] = [numbers[token] for token in string]
    return rows

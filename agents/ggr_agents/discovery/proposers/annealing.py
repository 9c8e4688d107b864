"""Candidates by annealing a grammar table, for a few pairs over a few words."""

import random
from collections.abc import Iterator

import numpy as np

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import class_of
from ggr_agents.discovery.selection import Rules, Selection
from ggr_agents.solvers.grammars import CYCLE, Annealing
from ggr_gym.arrays import Array
from ggr_gym.rules.grammar_tables.fit import LONGEST_OUTPUT, PADDING
from ggr_gym.rules.grammar_tables.table import rules_of
from ggr_gym.text import Tokens


def candidates(selection: Selection, rng: random.Random) -> Iterator[Rules]:
    """One after each cycle of cooling that found a better grammar table."""
    pairs = [pair for pair in selection.pairs if 0 < len(pair[1]) <= LONGEST_OUTPUT]
    words = sorted({token for text, _ in pairs for token in text})
    if not 0 < len(words) <= min(settings.SKETCH_WORDS, len(pairs)):
        return
    pairs = rng.sample(pairs, min(len(pairs), settings.SKETCH_PAIRS))
    symbols = [*dict.fromkeys([*words, *(token for _, output in pairs for token in output)])]
    inputs, outputs = (_encoded(side, symbols) for side in zip(*pairs, strict=True))
    annealing = Annealing(inputs, outputs, len(words), rng.getrandbits(32))
    before = None
    for cycle in range(1, settings.SKETCH_CYCLES + 1):
        grammar_table = annealing.run(cycle * CYCLE, selection.deadline)
        selection.check_time()
        if before is None or (grammar_table != before).any():
            yield tuple(rules_of(grammar_table, symbols, annealing.rows_in_use(), class_of))
        before = grammar_table
        # A grammar table that still fits few pairs is the wrong kind of grammar for this data.
        is_hopeless = annealing.wrong > settings.MOSTLY * len(pairs) and cycle >= settings.PATIENCE
        if is_hopeless or not annealing.wrong:
            return


def _encoded(strings: tuple[Tokens, ...], symbols: list[str]) -> Array:
    numbers = {symbol: number for number, symbol in enumerate(symbols)}
    rows = np.full((len(strings), max(map(len, strings))), PADDING, np.int16)
    for row, string in zip(rows, strings, strict=True):
        row[: len(string)] = [numbers[token] for token in string]
    return rows

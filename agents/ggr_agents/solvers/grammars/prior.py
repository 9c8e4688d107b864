"""What is likely about a grammar before any is tried, and drawing rules from that.

A prior is a guess for each word on its own. A network or a few lines by hand make it from the
pairs. The last word stands for the rule that has none, `T($x $y)`.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_agents.solvers.layers import Values
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import accessor, are_equal, jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.open_grammars.mutations import EVERY_WORD
from ggr_gym.rules.grammar_tables import edits, table
from ggr_gym.rules.grammar_tables.table import (
    ALONE,
    IN_CLASS,
    ITEMS,
    MOST_ITEMS,
    OPERATOR_SHAPES,
    RANK,
    ROWS_OF_A_WORD,
    SHAPE,
    SIZE,
    SYMBOLS,
    UNUSED,
)

WRITES, MEMBER = 0, OPERATOR_SHAPES
"""Two of a word's roles: it has an output of its own, and it is in the class. Each role between
them is that of an operator, with the shape of that number."""
ROLES = MEMBER + 1
REPEATS = 3
"""The occurrences of one item in a right side that are told apart."""
_LONGER_WORD, _SAME_SHAPE_TWICE = 4.0, 8.0  # surprises, in nats
_LEAST_ODDS, _MOST_ODDS = -8, 6  # so that the pairs can overrule any guess
_STEPS = 32  # of a guess, in one unit
_UNLIKELY = -5.0  # log odds, below which no item is drawn


class Guesses(NamedTuple):
    """Each array has a row for each word."""

    roles: Values  # the log odds of each
    alone: Values  # if it has an output of its own, the log odds that this is each symbol
    items: Values  # by item and repeat, the log odds that its operator's right side has it
    places: Values  # by item and repeat, where it stands: from −1 at the start to 1 at the end
    ranks: Values  # when its operator is tried: from −1 for first to 1 for last


class Prior(NamedTuple):
    """Guesses, as the compiled code reads them."""

    roles: Array
    alone: Array
    items: Array
    places: Array
    ranks: Array
    likeliest: Array  # the log odds of the word's likeliest right side


def prior_of(guesses: Guesses, is_shown: Array) -> Prior:
    """A word that no pair shows gets no role."""
    # The last bits of a network's output differ between processors, and should decide nothing.
    rounded = (np.round(_STEPS * np.asarray(each, float)) / _STEPS for each in guesses)
    roles, alone, items, places, ranks = (each.clip(_LEAST_ODDS, _MOST_ODDS) for each in rounded)
    roles[~is_shown] = _LEAST_ODDS
    alone -= alone.max(1, keepdims=True)  # whether it has an output at all is one of its roles
    return Prior(roles, alone, items, places, ranks, np.maximum(items, 0).sum((1, 2)))


@kernel
def change_in_surprise(prior: Prior, before: Array, after: Array, word: int) -> float:
    """Between two grammar tables that differ in the rules of one word, or of EVERY_WORD."""
    first, last = (0, len(prior.roles) - 1) if word == EVERY_WORD else (word, word)
    total = 0.0
    for each in range(first, last + 1):
        if not are_equal(_rows_of(before, each), _rows_of(after, each)):
            total += _surprise(prior, after, each) - _surprise(prior, before, each)
    return total


@accessor
def _rows_of(grammar_table: Array, word: int) -> Array:
    return grammar_table[ROWS_OF_A_WORD * word : ROWS_OF_A_WORD * (word + 1)]


@jitable
def _surprise(prior: Prior, grammar_table: Array, word: int) -> float:
    """Minus the log odds of a word's rules."""
    rules = _rows_of(grammar_table, word)
    first = rules[0]
    total = -first[IN_CLASS] * prior.roles[word, MEMBER]
    if first[SIZE] and first[SHAPE] == ALONE:
        total -= prior.roles[word, WRITES] + prior.alone[word, first[ITEMS] - SYMBOLS]
        total += _LONGER_WORD * (first[SIZE] - 1)
    elif first[SIZE]:
        total += _surprise_of_items(prior, word, first) - prior.roles[word, WRITES]
    for use in range(1, len(rules)):
        shape = rules[use, SHAPE]
        if shape != UNUSED:
            is_repeated = shape == rules[use - 1, SHAPE]
            total += _SAME_SHAPE_TWICE if is_repeated else -prior.roles[word, shape]
            total += _surprise_of_items(prior, word, rules[use])
    return float(total)


@jitable
def repeat_at(rule: Array, place: int) -> int:
    """How often the item in this place has stood before it, as far as a prior counts."""
    count = 0
    for earlier in range(place):
        if rule[ITEMS + earlier] == rule[ITEMS + place]:
            count += 1
    return min(count, REPEATS - 1)


@jitable
def _surprise_of_items(prior: Prior, word: int, rule: Array) -> float:
    """The likeliest right side has none."""
    total = prior.likeliest[word]
    for place in range(rule[SIZE]):
        total -= prior.items[word, rule[ITEMS + place], repeat_at(rule, place)]
    return float(total)


@kernel
def draw_grammar(
    stream: Array, prior: Prior, noise: float, grammar_table: Array, places: Array
) -> None:
    """With no noise it is the likeliest, and with 1 a sample. `places` is scratch space."""
    table.clear(grammar_table)
    words = len(prior.roles) - 1
    for word in range(words):
        alone = grammar_table[ROWS_OF_A_WORD * word]
        if _is_drawn(stream, prior.roles[word, WRITES], noise):
            edits.insert(alone, 0, SYMBOLS + draw(stream, prior.alone[word], noise))
        alone[IN_CLASS] = _is_drawn(stream, prior.roles[word, MEMBER], noise)
        row = ROWS_OF_A_WORD * word + 1
        for shape in range(UNUSED + 1, OPERATOR_SHAPES):
            if row % ROWS_OF_A_WORD and _is_drawn(stream, prior.roles[word, shape], noise):
                draw_operator(stream, prior, noise, grammar_table, row, shape, places)
                row += 1
    if _is_drawn(stream, prior.roles[words, WRITES], noise):
        draw_right_side(stream, prior, noise, grammar_table, len(grammar_table) - 1, places)
    else:
        edits.empty(grammar_table[-1])


@kernel
def draw_operator(
    stream: Array,
    prior: Prior,
    noise: float,
    grammar_table: Array,
    row: int,
    shape: int,
    places: Array,
) -> None:
    """Write a new rule of this shape in a row, and give it its turn among the others."""
    edits.reshape(grammar_table, row, shape)
    draw_right_side(stream, prior, noise, grammar_table, row, places)
    rank = 0
    if not table.USES_CLASS[shape]:  # or else it comes first, since a wider rule would hide it
        own = prior.ranks[row // ROWS_OF_A_WORD] + noise * _logistic(stream) / 4
        for other in range(len(grammar_table)):
            if other != row and table.is_operator(grammar_table, other):
                is_narrow = table.USES_CLASS[grammar_table[other, SHAPE]]
                if is_narrow or prior.ranks[other // ROWS_OF_A_WORD] < own:
                    rank += 1
    edits.rerank(grammar_table, row, rank)


@kernel
def draw_right_side(
    stream: Array, prior: Prior, noise: float, grammar_table: Array, row: int, places: Array
) -> None:
    rule, word = grammar_table[row], row // ROWS_OF_A_WORD
    edits.empty(rule)
    for item in range(prior.items.shape[1]):
        for repeat in range(REPEATS):
            odds = prior.items[word, item, repeat]
            if odds < _UNLIKELY or rule[SIZE] == MOST_ITEMS or not edits.may_hold(rule, item):
                break
            if not _is_drawn(stream, odds, noise):
                break
            wanted = prior.places[word, item, repeat] + noise * _logistic(stream) / 4
            place = rule[SIZE]
            while place and places[place - 1] > wanted:
                places[place] = places[place - 1]
                place -= 1
            places[place] = wanted
            edits.insert(rule, place, item)


@jitable
def draw(stream: Array, odds: Array, noise: float) -> int:
    """One of some choices, by their log odds."""
    chosen = 0
    most = -math.inf
    for choice in range(len(odds)):
        lucky = odds[choice] + noise * _logistic(stream)
        if lucky > most:
            chosen = choice
            most = lucky
    return chosen


@jitable
def _is_drawn(stream: Array, odds: float, noise: float) -> bool:
    return odds + noise * _logistic(stream) > 0


_SHARES = (np.arange(1024) + 0.5) / 1024
_QUANTILES = np.log(_SHARES / (1 - _SHARES)).round(3)


@jitable
def _logistic(stream: Array) -> float:
    """A draw from the logistic distribution. A table is quicker than the logarithm."""
    return float(_QUANTILES[rng.integer(stream, len(_QUANTILES))])


@kernel
def describe(grammar_table: Array, known: Guesses, use: int) -> None:
    """Fill guesses of zeros with what a grammar has: 1 in place of each log odds that is true.

    The right sides and ranks are those of each word's first operator, or with `use` 1 its second.
    """
    last_rank = max(1, edits.operators_in(grammar_table) - 1)
    for row in range(len(grammar_table)):
        rule, word = grammar_table[row], row // ROWS_OF_A_WORD
        if rule[SHAPE] >= ALONE:
            known.roles[word, WRITES] = rule[SIZE] > 0
            known.roles[word, MEMBER] = rule[IN_CLASS]
        elif rule[SHAPE] != UNUSED:
            known.roles[word, rule[SHAPE]] = 1
        if rule[SHAPE] == ALONE:
            if rule[SIZE]:
                known.alone[word, rule[ITEMS] - SYMBOLS] = 1
        elif rule[SHAPE] != UNUSED and max(0, row % ROWS_OF_A_WORD - 1) == use:
            if rule[SHAPE] != table.ADJACENT:
                known.ranks[word] = 2 * rule[RANK] / last_rank - 1
            for place in range(rule[SIZE]):
                at = word, rule[ITEMS + place], repeat_at(rule, place)
                known.items[at] = 1
                known.places[at] = (2 * place + 1) / rule[SIZE] - 1

"""Drawing a revision of a grammar: of which word, and what is to change about it."""

from typing import NamedTuple

from ggr_agents.solvers.grammars import prior as priors
from ggr_agents.solvers.grammars.prior import Prior
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.open_grammars import mutations
from ggr_gym.envs.open_grammars.mutations import EVERY_WORD
from ggr_gym.rules.grammar_tables import edits, table
from ggr_gym.rules.grammar_tables.fit import Pairs
from ggr_gym.rules.grammar_tables.table import (
    CLASS_INFIX,
    CLASS_POSTFIX,
    CLASS_PREFIX,
    IN_CLASS,
    INFIX_CLASS,
    OPERATOR_SHAPES,
    ROWS_OF_A_WORD,
    SHAPE,
    UNUSED,
)

_BLAMELESS = 0.01  # the blame of a word whose pairs all fit, beside up to 1 for one that has none
_FOCUS = 5  # the power to which a word's share of wrong pairs is raised
_NARROWED = {table.POSTFIX: CLASS_POSTFIX, table.PREFIX: CLASS_PREFIX, table.INFIX: INFIX_CLASS}
_NARROWER = tuple(_NARROWED.get(shape, UNUSED) for shape in range(OPERATOR_SHAPES))
"""By shape, the one that has a word of the class in place of a phrase, if there is one."""


class Reviser(NamedTuple):
    """What revisions are drawn from."""

    pairs: Pairs
    outputs: Array
    prior: Prior
    errors: Array  # of each pair, under the grammar that is to be revised
    blame: Array  # by word, summed from the first on
    places: Array  # scratch space
    stream: Array


class Mix(NamedTuple):
    """The chance of each kind of revision. The others are those that the environment offers."""

    from_prior: float
    of_rank: float
    of_class: float


@kernel
def share_out_blame(reviser: Reviser) -> None:
    """A word whose rules are wrong spoils most of its pairs, and so it is revised most often."""
    has_word, errors = reviser.pairs.has_word, reviser.errors
    total = 0.0
    for word in range(len(reviser.blame)):
        having = wrong = 0
        for pair in range(len(errors)):
            having += has_word[pair, word]
            wrong += has_word[pair, word] & (errors[pair] > 0)
        if having:
            total += _BLAMELESS + (wrong / (having + 1)) ** _FOCUS
        reviser.blame[word] = total


@kernel
def revise(reviser: Reviser, mix: Mix, noise: float, grammar_table: Array) -> int:
    """Returns the word whose rules have changed, or EVERY_WORD.

    `noise` is how far a rule that is drawn from the prior may stray from the likeliest.
    """
    stream, pairs = reviser.stream, reviser.pairs
    word = _draw_word(reviser)
    pair = _draw_pair(reviser, word)
    output = reviser.outputs[pair, : pairs.sizes[pair, 1]]
    is_from_prior = rng.happens(stream, mix.from_prior)
    if word == len(reviser.blame) - 1:  # it stands for `T($x $y)`, which has only a right side
        if is_from_prior:
            _redraw(reviser, noise, grammar_table, len(grammar_table) - 1)
        else:
            mutations.rewrite(stream, grammar_table[-1], output)
        return word
    if is_from_prior:
        return _draw_from_prior(reviser, noise, grammar_table, word)
    row = _draw_operator(stream, grammar_table, word)
    if grammar_table[row, SHAPE] != UNUSED:
        if rng.happens(stream, mix.of_rank):
            edits.rerank(grammar_table, row, rng.integer(stream, edits.operators_in(grammar_table)))
            return word
        if rng.happens(stream, mix.of_class) and _NARROWER[grammar_table[row, SHAPE]]:
            _narrow(reviser, grammar_table, row, output)
            return EVERY_WORD
    text = pairs.inputs[pair, : pairs.sizes[pair, 0]]
    return mutations.mutate_word(stream, grammar_table, word, text, output)


@jitable
def _draw_word(reviser: Reviser) -> int:
    drawn = reviser.blame[-1] * rng.fraction(reviser.stream)
    word = 0
    while reviser.blame[word] < drawn:
        word += 1
    return word


@jitable
def _draw_pair(reviser: Reviser, word: int) -> int:
    """One that has this word, and that is wrong if any of those is."""
    count = len(reviser.errors)
    pair = found = rng.integer(reviser.stream, count)
    for _ in range(count):
        if reviser.pairs.has_word[pair, word]:
            found = pair
            if reviser.errors[pair]:
                break
        pair = pair + 1 if pair + 1 < count else 0
    return found


@jitable
def _draw_operator(stream: Array, grammar_table: Array, word: int) -> int:
    """One of a word's two rows for operators. It is unused only if both are."""
    row = ROWS_OF_A_WORD * word + rng.between(stream, 1, 2)
    return row if grammar_table[row, SHAPE] != UNUSED else _other_use(row)


@jitable
def _other_use(row: int) -> int:
    return row + 1 if row % ROWS_OF_A_WORD == 1 else row - 1


@jitable
def _redraw(reviser: Reviser, noise: float, grammar_table: Array, row: int) -> None:
    priors.draw_right_side(reviser.stream, reviser.prior, noise, grammar_table, row, reviser.places)


@jitable
def _draw_from_prior(reviser: Reviser, noise: float, grammar_table: Array, word: int) -> int:
    """A rule of a likely shape. If the word has one of that shape, only its right side is new."""
    stream, prior = reviser.stream, reviser.prior
    shape = 1 + priors.draw(stream, prior.roles[word, 1:OPERATOR_SHAPES], 1.5 * noise)
    row = ROWS_OF_A_WORD * word + rng.between(stream, 1, 2)
    if grammar_table[_other_use(row), SHAPE] == shape:
        row = _other_use(row)
    if grammar_table[row, SHAPE] == shape:
        _redraw(reviser, noise, grammar_table, row)
        return word
    priors.draw_operator(stream, prior, noise, grammar_table, row, shape, reviser.places)
    if not table.USES_CLASS[shape]:
        return word
    _fill_class(reviser, grammar_table, row, True)
    return EVERY_WORD


@jitable
def _narrow(reviser: Reviser, grammar_table: Array, row: int, output: Array) -> None:
    """Make a rule one for the class, or split it into one for the class and one for the rest.

    That takes a new pattern, rank and class at once, which single edits would seldom reach.
    """
    stream = reviser.stream
    shape = _NARROWER[grammar_table[row, SHAPE]]
    if shape == INFIX_CLASS and rng.happens(stream, 0.3):
        shape = CLASS_INFIX
    if rng.happens(stream, 0.75):
        other = _other_use(row)
        changed = row if rng.happens(stream, 0.5) else other
        edits.reshape(grammar_table, other, shape)
        edits.empty(grammar_table[other])
        for place in range(grammar_table[row, table.SIZE]):
            edits.insert(grammar_table[other], place, grammar_table[row, table.ITEMS + place])
        if rng.happens(stream, 0.5):
            mutations.rewrite(stream, grammar_table[changed], output)
        else:
            _redraw(reviser, 1.0, grammar_table, changed)
        _fill_class(reviser, grammar_table, other, changed == other)
        row = other
    else:
        edits.reshape(grammar_table, row, shape)
        _fill_class(reviser, grammar_table, row, True)
    edits.rerank(grammar_table, row, 0)


@kernel
def _fill_class(reviser: Reviser, grammar_table: Array, row: int, is_new: bool) -> None:
    """The class becomes the words that stand where this row's pattern has it.

    If the word has another rule too, they are divided between the two. Those of the pairs that
    fit stay with the right side that they had, which is this row's unless it `is_new`.
    """
    pairs, word = reviser.pairs, row // ROWS_OF_A_WORD
    side = -1 if grammar_table[row, SHAPE] in (CLASS_POSTFIX, CLASS_INFIX) else 1
    is_only_rule = grammar_table[_other_use(row), SHAPE] == UNUSED
    for member in range(0, len(grammar_table), ROWS_OF_A_WORD):
        grammar_table[member, IN_CLASS] = 0
    for fits in (False, True):  # the pairs that fit have the last word
        for pair in range(len(reviser.errors)):
            if pairs.has_word[pair, word] and fits == (reviser.errors[pair] == 0):
                text = pairs.inputs[pair, : pairs.sizes[pair, 0]]
                for place in range(max(0, -side), min(len(text), len(text) - side)):
                    alone = grammar_table[ROWS_OF_A_WORD * text[place + side]]
                    if text[place] == word and alone[table.SIZE]:
                        alone[IN_CLASS] = is_only_rule or fits != is_new

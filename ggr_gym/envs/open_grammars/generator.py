"""Random grammars of operators, and pairs that show none of their phrases alone."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.envs.core import rng
from ggr_gym.envs.core.rng import Size
from ggr_gym.envs.core.threads import ThreadedSource
from ggr_gym.errors import require_choice, require_count
from ggr_gym.rules.grammar_tables import edits, fit, table
from ggr_gym.rules.grammar_tables.fit import PADDING, Deriver
from ggr_gym.rules.grammar_tables.table import (
    CALL_X,
    COPY_X,
    IN_CLASS,
    ITEMS,
    MOST_ITEMS,
    ROWS_OF_A_WORD,
    SHAPE,
    SIZE,
    SYMBOLS,
    VARIABLES,
)

SPLITS = ("train", "validation", "test", "novel")
LONGEST_OUTPUT = 40
HELD_OUT = 32
LONGEST_HELD_OUT = 200
_TEST = SPLITS.index("test")
_NOVEL = SPLITS.index("novel")
FEWEST_WORDS, MOST_WORDS = 3, 32
PAIRS_PER_WORD, FEWEST_PAIRS_PER_WORD = 4, 2
"""The first is what a size implies where only the other is given."""
_DEEPEST = 16
_EXTRA_SYMBOLS = 4  # which only operators write
_FIRST_USES = (*[table.POSTFIX, table.PREFIX, table.INFIX] * 3, table.PREFIX_PAIR)
_SECOND_USES = (table.CLASS_POSTFIX, table.CLASS_PREFIX, table.INFIX_CLASS)
_NOVEL_USES = (table.POSTFIX_PAIR, table.CLASS_INFIX)
_CHANCE_OF_CLASS, _CHANCE_OF_TWO_USES, _CHANCE_OF_ADJACENCY = 0.3, 0.3, 0.3
_CHANCE_OF_DROP, _CHANCE_OF_COPY, _CHANCE_OF_MORE = 0.1, 0.08, 0.55
_FEWEST_USES = 2
_DRAWS_OF_AN_INPUT = 50
_ANY, _PRIMITIVE, _OF_CLASS = -2, -3, -4  # holes in an input


class Sizes(NamedTuple):
    words: tuple[int, int]
    """Of each kind: primitives and operators. A grammar has at least two thirds as many."""
    depth: int
    """The fewest operators in an input."""
    split: int


class Problems(NamedTuple):
    """By slot."""

    grammar_tables: Array
    inputs: Array
    outputs: Array
    streams: Array  # from which the held-out inputs are drawn


class Scratch(NamedTuple):
    deriver: Deriver
    text: Array
    order: Array
    uses: Array


class RandomGrammars(ThreadedSource):
    def __init__(self, size: int, split: str, words: Size, pairs: int, depth: int) -> None:
        super().__init__(size)
        require_choice("split", split, SPLITS)
        sizes = rng.size_range("words", words, FEWEST_WORDS, MOST_WORDS)
        most = sizes[1]
        require_count("pairs", pairs, FEWEST_PAIRS_PER_WORD * most, 256)
        require_count("depth", depth, 1, _DEEPEST)
        self.sizes = Sizes(sizes, int(depth), SPLITS.index(split))
        self.words = 2 * most
        self.symbols = self.words + most + _EXTRA_SYMBOLS
        self.longest = _longest(depth + 1)
        self.problems = Problems(
            table.new_grammar_tables(size, self.words),
            np.zeros((size, pairs, self.longest), np.int16),
            np.zeros((size, pairs, LONGEST_OUTPUT), np.int16),
            np.zeros((size, 1), np.uint64),
        )
        self.make = _generate
        self.shared = self.problems, self.sizes
        self.scratches = [self.new_scratch()]

    def new_scratch(self) -> Scratch:
        longest = _longest(self.sizes.depth + 3)
        return Scratch(
            fit.new_deriver(longest, LONGEST_HELD_OUT + 1),
            np.zeros(longest, np.int16),
            np.zeros(self.words, np.int64),
            np.zeros(self.problems.grammar_tables.shape[1], np.int64),
        )

    def held_out(self, slot: int) -> Iterator[tuple[Array, Array]]:
        stream, truth = self.problems.streams[slot].copy(), self.problems.grammar_tables[slot]
        work = self.scratches[0]
        for _ in range(HELD_OUT):
            if length := draw_input(stream, truth, self.sizes.depth + 2, LONGEST_HELD_OUT, work):
                yield work.text[:length], work.deriver.written[0, : work.deriver.phrases["size"][0]]


def _longest(operators: int) -> int:
    return 2 * operators + 1


@kernel
def _generate(
    generated: Problems, sizes: Sizes, work: Scratch, slots: Array, problems: Array
) -> bool:
    for index, slot in enumerate(slots):
        stream, grammar_table = generated.streams[slot], generated.grammar_tables[slot]
        rng.seed(stream, sizes.split, problems[index])
        words = rng.size_of(problems[index], sizes.words)
        for draw in range(rng.MAX_DRAWS + 1):
            if draw == rng.MAX_DRAWS:
                return False
            _draw_grammar(stream, grammar_table, sizes, words, work.order)
            is_of_split = rng.split_of(_skeleton(grammar_table)) == min(sizes.split, _TEST)
            if is_of_split and _draw_pairs(generated, slot, sizes.depth, work):
                break
    return True


@jitable
def _skeleton(grammar_table: Array) -> int:
    """A digest that no renaming of words or symbols changes, and no order of the rules."""
    total = 0
    for row in range(len(grammar_table)):
        if table.is_operator(grammar_table, row):
            content = rng.mix_hash(0, grammar_table[row, SHAPE])
            for place in range(grammar_table[row, SIZE]):
                content = rng.mix_hash(content, min(grammar_table[row, ITEMS + place], SYMBOLS))
            total += content
    return total


@jitable
def _draw_grammar(
    stream: Array, grammar_table: Array, sizes: Sizes, words: int, order: Array
) -> None:
    """Words with an output of their own, and a first use for each operator word.

    By chance it then adds what makes a grammar hard: a rule over a class of words, a word with two
    uses, and a rule for adjacent phrases.
    """
    table.clear(grammar_table)
    for word in range(len(order)):
        order[word] = word
    first_symbol = SYMBOLS + len(order)
    symbols = words + _EXTRA_SYMBOLS
    offset = rng.integer(stream, symbols)
    rng.shuffle(stream, order)
    fewest = (2 * words + 2) // 3
    primitives = order[: rng.between(stream, fewest, words)]
    operators = order[words:][: rng.between(stream, fewest, words)]
    for number, word in enumerate(primitives):
        edits.insert(
            grammar_table[ROWS_OF_A_WORD * word], 0, first_symbol + (offset + number) % symbols
        )
    for word in operators:
        shape = _FIRST_USES[rng.integer(stream, len(_FIRST_USES))]
        _add_rule(stream, grammar_table, word, shape, first_symbol, symbols)
    if sizes.split == _NOVEL or rng.happens(stream, _CHANCE_OF_CLASS):
        shape = _SECOND_USES[rng.integer(stream, len(_SECOND_USES))]
        if sizes.split == _NOVEL:
            shape = _NOVEL_USES[rng.integer(stream, len(_NOVEL_USES))]
        row = _add_rule(stream, grammar_table, operators[0], shape, first_symbol, symbols)
        if table.USES_CLASS[shape]:
            edits.rerank(grammar_table, row, 0)  # or a wider rule would hide it
            for word in primitives[: len(primitives) // 2]:
                grammar_table[ROWS_OF_A_WORD * word, IN_CLASS] = 1
    if rng.happens(stream, _CHANCE_OF_TWO_USES):
        word = operators[-1] if rng.happens(stream, 0.5) else primitives[-1]
        shape = _FIRST_USES[rng.integer(stream, len(_FIRST_USES))]
        _add_rule(stream, grammar_table, word, shape, first_symbol, symbols)
    edits.empty(grammar_table[-1])
    if rng.happens(stream, _CHANCE_OF_ADJACENCY):
        _draw_right_side(stream, grammar_table[-1], first_symbol, symbols)


@kernel
def _add_rule(
    stream: Array, grammar_table: Array, word: int, shape: int, first: int, count: int
) -> int:
    row = ROWS_OF_A_WORD * word + 1
    if grammar_table[row, SHAPE] != table.UNUSED:
        row += 1
    edits.reshape(grammar_table, row, shape)
    edits.rerank(grammar_table, row, rng.integer(stream, edits.operators_in(grammar_table)))
    edits.empty(grammar_table[row])
    _draw_right_side(stream, grammar_table[row], first, count)
    return row


@jitable
def _draw_right_side(stream: Array, rule: Array, first_symbol: int, symbols: int) -> None:
    """Each variable is called, copied or dropped. Then come repeats and symbols, anywhere."""
    variables = VARIABLES[rule[SHAPE]]
    dropped = -1
    if variables > 1 and rng.happens(stream, _CHANCE_OF_DROP):
        dropped = rng.integer(stream, variables)
    for variable in range(variables):
        if variable != dropped:
            kind = COPY_X if rng.happens(stream, _CHANCE_OF_COPY) else CALL_X
            edits.insert(rule, rng.between(stream, 0, rule[SIZE]), kind + variable)
    while rule[SIZE] < 2 or (rule[SIZE] < MOST_ITEMS and rng.happens(stream, _CHANCE_OF_MORE)):
        item = first_symbol + rng.integer(stream, symbols)
        if rng.happens(stream, 0.5):
            item = rule[ITEMS + rng.integer(stream, rule[SIZE])]
        edits.insert(rule, rng.between(stream, 0, rule[SIZE]), item)


@jitable
def _draw_pairs(generated: Problems, slot: int, depth: int, work: Scratch) -> bool:
    """False unless they show every rule."""
    grammar_table = generated.grammar_tables[slot]
    inputs = generated.inputs[slot]
    outputs = generated.outputs[slot]
    deriver = work.deriver
    fill(inputs, PADDING)
    fill(outputs, PADDING)
    work.uses.fill(0)
    for pair in range(len(inputs)):
        length = draw_input(generated.streams[slot], grammar_table, depth, LONGEST_OUTPUT, work)
        if not length:
            return False
        for place in range(length):
            inputs[pair, place] = work.text[place]
        for phrase in range(fit.derive(grammar_table, work.text[:length], deriver)):
            work.uses[deriver.phrases[phrase].row] += 1
        for place in range(deriver.phrases[0].size):
            outputs[pair, place] = deriver.written[0, place]
    for row in range(len(grammar_table)):
        if grammar_table[row, SIZE] and work.uses[row] < _FEWEST_USES:
            return False
    return True


@kernel
def draw_input(
    stream: Array, grammar_table: Array, fewest: int, longest: int, work: Scratch
) -> int:
    """One with `fewest` operators or one more, in `work.text`. Returns its length, or 0.

    Its output is left in the deriver. A row with an empty right side is no rule of the language.
    """
    for _ in range(_DRAWS_OF_AN_INPUT):
        length = _grow(stream, grammar_table, rng.between(stream, fewest, fewest + 1), work.text)
        operators = 0
        is_derived = True
        for phrase in range(fit.derive(grammar_table, work.text[:length], work.deriver)):
            rule = grammar_table[work.deriver.phrases[phrase].row]
            is_derived = is_derived and rule[SIZE] > 0
            operators += min(VARIABLES[rule[SHAPE]], 1)
        if is_derived and operators >= fewest and work.deriver.phrases[0].size <= longest:
            return length
    return 0


_PARTS = {"x": _ANY, "y": _ANY, "X": _OF_CLASS, "Y": _OF_CLASS, "w": 0, "": PADDING}
_TEMPLATES = np.array(
    [[_PARTS[part] for part in [*each.split(), "", "", ""][:3]] for each in table.PATTERNS]
)
_TEMPLATES[[table.PREFIX_PAIR, table.POSTFIX_PAIR, table.ADJACENT], [2, 1, 1]] = _PRIMITIVE


@jitable
def _grow(stream: Array, grammar_table: Array, operators: int, text: Array) -> int:
    """Put patterns in holes, and then words. Of two adjacent variables, the last is one word."""
    text[0] = _ANY
    length = 1
    for _ in range(3 * len(text)):
        hole = rng.integer(stream, length)
        if operators and text[hole] == _ANY:
            operators -= 1
            row = _draw_row(stream, grammar_table, _ANY)
            template = _TEMPLATES[grammar_table[row, SHAPE]]
            added = 1 if template[2] == PADDING else 2
            for place in range(length - 1, hole, -1):
                text[place + added] = text[place]
            for place in range(added + 1):
                text[hole + place] = template[place] or row // ROWS_OF_A_WORD
            length += added
    for place in range(length):
        if text[place] < 0:
            kind = _OF_CLASS if text[place] == _OF_CLASS else _PRIMITIVE
            text[place] = _draw_row(stream, grammar_table, kind) // ROWS_OF_A_WORD
    return length


@jitable
def _draw_row(stream: Array, grammar_table: Array, kind: int) -> int:
    """That of a primitive, of one in the class, or of any rule with a variable."""
    while True:
        row = rng.integer(stream, len(grammar_table))
        is_word = grammar_table[row, SHAPE] == table.ALONE
        is_allowed = kind != _OF_CLASS or grammar_table[row, IN_CLASS]
        if grammar_table[row, SIZE] and is_word == (kind != _ANY) and is_allowed:
            return row

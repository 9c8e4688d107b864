"""A random grammar, drawn in compiled code: words, and operators that bind ever more tightly.

Each operator has words of its own, so the rules in their order give every phrase one derivation.
"""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Record, Records, array, record_rows
from ggr_gym.envs.core.rng import between, happens, integer, shuffle
from ggr_gym.envs.rule_writing.state import WrittenRule
from ggr_gym.rules.engine.encoding import CLASS, CLOSE, LONGEST, OPEN, POSITION, SHORTEST, flip
from ggr_gym.rules.symbols import UNBOUNDED

MAX_PRIMITIVES, MAX_OPERATORS = 8, 6
MAX_ITEMS = 8
"""On the right side of a rule."""
_WORDS = [onset + rhyme for onset in "bdfklmptz" for rhyme in ("ap", "ek", "im", "ov", "uz")][:44]
VOCABULARY = [*_WORDS, *"ABCDEFGHIJKLMNOPQRST"]
"""64 tokens, so that a set of them is one integer."""
FIRST_OUTPUT = len(_WORDS)
_OUTPUTS = len(VOCABULARY) - FIRST_OUTPUT
_MODIFIERS = 2
# Chances. An operator has a further variable, a name of two words, or a first and a second literal.
_FURTHER_VARIABLE, _SECOND_WORD, _LITERALS = 0.2, 0.1, (0.35, 0.1)
# A word writes two tokens. The operator over modifiers also calls the bare phrase.
_SECOND_OUTPUT, _BARE_CALL = 0.15, 0.3
_INFIX, _PREFIX, _POSTFIX, _CIRCUMFIX = range(4)
_FIXITIES = np.array(
    [_INFIX, _INFIX, _PREFIX, _PREFIX, _PREFIX, _POSTFIX, _POSTFIX, _POSTFIX, _CIRCUMFIX]
)
_REPEATS = np.array([0, 0, 0, 0, 1, 1, 1, 2, 2])
MAX_CHOICES = 16
"""In an argument that lists the numbers to draw from."""


class Settings(Record):
    """The arguments of the generator, and its scratch space for one language."""

    split: int  # the number of the split
    run_length: int  # so many consecutive problems share a language
    examples: int  # training pairs of a language
    held_out: int  # test pairs of a language
    max_input: int  # tokens in a training pair's input
    max_output: int  # tokens in its output
    most_variables: int  # in a rule
    modifiers: float  # the chance that a language has modifiers
    idioms: float  # the chance that a primitive is two words
    noise: float  # the chance that a training pair has a wrong token
    words_given: bool  # an episode starts with the rules that have no variables
    primitives: Array = array(np.int64, MAX_CHOICES)  # the numbers of primitives to draw from
    primitive_choices: int  # how many of those there are
    operators: Array = array(np.int64, MAX_CHOICES)  # the numbers of operators to draw from
    operator_choices: int  # how many of those there are

    stream: Array = array(np.uint64, 1)  # of random numbers
    tokens: Array = array(np.int64, len(VOCABULARY))  # the words and then the outputs, shuffled
    order: Array = array(np.int64, MAX_ITEMS)  # of the items of the right side being drawn
    words_used: int  # by the rules so far
    word_count: int  # the phrases that are one primitive, which come first
    phrase_count: int  # all the phrases so far


class HiddenRule(WrittenRule):
    """A rule of the grammar that makes a language."""

    level: int  # phrases of a higher level bind more tightly
    is_infix: bool  # its word stands between two variables
    takes_modifier: bool  # its last variable is the word of a modifier
    least_levels: Array = array(np.int64, 3)  # of the phrase that each variable takes
    codes: Array = array(np.int32, 48)  # it is shorter than what an agent may write


def new_rules(size: int) -> Records[Records[HiddenRule]]:
    """A grammar for each row. Its loosest operator comes first, and its words come last."""
    return record_rows(HiddenRule, size, MAX_OPERATORS + 1 + _MODIFIERS + MAX_PRIMITIVES)


@jitable
def draw_rules(settings: Settings, rules: Records[HiddenRule]) -> tuple[int, int]:
    """Returns the number of rules with variables, and that of all."""
    stream = settings.stream
    for token in range(len(settings.tokens)):
        settings.tokens[token] = token
    shuffle(stream, settings.tokens[:FIRST_OUTPUT])
    shuffle(stream, settings.tokens[FIRST_OUTPUT:])
    settings.words_used = 0
    operators = settings.operators[integer(stream, settings.operator_choices)]
    primitives = settings.primitives[integer(stream, settings.primitive_choices)]
    # One infix operator keeps every language large. Held-out phrases need a tighter one inside it.
    infix = integer(stream, max(1, operators - 1 if settings.held_out else operators))
    for level in range(operators):
        fixity = _INFIX if level == infix else _FIXITIES[integer(stream, len(_FIXITIES))]
        _draw_operator(
            settings, rules[level], level, fixity if settings.most_variables > 1 else _PREFIX
        )
    count = operators
    if settings.most_variables > 1 and happens(stream, settings.modifiers):
        _draw_modifiers(settings, rules[count : count + 1 + _MODIFIERS], operators)
        count += 1 + _MODIFIERS
    for number in range(primitives):
        rule = _open(rules[count + number], operators + 2)
        for _ in range(2 if happens(stream, settings.idioms) else 1):
            _add_word(settings, rule)
        _add(rule, settings.tokens[FIRST_OUTPUT + number])
        if happens(stream, _SECOND_OUTPUT):
            _add_literal(settings, rule)
    return count, count + primitives


@jitable
def _draw_operator(settings: Settings, rule: HiddenRule, level: int, fixity: int) -> None:
    stream = settings.stream
    _open(rule, level)
    rule.is_infix = fixity == _INFIX
    arity = 2 if rule.is_infix else 1
    if happens(stream, _FURTHER_VARIABLE):
        arity += 1
    arity = min(arity, settings.most_variables)
    for variable in range(arity):
        if variable or fixity == _PREFIX or fixity == _CIRCUMFIX:  # noqa: SIM109
            _add_word(settings, rule)
            if happens(stream, _SECOND_WORD if arity == 1 else 0.0):
                _add_word(settings, rule)
        nests = variable == 0 and (arity == 1 or rule.is_infix)
        _add_variable(rule, level if nests else level + 1, UNBOUNDED)
    if fixity == _POSTFIX or fixity == _CIRCUMFIX:  # noqa: SIM109
        _add_word(settings, rule)

    # The right side calls each variable, some more than once, among literals.
    calls = arity + _REPEATS[integer(stream, len(_REPEATS))]
    count = calls
    for chance in _LITERALS:
        if happens(stream, chance):
            count += 1
    order = settings.order[: max(2, count)]  # one call alone would make the operator idle
    for place in range(len(order)):
        if place < arity:
            order[place] = place
        else:
            order[place] = integer(stream, arity) if place < calls else -1
    shuffle(stream, order)
    for variable in order:
        if variable < 0:
            _add_literal(settings, rule)
        else:
            _add_call(rule, variable, 1)


@jitable
def _draw_modifiers(settings: Settings, rules: Records[HiddenRule], level: int) -> None:
    """Words that mean nothing alone, as SCAN's `left`, and an operator over them, as `around`."""
    stream = settings.stream
    over = _open(rules[0], level)
    for index in range(1, len(rules)):
        rule = _open(rules[index], level + 1)
        _add_variable(rule, level + 2, UNBOUNDED)
        _add_word(settings, rule)
        is_before = integer(stream, 2)
        for place in range(2):
            if place == is_before:
                _add_call(rule, 0, 1)
            else:
                _add(rule, settings.tokens[len(settings.tokens) - index])
    over.takes_modifier = True
    _add_variable(over, level + 2, UNBOUNDED)
    _add_word(settings, over)
    _add_variable(over, level + 2, 1)
    for _ in range(between(stream, 2, 4)):
        _add_call(over, 0, 2)
    if happens(stream, _BARE_CALL):
        _add_call(over, 0, 1)


@jitable
def _open(rule: HiddenRule, level: int) -> HiddenRule:
    rule.pattern_end = rule.rule_end = rule.variable_count = 0
    rule.level = level
    rule.is_infix = False
    rule.takes_modifier = False
    return rule


@jitable
def _add(rule: HiddenRule, code: int) -> None:
    rule.codes[rule.rule_end] = code
    rule.rule_end += 1


@jitable
def _add_word(settings: Settings, rule: HiddenRule) -> None:
    _add(rule, settings.tokens[settings.words_used])
    settings.words_used += 1
    rule.pattern_end += 1


@jitable
def _add_literal(settings: Settings, rule: HiddenRule) -> None:
    _add(rule, settings.tokens[FIRST_OUTPUT + integer(settings.stream, _OUTPUTS)])


@jitable
def _add_variable(rule: HiddenRule, least_level: int, longest: int) -> None:
    columns = rule.variables[rule.variable_count]
    columns[SHORTEST] = 1
    columns[LONGEST] = longest
    columns[CLASS] = 0
    columns[POSITION] = rule.pattern_end
    rule.least_levels[rule.variable_count] = least_level
    _add(rule, flip(rule.variable_count))
    rule.variable_count, rule.pattern_end = rule.variable_count + 1, rule.pattern_end + 1


@jitable
def _add_call(rule: HiddenRule, first: int, variables: int) -> None:
    _add(rule, OPEN)
    for variable in range(first, first + variables):
        _add(rule, flip(variable))
    _add(rule, CLOSE)

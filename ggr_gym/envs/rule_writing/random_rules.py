"""A random grammar, drawn in compiled code: words, and operators that bind ever more tightly.

Each operator has words of its own, so the rules in their order give every phrase one derivation.
"""

import numpy as np

from ggr_gym.compilation.kernels import Array, Record, jitable, records
from ggr_gym.envs.core.rng import below, between, happens, shuffle
from ggr_gym.envs.rule_writing.sizes import LARGEST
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


def new_rules(size: int) -> Array:
    """A grammar for each row. Its loosest operator comes first, and its words come last."""
    count = MAX_OPERATORS + 1 + _MODIFIERS + MAX_PRIMITIVES
    rules = records(
        size * count,
        pattern_end=int,
        rule_end=int,
        variable_count=int,
        level=int,  # phrases of a higher level bind more tightly
        is_infix=bool,
        takes_modifier=bool,  # its last variable is the word of a modifier
        least_levels=(int, 3),  # of the phrase that each variable takes
        variables=("i4", (LARGEST.max_variables, 4)),
        codes=("i4", 48),
    )
    return rules.reshape(size, count)


@jitable
def draw_rules(plan: Record, rules: Array) -> tuple[int, int]:
    """Returns the number of rules with variables, and that of all."""
    stream = plan.stream
    for token in range(len(plan.tokens)):
        plan.tokens[token] = token
    shuffle(stream, plan.tokens[:FIRST_OUTPUT])
    shuffle(stream, plan.tokens[FIRST_OUTPUT:])
    plan.words_used = 0
    operators = plan.operators[below(stream, plan.operator_choices)]
    primitives = plan.primitives[below(stream, plan.primitive_choices)]
    # One infix operator keeps every language large. Held-out phrases need a tighter one inside it.
    infix = below(stream, max(1, operators - 1 if plan.held_out else operators))
    for level in range(operators):
        fixity = _INFIX if level == infix else _FIXITIES[below(stream, len(_FIXITIES))]
        _draw_operator(plan, rules[level], level, fixity if plan.most_variables > 1 else _PREFIX)
    count = operators
    if plan.most_variables > 1 and happens(stream, plan.modifiers):
        _draw_modifiers(plan, rules[count : count + 1 + _MODIFIERS], operators)
        count += 1 + _MODIFIERS
    for number in range(primitives):
        rule = _open(rules[count + number], operators + 2)
        for _ in range(2 if happens(stream, plan.idioms) else 1):
            _add_word(plan, rule)
        _add(rule, plan.tokens[FIRST_OUTPUT + number])
        if happens(stream, _SECOND_OUTPUT):
            _add_literal(plan, rule)
    return count, count + primitives


@jitable
def _draw_operator(plan: Record, rule: Record, level: int, fixity: int) -> None:
    stream = plan.stream
    _open(rule, level)
    rule.is_infix = fixity == _INFIX
    arity = 2 if rule.is_infix else 1
    if happens(stream, _FURTHER_VARIABLE):
        arity += 1
    arity = min(arity, plan.most_variables)
    for variable in range(arity):
        if variable or fixity == _PREFIX or fixity == _CIRCUMFIX:  # noqa: SIM109
            _add_word(plan, rule)
            if happens(stream, _SECOND_WORD if arity == 1 else 0.0):
                _add_word(plan, rule)
        nests = variable == 0 and (arity == 1 or rule.is_infix)
        _add_variable(rule, level if nests else level + 1, UNBOUNDED)
    if fixity == _POSTFIX or fixity == _CIRCUMFIX:  # noqa: SIM109
        _add_word(plan, rule)

    # The right side calls each variable, some more than once, among literals.
    calls = arity + _REPEATS[below(stream, len(_REPEATS))]
    count = calls
    for chance in _LITERALS:
        if happens(stream, chance):
            count += 1
    order = plan.order[: max(2, count)]  # one call alone would make the operator idle
    for place in range(len(order)):
        if place < arity:
            order[place] = place
        else:
            order[place] = below(stream, arity) if place < calls else -1
    shuffle(stream, order)
    for variable in order:
        if variable < 0:
            _add_literal(plan, rule)
        else:
            _add_call(rule, variable, 1)


@jitable
def _draw_modifiers(plan: Record, rules: Array, level: int) -> None:
    """Words that mean nothing alone, as SCAN's `left`, and an operator over them, as `around`."""
    stream = plan.stream
    over = _open(rules[0], level)
    for index in range(1, len(rules)):
        rule = _open(rules[index], level + 1)
        _add_variable(rule, level + 2, UNBOUNDED)
        _add_word(plan, rule)
        is_before = below(stream, 2)
        for place in range(2):
            if place == is_before:
                _add_call(rule, 0, 1)
            else:
                _add(rule, plan.tokens[len(plan.tokens) - index])
    over.takes_modifier = True
    _add_variable(over, level + 2, UNBOUNDED)
    _add_word(plan, over)
    _add_variable(over, level + 2, 1)
    for _ in range(between(stream, 2, 4)):
        _add_call(over, 0, 2)
    if happens(stream, _BARE_CALL):
        _add_call(over, 0, 1)


@jitable
def _open(rule: Record, level: int) -> Record:
    rule.pattern_end = rule.rule_end = rule.variable_count = 0
    rule.level = level
    rule.is_infix = False
    rule.takes_modifier = False
    return rule


@jitable
def _add(rule: Record, code: int) -> None:
    rule.codes[rule.rule_end] = code
    rule.rule_end += 1


@jitable
def _add_word(plan: Record, rule: Record) -> None:
    _add(rule, plan.tokens[plan.words_used])
    plan.words_used += 1
    rule.pattern_end += 1


@jitable
def _add_literal(plan: Record, rule: Record) -> None:
    _add(rule, plan.tokens[FIRST_OUTPUT + below(plan.stream, _OUTPUTS)])


@jitable
def _add_variable(rule: Record, least_level: int, longest: int) -> None:
    columns = rule.variables[rule.variable_count]
    columns[SHORTEST] = 1
    columns[LONGEST] = longest
    columns[CLASS] = 0
    columns[POSITION] = rule.pattern_end
    rule.least_levels[rule.variable_count] = least_level
    _add(rule, flip(rule.variable_count))
    rule.variable_count, rule.pattern_end = rule.variable_count + 1, rule.pattern_end + 1


@jitable
def _add_call(rule: Record, first: int, variables: int) -> None:
    _add(rule, OPEN)
    for variable in range(first, first + variables):
        _add(rule, flip(variable))
    _add(rule, CLOSE)

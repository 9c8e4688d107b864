"""Phrases of a random grammar, built from the words up, so every sub-phrase is among them."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Record, Records, array
from ggr_gym.envs.core.rng import happens, integer, mix_hash
from ggr_gym.envs.rule_writing.random_rules import HiddenRule, Settings
from ggr_gym.rules.engine.encoding import CLOSE, OPEN, flip
from ggr_gym.rules.engine.table import MISSING, Example, Examples, TaskRange

_DRAWS_FOR_A_PART, _DRAWS_FOR_A_MODIFIER = 4, 12


class Phrase(Example):
    """An example, with how it was made. A language's phrases are kept in the order of making."""

    key: int  # a hash of the input
    rule: int  # that made it
    operators: int  # applied in making it
    is_branching: bool  # some infix operator in it has two operators on its right
    parts: Array = array(np.int64, 3)  # the phrase behind each variable


class Branch(Record):
    """A node of a trie while `build_trie` grows it, before siblings are put together."""

    present: int  # a bit for each token that has a child
    example: int  # whose input ends here, or MISSING
    waiting: int  # the branch that becomes the node at this place
    children: Array = array(np.int32, 64)  # the branch behind each token that is present


@jitable
def add_phrase(
    settings: Settings,
    rules: Records[HiddenRule],
    number: int,
    phrases: Records[Phrase],
    tokens: Array,
    stretch: int,
    depth: float,
) -> bool:
    """Apply a rule to random phrases, each a word with the chance 1 − `depth`.

    Returns whether that gave a new phrase, of at most `stretch` times the sizes.
    """
    rule = rules[number]
    phrase = phrases[settings.phrase_count]
    if not _choose_parts(settings, rules, rule, phrases, phrase, depth):
        return False
    phrase.start = phrase.end = (
        phrases[settings.phrase_count - 1].end if settings.phrase_count else 0
    )
    limit = phrase.start + stretch * settings.max_input
    called = MISSING
    for place in range(rule.rule_end):
        code = rule.codes[place]
        start = 0
        end = 1
        if place == rule.pattern_end:
            phrase.middle = phrase.end
            limit = phrase.end + stretch * settings.max_output
        if code == OPEN:
            continue
        if code == CLOSE:
            start, end = phrases[called].middle, phrases[called].end
        elif code < 0:
            called = phrase.parts[flip(code)]
            if place >= rule.pattern_end:
                continue
            end = phrases[called].middle
            start = end - 1 if rule.takes_modifier and flip(code) else phrases[called].start
        if phrase.end + end - start > limit:
            return False
        for position in range(start, end):
            tokens[phrase.end] = code if code >= 0 else tokens[position]
            phrase.end += 1
    return _register(settings, number, phrases, tokens)


@jitable
def _choose_parts(
    settings: Settings,
    rules: Records[HiddenRule],
    rule: HiddenRule,
    phrases: Records[Phrase],
    phrase: Phrase,
    depth: float,
) -> bool:
    phrase.operators = int(rule.variable_count > 0)
    phrase.is_branching = False
    if rule.takes_modifier:  # a modified phrase gives both: its own part, and its last word
        for _ in range(_DRAWS_FOR_A_MODIFIER):
            modified = integer(settings.stream, settings.phrase_count)
            if rules[phrases[modified].rule].level == rule.level + 1:
                phrase.parts[0] = phrases[modified].parts[0]
                phrase.parts[1] = modified
                return True
        return False
    for variable in range(rule.variable_count):
        part = integer(settings.stream, settings.word_count)
        if happens(settings.stream, depth):
            for _ in range(_DRAWS_FOR_A_PART):
                other = integer(settings.stream, settings.phrase_count)
                if rules[phrases[other].rule].level >= rule.least_levels[variable]:
                    part = other
                    break
        for earlier in range(variable):
            if phrase.parts[earlier] == part:  # the output would not show which is which
                return False
        phrase.parts[variable] = part
        phrase.operators += phrases[part].operators
        is_deep = rule.is_infix and variable > 0 and phrases[part].operators > 1
        phrase.is_branching |= is_deep or phrases[part].is_branching
    return True


@jitable
def _register(settings: Settings, rule: int, phrases: Records[Phrase], tokens: Array) -> bool:
    phrase = phrases[settings.phrase_count]
    phrase.rule = rule
    phrase.key = 0
    phrase.input_bits = 0
    phrase.output_bits = 0
    for token in tokens[phrase.start : phrase.middle]:
        phrase.key = mix_hash(phrase.key, token)
        phrase.input_bits |= 1 << token
    for other in range(settings.phrase_count):
        if phrases[other].key == phrase.key:
            return False
    for token in tokens[phrase.middle : phrase.end]:
        phrase.output_bits |= 1 << token
    settings.phrase_count += 1
    return True


@jitable
def store(phrase: Phrase, row: Example, offset: int) -> None:
    """Make a phrase an example of a table, where the language's tokens start at `offset`."""
    row.start = phrase.start + offset
    row.middle = phrase.middle + offset
    row.end = phrase.end + offset
    row.input_bits, row.output_bits = phrase.input_bits, phrase.output_bits


@jitable
def build_trie(
    examples: Examples, task: TaskRange, first_node: int, branches: Records[Branch]
) -> None:
    """The trie of a task's inputs, at its root and from `first_node` on, with siblings together.

    A first pass grows a trie with a slot for every token. A second lays it out breadth first, as
    the table wants it.
    """
    branches[0].present = 0
    branches[0].example = MISSING
    count = 1
    for example in range(task.first, task.last):
        at = 0
        for token in examples.tokens[examples.rows[example].start : examples.rows[example].middle]:
            if not branches[at].present >> token & 1:
                branches[at].present |= 1 << token
                branches[at].children[token] = count
                branches[count].present = 0
                branches[count].example = MISSING
                count += 1
            at = branches[at].children[token]
        branches[at].example = example
    branches[0].waiting = 0
    placed = 1
    for place in range(count):
        branch = branches[branches[place].waiting]
        node = examples.nodes[first_node + place if place else task.root]
        node.example = branch.example
        node.children = first_node + placed
        remaining = branch.present
        while remaining:
            token = trailing_zeros(remaining)
            remaining &= remaining - 1
            examples.nodes[first_node + placed].token = token
            branches[placed].waiting = branch.children[token]
            placed += 1
        node.children_end = first_node + placed

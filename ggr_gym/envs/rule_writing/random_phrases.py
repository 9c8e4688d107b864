"""Phrases of a random grammar, built from the words up, so every sub-phrase is among them."""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import append, jitable
from ggr_gym.compilation.records import Record, Records, array
from ggr_gym.envs.core.rng import happens, integer, mix_all
from ggr_gym.envs.rule_writing.random_rules import HiddenRule, Settings
from ggr_gym.rules.engine.encoding import CLOSE, flip
from ggr_gym.rules.engine.table import MISSING, Example, Examples, TaskRange

_DRAWS_FOR_A_PART, _DRAWS_FOR_A_MODIFIER = 4, 12


class Phrase(Example):
    """An example, with how it was made. A language's phrases are kept in the order of making."""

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
    keys: Array,
    tokens: Array,
    stretch: int,
    depth: float,
) -> bool:
    """Apply a rule to random phrases, each a word with the chance 1 − `depth`.

    Returns whether that gave a new phrase, of at most `stretch` times the sizes. `keys` has a hash
    of each phrase's input.
    """
    count = settings.phrase_count
    rule = rules[number]
    phrase = phrases[count]
    if not _choose_parts(settings, rules, rule, phrases, phrase, depth):
        return False
    phrase.start = phrases[count - 1].end if count else 0
    if not _write_input(rule, phrases, phrase, tokens, stretch * settings.max_input):
        return False
    keys[count] = mix_all(0, tokens[phrase.start : phrase.middle])
    if _contains(keys[:count], keys[count]):
        return False
    if not _write_output(rule, phrases, phrase, tokens, stretch * settings.max_output):
        return False
    phrase.rule = number
    settings.phrase_count += 1
    return True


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
def _write_input(
    rule: HiddenRule, phrases: Records[Phrase], phrase: Phrase, tokens: Array, longest: int
) -> bool:
    """Returns whether it has at most `longest` tokens."""
    end = phrase.start
    bits = 0
    for place in range(rule.pattern_end):
        code = rule.codes[place]
        if rule.takes_modifier and code == flip(1):  # it stands for a modified phrase's last word
            code = tokens[phrases[phrase.parts[1]].middle - 1]
        if code >= 0:
            tokens[end] = code
            bits |= 1 << code
            end += 1
        else:
            part = phrases[phrase.parts[flip(code)]]
            bits |= part.input_bits
            end = append(tokens, end, tokens[part.start : part.middle])
        if end - phrase.start > longest:
            return False
    phrase.middle = end
    phrase.input_bits = bits
    return True


@jitable
def _write_output(
    rule: HiddenRule, phrases: Records[Phrase], phrase: Phrase, tokens: Array, longest: int
) -> bool:
    """Returns whether it has at most `longest` tokens."""
    end = phrase.middle
    bits = 0
    for place in range(rule.pattern_end, rule.rule_end):
        code = rule.codes[place]
        if code >= 0:
            tokens[end] = code
            bits |= 1 << code
            end += 1
        elif code == CLOSE:  # a call's whole input is the phrase behind its last variable
            called = phrases[phrase.parts[flip(rule.codes[place - 1])]]
            bits |= called.output_bits
            end = append(tokens, end, tokens[called.middle : called.end])
        if end - phrase.middle > longest:
            return False
    phrase.end = end
    phrase.output_bits = bits
    return True


@jitable
def _contains(keys: Array, key: int) -> bool:
    """It does not stop early, so that the processor can compare several at once."""
    is_found = False
    for index in range(len(keys)):
        is_found |= keys[index] == key
    return is_found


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

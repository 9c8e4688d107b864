"""The action space: a verb and an index for each action."""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.rule_writing.sizes import Sizes

# These read the target's input from left to right, and make the pattern.
KEEP, WORD, PHRASE = 0, 1, 2
# These write the right side.
CALL, EXTEND, WRITE, END = 3, 4, 5, 6
VERBS = 7
# Under `nested`: keep the last variable to a class, put T($x) into a call, and close that call.
NARROW, NEST, SHUT = 7, 8, 9


def action_table(sizes: Sizes, classes: int, nested: bool = False) -> Array:
    """A row (verb, index) for each action.

    The index is a class for WORD and a length for PHRASE. For the right side it is a slot: slots
    hold the variables, then the input words, then the output literals.
    """
    variables = range(sizes.max_variables)
    callable_slots = range(sizes.max_variables + sizes.max_words)
    literals = range(callable_slots.stop, callable_slots.stop + sizes.max_literals)
    indices = {
        KEEP: [0],
        WORD: range(classes),
        PHRASE: range(1, sizes.max_input + 1),
        CALL: callable_slots,
        EXTEND: callable_slots,
        WRITE: [*variables, *literals],
        **({NARROW: range(1, classes), NEST: variables, SHUT: [0]} if nested else {}),
        END: [0],
    }
    return np.array([(verb, i) for verb, each in indices.items() for i in each], dtype=np.int64)

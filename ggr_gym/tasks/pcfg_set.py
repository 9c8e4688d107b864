"""PCFG SET, from Hupkes et al., "Compositionality decomposed: how do neural networks generalise?"
(2020): string operations in prefix notation. The task draws its own inputs; it is not their sample.
"""

import random
from collections.abc import Callable
from string import ascii_uppercase

from ggr_gym.tasks.task import Language
from ggr_gym.text import Tokens
from ggr_gym.transduction import Transduction

UNARY: dict[str, Callable[[Tokens], Tokens]] = {
    "copy": lambda x: x,
    "reverse": lambda x: x[::-1],
    "shift": lambda x: x[1:] + x[:1],
    "echo": lambda x: x + x[-1:],
    "swap_first_last": lambda x: x[-1:] + x[1:-1] + x[:1] if len(x) > 1 else x,
    "repeat": lambda x: x + x,
}
BINARY: dict[str, Callable[[Tokens, Tokens], Tokens]] = {
    "append": lambda x, y: x + y,
    "prepend": lambda x, y: y + x,
    "remove_first": lambda x, y: y,
    "remove_second": lambda x, y: x,
}
LETTERS = [f"{letter}{number}" for letter in ascii_uppercase for number in range(1, 21)]


def interpret(text: Tokens) -> Tokens | None:
    """The output for an input, or None if it is malformed.

    >>> interpret(tuple("append reverse A1 B1 , C1".split()))
    ('B1', 'A1', 'C1')
    """
    finished: list[Tokens] = []  # the arguments to the right of a comma
    value: Tokens = ()
    is_plain = True
    for token in reversed(text):
        is_letter = token != "," and token not in UNARY and token not in BINARY
        if is_letter and is_plain:
            value = (token, *value)
        elif is_letter or not value or (token in BINARY and not finished):
            return None
        elif token == ",":
            finished.append(value)
            value = ()
            is_plain = True
        else:
            value = UNARY[token](value) if token in UNARY else BINARY[token](value, finished.pop())
            is_plain = False
    return value if value and not finished else None


def pcfg_set() -> Language:
    """Training inputs nest up to three deep, and test inputs up to five."""
    rng = random.Random("pcfg set")

    def draw(depth: int) -> Tokens:
        if not depth:
            return tuple(rng.choices(LETTERS, k=rng.randint(2, 5)))
        name = rng.choice([*UNARY, *BINARY])
        arguments = [draw(depth - 1), *([draw(rng.randrange(depth))] if name in BINARY else [])]
        first, *others = rng.sample(arguments, len(arguments))
        return (name, *first, *(token for other in others for token in (",", *other)))

    def sample(count: int, deepest: int) -> Transduction:
        inputs = [draw(rng.randint(1, deepest)) for _ in range(count)]
        return Transduction.from_pairs({text: interpret(text) or () for text in inputs})

    return Language(sample(2000, 3), sample(1000, 5), None)

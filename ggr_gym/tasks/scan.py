"""SCAN, from Lake and Baroni, "Generalization without systematicity" (2018).

The around-right split is from Loula, Baroni and Lake, "Rearranging the familiar" (2018).
"""

import random
from collections.abc import Callable
from functools import cache

from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.task import Language
from ggr_gym.text import Tokens, join, split
from ggr_gym.transduction import Transduction

GRAMMAR = Grammar.parse("""
    class side = left right
    T($x and $y) = T($x) T($y)
    T($x after $y) = T($y) T($x)
    T($x twice) = T($x) T($x)
    T($x thrice) = T($x) T($x) T($x)
    T($x around $d:side) = T($x $d) T($x $d) T($x $d) T($x $d)
    T($x opposite $d:side) = T(turn $d) T($x $d)
    T(turn left) = I_TURN_LEFT
    T(turn right) = I_TURN_RIGHT
    T($x $d:side) = T(turn $d) T($x)
    T(walk) = I_WALK
    T(look) = I_LOOK
    T(run) = I_RUN
    T(jump) = I_JUMP
""")

_LONGEST_TRAINING_OUTPUT = 22
_Test = Callable[[Tokens], bool]


@cache
def commands() -> dict[Tokens, Tokens]:
    """All 20,910 commands, with their actions."""
    verbs = ["walk", "look", "run", "jump"]
    moves = verbs + [
        f"{verb} {manner} {side}"
        for verb in [*verbs, "turn"]
        for manner in ("", "opposite", "around")
        for side in ("left", "right")
    ]
    clauses = [f"{move} {times}" for move in moves for times in ("", "twice", "thrice")]
    joined = [f"{a} {link} {b}" for link in ("and", "after") for a in clauses for b in clauses]
    inputs = [split(command) for command in clauses + joined]
    return {i: o for i, o in zip(inputs, GRAMMAR.apply(inputs), strict=True) if o is not None}


def simple() -> Language:
    """A random fifth is held out. It is not the published draw."""
    held_out = set(random.Random(0).sample(list(commands()), len(commands()) // 5))
    return _divide(held_out.__contains__)


def length() -> Language:
    return _divide(lambda command: len(commands()[command]) > _LONGEST_TRAINING_OUTPUT)


def jump() -> Language:
    return _divide(_composes("jump"))


def turn_left() -> Language:
    return _divide(_composes("turn left"))


def around_right() -> Language:
    return _divide(_composes("around right"), lambda command: "turn around right" in join(command))


def _composes(phrase: str) -> _Test:
    return lambda command: phrase in join(command) and phrase != join(command)


def _divide(is_held_out: _Test, is_dropped: _Test = lambda _: False) -> Language:
    train: dict[Tokens, Tokens] = {}
    test: dict[Tokens, Tokens] = {}
    for command, actions in commands().items():
        if not is_dropped(command):
            (test if is_held_out(command) else train)[command] = actions
    return Language(Transduction.from_pairs(train), Transduction.from_pairs(test), GRAMMAR)

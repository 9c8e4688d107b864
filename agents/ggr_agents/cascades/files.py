"""A cascade as a rule file, and as a script for foma."""

from collections.abc import Sequence

from ggr_agents.cascades.finding import Replacement
from ggr_gym import Grammar, Rule
from ggr_gym.rules.symbols import Call, Item, Variable

_FIRST, _REST = Variable("a", repeat=""), Variable("x", repeat="*")
_STEPS_OF_A_FUNCTION = 16  # since calls nest only so deep


def as_grammar(cascade: Sequence[Replacement]) -> Grammar:
    """Each replacement is a function that walks along its input."""
    names = [f"Step{number}" for number in range(1, len(cascade) + 1)]
    rules = [rule for name, each in zip(names, cascade, strict=True) for rule in _walk(name, *each)]
    while len(names) > _STEPS_OF_A_FUNCTION:
        rules.append(
            _in_turn(f"UpTo{names[_STEPS_OF_A_FUNCTION - 1]}", names[:_STEPS_OF_A_FUNCTION])
        )
        names[:_STEPS_OF_A_FUNCTION] = [rules[-1].function]
    return Grammar([_in_turn("T", names), *rules], "characters", format=2)


def _walk(name: str, old: str, new: str) -> list[Rule]:
    rest = Call((_REST,), name)
    return [
        Rule((*old, _REST), (*new, rest), name),
        Rule((_FIRST, _REST), (_FIRST, rest), name),
        Rule((), (), name),
    ]


def _in_turn(name: str, steps: Sequence[str]) -> Rule:
    output: Item = _REST
    for step in steps:
        output = Call((output,), step)
    return Rule((_REST,), (output,), name)


def as_foma(cascade: Sequence[Replacement]) -> str:
    """`@->` replaces from the left and without overlap, as `str.replace` does."""
    steps = [f"[{_symbols(old)} @-> {_symbols(new)}]" for old, new in cascade]
    return "regex " + "\n  .o. ".join(steps or ["?*"]) + " ;\n"


def _symbols(text: str) -> str:
    """With `%`, a character stands for itself."""
    return (
        " ".join(each if each.isascii() and each.isalpha() else f"%{each}" for each in text) or "0"
    )

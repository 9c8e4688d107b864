"""A cascade of laws as a rule file, and as a script for foma."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

from ggr_agents.cascades.laws import EDGE, Law, Place
from ggr_gym import Grammar, InputError, Rule
from ggr_gym.rules.symbols import Call, Complement, Item, Symbol, TokenClass, Variable, complement
from ggr_gym.text import Tokenization

_NEXT, _REST = Variable("a", repeat=""), Variable("x", repeat="*")
# What foma takes for its edge, for a flag and the like, or for two symbols.
_OF_FOMA = re.compile(r"\.#\.|@.+@|.+ .*|.* .+")
_STEPS_OF_A_FUNCTION = 16  # since calls nest only so deep


def require_writable(segments: Iterable[str], for_foma: bool) -> None:
    """Refuse a segment that the laws, or foma, would take for something else."""
    for segment in sorted(segments):
        if segment == EDGE or not segment:
            raise InputError(f"{segment!r} cannot be a segment; write it in another way")
        if for_foma and (_OF_FOMA.fullmatch(segment) or not segment.isprintable()):
            raise InputError(
                f"foma has no way to take the segment {segment!r} as text; write it in another "
                "way, or end --out in .ggr"
            )


def as_rule_file(laws: Sequence[Law], tokens: Tokenization) -> str:
    separator = " " if tokens == "words" else ""
    comments = (f"# Step{n}: {law.text(separator)}\n" for n, law in enumerate(laws, 1))
    return f"{''.join(comments)}{as_grammar(laws, tokens)}\n"


def as_grammar(laws: Sequence[Law], tokens: Tokenization) -> Grammar:
    """Each law is a function that walks along its input, between two marks of the word's edge."""
    names = [f"Step{number}" for number in range(1, len(laws) + 1)]
    rules = [rule for name, law in zip(names, laws, strict=True) for rule in _walk(name, law)]
    while len(names) > _STEPS_OF_A_FUNCTION:
        rules.append(
            _in_turn(f"UpTo{names[_STEPS_OF_A_FUNCTION - 1]}", names[:_STEPS_OF_A_FUNCTION])
        )
        names[:_STEPS_OF_A_FUNCTION] = [rules[-1].function]
    return Grammar([_in_turn("T", names), *rules], tokens, format=2)


def _walk(name: str, law: Law) -> list[Rule]:
    """The walk's input starts with as many of the segments behind it as the left context has."""
    walk = f"{name}Walk"
    left = _symbols(law.left, "l")
    old = _symbols(law.old, "o")
    right = _symbols(law.right, "r")
    behind = tuple(Variable(f"b{n}", repeat="") for n in range(len(left)))

    def going_on(passed: Sequence[Symbol], ahead: Sequence[Symbol]) -> Call:
        return Call((*passed[len(passed) - len(left) :], *ahead, _REST), walk)

    rules = [Rule((_REST,), (Call((*[EDGE] * len(left), _REST, EDGE), walk),), name)]
    if old:
        output: tuple[Item, ...] = (*law.new, going_on((*left, *old), right))
        rules.append(Rule((*left, *old, *right, _REST), output, walk))
    else:  # an insertion passes the next segment too, or it would apply there again
        if right in ((), (EDGE,)):
            rules.append(Rule((*left, EDGE), law.new, walk))
        if right != (EDGE,):
            first, *others = right or (_NEXT,)
            output = (*law.new, first, going_on((*left, first), others))
            rules.append(Rule((*left, first, *others, _REST), output, walk))
    rules.append(Rule((*behind, EDGE), (), walk))
    rules.append(Rule((*behind, _NEXT, _REST), (_NEXT, going_on((*behind, _NEXT), ())), walk))
    return rules


def _symbols(places: Sequence[Place], prefix: str) -> tuple[Symbol, ...]:
    return tuple(
        place if isinstance(place, str) else Variable(f"{prefix}{n}", _without_edge(place), "")
        for n, place in enumerate(places)
    )


def _without_edge(place: TokenClass) -> TokenClass:
    if isinstance(place, Complement):
        return complement(TokenClass(f"not{place.name}", (*(place.of.members or ()), EDGE)))
    return place


def _in_turn(name: str, steps: Sequence[str]) -> Rule:
    output: Item = _REST
    for step in steps:
        output = Call((output,), step)
    return Rule((_REST,), (output,), name)


def as_foma(laws: Sequence[Law], segments: Iterable[str], is_spaced: bool) -> str:
    """`@->` replaces from the left and without overlap, as a law does.

    foma takes a segment of several letters for one symbol only if the script names it. So the
    script names those of the data, and each of their letters with each of their marks.
    """
    steps = [f"[{_replacement(law)}]" for law in laws]
    if long := [each for each in _with_every_mark(segments) if len(each) > 1]:
        steps.insert(0, f"[? | {' | '.join(map(_escaped, long))}]*")
    if is_spaced:
        steps = ['[" " -> 0]', *steps, '[[..] -> " " || ? _ ?]']
    return "regex " + "\n  .o. ".join(steps or ["?*"]) + " ;\n"


def _with_every_mark(segments: Iterable[str]) -> list[str]:
    seen = sorted(set(segments))
    marks = {each[1:] for each in seen if each[1:] and unicodedata.category(each[1]) == "Lm"}
    combined = (each + mark for each in seen for mark in sorted(marks) if len(each) == 1)
    return list(dict.fromkeys([*seen, *combined]))


def _replacement(law: Law) -> str:
    old, new, left, right = (" ".join(map(_foma_place, part)) for part in law)
    change = f"{old} @-> {new or 0}" if old else f"[..] -> {new}"
    return f"{change} || {left} _ {right}" if left or right else change


def _foma_place(place: Place) -> str:
    if isinstance(place, Complement):
        return f"[? - {_foma_place(place.of)}]"
    if isinstance(place, TokenClass):
        return f"[{'|'.join(map(_escaped, place.members or ()))}]"
    return ".#." if place == EDGE else _escaped(place)


def _escaped(segment: str) -> str:
    """With `%`, a character stands for itself."""
    is_plain = len(segment) == 1 and segment.isascii() and segment.isalpha()
    return segment if is_plain else "".join(f"%{each}" for each in segment)

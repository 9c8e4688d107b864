"""Edits that do the same again and again: a rule that calls itself, and one for what is left."""

from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import product

from ggr_agents.discovery.naming import class_of
from ggr_agents.discovery.selection import Rules
from ggr_agents.discovery.strings.rules import Examples, one_rule
from ggr_gym import Rule
from ggr_gym.rules.symbols import CASES, UNICODE, WORD, Call, Item, Variable, complement

_BEFORE, _AFTER = Variable("x", WORD, "*"), Variable("z", WORD, "*")
_SOME, _MORE, _ONE = Variable("x"), Variable("z"), Variable("y", WORD, "")
_CHANGES, _LONGEST_CHUNK, _PARTS, _COMPARED, _WIDEST = 3, 6, 6, 200, 40


def candidates(pairs: Examples) -> Iterator[Rules]:
    """Guesses, most of which fit nothing."""
    for case in (None, *CASES):
        yield from _replacing(pairs, case)
    for mark in _marks(pairs):
        yield from _around(mark, pairs)
    yield from _padding(pairs)
    yield from _in_chunks(pairs)
    yield from _part_by_part(pairs)


def _marks(pairs: Examples) -> list[str]:
    return sorted({c for text, _ in pairs for c in text if not c.isalnum()})


def _changes(pairs: Examples, case: str | None) -> list[tuple[str, str]]:
    """What some stretches of the inputs have become."""
    changes: dict[tuple[str, str], None] = {}
    for text, output in sorted(pairs, key=lambda pair: len(pair[0])):
        text = (CASES[case](text) if case else text)[:_COMPARED]
        for kind, a, b, c, d in SequenceMatcher(
            None, text, output[:_COMPARED], False
        ).get_opcodes():
            if kind != "equal":
                changes[text[a:b], output[c:d]] = None
    return list(changes)[:_CHANGES]


def _replacing(pairs: Examples, case: str | None) -> Iterator[Rules]:
    """Every occurrence of a string, of a character of some class, or of a run of those."""

    def kept(variable: Variable) -> Item:
        return Call((variable,), case) if case else variable

    rest = Rule((_BEFORE,), (kept(_BEFORE),))
    kinds = [*UNICODE.values(), *map(complement, UNICODE.values())]
    for old, new in _changes(pairs, case):
        if not old:
            for kind in kinds:
                one = Variable("y", kind, "")
                yield (
                    Rule((_SOME, one, _AFTER), (Call((_SOME,)), *new, kept(one), kept(_AFTER))),
                    rest,
                )
            continue
        yield Rule((_BEFORE, *old, _AFTER), (Call((_BEFORE,)), *new, kept(_AFTER))), rest
        for kind in [*kinds, class_of(old[0])]:
            if all(character in kind for character in old):
                others, run = Variable("x", complement(kind), "*"), Variable("y", kind)
                yield Rule((others, run, _AFTER), (kept(others), *new, Call((_AFTER,)))), rest
                for each in dict.fromkeys([new, new[:1]]):
                    one = Variable("y", kind, "")
                    yield (
                        Rule((_BEFORE, one, _AFTER), (Call((_BEFORE,)), *each, kept(_AFTER))),
                        rest,
                    )


def _around(mark: str, pairs: Examples) -> Iterator[Rules]:
    """Capitalise what follows the mark; tidy its runs; or pick the field that holds another."""
    rest = Rule((_BEFORE,), (_BEFORE,))
    capitalised = Call((_ONE,), "Upper"), _AFTER
    for joint in ("", mark):
        each = Rule((_SOME, mark, _ONE, _AFTER), (Call((_SOME,)), *joint, *capitalised))
        yield each, rest
        yield each, Rule((_ONE, _AFTER), capitalised)
    yield (
        Rule((mark, _AFTER), (Call((_AFTER,)),)),
        Rule((_BEFORE, mark), (Call((_BEFORE,)),)),
        Rule((_SOME, mark, mark, _MORE), (Call((_SOME,)), mark, Call((_MORE,)))),
        rest,
    )
    field = Variable("y", complement(class_of(mark)), "*")
    for sign in _marks(pairs):
        if all(sign in output and mark not in output for _, output in pairs):
            later = field, sign, _AFTER
            yield Rule((_BEFORE, mark, *later), (Call(later),)), Rule((field, _AFTER), (field,))


def _padding(pairs: Examples) -> Iterator[Rules]:
    """Fill on either side, up to the width of the shortest output."""
    text, output = min(pairs, key=lambda pair: (len(pair[1]), len(pair[0])))
    if text in output and len(text) < len(output) <= _WIDEST:
        full = Variable("x", WORD, f"{{{len(output)}}}"), _AFTER
        for longer in ((output[0], _SOME), (_SOME, output[-1])):
            yield Rule(full, full), Rule((_SOME,), (Call(longer),))


def _in_chunks(pairs: Examples) -> Iterator[Rules]:
    """Reverse; put a mark between chunks; or mask all but a chunk at one end."""
    rest = Rule((_SOME,), (_SOME,))
    yield Rule((_ONE, _MORE), (Call((_MORE,)), _ONE)), rest
    marks = dict.fromkeys(
        c for text, output in pairs for c in output if output.count(c) > text.count(c)
    )
    for mark, size in product(list(marks)[:_CHANGES], range(1, _LONGEST_CHUNK + 1)):
        chunk = Variable("u", WORD, f"{{{size}}}" if size > 1 else "")
        yield Rule((_SOME, chunk), (Call((_SOME,)), mark, chunk)), rest
        yield Rule((chunk, _MORE), (chunk, mark, Call((_MORE,)))), rest
        yield Rule((_ONE, _BEFORE, chunk), (mark, Call((_BEFORE, chunk)))), rest
        yield Rule((chunk, _BEFORE, _ONE), (Call((chunk, _BEFORE)), mark)), rest


def _part_by_part(pairs: Examples) -> Iterator[Rules]:
    """One edit of each of the parts between some mark, where their number varies."""
    joints = ["", *sorted({c for _, output in pairs for c in output if not c.isalnum()})]
    for mark, joint in product(_marks(pairs), [*joints, *(f"{each} " for each in joints[1:])]):
        if len({text.count(mark) for text, _ in pairs}) == 1:
            continue
        parts: list[tuple[str, str]] = []
        for text, output in pairs:
            own = text.split(mark)
            size = max(1, len(output) // len(own))
            evenly = [output[at : at + size] for at in range(0, len(output), size)]
            written = output.split(joint) if joint else evenly
            if len(written) != len(own) or not all(own):
                break
            parts += zip(own, written, strict=True)
        else:
            if found := one_rule(list(dict.fromkeys(parts))[:_PARTS]):
                yield Rule((_SOME, mark, _MORE), (Call((_SOME,)), *joint, Call((_MORE,)))), found[1]

"""The clean-ups that spreadsheets have, such as TRIM and PROPER, with an edit after them."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, product

from ggr_agents.discovery import months
from ggr_agents.discovery.selection import CautiousDeriver, Rules
from ggr_agents.discovery.strings.rules import Examples, one_rule
from ggr_gym import Grammar, Rule
from ggr_gym.rules.symbols import WORD, Call, Item, Variable
from ggr_gym.text import without_accents

_TRIM = """
    Trim($x:space* $y:!space+ $s:space+ $u:!space $z:word*) = $y " " Trim($u $z)
    Trim($x:space* $y:!space* $z:space*) = $y"""
_TITLE = """
    Title($x:!letter* $y:letter $u:letter* $z:word*) = $x Upper($y) Lower($u) Title($z)
    Title($x:word*) = $x"""
_TITLE_AT_SPACES = """
    Title($x:space* $y:!space $u:!space* $z:word*) = $x Upper($y) Lower($u) Title($z)
    Title($x:word*) = $x"""
_DIGITS = """
    Digits($x:!digit* $y:digit+ $z:word*) = $y Digits($z)
    Digits($x:word*) ="""
_UNPAD = """
    Unpad($x:!digit* 0 $y:digit $z:word*) = $x Unpad($y $z)
    Unpad($x:!digit* $y:digit+ $z:word*) = $x $y Unpad($z)
    Unpad($x:word*) = $x"""
_PAD = """
    Pad($x:!digit* $y:digit+ $z:word*) = $x Zeros($y) Pad($z)
    Pad($x:word*) = $x
    Zeros($x:word{{{width}}} $z:word*) = $x $z
    Zeros($x) = Zeros(0 $x)"""
_UNACCENT = "Plain($x:word*) = Unaccent($x)"
_WIDTHS = 2
_WHOLE = Variable("x", WORD, "*")


def candidates(pairs: Examples) -> list[Rules]:
    """Each fits the pairs. Clean-ups that need no edit after them leave no others a place."""
    outputs = tuple(output for _, output in pairs)
    by_result: dict[tuple[str, ...], Rules] = {}
    for rules in _chains(pairs):
        by_result.setdefault(_outputs(rules, pairs), rules)
    if outputs in by_result:
        return [by_result[outputs]]
    by_result.pop(tuple(text for text, _ in pairs), None)
    found: list[Rules] = []
    for texts, (first, *helpers) in by_result.items():
        if all(texts) and (edit := one_rule(list(zip(texts, outputs, strict=True)))):
            main = Rule(first.pattern, (Call(first.output, "Edit"),))
            found.append((main, replace(edit[1], function="Edit"), *helpers))
    return found


def _chains(pairs: Examples) -> Iterator[Rules]:
    """Each clean-up alone, and after trimming and after those that know the words."""
    for steps in product(["", _TRIM], ["", *_of_words(pairs)], ["", *_promising(pairs)]):
        functions = [Grammar.parse(step).rules for step in steps if step]
        cleaned: Item = _WHOLE
        for function in functions:
            cleaned = Call((cleaned,), function[0].function)
        yield Rule((_WHOLE,), (cleaned,)), *chain(*functions)


def _of_words(pairs: Examples) -> Iterator[str]:
    texts, outputs = (" ".join(side) for side in zip(*pairs, strict=True))
    if texts != without_accents(texts) and outputs == without_accents(outputs):
        yield _UNACCENT
    if months.are_named(texts) and not months.are_named(outputs):
        yield months.TO_NUMBERS


def _promising(pairs: Examples) -> Iterator[str]:
    outputs = [output for _, output in pairs]
    if all(any(map(str.isupper, output)) for output in outputs):
        yield from (_TITLE, _TITLE_AT_SPACES)
    numbers = [number for output in outputs for number in re.findall(r"\d+", output)]
    if numbers:
        yield from (_DIGITS, _UNPAD)
    widths = {len(number) for number in numbers if number[0] == "0" and len(number) > 1}
    for width in sorted(widths)[:_WIDTHS]:
        yield _PAD.format(width=width)


def _outputs(rules: Rules, pairs: Examples) -> tuple[str, ...]:
    outputs = CautiousDeriver(rules, format=2).outputs([tuple(text) for text, _ in pairs])
    return tuple("".join(each) if isinstance(each, tuple) else "" for each in outputs)

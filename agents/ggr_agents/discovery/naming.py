"""Names for the classes and functions that discovery makes up.

During the search, each has a name in braces, which no name in a user's rules can have.
"""

import unicodedata
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count

from ggr_gym import Grammar, Rule
from ggr_gym.rules.symbols import (
    BUILT_IN,
    UNICODE,
    WORD,
    Call,
    Complement,
    Item,
    Symbol,
    TokenClass,
    Variable,
    complement,
    rewrite,
    variable_name,
)
from ggr_gym.text import VOWELS, Tokens

_LISTED, _SHORT = 3, 8  # a class of so few tokens, all so short, is named after them


def class_of(tokens: Iterable[str]) -> TokenClass:
    members = tuple(sorted(set(tokens)))
    return TokenClass(f"{{{' '.join(members)}}}", members)


def function(stem: str, key: object = "") -> str:
    """It will be called `stem`, with a number if that is taken."""
    return f"{{{stem} {key}}}"


def standard(rule: Rule) -> Rule:
    """With its variables named in order, so that rules which mean the same are equal."""
    variables = enumerate(rule.variables)
    return rule.renamed({old: replace(old, name=variable_name(n)) for n, old in variables})


def with_plain_names(rules: Iterable[Rule], given: Grammar) -> list[Rule]:
    """The `given` rules keep their variables' names, and nothing new takes a name of theirs."""
    taken = {
        WORD.name,
        *UNICODE,
        *BUILT_IN,
        *(each.name for each in given.classes),
        *(rule.function for rule in given),
    }
    names: dict[str, str] = {}

    def plain(name: str, stem: str, choices: Iterator[object]) -> str:
        if name.startswith("{") and name not in names:
            names[name] = next(f"{stem}{n}" for n in choices if f"{stem}{n}" not in taken)
            taken.add(names[name])
        return names.get(name, name)

    def plain_function(name: str) -> str:
        return plain(name, name[1:].partition(" ")[0], _numbers_after_the_first())

    def plain_calls(items: Iterable[Item]) -> tuple[Item, ...]:
        return tuple(
            Call(plain_calls(i.argument), plain_function(i.function)) if isinstance(i, Call) else i
            for i in items
        )

    def plain_class(old: TokenClass) -> TokenClass:
        if isinstance(old, Complement):
            return complement(plain_class(old.of))
        if stem := _telling_name(old.members or ()):
            return replace(old, name=plain(old.name, stem, _numbers_after_the_first()))
        return replace(old, name=plain(old.name, "class", count(1)))

    def plain_variable(old: Variable, number: int) -> Variable:
        return replace(old, name=variable_name(number), token_class=plain_class(old.token_class))

    def plain_rule(rule: Rule) -> Rule:
        lone: dict[Symbol, tuple[Symbol, ...]] = {
            each: members
            for each in rule.variables
            if len(members := each.token_class.members or ()) == 1 and not each.repeat
        }
        rule = Rule(rewrite(rule.pattern, lone), rewrite(rule.output, lone), rule.function)
        rule = rule.renamed({old: plain_variable(old, n) for n, old in enumerate(rule.variables)})
        return Rule(rule.pattern, plain_calls(rule.output), plain_function(rule.function))

    own = set(given.rules)
    return [rule if rule in own else plain_rule(rule) for rule in rules]


def _numbers_after_the_first() -> Iterator[object]:
    return (number if number > 1 else "" for number in count(1))


def _is_vowel(token: str) -> bool:
    """As a letter of ordinary spelling, `y` is taken for a consonant."""
    letter = unicodedata.normalize("NFD", token.lower())[:1]
    return len(token) == 1 and letter in VOWELS and letter != "y"


def _telling_name(members: Tokens) -> str | None:
    if len(members) == 1 and len(members[0]) == 1 and not members[0].isalnum():
        return unicodedata.name(members[0], "").lower().replace(" ", "-") or None
    if 0 < len(members) <= _LISTED and all(
        each.isalnum() and len(each) <= _SHORT for each in members
    ):
        return "-".join(members) if len(members) > 1 else f"just-{members[0]}"
    kinds: dict[str, Callable[[str], bool]] = {
        "digits": str.isdecimal,
        "vowels": _is_vowel,
        "capitals": lambda token: len(token) == 1 and token.isupper(),
        "consonants": lambda token: len(token) == 1 and token.isalpha() and _is_consonant(token),
        "letters": lambda token: len(token) == 1 and token.isalpha(),
        "tags": lambda token: len(token) > 1 and token.startswith(";"),
        "marks": lambda token: not any(map(str.isalnum, token)),
        "names": str.istitle,
    }
    return next((name for name, test in kinds.items() if members and all(map(test, members))), None)


def _is_consonant(letter: str) -> bool:
    """In the scripts whose vowels are known here."""
    script = unicodedata.name(letter, "").partition(" ")[0]
    return script in ("LATIN", "GREEK", "CYRILLIC") and not _is_vowel(letter)

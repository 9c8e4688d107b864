"""Names for the classes and functions that discovery makes up.

During the search, each has a name in braces, which no name in a user's rules can have.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import count

from ggr_gym import Grammar, Rule
from ggr_gym.rules.symbols import Call, Item, Symbol, TokenClass, Variable, rewrite, variable_name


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
    taken = {*(each.name for each in given.classes), *(rule.function for rule in given)}
    names: dict[str, str] = {}

    def plain(name: str, stem: str, choices: Iterator[object]) -> str:
        if name.startswith("{") and name not in names:
            names[name] = next(f"{stem}{n}" for n in choices if f"{stem}{n}" not in taken)
            taken.add(names[name])
        return names.get(name, name)

    def plain_function(name: str) -> str:
        return plain(name, name[1:].partition(" ")[0], (n if n > 1 else "" for n in count(1)))

    def plain_calls(items: Iterable[Item]) -> tuple[Item, ...]:
        return tuple(
            Call(plain_calls(i.argument), plain_function(i.function)) if isinstance(i, Call) else i
            for i in items
        )

    def plain_variable(old: Variable, number: int) -> Variable:
        kind = replace(old.token_class, name=plain(old.token_class.name, "class", count(1)))
        return replace(old, name=variable_name(number), token_class=kind)

    def plain_rule(rule: Rule) -> Rule:
        lone: dict[Symbol, tuple[Symbol, ...]] = {
            each: members
            for each in rule.variables
            if len(members := each.token_class.members or ()) == 1 and not each.repeat
        }
        rule = Rule(rewrite(rule.pattern, lone), rewrite(rule.output, lone), rule.function)
        rule = rule.renamed({old: plain_variable(old, n) for n, old in enumerate(rule.variables)})
        return Rule(rule.pattern, plain_calls(rule.output), plain_function(rule.function))

    return [rule if rule in given.rules else plain_rule(rule) for rule in rules]

"""Small changes to a grammar. Each takes the place of a rule or a class, and yields candidates."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import product

import numpy as np

from ggr_agents.discovery.naming import class_of
from ggr_agents.discovery.phrases.solving import solved_phrases
from ggr_agents.discovery.selection import RIGHT, CautiousDeriver, Fit, Rules, Selection
from ggr_agents.discovery.settings import RELIABLE, SIGHTINGS, TARGETS
from ggr_gym import Rule
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.symbols import MAIN, WORD, Call, Item, Symbol, TokenClass, Variable, rewrite
from ggr_gym.text import Tokens


class Edits:
    def __init__(self, selection: Selection, fit: Fit) -> None:
        self._selection = selection
        self._fit = fit
        self._rules = fit.rules
        used = (variable.token_class for rule in fit.rules for variable in rule.variables)
        listed = (each for each in dict.fromkeys(used) if each.members is not None)
        self._classes = sorted(listed, key=lambda each: len(each.members or ()))

    def count(self, of_classes: bool) -> int:
        return len(self._classes if of_classes else self._rules)

    def drop(self, place: int) -> Iterator[Rules]:
        yield without_unused_functions(self._with(place))

    def move(self, place: int) -> Iterator[Rules]:
        rule = self._rules[place]
        others = self._with(place)
        if rule.variables and len(self._fit.mistakes):
            for target, rival in enumerate(self._rules):
                if rival.function == rule.function and rival.variables and target != place:
                    yield (*others[:target], rule, *others[target:])

    def loosen(self, place: int) -> Iterator[Rules]:
        """In one rule, a large class becomes any token: it is likely to have unseen members."""
        rule = self._rules[place]
        given = self._selection.given.rules
        for large in (each.token_class for each in rule.variables if rule not in given):
            if len(large.members or ()) > 2 * SIGHTINGS:
                yield self._with(place, _with_class(rule, large, WORD))

    def guard(self, place: int) -> Iterator[Rules]:
        yield self._with(place, guarded(self._rules[place]))

    def widen(self, place: int) -> Iterator[Rules]:
        """A class becomes any token, or a class that the user gave."""
        narrow = self._classes[place]
        given = self._selection.given.classes
        holding = [each for each in given if all(token in each for token in narrow.members or ())]
        if narrow not in given:
            for wide in [WORD, *holding]:
                yield tuple(_with_class(rule, narrow, wide) for rule in self._rules)

    def extend(self, place: int) -> Iterator[Rules]:
        """A class gains a token of one of the shortest mistakes."""
        old = self._classes[place]
        mistakes = self._fit.mistakes[:TARGETS]
        tokens = dict.fromkeys(t for number in mistakes for t in self._selection.pairs[number][0])
        for members in ((*(old.members or ()), token) for token in tokens if token not in old):
            new = class_of(members) if old.name.startswith("{") else TokenClass(old.name, members)
            yield tuple(_with_class(rule, old, new) for rule in self._rules)

    def narrow(self, place: int) -> Iterator[Rules]:
        """A variable keeps to the tokens, or the first or last ones, of its right derivations."""
        rule = self._rules[place]
        if not len(self._fit.mistakes):
            return
        for old in rule.variables:
            values = self._right_values.get((place, old.name))
            if not values or () in values:
                continue
            repeat = old.repeat if max(map(len, values)) > 1 else ""
            forms: list[tuple[Symbol, ...]] = [(replace(old, repeat=repeat),)]
            if every := _settled(token for value in values for token in value):
                forms.append((replace(old, repeat=repeat, token_class=every),))
            if repeat and (not old.domain):
                for end in (0, -1):
                    if outer := _settled(value[end] for value in values):
                        parts = Variable(_new_name(rule), outer, ""), replace(old, repeat="*")
                        forms.append(parts[::-1] if end else parts)
            for form in forms:
                sides = (rewrite(side, {old: form}) for side in (rule.pattern, rule.output))
                yield self._with(place, Rule(*sides, rule.function))  # type: ignore[arg-type,call-arg]

    def fold(self, place: int) -> Iterator[Rules]:
        """Two rules that differ in one token become one, with a class."""
        rule = self._rules[place]
        if not rule.variables:
            return
        for at in range(len(rule.pattern)):
            if not (ours := _opened(rule, at, WORD)):
                continue
            for index, other in enumerate(self._rules):
                is_alike = index != place and len(other.pattern) == len(rule.pattern)
                if is_alike and other.variables and _opened(other, at, WORD) == ours:
                    tokens = class_of([*_tokens(rule.pattern[at]), *_tokens(other.pattern[at])])
                    both = self._with(place, _opened(rule, at, tokens) or rule)
                    yield both[:index] + both[index + 1 :]

    def abstract(self, place: int) -> Iterator[Rules]:
        """A token becomes a variable, where the rule hands it on or writes what it writes alone."""
        rule = self._rules[place]
        words = {r.pattern: r.output for r in self._rules if r.function == MAIN and not r.variables}
        tokens = [each for each in rule.pattern if isinstance(each, str) and len(rule.pattern) > 1]
        name = _new_name(rule)
        for token, variable in product(tokens, [Variable(name), Variable(name, WORD, "")]):
            output = rewrite(rule.output, {token: (variable,)})
            if len(alone := words.get((token,), ())) == 1:
                output = tuple(Call((variable,)) if (i,) == alone else i for i in output)
            if output != rule.output:
                pattern = rewrite(rule.pattern, {token: (variable,)})
                yield self._with(place, Rule(pattern, output, rule.function))

    def borrow(self, place: int) -> Iterator[Rules]:
        """A token becomes a class that holds it, and that other rules have paid for."""
        rule = self._rules[place]
        if not rule.variables:
            return
        for at, token in enumerate(rule.pattern):
            for tokens in self._classes:
                if (
                    isinstance(token, str)
                    and token in tokens
                    and (wider := _opened(rule, at, tokens))
                ):
                    yield self._with(place, wider)

    def include(self, place: int) -> Iterator[Rules]:
        """A function hands over to another for the rules that they share."""
        rule = self._rules[place]
        if rule.function == MAIN or any(r.function == rule.function for r in self._rules[:place]):
            return
        theirs = {(r.pattern, r.output) for r in self._rules if r.function == rule.function}
        shared = [r for r in self._rules if (r.pattern, r.output) in theirs]
        phrase = Variable("x")
        for name in dict.fromkeys(r.function for r in shared if r.function != rule.function):
            rest = (r for r in self._rules if r.function != name or r not in shared)
            yield (*rest, Rule((phrase,), (Call((phrase,), rule.function),), name))

    def factor(self, place: int) -> Iterator[Rules]:
        """A rule that spells out another one gives way to a rule for the part that is its own."""
        rule = self._rules[place]
        others = self._with(place)
        parts: dict[Item, str] = {}
        for each in rule.variables:
            parts[each] = parts[Call((each,))] = f"\0{each.name}"
        is_simple = all(isinstance(i, str) or i in parts for i in rule.output)
        if rule.function != MAIN or not is_simple or not rule.calls:
            return
        variables = {parts[each]: each for each in rule.variables}
        words = tuple(Rule((token,), (token,)) for token in variables)
        text, output = (tuple(parts.get(i, str(i)) for i in s) for s in (rule.pattern, rule.output))
        for inner, written in solved_phrases((text, output), words + others):
            if len(inner) > 1 and set(written) & set(variables) <= set(inner):
                pattern = tuple(variables.get(token, token) for token in inner)
                calls = tuple(Call((variables[t],)) if t in variables else t for t in written)
                for target in range(place, len(others) + 1):
                    yield (*others[:target], Rule(pattern, calls), *others[target:])

    def _with(self, place: int, *instead: Rule) -> Rules:
        return (*self._rules[:place], *instead, *self._rules[place + 1 :])

    @cached_property
    def _right_values(self) -> dict[tuple[int, str], list[Tokens]]:
        """The values of each rule's variables, in the derivations that are right."""
        values = defaultdict(list)
        deriver = CautiousDeriver(self._rules, format=2)
        for number in np.flatnonzero(self._fit.verdicts == RIGHT):
            self._selection.check_time()
            with suppress(WorkLimitError):
                for step in deriver.steps(self._selection.pairs[number][0]):
                    for name, value in step.assignment.items():
                        values[step.rule, name].append(value)
        return values


def guarded(rule: Rule) -> Rule:
    """What the right side ignores must still be a phrase."""
    ignored = [each for each in rule.variables if each.repeat and each not in rule.used_variables]
    return rule.renamed({each: replace(each, domain=MAIN) for each in ignored}) if ignored else rule


def _settled(tokens: Iterable[str]) -> TokenClass | None:
    """Their class, unless so many occur only once that more data would bring more (Good–Turing)."""
    seen = Counter(tokens)
    return None if [*seen.values()].count(1) > (1 - RELIABLE) * seen.total() else class_of(seen)


def without_unused_functions(rules: Rules) -> Rules:
    """Keeps what T can reach, less the rules that call a function which has none."""
    defined = {MAIN, *(rule.function for rule in rules)}
    reached = {MAIN}
    callers = [rule for rule in rules if rule.calls or rule.guards]
    needs = [{call.function for call in rule.calls + rule.guards} for rule in callers]
    if broken := [rule for rule, called in zip(callers, needs, strict=True) if called - defined]:
        return without_unused_functions(tuple(rule for rule in rules if rule not in broken))
    while True:
        called = (n for rule, n in zip(callers, needs, strict=True) if rule.function in reached)
        if (further := reached.union(*called)) == reached:
            return tuple(rule for rule in rules if rule.function in reached)
        reached = further


def _with_class(rule: Rule, old: TokenClass, new: TokenClass) -> Rule:
    changed = {v: replace(v, token_class=new) for v in rule.variables if v.token_class == old}
    return rule.renamed(changed) if changed else rule


def _new_name(rule: Rule) -> str:
    return max((variable.name for variable in rule.variables), key=len, default="x") + "_"


def _tokens(symbol: Item) -> Tokens:
    if isinstance(symbol, Variable) and not symbol.repeat:
        return symbol.token_class.members or ()
    return (symbol,) if isinstance(symbol, str) else ()


def _opened(rule: Rule, at: int, tokens: TokenClass) -> Rule | None:
    """The rule with a variable in place of a token or a class, and with standard names."""
    symbol = rule.pattern[at]
    if not _tokens(symbol):
        return None
    parts: dict[Symbol, tuple[Symbol, ...]] = {
        each: (replace(each, name=f"v{rule.pattern.index(each)}"),) for each in rule.variables
    }
    parts[symbol] = (Variable(f"v{at}", tokens, ""),)
    return Rule(rewrite(rule.pattern, parts), rewrite(rule.output, parts), rule.function)

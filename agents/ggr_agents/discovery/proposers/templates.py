"""Grammars read off phrase trees: a rule for each template, a function for each kind of slot."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from statistics import fmean

from ggr_agents.discovery.naming import class_of, function
from ggr_agents.discovery.phrases.linking import Template, Tree
from ggr_agents.discovery.selection import Fit, Rules, Selection
from ggr_agents.discovery.settings import MERGES
from ggr_gym import Rule
from ggr_gym.rules.symbols import MAIN, Call, Item, Symbol, Variable, variable_name

_WHOLE = Template((0,), (0,))
_ROOT = 0


def candidates(trees: Sequence[Tree], selection: Selection) -> Iterator[Fit]:
    """First with one function for all slots. Then with one for each, merged while that pays."""
    slots = _Slots(trees)
    given = selection.given.rules
    yield selection.fit(given + slots.rules([_ROOT] * len(slots.fillers)))

    kinds = list(range(len(slots.fillers)))
    best = selection.fit(given + slots.rules(kinds))
    if 2 * len(best.mistakes) > len(selection.pairs):
        return
    fillers = {kind: set(each) for kind, each in enumerate(slots.fillers)}

    def overlap(one: int, other: int) -> float:
        return len(fillers[one] & fillers[other]) / len(fillers[one] | fillers[other])

    untried = {pair: overlap(*pair) for pair in combinations(kinds, 2)}
    for _ in range(MERGES):
        if not any(untried.values()):
            break
        kept, gone = max(untried, key=untried.__getitem__)
        del untried[kept, gone]
        merged = [kept if kind == gone else kind for kind in kinds]
        if found := selection.better(given + slots.rules(merged), best):
            best, kinds = found, merged
            fillers[kept] |= fillers.pop(gone)
            untried = {
                pair: overlap(*pair) if kept in pair else shared
                for pair, shared in untried.items()
                if gone not in pair
            }
    yield best


def _is_word(template: Template) -> bool:
    return 0 not in template.input


def _is_copy(template: Template) -> bool:
    return _is_word(template) and template.input == template.output


class _Slots:
    """What was seen in each slot of each template. Slot 0 holds whole pairs."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        self.fillers: list[dict[Template, None]] = [{}]
        self._numbers: dict[tuple[Template, int], int] = {}
        heights: dict[Template, list[int]] = defaultdict(list)

        def visit(tree: Tree, slot: int) -> int:
            if tree.template == _WHOLE:
                return visit(tree.parts[0], slot)
            self.fillers[slot][tree.template] = None
            parts = (visit(p, self._number(tree.template, n)) for n, p in enumerate(tree.parts))
            height = 1 + max(parts, default=0)
            heights[tree.template].append(height)
            return height

        for tree in trees:
            visit(tree, _ROOT)
        # Words are tried first. Then a template that stands higher in the trees binds more loosely.
        self._rank = {
            each: (not _is_word(each), -fmean(seen), -len(each.input))
            for each, seen in heights.items()
        }

    def _number(self, template: Template, slot: int) -> int:
        if (template, slot) not in self._numbers:
            self._numbers[template, slot] = len(self.fillers)
            self.fillers.append({})
        return self._numbers[template, slot]

    def rules(self, kinds: Sequence[int]) -> Rules:
        """The grammar in which the slots of one kind share a function."""
        members: dict[int, dict[Template, None]] = defaultdict(dict)
        for kind, fillers in zip(kinds, self.fillers, strict=True):
            members[kind].update(fillers)
        copies = {kind: _copying(list(each)) for kind, each in members.items()}
        # A slot that only copies, or holds only one word, needs no function.
        inline: dict[int, Variable | Template] = {}
        for kind, each in members.items():
            if kind != _ROOT and (copy := copies[kind]) and all(map(_is_copy, each)):
                inline[kind] = copy
            elif kind != _ROOT and len(each) == 1 and _is_word(*each):
                inline[kind] = next(iter(each))
        rules = []
        for kind in (kind for kind in members if kind not in inline):
            templates = (each for each in members[kind] if not _is_copy(each))
            for template in sorted(templates, key=self._rank.__getitem__):
                rules.append(self._rule(template, kind, kinds, inline))
            if copy := copies[kind]:
                rules.append(Rule((copy,), (copy,), _name(kind)))
        return tuple(rules)

    def _rule(
        self,
        template: Template,
        kind: int,
        kinds: Sequence[int],
        inline: Mapping[int, Variable | Template],
    ) -> Rule:
        def sides(symbol: str | int) -> tuple[Sequence[Symbol], Sequence[Item]]:
            if isinstance(symbol, str):
                return [symbol], [symbol]
            inner = kinds[self._numbers[template, symbol]]
            name = variable_name(symbol)
            if (filler := inline.get(inner)) is None:
                return [Variable(name)], [Call((Variable(name),), _name(inner))]
            if isinstance(filler, Variable):
                copy = Variable(name, filler.token_class, filler.repeat)
                return [copy], [copy]
            return list(map(str, filler.input)), list(map(str, filler.output))

        pattern = tuple(each for symbol in template.input for each in sides(symbol)[0])
        output = tuple(each for symbol in template.output for each in sides(symbol)[1])
        return Rule(pattern, output, _name(kind))


def _copying(templates: Sequence[Template]) -> Variable | None:
    """One variable for all the runs that are copied."""
    runs = [each.input for each in templates if _is_copy(each)]
    tokens = class_of(str(token) for run in runs for token in run)
    return Variable("x", tokens, "+" if max(map(len, runs)) > 1 else "") if runs else None


def _name(kind: int) -> str:
    return MAIN if kind == _ROOT else function("Phrase", kind)

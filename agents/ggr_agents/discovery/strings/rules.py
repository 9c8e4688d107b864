"""From examples to one rule, or to a few that each take their own kind of input."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from ggr_agents.discovery.selection import Rules
from ggr_agents.discovery.strings.patterns import Part, Patterns
from ggr_agents.discovery.strings.pieces import Cutting, Plan, cuts_of, plans
from ggr_agents.discovery.strings.places import Place
from ggr_gym import Rule
from ggr_gym.rules.symbols import UNICODE, Call, Item, Symbol, Variable, variable_name

Examples = Sequence[tuple[str, str]]
_PLANS, _SPLITS, _MOST_RULES = 5, 6, 3
_BOUND, _MARGIN = 40.0, 3.0
_RIVALS, _ABOUT = 20, 1.0  # for each plan; and the cost of one more variable
_ITEM, _LETTER, _RECASING = 0.5, 2.0, 0.3  # the costs of a right side


def one_rule(pairs: Examples, others: Sequence[str] = ()) -> tuple[float, Rule] | None:
    """The cheapest that is found, and its cost. It fits none of the `others`."""
    patterns = Patterns([text for text, _ in pairs], others)
    best = None
    cheapest = math.inf
    for rough, plan in islice(plans(pairs), _PLANS):
        cheapest = min(cheapest, rough)
        if best and rough > cheapest + _MARGIN:
            break
        bound = best[0] if best else _BOUND + sum(map(_cost, plan))
        best = next(_rules_of(plan, pairs, patterns, bound), best)
    return best


def rivals(pairs: Examples) -> list[Rule]:
    """The rules that fit the pairs at about the least cost."""
    if not (best := one_rule(pairs)):
        return []
    patterns = Patterns([text for text, _ in pairs])
    return [
        rule
        for _, plan in islice(plans(pairs), _PLANS)
        for _, rule in islice(_rules_of(plan, pairs, patterns, best[0] + _ABOUT), _RIVALS)
    ]


def _rules_of(
    plan: Plan, pairs: Examples, patterns: Patterns, bound: float
) -> Iterator[tuple[float, Rule]]:
    """Those that cost less than the bound, the cheapest first."""
    ends = (0,) * len(pairs), tuple(len(text) for text, _ in pairs)
    cuts = sorted({*ends, *cuts_of(plan)})
    cuttings = [piece for piece in plan if isinstance(piece, Cutting)]
    copied = [any(piece.start < cut <= piece.end for piece in cuttings) for cut in cuts]
    own = sum(map(_cost, plan))
    for cost, parts in patterns.cheapest_first(cuts, copied, bound - own):
        yield own + cost, _rule(parts, plan)


def _cost(piece: Cutting | str) -> float:
    if isinstance(piece, str):
        return _LETTER if piece.isalnum() else _ITEM
    return _ITEM + (_RECASING if piece.case else 0)


def _rule(parts: Sequence[Part], plan: Plan) -> Rule:
    named: list[tuple[Symbol, Place]] = []
    variables = 0
    for symbol, start in parts:
        if isinstance(symbol, Variable):
            named.append((replace(symbol, name=variable_name(variables)), start))
            variables += 1
        else:
            named += [(character, start) for character in symbol]
    output: list[Item] = []
    for piece in plan:
        if isinstance(piece, str):
            output.append(piece)
        else:
            inside = tuple(symbol for symbol, start in named if piece.start <= start < piece.end)
            output += [Call(inside, piece.case)] if piece.case else inside
    return Rule(tuple(symbol for symbol, _ in named), tuple(output))


def by_cases(pairs: Examples, check_time: Callable[[], None], most: int = _MOST_RULES) -> Rules:
    """A rule for one kind of input, and then rules for the rest. Empty if there are none."""
    best: tuple[float, Rules] = math.inf, ()
    stubborn = []
    for ours, theirs in islice(_splits(pairs), 2 * _SPLITS):
        check_time()
        if not (first := one_rule(ours, [text for text, _ in theirs])):
            continue
        if rest := one_rule(theirs):
            best = min(best, (first[0] + rest[0], (first[1], rest[1])), key=lambda each: each[0])
        elif len(ours) > 1:
            stubborn.append((first, theirs))
    if best[1] or most == 2 or not stubborn:
        return best[1]
    (_, rule), theirs = min(stubborn, key=lambda each: (len(each[1]), each[0][0]))
    further = by_cases(theirs, check_time, most - 1)
    return (rule, *further) if further else ()


def _splits(pairs: Examples) -> Iterator[tuple[Examples, Examples]]:
    """By what an input holds, or by its output. The most even come first."""
    texts = [text for text, _ in pairs]
    marks = sorted({c for text in texts for c in text if not c.isalnum()})
    measures: list[list[Any]] = [
        [text == output for text, output in pairs],
        [output for _, output in pairs],
        *([text.count(mark) for text in texts] for mark in marks),
        *([any(c in kind for c in text) for text in texts] for kind in UNICODE.values()),
        *([text[0] in kind for text in texts] for kind in UNICODE.values()),
        [len(text) - len(output) for text, output in pairs],
    ]
    groups: dict[tuple[bool, ...], None] = {}
    for values in measures:
        for value in values:
            if 1 < values.count(value) < len(values) or (len(set(values)) == 2):
                groups[tuple(each == value for each in values)] = None
                groups[tuple(each != value for each in values)] = None
    for group in sorted(groups, key=lambda each: min(sum(each), len(each) - sum(each)) < 2):
        ours = [pair for pair, is_ours in zip(pairs, group, strict=True) if is_ours]
        yield ours, [pair for pair in pairs if pair not in ours]

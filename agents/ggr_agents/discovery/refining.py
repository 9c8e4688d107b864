"""Local search from a grammar: add rules for its mistakes, and keep each edit that shortens it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import combinations, islice
from typing import Any

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import standard
from ggr_agents.discovery.phrases.solving import solved_phrases
from ggr_agents.discovery.proposers.agents import Known, Writer, enumerate_rules
from ggr_agents.discovery.proposers.edits import Edits, guarded
from ggr_agents.discovery.proposers.reshaping import reshapings
from ggr_agents.discovery.selection import (
    UNDERIVED,
    WRONG,
    CautiousDeriver,
    Fit,
    Pair,
    Rules,
    Selection,
)
from ggr_gym import Rule
from ggr_gym.rules.cost import WRONG_ANSWER, rule_cost
from ggr_gym.rules.symbols import MAIN

_RULE_EDITS = (
    Edits.move,
    Edits.fold,
    Edits.guard,
    Edits.narrow,
    Edits.abstract,
    Edits.borrow,
    Edits.drop,
    Edits.factor,
    Edits.include,
    Edits.loosen,
)
_CLASS_EDITS = (Edits.extend, Edits.widen)


@dataclass
class Ledger:
    """Who proposes rules for mistakes, and how many rules may still be scored."""

    writer: Writer
    budget: int
    scored: int = 0
    written: set[Rule] = field(default_factory=set)
    """The rules that the writer gave."""

    @property
    def left(self) -> int:
        return self.budget - self.scored

    def spend(self, rules: int) -> None:
        self.scored = min(self.budget, self.scored + rules)


def refine(fit: Fit, selection: Selection, ledger: Ledger, rival: float) -> Fit:
    """It gives up on a candidate that stays far from the `rival` cost."""
    tries: Counter[int] = Counter()
    while True:
        fit = _grow(fit, selection, ledger, rival, tries)
        if not selection.is_within_reach(fit, rival):
            return fit
        before = fit
        fit = polish(fit, selection)
        if len(fit.mistakes) in (0, len(before.mistakes)):
            return fit


def polish(
    fit: Fit, selection: Selection, kinds: Sequence[Any] = _RULE_EDITS + _CLASS_EDITS
) -> Fit:
    """Try every edit at every place, from last to first, until none shortens the grammar."""
    before = None
    while fit is not before:
        before = fit
        for edit in kinds:
            edits = Edits(selection, fit)
            for place in reversed(range(edits.count(edit in _CLASS_EDITS))):
                if selection.is_spent:
                    return fit
                best = fit
                if place < edits.count(edit in _CLASS_EDITS):
                    for rules in edit(edits, place):
                        best = selection.better(rules, best) or best
                if best is not fit:
                    fit = best
                    edits = Edits(selection, best)
    return fit


def without_exceptions(fit: Fit, selection: Selection) -> Fit:
    """Drop each rule that only makes one pair come out otherwise. That pair may be mislabelled."""
    if len(selection.pairs) < settings.FEW_PAIRS:
        return fit
    for rule in fit.rules:
        if rule.function == MAIN and len(rule.pattern) > 1 and rule not in selection.given.rules:
            others = tuple(each for each in fit.rules if each != rule)
            found = selection.better(others, fit, slack=WRONG_ANSWER * selection.prices.max())
            if found and found.verdicts[found.verdicts != fit.verdicts].tolist() == [WRONG]:
                fit = found
    return fit


def _grow(fit: Fit, selection: Selection, ledger: Ledger, rival: float, tries: Counter[int]) -> Fit:
    """Each round proposes rules for the shortest of the mistakes that have been tried least."""
    idle = behind = 0
    while idle < settings.PATIENCE and behind < 2 * settings.PATIENCE and ledger.left:
        waiting = sorted(fit.mistakes.tolist(), key=lambda n: (tries[n] // 2, n))
        targets = waiting[: settings.TARGETS]
        if ledger.writer is not enumerate_rules:  # a policy is as quick on long pairs as on short
            targets += waiting[settings.TARGETS :: max(1, len(waiting) // settings.TARGETS)][
                : settings.TARGETS
            ]
        if not targets or selection.is_spent:
            break
        tries.update(targets)
        candidates = _proposals([selection.pairs[n] for n in targets], fit, selection, ledger)
        before = fit
        while found := _best_addition(candidates, fit, selection):
            fit = found
        if len(fit.mistakes) == len(before.mistakes):
            tries.update(targets)
        is_notable = len(before.mistakes) - len(fit.mistakes) > len(fit.rules) - len(before.rules)
        idle = 0 if is_notable else idle + 1
        if not selection.is_within_reach(fit, rival):
            behind += 1
    return fit


def _proposals(
    targets: Sequence[Pair], fit: Fit, selection: Selection, ledger: Ledger
) -> list[Rules]:
    """Each is a rule for T, and the rules of any new function that it calls."""
    solved = [pair for target in targets for pair in islice(solved_phrases(target, fit.rules), 1)]
    targets = list(dict.fromkeys([*targets, *solved]))
    known = _known(targets, fit, selection)
    attempts = ledger.writer(targets, known)[: ledger.left]
    rules = [rule for rule in dict.fromkeys(attempts) if rule and not rule.may_grow]
    ledger.spend(len(attempts))
    ledger.written.update(map(standard, rules))
    checked = [(each,) for rule in rules if (each := guarded(rule)) != rule]
    reshaped = [
        r for target in targets for r in islice(reshapings(target, known), settings.TARGETS)
    ]
    further = list(dict.fromkeys(checked + reshaped))[: ledger.left]
    ledger.spend(len(further))
    if ledger.writer is not enumerate_rules:  # rule search never poses a single word to a policy
        further += [(Rule(text, output),) for text, output in targets if len(text) == 1]
    return [*((rule,) for rule in rules), *further]


def _known(targets: Sequence[Pair], fit: Fit, selection: Selection) -> Known:
    """The pairs, and what the grammar derives for the spans of the targets, shortest first."""
    spans = [text[a:b] for text, _ in targets for a, b in combinations(range(len(text) + 1), 2)]
    outputs = zip(spans, CautiousDeriver(fit.rules, format=2).outputs(spans), strict=True)
    derived = {span: output for span, output in outputs if isinstance(output, tuple)}
    return dict(
        sorted(
            {**derived, **dict(targets), **dict(selection.pairs)}.items(), key=lambda p: len(p[0])
        )
    )


def _best_addition(candidates: list[Rules], fit: Fit, selection: Selection) -> Fit | None:
    """The candidate and the place that shorten the description most. Useless ones are removed."""
    mistakes = fit.mistakes[: settings.SAMPLE // 8]
    hopes = {}
    for candidate in candidates:
        placed = list(_placings(candidate, fit.rules))
        mended = max((selection.mended(placed[end], mistakes) for end in (0, -1)), key=len)
        # One pair against a rule that derives it is an exception, and no reason for a new rule.
        is_founded = len(mended) > 1 or len(selection.pairs) < settings.FEW_PAIRS
        if len(mended) and (is_founded or fit.verdicts[mended[0]] == UNDERIVED):
            hopes[candidate] = WRONG_ANSWER * selection.prices[mended].sum() - sum(
                map(rule_cost, candidate)
            )
    candidates[:] = sorted(hopes, key=lambda each: -hopes[each])
    best = fit
    for candidate in candidates[: settings.SHORTLIST // 2]:
        if best is not fit and hopes[candidate] < fit.cost - best.cost:
            break
        for rules in _placings(candidate, fit.rules):
            best = selection.better(rules, best) or best
    return None if best is fit else best


def _placings(candidate: Rules, rules: Rules) -> Iterator[Rules]:
    """In place of a rule with its pattern, and before or after each of T's rules with variables."""
    new, *helpers = candidate
    rules = (*(r for r in rules if r != new), *(r for r in helpers if r not in rules))
    own = [place for place, rule in enumerate(rules) if rule.function == MAIN]
    for place in (place for place in own if rules[place].pattern == new.pattern):
        yield (*rules[:place], new, *rules[place + 1 :])
    places = [*(place for place in own if rules[place].variables), max(own, default=-1) + 1]
    for place in places if new.variables else [0]:
        yield (*rules[:place], new, *rules[place:])

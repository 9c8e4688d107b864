"""Candidates of one or two rules that edit a string of characters."""

from ggr_agents.discovery import settings
from ggr_agents.discovery.selection import Fit, Pair, Selection
from ggr_agents.discovery.strings import cleanups, repetition
from ggr_agents.discovery.strings.rules import Examples, by_cases, one_rule


def are_strings(pairs: list[Pair]) -> bool:
    return all(len(token) == 1 for pair in pairs for side in pair for token in side)


def propose(selection: Selection) -> None:
    """Learn from a few pairs, and add one that the result gets wrong while there is a result."""
    pairs = [("".join(text), "".join(output)) for text, output in selection.pairs]
    step = max(1, len(pairs) // settings.EDIT_PAIRS)
    examples = (
        pairs[::step][: settings.EDIT_PAIRS] if step > 1 else pairs[: 2 * settings.EDIT_PAIRS]
    )
    for _ in range(settings.PATIENCE):
        fit = _best(examples, selection)
        unseen = [pairs[n] for n in fit.mistakes if pairs[n] not in examples] if fit else []
        if not (fit and unseen) or len(unseen) > settings.MOSTLY * len(pairs):
            return
        examples.append(unseen[len(unseen) // 2])


def _best(examples: Examples, selection: Selection) -> Fit | None:
    given = selection.given.rules
    fits = []
    if found := one_rule(examples):
        fits.append(selection.fit((*given, found[1])))
    rival = fits[0] if fits else selection.best
    for rules in repetition.candidates(examples):
        if better := selection.better(given + rules, rival):
            fits.append(rival := better)
    if not found and all(len(fit.mistakes) for fit in fits):
        # Cases can be shorter than a clean-up, but they know only the shapes that were shown.
        candidates = cleanups.candidates(examples) or [by_cases(examples, selection.check_time)]
        fits += [selection.fit(given + rules) for rules in candidates if rules]
    return min(fits, key=lambda fit: fit.cost, default=None)

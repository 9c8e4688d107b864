"""The rules of `--start` that would keep a search from working."""

from collections.abc import Sequence

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import standard
from ggr_agents.discovery.selection import CautiousDeriver, Pair, Rules, mistakes_of
from ggr_gym import Grammar, InputError, Rule, WorkLimitError
from ggr_gym.errors import notify
from ggr_gym.rules.symbols import CASES, MAIN, WORD, Variable


def harmless(start: Grammar, pairs: Sequence[Pair]) -> tuple[Grammar, Rules]:
    """The rules to search with, and the catch-all rules, which would hide all that follow them."""
    held_back = tuple(filter(_catches_all, start))
    rules = tuple(rule for rule in start if rule not in held_back)
    for rule in [rule for rule in rules if rule.may_grow]:
        others = tuple(each for each in rules if each != rule)
        if _runaways(rules, pairs) > _runaways(others, pairs):
            notify(f"{rule.located()} runs away, and is left out")
            rules = others
    try:
        return Grammar(rules, start.tokens, start.classes, start.format), held_back
    except InputError:  # another rule needs one of those
        return start, ()


def with_catch_alls(rules: Rules, held_back: Rules, pairs: Sequence[Pair]) -> Rules:
    """Each goes last, if it is right on some pair and spoils none."""
    sample = pairs[: settings.SAMPLE]
    for rule in held_back:
        longer = (*(each for each in rules if standard(each) != standard(rule)), rule)
        is_sound = not _runaways((rule,), pairs) and len(mistakes_of((rule,), sample)) < len(sample)
        if is_sound and len(mistakes_of(longer, sample)) <= len(mistakes_of(rules, sample)):
            rules = longer
        else:
            notify(f"the pairs contradict {rule.located()}, and it is left out")
    return rules


def _catches_all(rule: Rule) -> bool:
    is_frame = any(call.function not in (MAIN, *CASES) for call in rule.calls)
    if rule.function != MAIN or len(rule.pattern) != 1 or is_frame:
        return False
    (symbol,) = rule.pattern
    is_open = isinstance(symbol, Variable) and symbol.token_class == WORD and not symbol.domain
    return is_open and rule.variables[0].repeat in ("+", "*")


def _runaways(rules: Rules, pairs: Sequence[Pair]) -> int:
    texts = [text for text, _ in pairs[: settings.SHORTLIST]]
    outputs = CautiousDeriver(rules, format=2).outputs(texts)
    return sum(isinstance(output, WorkLimitError) for output in outputs)

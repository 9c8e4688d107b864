"""The description length of data under a grammar, in symbols: the rules, and then each mistake."""

from collections.abc import Collection, Iterable

from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD, TokenClass, declared
from ggr_gym.text import Tokens

WRONG_ANSWER = 1.5
"""A wrong answer must be struck out too, so it costs this many times as much as none."""
_TIE = 0.001


def rule_cost(rule: Rule) -> float:
    """Its symbols and its end. Of two rules that are as long, the more general wins."""
    tokens = sum(isinstance(symbol, str) for symbol in rule.pattern)
    classes = sum(variable.token_class != WORD for variable in rule.variables)
    return rule.size + len(rule.guards) + 1 + _TIE * (2 * tokens + classes)


def classes_cost(rules: Iterable[Rule], given: Collection[TokenClass] = ()) -> int:
    """Each class is listed once, however many rules use it."""
    used = {declared(variable.token_class) for rule in rules for variable in rule.variables}
    return sum(len(each.members or ()) for each in used if each and each not in given)


def mistake_cost(text: Tokens, output: Tokens) -> float:
    """The pair, written out. That is a little more than a rule for it alone would cost."""
    return len(text) + len(output) + 1.5

"""Word classes by analogy: tokens that can stand for each other in several rules can in all."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ggr_agents.discovery.candidates import judge
from ggr_gym.compiled import Array
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.matching import matcher
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD, Symbol, TokenClass, Variable

_MIN_AGREEMENTS = 3
_FAILURES_PER_AGREEMENT = 3  # a rule made from one example fails easily, and agrees seldom
_EXAMPLES = 1000
_OPEN = "open"
_Place = tuple[Symbol, ...]
"""A token of a pattern, and the token after it if there is one."""


def widen(rules: Sequence[Rule], table: Table) -> tuple[Rule, ...]:
    """Put a class in place of a pattern's token, where no example speaks against it."""
    agreements: dict[_Place, Counter[str]] = defaultdict(Counter)
    failures: dict[_Place, Counter[str]] = defaultdict(Counter)
    refuted: dict[tuple[Rule, int], set[str]] = {}
    for rule in rules:
        for at, place in _places(rule):
            holds, refuted[rule, at] = _substitutes(rule, at, table)
            agreements[place].update(holds - refuted[rule, at])
            failures[place].update(refuted[rule, at] - holds)

    def widened(rule: Rule) -> Rule:
        for at, place in _places(rule):
            votes = agreements[place].items()
            alike = {
                t
                for t, n in votes
                if n >= max(_MIN_AGREEMENTS, failures[place][t] / _FAILURES_PER_AGREEMENT)
            }
            if others := alike - refuted[rule, at] - {place[0]}:
                return _opened(
                    rule, at, TokenClass("alike", tuple(sorted({*others, str(place[0])})))
                )
        return rule

    return tuple(map(widened, rules))


def _places(rule: Rule) -> Iterator[tuple[int, _Place]]:
    for at, symbol in enumerate(rule.pattern) if rule.variables else ():
        if isinstance(symbol, str):
            yield at, (symbol, *(s for s in rule.pattern[at + 1 : at + 2] if isinstance(s, str)))


def _opened(rule: Rule, at: int, words: TokenClass) -> Rule:
    return Rule(
        (*rule.pattern[:at], Variable(_OPEN, words, ""), *rule.pattern[at + 1 :]), rule.output
    )


def _substitutes(rule: Rule, at: int, table: Table) -> tuple[set[str], set[str]]:
    """The tokens with which, at this place, the rule gets some example right; and wrong."""
    opened = _opened(rule, at, WORD)
    try:
        candidate = judge(table, opened)
    except WorkLimitError:
        return set(), set()

    def tokens(examples: Array) -> set[str]:
        texts = (table.pairs[example][0] for example in examples[:_EXAMPLES])
        matches = (matcher(opened).first(text, lambda _: True) for text in texts)
        return {assignment[_OPEN][0] for assignment in matches if assignment}

    return tokens(candidate.right), tokens(candidate.wrong)

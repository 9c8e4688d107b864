"""Dropping the rules that a grammar can do without."""

from collections import defaultdict
from collections.abc import Callable, Iterable

from ggr_agents.discovery.fitting import Lenient, Pairs, deriver
from ggr_gym.rules.rule import Rule
from ggr_gym.text import Tokens


def simplify(
    rules: tuple[Rule, ...], pairs: Pairs, is_late: Callable[[], bool]
) -> tuple[Rule, ...]:
    """Drop each rule, from the longest on, without which no right example goes wrong."""
    users: dict[Rule, dict[Tokens, Tokens]] = defaultdict(dict)

    def record(derive: Lenient, examples: Iterable[tuple[Tokens, Tokens]]) -> None:
        for text, output in examples:
            pending = {text} if derive(text) == output else set()
            while pending:
                steps = [step for phrase in pending if (step := derive.derive(phrase))]
                pending = {call for step in steps for call in step.calls}
                for step in steps:
                    users[derive.rules[step.rule]][text] = output

    record(deriver(rules), pairs)
    for rule in sorted(rules, key=lambda rule: -rule.size):
        if is_late():
            break
        derive = Lenient([other for other in rules if other is not rule])
        if all(derive(text) == output for text, output in users[rule].items()):
            rules = tuple(derive.rules)
            record(derive, users.pop(rule).items())
    return rules

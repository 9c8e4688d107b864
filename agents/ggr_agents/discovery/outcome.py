"""What a user is told about a grammar that discovery found."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from ggr_agents.discovery.naming import with_plain_names
from ggr_agents.discovery.refining import Ledger
from ggr_agents.discovery.selection import CautiousDeriver, Pair, Rules
from ggr_gym import Grammar, Rule, Transduction
from ggr_gym.rules.cost import classes_cost, mistake_cost, rule_cost
from ggr_gym.text import Tokens
from ggr_gym.variants import is_right

Stop = Literal["finished", "budget", "time limit", "interrupted"]


@dataclass(frozen=True)
class Discovery:
    """What `discover` found, and how far to trust it."""

    grammar: Grammar
    train_accuracy: float
    uncovered: list[Tokens]
    """The training inputs that the grammar gets wrong, or cannot derive."""
    exceptions: dict[Tokens, Tokens]
    """Those of them that contradict a rule which mostly holds, with the grammar's output."""
    rules_by_agent: int
    """Rules that stand as the agent built them. Search wrote or rewrote the others."""
    rules_scored: int
    seconds: float
    estimated_accuracy: float | None = None
    """On pairs that were set aside, before they too were learned from. None for very few pairs."""
    compression: float = 1.0
    """The length of the rules and their mistakes, over that of the pairs. Near 1 is memorising."""
    stop: Stop = "finished"
    """Why the search ended. A grammar that is reported on the way has `interrupted`."""


def mistakes_of(rules: Rules, pairs: Sequence[Pair]) -> list[Pair]:
    outputs = CautiousDeriver(rules, format=2).outputs([text for text, _ in pairs])
    return [pair for pair, output in zip(pairs, outputs, strict=True) if output != pair[1]]


class Outcomes:
    def __init__(
        self,
        data: Transduction,
        given: Grammar,
        ledger: Ledger,
        report: Callable[[Discovery], None] | None,
    ) -> None:
        self._data = data
        self._given = given
        self._ledger = ledger
        self._report = report
        self._estimate: float | None = None
        self._started = time.perf_counter()

    def note(self, rules: Rules) -> None:
        if self._report:
            self._report(self._describe(rules, "interrupted"))

    def estimate(self, rules: Rules, unseen: Sequence[Pair]) -> None:
        """Only the first estimate counts, since the pairs are seen after it."""
        if unseen and self._estimate is None:
            self._estimate = 1 - len(mistakes_of(rules, unseen)) / len(unseen)

    def final(self, rules: Rules, stop: Stop, pairs: Sequence[Pair]) -> Discovery:
        """Each of the `pairs` that has no derivation gets a rule of its own."""
        outputs = CautiousDeriver(rules, format=2).outputs([text for text, _ in pairs])
        left = (pair for pair, output in zip(pairs, outputs, strict=True) if output is None)
        plain = self._describe(rules, stop)
        if not (listed := tuple(Rule(*pair) for pair in sorted(left))):
            return plain
        return min(self._describe(rules + listed, stop), plain, key=lambda d: len(d.uncovered))

    def _describe(self, rules: Rules, stop: Stop) -> Discovery:
        named = with_plain_names(rules, self._given)
        pairs = self._data.pairs
        used = {variable.token_class.name for rule in named for variable in rule.variables}
        unused = [each for each in self._given.classes if each.name not in used]
        grammar = Grammar(named, self._data.tokens, unused, format=2)
        outputs = dict(zip(pairs, grammar.attempt(pairs), strict=True))
        wrong = sorted(
            (text for text in pairs if not is_right(pairs, text, outputs[text])), key=len
        )
        length = sum(map(rule_cost, rules)) + classes_cost(rules)
        length += sum(mistake_cost(text, pairs[text]) for text in wrong)
        derived = {text: output for text in wrong if isinstance(output := outputs[text], tuple)}
        return Discovery(
            grammar,
            train_accuracy=1 - len(wrong) / len(pairs),
            uncovered=wrong,
            exceptions=_exceptions(rules, list(pairs.items()), derived),
            rules_by_agent=sum(map(self._ledger.credits, rules)),
            rules_scored=self._ledger.scored,
            seconds=time.perf_counter() - self._started,
            estimated_accuracy=self._estimate,
            compression=length / sum(mistake_cost(*pair) for pair in pairs.items()),
            stop=stop,
        )


def _exceptions(
    rules: Rules, pairs: Sequence[Pair], wrong: dict[Tokens, Tokens]
) -> dict[Tokens, Tokens]:
    """The wrong outputs whose outermost rule is right more often than not."""
    if not wrong:
        return {}
    deriver = CautiousDeriver(rules, format=2)
    votes = Counter[int]()
    rule_of = {}
    outputs = deriver.outputs([text for text, _ in pairs])
    for (text, label), output in zip(pairs, outputs, strict=True):
        if isinstance(output, tuple) and (derivation := deriver.derive(text)):
            votes[derivation.rule] += 1 if output == label else -1
            rule_of[text] = derivation.rule
    return {text: wrong[text] for text in wrong if text in rule_of and votes[rule_of[text]] > 0}

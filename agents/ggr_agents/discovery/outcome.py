"""What a user is told about a grammar that discovery found."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Literal

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import with_plain_names
from ggr_agents.discovery.refining import Ledger
from ggr_agents.discovery.selection import CautiousDeriver, Pair, Rules, mistakes_of
from ggr_gym import Grammar, Rule, Transduction
from ggr_gym.rules.cost import classes_cost, mistake_cost, rule_cost
from ggr_gym.rules.uses.support import Support
from ggr_gym.text import Tokens
from ggr_gym.variants import is_right

Stop = Literal["finished", "budget", "time limit", "interrupted"]
_MEMORISING = 0.7  # of the length of the pairs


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
    """On pairs that were set aside, before they too were learned from. Of few pairs, one was left
    out at a time."""
    compression: float = 1.0
    """The length of the rules and their mistakes, over that of the pairs. Near 1 is memorising."""
    stop: Stop = "finished"
    """Why the search ended. A grammar that is reported on the way has `interrupted`."""
    estimated_on: int = 0
    """The number of pairs behind `estimated_accuracy`."""
    is_memorised: bool = False
    """Most rules have only one instance, or the grammar is nearly as long as the pairs."""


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
        self._estimated_on = 0
        self._right = 0
        self.started = time.perf_counter()

    def note(self, rules: Rules) -> None:
        if self._report:
            self._report(self._describe(rules, "interrupted"))

    def estimate(self, rules: Rules, unseen: Sequence[Pair]) -> None:
        """Add pairs that these rules were learned without."""
        if unseen:
            self._estimated_on += len(unseen)
            self._right += len(unseen) - len(mistakes_of(rules, unseen))

    @property
    def is_estimated(self) -> bool:
        return self._estimated_on > 0

    def final(self, rules: Rules, stop: Stop, pairs: Sequence[Pair]) -> Discovery:
        """Each of the `pairs` that has no derivation gets a rule of its own."""
        outputs = CautiousDeriver(rules, format=2).outputs([text for text, _ in pairs])
        left = (pair for pair, output in zip(pairs, outputs, strict=True) if output is None)
        plain = self._describe(rules, stop)
        if not (listed := tuple(Rule(*pair) for pair in sorted(left))):
            return plain
        return min(self._describe(rules + listed, stop), plain, key=lambda d: len(d.uncovered))

    def cut_short(self, rules: Rules, stop: Stop) -> Discovery:
        """Each pair that the rules get wrong has a rule of its own, in front of them."""
        pairs = self._data.pairs
        listed: dict[Tokens, Tokens] = {}
        while len(listed) < len(pairs):
            # A listed pair can be a phrase of another, and change that one's output.
            rest = [text for text in pairs if text not in listed]
            outputs = zip(rest, CautiousDeriver(rules, listed, 2).outputs(rest), strict=True)
            wrong = {
                text: pairs[text] for text, output in outputs if not is_right(pairs, text, output)
            }
            if not wrong:
                break
            listed |= wrong
        own = (Rule(text, output) for text, output in sorted(listed.items()))
        grammar = self._grammar([*own, *with_plain_names(rules, self._given)])
        return self._summary(grammar, rules, listed, stop)

    def _describe(self, rules: Rules, stop: Stop) -> Discovery:
        pairs = self._data.pairs
        grammar = self._grammar(with_plain_names(rules, self._given))
        outputs = dict(zip(pairs, grammar.attempt(pairs), strict=True))
        wrong = sorted(
            (text for text in pairs if not is_right(pairs, text, outputs[text])), key=len
        )
        derived = {text: output for text in wrong if isinstance(output := outputs[text], tuple)}
        is_final = stop != "interrupted"
        summary = self._summary(grammar, rules, wrong, stop)
        return replace(
            summary,
            train_accuracy=1 - len(wrong) / len(pairs),
            uncovered=wrong,
            exceptions=_exceptions(rules, list(pairs.items()), derived),
            is_memorised=summary.is_memorised or (is_final and _mostly_single(grammar, pairs)),
        )

    def _grammar(self, named: Sequence[Rule]) -> Grammar:
        used = {variable.token_class.name for rule in named for variable in rule.variables}
        unused = [each for each in self._given.classes if each.name not in used]
        return Grammar(named, self._data.tokens, unused, 2, sorted(self._data.alphabet))

    def _summary(
        self, grammar: Grammar, rules: Rules, unexplained: Iterable[Tokens], stop: Stop
    ) -> Discovery:
        """As if the grammar were right on every pair."""
        pairs = self._data.pairs
        length = sum(map(rule_cost, rules)) + classes_cost(rules)
        length += sum(mistake_cost(text, pairs[text]) for text in unexplained)
        compression = length / sum(mistake_cost(*pair) for pair in pairs.items())
        estimate = self._right / self._estimated_on if self._estimated_on else None
        return Discovery(
            grammar,
            train_accuracy=1.0,
            uncovered=[],
            exceptions={},
            rules_by_agent=sum(map(self._ledger.credits, rules)),
            rules_scored=self._ledger.scored,
            seconds=time.perf_counter() - self.started,
            estimated_accuracy=estimate,
            compression=compression,
            stop=stop,
            estimated_on=self._estimated_on,
            is_memorised=compression > _MEMORISING and estimate != 1,
        )


def _mostly_single(grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> bool:
    """In much data, only a rule that spells out a whole pair is taken to have one instance."""
    if len(pairs) > 2 * settings.SAMPLE:
        single = sum(len(rule.pattern) > 1 and rule.pattern in pairs for rule in grammar)
    else:
        supporters = Support(grammar, pairs).inputs
        single = sum(len(supporters[rule]) <= 1 for rule in grammar)
    return 2 * single > len(grammar)


def _exceptions(
    rules: Rules, pairs: Sequence[Pair], wrong: dict[Tokens, Tokens]
) -> dict[Tokens, Tokens]:
    """The wrong outputs whose outermost rule is right more often than not."""
    if not wrong:
        return {}
    deriver = CautiousDeriver(rules, format=2)
    votes = Counter[int]()
    rule_of = {}
    pairs = [pair for n, pair in enumerate(pairs) if n < 4 * settings.SAMPLE or pair[0] in wrong]
    outputs = deriver.outputs([text for text, _ in pairs])
    for (text, label), output in zip(pairs, outputs, strict=True):
        if isinstance(output, tuple) and (derivation := deriver.derive(text)):
            votes[derivation.rule] += 1 if output == label else -1
            rule_of[text] = derivation.rule
    return {text: wrong[text] for text in wrong if text in rule_of and votes[rule_of[text]] > 0}

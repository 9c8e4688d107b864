"""What a user is told about a grammar that discovery found."""

import time
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from ggr_agents.discovery import settings
from ggr_agents.discovery.months import common_knowledge
from ggr_agents.discovery.naming import standard, with_plain_names
from ggr_agents.discovery.refining import Ledger
from ggr_agents.discovery.selection import CautiousDeriver, Pair, Rules
from ggr_agents.estimates import Estimate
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
    estimate: Estimate | None = None
    """The accuracy on pairs that were set aside, before they too were learned from. With under 50
    pairs, each fifth was set aside in turn. Its `interval` is the 95% confidence interval."""
    compression: float = 1.0
    """The length of the rules and their mistakes, over that of the pairs. Near 1 is memorising."""
    stop: Stop = "finished"
    """Why the search ended. A grammar that is reported on the way has `interrupted`."""
    why_no_estimate: str | None = None
    is_memorised: bool = False
    """Most rules have only one instance, or the grammar is nearly as long as the pairs."""

    @property
    def estimated_accuracy(self) -> float | None:
        """What to expect on new inputs like these."""
        return self.estimate.accuracy if self.estimate else None

    @property
    def estimated_on(self) -> int:
        """The number of pairs behind `estimated_accuracy`."""
        return self.estimate.cases if self.estimate else 0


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
        self._estimate: Estimate | None = None
        self._why_no_estimate: str | None = None
        self.credited: set[Rule] | None = None
        """With an agent: the rules that it wrote, in their standard form."""
        self.started = time.perf_counter()

    def note(self, rules: Rules) -> None:
        if self._report:
            self._report(self._describe(rules, "interrupted"))

    def estimate(self, trials: Iterable[tuple[Rules | Grammar, Sequence[Pair]]]) -> None:
        """Each trial has some rules, and pairs that they were learned without."""
        verdicts: list[bool] = []
        for rules, unseen in trials:
            texts = [text for text, _ in unseen]
            outputs = (rules if isinstance(rules, Grammar) else self._named(rules)).attempt(texts)
            verdicts += map(partial(is_right, self._data.pairs), texts, outputs)
        self._estimate = Estimate.of(verdicts)

    def withhold(self, reason: str) -> None:
        self._estimate = None
        self._why_no_estimate = reason

    @property
    def is_settled(self) -> bool:
        """Whether there is an estimate, or a reason why there can be none."""
        return bool(self._estimate or self._why_no_estimate)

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

    def weighted(self, learned: Grammar, stop: Stop) -> Discovery:
        seen = sorted(self._data.alphabet)
        grammar = Grammar(learned.rules, self._data.tokens, seen=seen, weights=learned.weights)
        return self._describe(learned.rules, stop, grammar)

    def _named(self, rules: Rules) -> Grammar:
        return self._grammar(with_plain_names(rules, self._given))

    def _describe(self, rules: Rules, stop: Stop, weighted: Grammar | None = None) -> Discovery:
        pairs = self._data.pairs
        grammar = weighted or self._named(rules)
        outputs = dict(zip(pairs, grammar.attempt(pairs), strict=True))
        wrong = sorted(
            (text for text in pairs if not is_right(pairs, text, outputs[text])), key=len
        )
        derived = {text: output for text in wrong if isinstance(output := outputs[text], tuple)}
        is_final = stop != "interrupted"
        summary = self._summary(grammar, rules, wrong, stop)
        # Rules that get most new inputs right are no mere list, and counting their uses is slow.
        is_in_doubt = is_final and not (self._estimate and self._estimate.accuracy > 1 / 2)
        return replace(
            summary,
            train_accuracy=1 - len(wrong) / len(pairs),
            uncovered=wrong,
            exceptions={} if weighted else _exceptions(rules, list(pairs), derived),
            is_memorised=summary.is_memorised or (is_in_doubt and _mostly_single(grammar, pairs)),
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
        length = sum(map(rule_cost, _learned(rules))) + classes_cost(rules)
        length += sum(mistake_cost(text, pairs[text]) for text in unexplained)
        compression = length / sum(mistake_cost(*pair) for pair in pairs.items())
        estimate = self._estimate
        reason = self._why_no_estimate or "the search was stopped before it could make one"
        generalises = estimate is not None and estimate.accuracy == 1
        return Discovery(
            grammar,
            train_accuracy=1.0,
            uncovered=[],
            exceptions={},
            rules_by_agent=sum(
                self.credited is None or standard(r) in self.credited for r in rules
            ),
            rules_scored=self._ledger.scored,
            seconds=time.perf_counter() - self.started,
            estimate=estimate,
            compression=compression,
            stop=stop,
            why_no_estimate=None if estimate else reason,
            is_memorised=compression > _MEMORISING and not generalises,
        )


def _mostly_single(grammar: Grammar, pairs: Mapping[Tokens, Tokens]) -> bool:
    """In much data, only a rule that spells out a whole pair is taken to have one instance."""
    learned = _learned(grammar)
    if len(pairs) > 2 * settings.SAMPLE:
        single = sum(len(rule.pattern) > 1 and rule.pattern in pairs for rule in learned)
    else:
        supporters = Support(grammar, pairs).inputs
        single = sum(len(supporters[rule]) <= 1 for rule in learned)
    return 2 * single > len(learned)


def _learned(rules: Iterable[Rule]) -> list[Rule]:
    return [rule for rule in rules if rule not in common_knowledge()]


def _exceptions(
    rules: Rules, texts: Sequence[Tokens], wrong: dict[Tokens, Tokens]
) -> dict[Tokens, Tokens]:
    """The wrong outputs whose outermost rule is right more often than not."""
    if not wrong:
        return {}
    claims = zip(texts, CautiousDeriver(rules, format=2).claims(texts), strict=True)
    rule_of = {text: claim[0] for text, claim in claims if claim}
    votes = Counter[int]()
    for text, rule in rule_of.items():
        votes[rule] += -1 if text in wrong else 1
    return {text: wrong[text] for text in wrong if text in rule_of and votes[rule_of[text]] > 0}

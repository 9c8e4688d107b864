"""An agent's grammar against the search's. It is taken only if it is at least as good."""

import random
from functools import cached_property
from typing import NamedTuple

from ggr_agents.discovery.fitting import is_short, sample_of
from ggr_agents.discovery.probes import new_inputs
from ggr_agents.discovery.proposers.agents import Writer, enumerate_rules
from ggr_agents.discovery.proposers.edits import Edits
from ggr_agents.discovery.refining import Ledger, polish, refine
from ggr_agents.discovery.selection import CautiousDeriver, Fit, Pair, Rules, Selection, mistakes_of
from ggr_agents.discovery.strategies import AGENT_STRATEGIES, Trial
from ggr_gym import Rule

_ATTEMPTS = 16
_HOPELESS = 4  # attempts, if none of them gets halfway from no rules to the search's
_SCORED_PER_RULE = 120  # of the search's grammar. An attempt that needs more is at a dead end.
_FAR_SHORTER = 0.8


class Won(NamedTuple):
    rules: Rules
    written: set[Rule]
    """The rules that the agent wrote on the way."""
    agrees: bool
    """Whether it gives new inputs the outputs that the search's grammar gives them."""


class Contest:
    """An early wrong rule can lead an agent to a dead end, so it gets several fresh attempts."""

    def __init__(
        self, rival: Rules, selection: Selection, pairs: list[Pair], rng: random.Random
    ) -> None:
        self._selection = selection
        self._rival = selection.fit(rival)
        self._pairs = pairs
        self._rng = rng

    def hold(self, writer: Writer, total: Ledger) -> Won | None:
        allowance = _SCORED_PER_RULE * max(8, len(self._rival.rules))
        has_come_near = False
        for attempt in range(_ATTEMPTS):
            if not total.left or (attempt == _HOPELESS and not has_come_near):
                break
            ledger = Ledger(writer, min(allowance, total.left))
            fit = self._attempt(ledger)
            total.spend(ledger.scored)
            has_come_near |= 2 * fit.cost < self._selection.listing + self._rival.cost
            if won := self._judged(fit, ledger.written):
                return won
        return None

    def _attempt(self, ledger: Ledger) -> Fit:
        """On a sample of its own, since a dead end may come from the phrases inferred in one."""
        short = list(filter(is_short, self._pairs))
        self._rng.shuffle(short)
        selection = self._like_ours(sample_of(short))
        trial = Trial(selection, ledger, self._rng)
        for strategy in AGENT_STRATEGIES:
            if ledger.left and not trial.is_solved:
                strategy(trial)
        fit = selection.best
        if len(fit.mistakes):  # the search mends what the agent cannot, and gets the credit for it
            fit = refine(fit, selection, Ledger(enumerate_rules, ledger.budget), fit.cost)
        return self._selection.fit(fit.rules)

    def _judged(self, fit: Fit, written: set[Rule]) -> Won | None:
        """Two grammars can fit the pairs equally well, and differ on new inputs. Then nothing says
        that the agent's is right, and the search's stands."""
        if fit.cost > self._rival.cost:
            return None
        wider = self._like_ours([*self._selection.pairs, *self._probes])
        rules = polish(wider.fit(fit.rules), wider, [Edits.move]).rules
        agrees = not mistakes_of(rules, self._probes)
        if not agrees:
            if fit.cost > _FAR_SHORTER * self._rival.cost:
                return None
            rules = fit.rules
        if len(mistakes_of(rules, self._pairs)) > self._rival_mistakes:
            return None
        return Won(rules, written, agrees and bool(self._probes))

    def _like_ours(self, pairs: list[Pair]) -> Selection:
        ours = self._selection
        return Selection(pairs, ours.weight, ours.given, ours.deadline)

    @cached_property
    def _rival_mistakes(self) -> int:
        return len(mistakes_of(self._rival.rules, self._pairs))

    @cached_property
    def _probes(self) -> list[Pair]:
        """New inputs that are like the pairs, with the outputs of the search's grammar."""
        texts = new_inputs([text for text, _ in self._pairs], self._rng)
        outputs = CautiousDeriver(self._rival.rules, format=2).outputs(texts)
        derived = zip(texts, outputs, strict=True)
        return [(text, output) for text, output in derived if isinstance(output, tuple)]

"""The ways to a grammar. Each makes drafts for one sample, and the selection keeps the shortest."""

import random
from collections import Counter
from collections.abc import Callable
from functools import cached_property

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import class_of, function
from ggr_agents.discovery.phrases.harmony import Harmony, harmony_of
from ggr_agents.discovery.phrases.lexicon import copied_tokens
from ggr_agents.discovery.phrases.linking import Tree
from ggr_agents.discovery.phrases.terms import Notation, notation_of
from ggr_agents.discovery.phrases.trees import parse, phrases_of
from ggr_agents.discovery.proposers import contexts, numerals, sketching, string_edits, templates
from ggr_agents.discovery.refining import Ledger, polish, refine
from ggr_agents.discovery.selection import Fit, Rules, Selection
from ggr_gym import Grammar, Rule
from ggr_gym.rules.symbols import MAIN, WORD, Call, Variable


class Search:
    def __init__(self, selection: Selection, ledger: Ledger, rng: random.Random) -> None:
        self.selection = selection
        self._ledger = ledger
        self._rng = rng
        self._drafts: list[Fit] = []
        self._has_walked = False

    @property
    def is_solved(self) -> bool:
        best = self.selection.best
        share = 1 / 2 if len(best.rules) <= settings.FEW_RULES else settings.SOLVED
        return not len(best.mistakes) and best.cost < share * self.selection.listing

    def extend_given(self) -> None:
        """Refine the user's rules."""
        if self.selection.given.rules:
            self._refine(self.selection.fit(self.selection.given.rules))

    def from_string_edits(self) -> None:
        """Try the commonest output for every input, and then cut and paste characters."""
        selection = self.selection
        ((usual, _),) = Counter(output for _, output in selection.pairs).most_common(1)
        selection.better((*selection.given.rules, Rule((Variable("x"),), usual)), selection.best)
        if string_edits.are_strings(selection.pairs):
            string_edits.propose(selection)

    def from_numerals(self) -> None:
        """Read the outputs as numbers in positional notation."""
        numerals.propose(self.selection)

    def from_templates(self) -> None:
        """Read rules off the inferred phrase trees."""
        if not self._trees:
            return
        for draft in templates.drafts(self._trees, self.selection):
            self._ledger.spend(len(draft.rules))
            if 2 * draft.cost < self.selection.listing:
                draft = polish(draft, self.selection)
            self._drafts.append(draft)
            if self.is_solved:
                break
        # The functions may only stand in for a missing rule, so try the draft without them too.
        if self.is_solved:
            for draft in self._drafts[:-1]:
                if len(draft.rules) < settings.MOSTLY * len(self.selection.best.rules):
                    refine(draft, self.selection, self._ledger, draft.cost)

    def from_contexts(self) -> None:
        """Align the pairs, and learn what each token writes in which context."""
        ours = self.selection
        if self._is_brief or self._has_walked:
            return
        for aligned in contexts.alignments(ours.pairs, ours.check_time):
            reach = min(ours.best.cost, ours.listing / ours.weight / 2)
            if rules := contexts.draft(aligned, ours, self._rng, reach):
                self._ledger.spend(len(rules))
                ours.fit(ours.given.rules + rules)

    def from_bare_outputs(self) -> None:
        """Walk along the input, and leave out what a second step can put back."""
        ours = self.selection
        before = ours.best
        if self._is_brief:
            return
        codes: list[Notation | Harmony | None] = [notation_of(ours.pairs), harmony_of(ours.pairs)]
        for code in filter(None, codes):
            pairs = [(pair[0], code.bare(pair)) for pair in ours.pairs]
            bare = Selection(pairs, ours.weight, Grammar([]), ours.deadline)
            for aligned in contexts.alignments(bare.pairs, bare.check_time):
                if rules := contexts.draft(aligned, bare, self._rng, ours.best.cost):
                    self._ledger.spend(len(rules))
                    ours.fit(ours.given.rules + _in_two_steps(rules, code.restoring()))
        self._has_walked = ours.best is not before

    def from_mended_templates(self) -> None:
        """Add rules for what those drafts get wrong. This is slow, so it waits for its rivals."""
        if not self._drafts:
            self.from_templates()
        for draft in sorted(self._drafts, key=lambda each: each.cost):
            is_near = self.selection.is_within_reach(draft, self.selection.best.cost)
            if is_near and not self.is_solved:
                self._refine(polish(draft, self.selection))

    def from_sketches(self) -> None:
        """Anneal a whole grammar at once. This is slow, and is for data that is still far off."""
        selection = self.selection
        if selection.best.cost < settings.COMPRESSED * selection.listing:
            return
        for rules in sketching.drafts(selection, self._rng):
            self._ledger.spend(len(rules))
            selection.fit(selection.given.rules + rules)

    def from_pairs(self) -> None:
        """Grow a grammar from the shortest pairs on."""
        self._refine(self.selection.fit(self._first_rules))

    def from_phrases(self) -> None:
        """The same, from the inferred phrases, which then leave again."""
        ours = self.selection
        pairs = {**phrases_of(self._trees), **dict(ours.pairs)}
        if len(pairs) > len(ours.pairs) and not ours.is_spent:
            wider = Selection(pairs.items(), ours.weight, ours.given, ours.deadline)
            wider.effort = ours.effort
            rival = ours.best.cost * wider.listing / ours.listing
            found = refine(wider.fit(self._first_rules), wider, self._ledger, rival)
            self._refine(ours.fit(found.rules))

    @property
    def _is_brief(self) -> bool:
        """Whether the best is so short, despite mistakes, that no walk is likely to beat it."""
        return self.selection.best.cost < settings.SOLVED * self.selection.listing

    def _refine(self, fit: Fit) -> None:
        refine(fit, self.selection, self._ledger, self.selection.best.cost)

    @cached_property
    def _trees(self) -> list[Tree]:
        return parse(self.selection.pairs, self.selection.check_time)

    @cached_property
    def _first_rules(self) -> Rules:
        """The user's rules, and the guess that a run of copied tokens is its own output."""
        run = Variable("x", class_of(copied_tokens(self.selection.pairs)))
        if not run.token_class.members:
            return self.selection.given.rules
        return (*self.selection.given.rules, Rule((run,), (run,)))


def _in_two_steps(first: Rules, second: Rules) -> Rules:
    """The first rules never call T, and the second are all of one function."""
    text = Variable("x", WORD, "*")
    bare = function("Bare")
    renamed = (Rule(r.pattern, r.output, bare) if r.function == MAIN else r for r in first)
    return Rule((text,), (Call((Call((text,), bare),), second[0].function),)), *renamed, *second


Route = Callable[[Search], None]
ROUTES: tuple[Route, ...] = (
    Search.from_string_edits,
    Search.extend_given,
    Search.from_numerals,
    Search.from_templates,
    Search.from_bare_outputs,
    Search.from_contexts,
    Search.from_pairs,
    Search.from_sketches,
    Search.from_mended_templates,
    Search.from_phrases,
)
AGENT_ROUTES: tuple[Route, ...] = (
    Search.extend_given,
    Search.from_phrases,
    Search.from_pairs,
    Search.from_contexts,
)
"""With a policy, the rules for phrases are left to it."""

"""The ways to a grammar. Each offers candidates to the selection, which keeps the shortest.

A strategy is a function of a `Trial`. None leaves anything for another, but a better grammar.
"""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

from ggr_agents.discovery import settings
from ggr_agents.discovery.naming import class_of, function
from ggr_agents.discovery.phrases.harmony import harmony_of
from ggr_agents.discovery.phrases.lexicon import copied_tokens
from ggr_agents.discovery.phrases.linking import Tree
from ggr_agents.discovery.phrases.trees import parse, phrases_of
from ggr_agents.discovery.proposers import (
    annealing,
    contexts,
    laws,
    numerals,
    string_edits,
    templates,
)
from ggr_agents.discovery.refining import Ledger, polish, refine
from ggr_agents.discovery.selection import Fit, Rules, Selection
from ggr_gym import Grammar, Rule
from ggr_gym.rules.symbols import MAIN, WORD, Call, Variable


@dataclass
class Trial:
    """One sample of the pairs, what may be spent on it, and what is inferred from it."""

    selection: Selection
    ledger: Ledger
    rng: random.Random
    is_settled: bool = False
    """Whether a strategy has found the data to be of its own kind, so that no other need try."""

    @property
    def is_solved(self) -> bool:
        best = self.selection.best
        share = 1 / 2 if len(best.rules) <= settings.FEW_RULES else settings.SOLVED
        is_short = best.cost < share * self.selection.listing
        return self.is_settled or (is_short and not len(best.mistakes))

    @property
    def is_brief(self) -> bool:
        """Whether the best is so short, despite mistakes, that no walk is likely to beat it."""
        return self.selection.best.cost < settings.SOLVED * self.selection.listing

    @cached_property
    def trees(self) -> list[Tree]:
        return parse(self.selection.pairs, self.selection.check_time)

    @cached_property
    def templates(self) -> Sequence[Fit]:
        """The candidates that are read off the trees, up to the first that solves the sample."""
        found = []
        for fit in templates.candidates(self.trees, self.selection) if self.trees else ():
            self.ledger.spend(len(fit.rules))
            is_promising = 2 * fit.cost < self.selection.listing
            found.append(polish(fit, self.selection) if is_promising else fit)
            if self.is_solved:
                break
        return found

    @cached_property
    def first_rules(self) -> Rules:
        """The user's rules, and the guess that a run of copied tokens is its own output."""
        run = Variable("x", class_of(copied_tokens(self.selection.pairs)))
        if not run.token_class.members:
            return self.selection.given.rules
        return (*self.selection.given.rules, Rule((run,), (run,)))

    def offer(self, rules: Rules) -> None:
        """After the user's own."""
        self.ledger.spend(len(rules))
        self.selection.fit(self.selection.given.rules + rules)

    def refine(self, fit: Fit) -> None:
        refine(fit, self.selection, self.ledger, self.selection.best.cost)


def extend_given(trial: Trial) -> None:
    """Refine the user's rules."""
    if rules := trial.selection.given.rules:
        trial.refine(trial.selection.fit(rules))


def from_string_edits(trial: Trial) -> None:
    """Try the commonest output for every input, and then cut and paste characters."""
    selection = trial.selection
    ((usual, _),) = Counter(output for _, output in selection.pairs).most_common(1)
    selection.better((*selection.given.rules, Rule((Variable("x"),), usual)), selection.best)
    if string_edits.are_strings(selection.pairs):
        string_edits.propose(selection)


def from_numerals(trial: Trial) -> None:
    """Read the outputs as numbers in positional notation."""
    numerals.propose(trial.selection)


def from_templates(trial: Trial) -> None:
    """Read rules off the inferred phrase trees."""
    selection = trial.selection
    # The functions may only stand in for a missing rule, so try the candidates without them too.
    for fit in trial.templates[:-1]:
        if trial.is_solved and len(fit.rules) < settings.MOSTLY * len(selection.best.rules):
            refine(fit, selection, trial.ledger, fit.cost)


def from_pairs_briefly(trial: Trial) -> None:
    """Grow a grammar for a few rounds, and offer it only if it makes the walks needless.

    On nested phrases a walk takes a minute to fail, and growing takes a second to succeed.
    """
    ours = trial.selection
    if trial.is_brief or len(ours.pairs) <= settings.FEW_FOR_A_PRIOR or len(ours.pairs[0][0]) > 1:
        return
    apart = Selection(ours.pairs, ours.weight, ours.given, ours.deadline)
    ledger = Ledger(trial.ledger.writer, min(trial.ledger.left, settings.BRIEF_BUDGET))
    brief = settings.SOLVED * ours.listing
    found = refine(apart.fit(trial.first_rules), apart, ledger, rival=brief)
    trial.ledger.spend(ledger.scored)
    if found.cost < brief:
        ours.fit(found.rules)


def from_walks(trial: Trial) -> None:
    """Align the pairs, and learn what each token writes in which context."""
    selection = trial.selection
    if trial.is_brief or _walk_to_bare_outputs(trial):
        return
    for aligned in contexts.alignments(selection.pairs, selection.check_time):
        reach = min(selection.best.cost, selection.listing / selection.weight / 2)
        if rules := contexts.candidate(aligned, selection, trial.rng, reach):
            trial.offer(rules)


def from_sound_laws(trial: Trial) -> None:
    """Where the inputs are words, learn what `ggr cascade` would."""
    selection = trial.selection
    if (
        trial.is_brief
        or len(selection.pairs) < settings.FEW_WORDS
        or not laws.are_words(selection.pairs)
    ):
        return
    before = selection.best
    found = laws.candidate(selection)
    trial.offer(found.rules)
    right = 1 - len(selection.best.mistakes) / len(selection.pairs)
    if selection.best is not before and found.are_letter_by_letter and right >= settings.REGULAR:
        trial.is_settled = True


def from_pairs(trial: Trial) -> None:
    """Grow a grammar from the shortest pairs on."""
    trial.refine(trial.selection.fit(trial.first_rules))


def from_the_prior(trial: Trial) -> None:
    """Anneal a whole grammar, for as long as the learned prior seems to suit a few pairs.

    Where pairs show words alone, it is surer to grow the grammar from those.
    """
    selection = trial.selection
    if len(selection.pairs) > settings.FEW_FOR_A_PRIOR or len(selection.pairs[0][0]) == 1:
        return
    before = selection.best
    for rules in annealing.candidates(selection, trial.rng, settings.BRIEFLY):
        trial.offer(rules)
    if selection.best is not before and not len(selection.best.mistakes):
        trial.is_settled = selection.best.cost < settings.ANNEALED * selection.listing


def from_grammar_tables(trial: Trial) -> None:
    """Anneal for longer, while the prior fades. This is for data that is still far off."""
    selection = trial.selection
    if selection.best.cost >= settings.COMPRESSED * selection.listing:
        for rules in annealing.candidates(selection, trial.rng, settings.AT_LENGTH):
            trial.offer(rules)


def from_phrases(trial: Trial) -> None:
    """Grow a grammar from the inferred phrases, which then leave again."""
    ours = trial.selection
    pairs = {**phrases_of(trial.trees), **dict(ours.pairs)}
    if len(pairs) > len(ours.pairs) and not ours.is_spent:
        wider = Selection(pairs.items(), ours.weight, ours.given, ours.deadline)
        wider.effort = ours.effort
        rival = ours.best.cost * wider.listing / ours.listing
        found = refine(wider.fit(trial.first_rules), wider, trial.ledger, rival)
        trial.refine(ours.fit(found.rules))


def _walk_to_bare_outputs(trial: Trial) -> bool:
    """Leave out the vowels that a second step can put back. Returns whether that was better."""
    ours = trial.selection
    before = ours.best
    if harmony := harmony_of(ours.pairs):
        pairs = [(pair[0], harmony.bare(pair)) for pair in ours.pairs]
        bare = Selection(pairs, ours.weight, Grammar([]), ours.deadline)
        for aligned in contexts.alignments(bare.pairs, bare.check_time):
            if rules := contexts.candidate(aligned, bare, trial.rng, ours.best.cost):
                trial.offer(_in_two_steps(rules, harmony.restoring()))
    return ours.best is not before


def _in_two_steps(first: Rules, second: Rules) -> Rules:
    """The first rules never call T, and the second are all of one function."""
    text = Variable("x", WORD, "*")
    bare = function("Bare")
    renamed = (Rule(r.pattern, r.output, bare) if r.function == MAIN else r for r in first)
    return Rule((text,), (Call((Call((text,), bare),), second[0].function),)), *renamed, *second


Strategy = Callable[[Trial], None]
STRATEGIES: tuple[Strategy, ...] = (
    from_string_edits,
    extend_given,
    from_numerals,
    from_sound_laws,
    from_templates,
    from_the_prior,
    from_pairs_briefly,
    from_walks,
    from_pairs,
    from_grammar_tables,
)
AGENT_STRATEGIES: tuple[Strategy, ...] = (extend_given, from_phrases, from_pairs, from_walks)
"""With a policy, the rules for phrases are left to it."""

"""Putting candidate rules in order, as a decision list."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from ggr_agents.discovery.candidates import Candidate, bits, listed_words
from ggr_agents.discovery.insertion import NOBODY, best_place
from ggr_gym.compiled import Array

# What a wrong answer costs, beside the 1 that a right one earns. Clean rules are placed first.
_STRICT, _LENIENT = 1.0, 0.05
_BEYOND_DOUBT = 24  # right examples, after which one against a rule is more likely a slip


def decision_list(
    candidates: Iterable[Candidate], weights: Array, needed: Array
) -> list[Candidate]:
    """Insert the rule that gains most, where it gains most, while rules gain more than their size.

    A right example gains its weight. No rule is kept for one example against a rule that is beyond
    doubt, unless the example is `needed`.
    """
    distinct: dict[tuple[int, int], Candidate] = {}
    for candidate in sorted(candidates, key=lambda each: each.preference):
        distinct.setdefault((candidate.right_bits, candidate.wrong_bits), candidate)
    smallest_first = list(distinct.values())
    chosen: list[Candidate] = []
    # A list of the letters seen is clean too, and would keep the general rule from its place.
    unlisted = [each for each in smallest_first if each.rule.calls or not listed_words(each.rule)]
    for penalty, allowed in (_STRICT, unlisted), (_LENIENT, smallest_first):
        grown = _List(chosen, weights, penalty)
        grown.extend(allowed)
        chosen = grown.pruned(needed)
    # Once its exceptions are in place, a small rule may do the work of a larger one.
    spares = list(dict.fromkeys(_List(chosen, weights, _LENIENT).stand_ins(smallest_first)))
    chosen = _List(chosen + spares, weights, _LENIENT).pruned(needed, len(chosen))
    return _List(chosen, weights, _LENIENT).pruned(needed)


class _List:
    def __init__(self, rules: Iterable[Candidate], weights: Array, penalty: float) -> None:
        self.rules: list[Candidate] = []
        self.weights, self.penalty = weights, penalty
        self.owners = np.full(len(weights), NOBODY)  # the place of the first rule that fits
        self.worth = np.zeros(len(weights))
        for place, candidate in enumerate(rules):
            self.rules.append(candidate)
            self._claim(candidate, place)

    def extend(self, candidates: Sequence[Candidate]) -> None:
        """Gains are per symbol. A known one bounds the next, until a rule takes a wrong example."""
        ideal = np.array([self.weights[each.right].sum() / each.size for each in candidates])
        erring = [(n, each.wrong_bits) for n, each in enumerate(candidates) if each.wrong_bits]
        bounds, scratch = ideal.copy(), np.zeros(len(self.rules) + len(candidates) + 1)
        while len(bounds) and bounds[number := int(bounds.argmax())] > 1:
            candidate, gains = candidates[number], scratch[: len(self.rules) + 1]
            state = self.weights, self.penalty, self.owners, self.worth
            place, gain = best_place(candidate.right, candidate.wrong, *state, gains)
            bounds[number] = min(gain / candidate.size, ideal[number])
            if bounds[number] > 1 and bounds.argmax() == number:
                self.rules.insert(place, candidate)
                self.owners[(self.owners >= place) & (self.owners != NOBODY)] += 1
                self._claim(candidate, place)
                taken, ideal[number] = bits(self._owned(candidate.right, place)), 0
                relieved = [number, *(n for n, wrong in erring if wrong & taken)]
                bounds[relieved] = ideal[relieved]

    def stand_ins(self, smallest_first: Sequence[Candidate]) -> Iterator[Candidate]:
        """For each rule, the smallest other that gets its examples right and adds no error."""
        unclaimed = bits(np.flatnonzero(self.owners == NOBODY))
        for place, rule in enumerate(self.rules):
            own = bits(self._owned(rule.right, place))
            for other in smallest_first:
                if other.size >= rule.size:
                    break
                if other.right_bits & own == own and not other.wrong_bits & unclaimed:
                    yield other
                    break

    def pruned(self, needed: Array, first_spare: int = NOBODY) -> list[Candidate]:
        """Without the rules whose examples the later ones serve as well. Spares are kept."""
        later = np.zeros(len(self.weights))
        is_slip = np.zeros(len(self.weights), dtype=np.bool_)
        kept = []
        for place, candidate in reversed(list(enumerate(self.rules))):
            right, wrong = self._owned(candidate.right, place), self._owned(candidate.wrong, place)
            owned = np.concatenate([right, wrong])
            loss = self.worth[owned] - later[owned]
            saved = owned[loss > 0]
            is_exception = len(saved) == 1 and is_slip[saved[0]] and not needed[saved[0]]
            if place >= first_spare or (loss.sum() > candidate.size and not is_exception):
                kept.append(candidate)
                later[candidate.right] = self.weights[candidate.right]
                later[candidate.wrong] = -self.penalty * self.weights[candidate.wrong]
                is_slip[candidate.wrong] = len(right) >= _BEYOND_DOUBT + 4 * len(wrong)
        return kept[::-1]

    def _owned(self, examples: Array, place: int) -> Array:
        return np.asarray(examples[self.owners[examples] == place])

    def _claim(self, candidate: Candidate, place: int) -> None:
        for examples, worth in (candidate.right, 1), (candidate.wrong, -self.penalty):
            taken = examples[self.owners[examples] > place]
            self.owners[taken], self.worth[taken] = place, worth * self.weights[taken]

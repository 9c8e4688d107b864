"""Entailment by meaning, with no use of the inferences or the prover.

Constants are non-empty sets. Premises entail a hypothesis if they have no model together with its
contradictory.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import lru_cache

from ggr_gym.logic.formulas import ALL, KINDS, NO, SOME, SOME_NOT, Formula, KnowledgeBase

_Links = Mapping[str, set[str]]


def entails(base: KnowledgeBase, hypothesis: Formula) -> bool:
    """False for a hypothesis about a constant that the knowledge base lacks."""
    known = all(term in base.constants for term in hypothesis.terms)
    return known and _theory(base).refutes(hypothesis.contradictory())


def is_minimal_proof(base: KnowledgeBase, premises: Iterable[Formula], hypothesis: Formula) -> bool:
    """Whether these premises of `base` entail the hypothesis, and none of them can be spared."""
    chosen, denial = list(premises), hypothesis.contradictory()
    if not all(p in base for p in chosen) or not all(t in base.constants for t in hypothesis.terms):
        return False
    fewer = (chosen[:index] + chosen[index + 1 :] for index in range(len(chosen)))
    return _Theory(chosen).refutes(denial) and not any(_Theory(f).refutes(denial) for f in fewer)


class _Theory:
    def __init__(self, premises: Iterable[Formula]) -> None:
        self.terms: dict[int, list[tuple[str, str]]] = {kind: [] for kind in KINDS}
        self.supersets: dict[str, set[str]] = defaultdict(set)
        self.subsets: dict[str, set[str]] = defaultdict(set)
        for kind, subject, predicate in premises:
            if kind == ALL:
                self.supersets[subject].add(predicate)
                self.subsets[predicate].add(subject)
            else:
                self.terms[kind].append((subject, predicate))

    def refutes(self, claim: Formula) -> bool:
        """Whether the premises and the claim have no model.

        The least model has an element for each constant, `some` and `some-not`, which lies in just
        the sets that `all` forces on it. If that model breaks a negative formula, every model does.
        """
        terms = {**self.terms, claim.kind: [*self.terms[claim.kind], claim.terms]}
        supersets: _Links = self.supersets
        subsets: _Links = self.subsets
        if claim.kind == ALL:
            supersets, subsets = _with(supersets, *claim.terms), _with(subsets, *claim.terms[::-1])
        for one, other in terms[NO]:
            left, right = _closure(subsets, one), _closure(subsets, other)
            overlaps = (pair[::order] for pair in terms[SOME] for order in (1, -1))
            if left & right or any(a in left and b in right for a, b in overlaps):
                return True
        return any(outside in _closure(supersets, inside) for inside, outside in terms[SOME_NOT])


@lru_cache(maxsize=2)
def _theory(base: KnowledgeBase) -> _Theory:
    return _Theory(base.premises)


def _with(links: _Links, source: str, target: str) -> _Links:
    return {**links, source: {target, *links.get(source, ())}}


def _closure(links: _Links, start: str) -> set[str]:
    reached, frontier = {start}, {start}
    while frontier:
        frontier = set().union(*(links.get(term, ()) for term in frontier)) - reached
        reached |= frontier
    return reached

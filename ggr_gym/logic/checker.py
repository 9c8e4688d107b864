"""Entailment by meaning, with no use of the inferences or the prover.

Constants are non-empty sets. Premises entail a hypothesis if they have no model together with its
contradictory.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from ggr_gym.logic.formulas import ALL, HORN, KINDS, NO, SOME, SOME_NOT, Formula, KnowledgeBase

_Links = Mapping[str, set[str]]


def entails(base: KnowledgeBase, hypothesis: Formula) -> bool:
    """Decide whether a hypothesis follows, by looking for a model in which it is false.

    Args:
        base: The premises.
        hypothesis: The formula in question.

    Returns:
        Whether it follows. It does not if it is about a constant that the premises lack.

    Examples:
        >>> entails(KnowledgeBase(["a -> b", "b -> c"]), Formula.parse("a -> c"))
        True
    """
    known = base.can_state(hypothesis)
    if base.has_trees or hypothesis.kind == HORN:
        return known and hypothesis.predicate in _least_model(base.premises, hypothesis)
    return known and _theory(base).refutes(hypothesis.contradictory())


def is_minimal_proof(base: KnowledgeBase, premises: Iterable[Formula], hypothesis: Formula) -> bool:
    """Check a proof, by a method that shares nothing with the prover.

    Args:
        base: The premises.
        premises: Those that the proof uses.
        hypothesis: The formula in question.

    Returns:
        Whether they are in `base`, entail the hypothesis, and hold none that can be spared.

    Examples:
        >>> base = KnowledgeBase(["a -> b", "b -> c"])
        >>> is_minimal_proof(base, base.premises, Formula.parse("a -> b"))
        False
    """
    chosen = list(premises)
    if not all(p in base for p in chosen) or not all(t in base.constants for t in hypothesis.terms):
        return False
    if base.has_trees or hypothesis.kind == HORN:
        return _is_minimal_tree(chosen, hypothesis)
    denial = hypothesis.contradictory()
    fewer = (chosen[:index] + chosen[index + 1 :] for index in _one_of_each_run(chosen, hypothesis))
    return _Theory(chosen).refutes(denial) and not any(_Theory(f).refutes(denial) for f in fewer)


def _one_of_each_run(premises: list[Formula], hypothesis: Formula) -> Iterator[int]:
    """`all a are m` and `all m are b` stand or fall together, if nothing else speaks of m."""
    mentions = Counter(term for formula in (hypothesis, *premises) for term in formula.terms)
    inclusions = [premise for premise in premises if premise.kind == ALL]
    inner = {p.predicate for p in inclusions} & {p.subject for p in inclusions}
    inner = {term for term in inner if mentions[term] == 2}
    onward = {
        premise.subject: premise.predicate for premise in inclusions if premise.subject in inner
    }
    for index, premise in enumerate(premises):
        if premise.subject not in inner:
            yield index
            term = premise.predicate
            while term in onward:
                term = onward.pop(term)
    yield from (
        index for index, premise in enumerate(premises) if premise.subject in onward
    )  # rings


def _least_model(premises: Iterable[Formula], hypothesis: Formula) -> set[str]:
    """What is true in every model of the premises and the hypothesis's conditions."""
    true = set(hypothesis.conditions)
    watched = defaultdict(list)
    pending = [(list(premise.conditions), premise.predicate) for premise in premises]
    while pending:
        conditions, conclusion = clause = pending.pop()
        while conditions and conditions[-1] in true:
            conditions.pop()
        if conditions:
            watched[conditions[-1]].append(clause)
        else:
            true.add(conclusion)
            pending += watched.pop(conclusion, ())
    return true


def _is_minimal_tree(premises: list[Formula], hypothesis: Formula) -> bool:
    """It is, exactly if all the premises apply, and each alone gives something that is needed."""
    given = [*hypothesis.conditions, *(premise.predicate for premise in premises)]
    needed = {hypothesis.predicate, *(term for premise in premises for term in premise.conditions)}
    is_true = needed <= _least_model(premises, hypothesis)
    return (
        is_true
        and len(set(given)) == len(given)
        and needed >= set(given[len(hypothesis.conditions) :])
    )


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
        both = claim.subject, claim.predicate
        terms = {**self.terms, claim.kind: [*self.terms[claim.kind], both]}
        supersets: _Links = self.supersets
        subsets: _Links = self.subsets
        if claim.kind == ALL:
            supersets, subsets = _with(supersets, *both), _with(subsets, *both[::-1])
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
    reached = {start}
    frontier = {start}
    while frontier:
        frontier = set().union(*(links.get(term, ()) for term in frontier)) - reached
        reached |= frontier
    return reached

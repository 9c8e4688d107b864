"""Premise selection by hand, where proofs are trees: Bayes's rule over the possible trees."""

from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.premise_selection.state import FIRST_PICK, IS_SUBJECT, REFUSE, SUBMIT, UNREAD
from ggr_gym.envs.premise_selection.walks import KIND, PICKED, PREDICATE
from ggr_gym.logic import Formula
from ggr_gym.logic.horn import derivation

_Tree = tuple[tuple[int, int], ...]
"""Each premise in it, and the constant that it is taken to conclude."""


def prove(seen: Observation, mask: Array) -> int:
    """For premises that are all read."""
    rows = zip(seen["premises"], seen["conditions"], strict=True)
    premises = [_formula(each[each > 0] - 1, row[PREDICATE]) for row, each in rows if row[KIND]]
    given = np.flatnonzero(seen["constants"][:, IS_SUBJECT])
    if (proof := derivation(premises, _formula(given, seen["hypothesis"][PREDICATE]))) is None:
        return REFUSE
    picks = (FIRST_PICK + premises.index(premise) for premise in proof)
    return next((pick for pick in picks if mask[pick]), SUBMIT)


def _formula(conditions: Array, conclusion: int) -> Formula:
    return Formula.implication(list(map(str, conditions)), str(conclusion))


def look_and_guess(seen: Observation, mask: Array, sizes: range, foresees: bool) -> int:
    """Look while that can help, and then pick the likeliest tree.

    It looks at the premise most likely to be in the proof, or with `foresees` at the one whose
    answer is expected to leave the likeliest tree likeliest.
    """
    is_unread = seen["premises"][:, KIND] == UNREAD
    picked = set(np.flatnonzero(seen["premises"][:, PICKED]))
    odds = {tree: each for tree, each in _trees(seen, sizes) if picked <= dict(tree).keys()}
    if not odds:
        return REFUSE
    best = max(odds, key=odds.__getitem__)
    if not picked and seen["status"][0] and any(is_unread[premise] for premise, _ in best):
        return FIRST_PICK + len(is_unread) + _where_to_look(odds, is_unread, foresees)
    return next((FIRST_PICK + premise for premise, _ in best if premise not in picked), SUBMIT)


def _where_to_look(odds: dict[_Tree, float], is_unread: Array, foresees: bool) -> int:
    mass: Counter[int] = Counter()
    for tree, weight in odds.items():
        mass.update({premise: weight for premise, _ in tree if is_unread[premise]})

    def expected_best(premise: int) -> tuple[float, float]:
        """An answer rules out the trees that need another. Those without the premise stay."""
        best: dict[int | None, float] = defaultdict(float)
        for tree, weight in odds.items():
            best[dict(tree).get(premise)] = max(best[dict(tree).get(premise)], weight)
        without = best.pop(None, 0) / 3
        return sum(max(each - without, 0) for each in best.values()) + 3 * without, mass[premise]

    return max(mass, key=expected_best if foresees else mass.__getitem__)


def _trees(seen: Observation, sizes: range) -> Iterator[tuple[_Tree, float]]:
    """Each tree that the premises allow, and the odds that it was planted, not there by chance."""
    given = set(np.flatnonzero(seen["constants"][:, IS_SUBJECT]))
    count = len(seen["constants"])
    readings = defaultdict(list)
    goal = int(seen["hypothesis"][PREDICATE])
    for index, (kind, _, head, _) in enumerate(seen["premises"].tolist()):
        terms = {each - 1 for each in seen["conditions"][index].tolist() if each}
        if not kind:  # padding
            continue
        for conclusion in terms if kind == UNREAD else [head]:
            needs = terms - {conclusion}
            # A planted premise has a given constant far more often than a random one does.
            odds = (count / 4) ** len(needs & given) / 2 ** len(needs - given) * count
            odds /= len(seen["premises"]) * (len(terms) if kind == UNREAD else 1)
            readings[conclusion].append((index, needs - given, odds))
    pending: list[tuple[_Tree, tuple[int, ...], float]] = [((), (goal,), 1.0)]
    while pending:
        tree, wanted, odds = pending.pop()
        if not wanted:
            if len(tree) in sizes:
                yield tree, odds
            continue
        taken = {*wanted, *(conclusion for _, conclusion in tree)}
        for index, needs, more in readings[wanted[0]]:
            if index not in dict(tree) and not needs & taken and len(taken | needs) <= sizes[-1]:
                pending.append(((*tree, (index, wanted[0])), (*wanted[1:], *needs), odds * more))

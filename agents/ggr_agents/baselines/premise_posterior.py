"""`posterior` for proof trees: draw ways to direct the unread premises, as their generator would.

A *world* gives each premise its conclusion. The agent looks where that best tells the answers of
the worlds apart, and then gives the answer that is right in most of them.
"""

import math
from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from typing import NamedTuple

import numpy as np

from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.premise_selection.state import FIRST_PICK, IS_SUBJECT, REFUSE, SUBMIT, UNREAD
from ggr_gym.envs.premise_selection.tree_generator import FACTS, GIVEN, PAIRS
from ggr_gym.envs.premise_selection.walks import KIND, PICKED, PREDICATE

_WORLDS = 1500
_TURNED = 2.0  # the generator draws more often for an invalid question, until one has no proof
_UNKNOWN = -1
_FAR = 99
_COUNTS = (FACTS, 1 - FACTS - PAIRS, PAIRS)  # the chance of each number of conditions


class _Question(NamedTuple):
    terms: tuple[tuple[int, ...], ...]
    """Of each premise."""
    given: tuple[int, ...]
    goal: int
    constants: int
    sizes: range
    invalid: float


@counts_as_search
def look_and_answer(seen: Observation, mask: Array, sizes: range, invalid: float) -> int:
    premises = seen["premises"][seen["premises"][:, KIND] > 0]
    heads = np.where(premises[:, KIND] == UNREAD, _UNKNOWN, premises[:, PREDICATE]).tolist()
    listed = zip(seen["conditions"].tolist(), heads, strict=False)
    terms = tuple(tuple(sorted({head, *(c - 1 for c in row)} - {_UNKNOWN})) for row, head in listed)
    given = tuple(np.flatnonzero(seen["constants"][:, IS_SUBJECT]).tolist())
    goal = int(seen["hypothesis"][PREDICATE])
    question = _Question(terms, given, goal, len(seen["constants"]), sizes, invalid)
    look, answer = _decide(question, tuple(heads), bool(seen["status"][0]))
    if look is not None:
        return FIRST_PICK + len(seen["premises"]) + look
    if not answer:
        return REFUSE
    return next((FIRST_PICK + each for each in answer if not premises[each, PICKED]), SUBMIT)


@lru_cache(maxsize=4096)
def _decide(
    question: _Question, heads: tuple[int, ...], may_look: bool
) -> tuple[int | None, list[int]]:
    """The premise to look at, or else those to pick. To refuse is to pick none."""
    worlds, proofs = _worlds(question, np.array(heads))
    if not len(worlds):
        return None, []
    answers, answer_of = np.unique(proofs, axis=0, return_inverse=True)
    answer_of = answer_of.ravel()
    unread = [each for each, head in enumerate(heads) if head == _UNKNOWN]
    if may_look and unread and len(answers) > 1:
        return max(unread, key=lambda each: _purity(worlds[:, each], answer_of)), []
    is_used = answers != _UNKNOWN
    holds = ((worlds[:, None] == answers) | ~is_used).all(2)
    holds[:, ~is_used.any(1)] = (proofs == _UNKNOWN).all(1)[:, None]
    return None, np.flatnonzero(is_used[holds.sum(0).argmax()]).tolist()


def _purity(outcomes: Array, answers: Array) -> float:
    """The chance that two worlds have the same answer, once they agree on this outcome."""
    counts = np.zeros((outcomes.max() + 1, answers.max() + 1))
    np.add.at(counts, (outcomes, answers), 1)
    return float(((counts**2).sum(1) / np.maximum(counts.sum(1), 1)).sum())


def _worlds(question: _Question, heads: Array) -> tuple[Array, Array]:
    """Some that fit what has been read, and for each the conclusions in its proof alone."""
    planted, chances, is_valid = _plantings(question)
    is_read = heads != _UNKNOWN
    is_planted = planted != _UNKNOWN
    sizes = np.array([len(each) for each in question.terms])
    chances = chances * np.where(is_planted, planted == heads, 1 / sizes)[:, is_read].prod(1)
    if not chances.any():
        return planted[:0], planted[:0]
    rng = np.random.default_rng(0)
    drawn = rng.choice(len(chances), _WORLDS, p=chances / chances.sum())
    choices = np.column_stack([rng.choice(each, _WORLDS) for each in question.terms])
    worlds = np.where(is_planted[drawn], planted[drawn], np.where(is_read, heads, choices))
    # The generator draws again unless the planted proof is a smallest one, or there is none.
    is_kept = _proof_sizes(question, worlds) == np.where(is_valid, is_planted.sum(1), _FAR)[drawn]
    proofs = np.where(is_valid[:, None], planted, _UNKNOWN)[drawn]
    return worlds[is_kept], proofs[is_kept]


def _proof_sizes(question: _Question, worlds: Array) -> Array:
    costs = np.full((question.constants, len(worlds)), _FAR)
    costs[list(question.given)] = 0
    for _ in range(question.sizes[-1] + 2):
        for terms, heads in zip(question.terms, worlds.T, strict=True):
            own = costs[list(terms)]
            through = 1 + own.sum(0) - own
            is_better = (heads == np.array(terms)[:, None]) & (through < own)
            costs[list(terms)] = np.where(is_better, through, own)
    return np.asarray(costs[question.goal])


@lru_cache(maxsize=1024)
def _plantings(question: _Question) -> tuple[Array, Array, Array]:
    """Each tree that may have been planted, whole or with a premise turned, and its odds."""
    rows, chances, is_valid = [], [], []
    for size in question.sizes:
        for tree, odds in _trees(question, size, (question.goal,), ()):
            heads = np.full(len(question.terms), _UNKNOWN)
            for premise, head, _ in tree:
                heads[premise] = head
            rows.append(heads)
            chances.append(odds * (1 - question.invalid))
            is_valid.append(True)
            for premise, _, conditions in tree:
                if conditions:
                    rows.append(heads.copy())
                    rows[-1][premise] = conditions[0]
                    chances.append(odds * _TURNED * question.invalid / size)
                    is_valid.append(False)
    shape = len(rows), len(question.terms)
    return np.array(rows, int).reshape(shape), np.array(chances), np.array(is_valid, bool)


_Tree = tuple[tuple[int, int, tuple[int, ...]], ...]
"""Each premise, its conclusion, and its conditions in the order of their drawing."""


def _trees(
    question: _Question, size: int, names: tuple[int, ...], tree: _Tree
) -> Iterator[tuple[_Tree, float]]:
    """Follow the generator. The odds are against the same premises having been drawn at random."""
    if len(tree) == size:
        yield tree, 1.0
        return
    head = names[len(tree)]
    for premise, terms in enumerate(question.terms):
        if head not in terms or any(premise == taken for taken, _, _ in tree):
            continue
        at_random = _COUNTS[len(terms) - 1] / math.comb(question.constants, len(terms))
        places = len(question.terms) - len(tree)
        for conditions in permutations(set(terms) - {head}):
            if chance := _chance(question, size, names, len(tree), conditions):
                fresh = tuple(each for each in conditions if each not in question.given)
                grown = *tree, (premise, head, conditions)
                for whole, odds in _trees(question, size, names + fresh, grown):
                    yield whole, odds * chance / at_random / places


def _chance(
    question: _Question, size: int, names: tuple[int, ...], number: int, conditions: tuple[int, ...]
) -> float:
    """That the proof's premise with this number has these conditions."""
    named = len(names)
    must_branch = named == number + 1 < size
    chance = _COUNTS[len(conditions)]
    if must_branch:
        if not conditions or conditions[0] in question.given:
            return 0.0
        chance += _COUNTS[0] if len(conditions) == 1 else 0.0
    given_left = GIVEN
    for slot, condition in enumerate(conditions):
        of_fresh = 0.5 if named < size else 0.0
        if must_branch and slot == 0:
            of_fresh = 1.0
        if condition in question.given:
            chance *= (1 - of_fresh) / given_left
            given_left -= 1
        elif condition in names:
            return 0.0
        else:
            chance *= of_fresh / (question.constants - GIVEN - named)
            named += 1
    return chance

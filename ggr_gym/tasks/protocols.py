"""Ways to divide the hypotheses about one knowledge base, after Boritchev's experiments."""

import random
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import permutations
from typing import NamedTuple

from ggr_gym.logic.formulas import ALL, KINDS, Formula, KnowledgeBase
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.corpus import fit_corpus

_MOST_SAMPLED = 5_000


class Protocol(NamedTuple):
    train: Sequence[Question]
    test: Sequence[Question]


def all_questions(base: KnowledgeBase) -> list[Question]:
    """Every implication between two different constants."""
    return [Question(base, Formula(ALL, *terms)) for terms in permutations(base.constants, 2)]


def sampled_questions(base: KnowledgeBase) -> list[Question]:
    """Up to 5,000 hypotheses in the knowledge base's own logic, and its premises."""
    rng = random.Random("hypotheses")
    names = list(base.constants)
    kinds = [ALL] if base.is_implicational else KINDS
    drawn = [Formula(rng.choice(kinds), *rng.choices(names, k=2)) for _ in range(_MOST_SAMPLED)]
    hypotheses = dict.fromkeys([*drawn, *base.premises[: _MOST_SAMPLED // 20]])
    return [Question(base, each) for each in hypotheses if each.subject != each.predicate]


def stratified(questions: Sequence[Question]) -> Protocol:
    """A random quarter of each proof length is held out."""
    rng = random.Random("stratified")
    by_length = defaultdict(list)
    for question in questions:
        by_length[question.length].append(question)
    groups = by_length.values()
    held_out = {
        q for group in groups for q in rng.sample(group, len(group) - round(len(group) * 0.75))
    }
    return _divide(questions, held_out.__contains__)


def unseen_longer(questions: Sequence[Question], longest: int = 5) -> Protocol:
    return _divide(questions, lambda question: question.length > longest)


def unseen_shorter(questions: Sequence[Question], shortest: int = 5) -> Protocol:
    """Invalid hypotheses have length 0, so training has none."""
    return _divide(questions, lambda question: question.length < shortest)


def permuted_constants(questions: Sequence[Question]) -> Protocol:
    return Protocol(stratified(questions).train, permute(questions, seed=0))


def permute(questions: Sequence[Question], seed: int) -> list[Question]:
    """The same questions about one knowledge base, with its constants' names shuffled."""
    base = questions[0].base
    shuffled = random.Random(f"permutation {seed}").sample(
        list(base.constants), len(base.constants)
    )
    names = dict(zip(base.constants, shuffled, strict=True))
    renamed = KnowledgeBase([premise.renamed(names) for premise in base.premises], base.constants)
    return [Question(renamed, question.hypothesis.renamed(names)) for question in questions]


PROTOCOLS: dict[str, Callable[[Sequence[Question]], Protocol]] = {
    "paper": stratified,
    "paper-longer": unseen_longer,
    "paper-shorter": unseen_shorter,
    "paper-permuted": permuted_constants,
}


@cache
def paper_questions() -> list[Question]:
    """The 4,830 hypotheses about a corpus with the paper's statistics."""
    return all_questions(fit_corpus())


def _divide(questions: Sequence[Question], is_held_out: Callable[[Question], bool]) -> Protocol:
    return Protocol([q for q in questions if not is_held_out(q)], [*filter(is_held_out, questions)])

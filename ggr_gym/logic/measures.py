"""How compositional a selector's answers are."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

from ggr_gym.logic.formulas import ALL, Formula, KnowledgeBase
from ggr_gym.logic.prover import prove
from ggr_gym.logic.questions import Answer, Question, Selector


def accuracy_by_length(
    questions: Sequence[Question], answers: Sequence[Answer]
) -> dict[int, float]:
    """The share of answers that the checker accepts. Length 0 holds the invalid hypotheses."""
    return _by_length(questions, map(Question.accepts, questions, answers))


def hamming_by_length(questions: Sequence[Question], answers: Sequence[Answer]) -> dict[int, float]:
    """The mean number of premises by which an answer misses the prover's; 0 if it is right too."""

    def distance(question: Question, answer: Answer) -> int:
        gold = question.proof.premises if question.proof else ()
        return 0 if question.accepts(answer) else len(set(gold) ^ set(answer or ()))

    return _by_length(questions, map(distance, questions, answers))


class SubProofs(NamedTuple):
    hypotheses: int
    sub_proofs: int
    formulas: int


def sub_proof_table(questions: Sequence[Question]) -> dict[int, SubProofs]:
    """For each length: its hypotheses, their sub-proofs that are also among the questions (a
    proof is its own), and the premises in those. For implications in one knowledge base."""
    asked = {question.hypothesis for question in questions}
    table: dict[int, SubProofs] = defaultdict(lambda: SubProofs(0, 0, 0))
    for question in questions:
        chain = question.proof.premises if question.proof else ()
        sizes = [len(part) for hypothesis, part in _sub_chains(chain) if hypothesis in asked]
        before = table[question.length]
        table[question.length] = SubProofs(
            before.hypotheses + 1, before.sub_proofs + len(sizes), before.formulas + sum(sizes)
        )
    return dict(sorted(table.items()))


def localism(select: Selector, questions: Sequence[Question]) -> float:
    """The share of implications whose answer is the union of the answers for their two halves.

    It is consistency, not accuracy, but a refusal of a valid hypothesis never counts as consistent.
    """
    wholes = []
    firsts = []
    seconds = []
    for question in questions:
        if question.proof and question.length > 1 and question.hypothesis.kind == ALL:
            middle = question.proof.premises[question.length // 2].subject
            wholes.append(question)
            firsts.append(Question(question.base, question.hypothesis._replace(predicate=middle)))
            seconds.append(Question(question.base, question.hypothesis._replace(subject=middle)))
    return fmean(
        bool(whole and first and second and {*whole} == {*first, *second})
        for whole, first, second in zip(*map(select, (wholes, firsts, seconds)), strict=True)
    )


def substitutivity(select: Selector, questions: Sequence[Question]) -> float:
    """The share of valid hypotheses whose answer stands when the subject gives way to a synonym.

    Two new premises say that the synonym and the subject include each other.
    """
    valid = [question for question in questions if question.proof]
    reworded = list(map(_with_synonym, valid))
    return fmean(
        bool(
            before
            and after
            and {*before} == {premise for premise in after if premise in question.base}
            and prove(KnowledgeBase(after), synonymous.hypothesis)
        )
        for question, synonymous, before, after in zip(
            valid, reworded, select(valid), select(reworded), strict=True
        )
    )


def _with_synonym(question: Question) -> Question:
    synonym = subject = question.hypothesis.subject
    while synonym in question.base.constants:
        synonym += "'"
    link = Formula(ALL, synonym, subject)
    base = KnowledgeBase([*question.base.premises, link, link.converse()], question.base.constants)
    return Question(base, question.hypothesis._replace(subject=synonym))


def _sub_chains(chain: Sequence[Formula]) -> Iterator[tuple[Formula, Sequence[Formula]]]:
    for start, end in combinations(range(len(chain) + 1), 2):
        yield Formula(ALL, chain[start].subject, chain[end - 1].predicate), chain[start:end]


def _by_length(questions: Sequence[Question], values: Iterable[float]) -> dict[int, float]:
    groups = defaultdict(list)
    for question, value in zip(questions, values, strict=True):
        groups[question.length].append(value)
    return {length: fmean(groups[length]) for length in sorted(groups)}

"""Problems for premise selection: questions, and the same as arrays."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.compiled import Array, records
from ggr_gym.errors import InputError, require_choice
from ggr_gym.files import PathLike
from ggr_gym.formats.premises import read_knowledge_base
from ggr_gym.logic.formulas import Formula, KnowledgeBase
from ggr_gym.logic.prover import require_consistent
from ggr_gym.logic.questions import Question
from ggr_gym.tasks import protocols
from ggr_gym.tasks.random_proofs import LOGICS, random_questions
from ggr_gym.tasks.task import SPLITS, Split, hashable, require_path

Task = str | PathLike | KnowledgeBase | Sequence[Question]


class Source(NamedTuple):
    """A split's questions, and the most premises and constants in any split of the task."""

    questions: Sequence[Question]
    premises: int
    constants: int


def load(task: Task, split: Split, **generator: Any) -> Source:
    """A list of questions is used as it is, whatever the split."""
    require_choice("split", split, SPLITS)
    if isinstance(task, str) and task in LOGICS:
        constants, extra = generator["constants"], generator["extra_premises"]
        generated = _generated(task, split, **hashable(generator))
        return Source(generated, constants - 1 + extra, constants)
    if isinstance(task, list | tuple):
        questions = task
    else:
        train, test = _protocol(task)
        kept = [q for n, q in enumerate(train) if (n % 10 == 1) == (split == "validation")]
        questions = list(test) if split == "test" else kept
    if not questions:
        raise InputError(f"the task has no {split} question; add premises about more constants")
    bases = dict.fromkeys(question.base for question in questions)
    return Source(
        questions, max(len(b.premises) for b in bases), max(len(b.constants) for b in bases)
    )


@lru_cache(maxsize=4)
def _generated(logic: str, split: Split, questions: int, **arguments: Any) -> list[Question]:
    return random_questions(questions, split, logic=logic, **arguments)


def _protocol(task: Any) -> protocols.Protocol:
    if isinstance(task, str) and task in protocols.PROTOCOLS:
        return protocols.PROTOCOLS[task](protocols.paper_questions())
    if not isinstance(task, KnowledgeBase):
        require_path(task, [*LOGICS, *protocols.PROTOCOLS], "a KnowledgeBase")
        task = read_knowledge_base(task)
    require_consistent(task)
    return protocols.stratified(protocols.sampled_questions(task))


class Pool(NamedTuple):
    """A formula is a row (kind + 1, subject, predicate). Problem i has `premises[first:last]`."""

    premises: Array
    problems: Array


def encode(questions: Sequence[Question]) -> Pool:
    def row(formula: Formula, base: KnowledgeBase) -> tuple[int, int, int]:
        return formula.kind + 1, base.constants[formula.subject], base.constants[formula.predicate]

    premises: list[tuple[int, int, int]] = []
    spans = {}
    for base in dict.fromkeys(question.base for question in questions):
        spans[base] = len(premises), len(premises) + len(base.premises)
        premises += [row(premise, base) for premise in base.premises]
    problems = records(len(questions), first=int, last=int, hypothesis=("i4", 3))
    problems["first"], problems["last"] = np.array([spans[q.base] for q in questions]).T
    try:
        problems["hypothesis"] = [row(q.hypothesis, q.base) for q in questions]
    except KeyError as error:
        raise InputError(f"a hypothesis is about {error}, which its knowledge base lacks") from None
    return Pool(np.array(premises, dtype=np.int32).reshape(-1, 3), problems)

"""Problems for premise selection: questions, and the same as arrays."""

from abc import abstractmethod
from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, cycle, islice
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Record, Records, array, records
from ggr_gym.envs.core.sources import Pooled, Source
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.files import PathLike
from ggr_gym.formats.premises import read_knowledge_base
from ggr_gym.logic.formulas import HORN, Formula, KnowledgeBase, require_implication
from ggr_gym.logic.prover import require_consistent
from ggr_gym.logic.questions import Question
from ggr_gym.tasks import protocols
from ggr_gym.tasks.random_proofs import LOGICS, question_series
from ggr_gym.tasks.task import SPLITS, Split, hashable, require_items, require_path

Task = str | PathLike | KnowledgeBase | Sequence[Question]
MAX_CONSTANTS = 62  # a set of constants is one integer
ENDLESS_TASKS = ("endless-implications", "endless-syllogisms", "endless-trees")
_SPARE_DRAWS = 4  # for each question


class Listing(NamedTuple):
    """A split's questions, and the most premises and constants in any split of the task."""

    questions: Sequence[Question]
    premises: int
    constants: int


def load(task: Task, split: Split, **generator: Any) -> Listing:
    """A list of questions is used as it is, whatever the split."""
    require_choice("split", split, SPLITS)
    if isinstance(task, str) and task in LOGICS:
        generated = _generated(task, split, **hashable(generator))
        constants, extra = generator["constants"], generator["extra_premises"]
        return Listing(generated, constants - 1 + extra, constants)
    if isinstance(task, list | tuple):
        require_items(task, Question, "Question")
        questions = task
    else:
        train, test = _protocol(task)
        kept = [q for n, q in enumerate(train) if (n % 10 == 1) == (split == "validation")]
        questions = list(test) if split == "test" else kept
    if not questions:
        raise InputError(f"the task has no {split} question; add premises about more constants")
    bases = dict.fromkeys(question.base for question in questions)
    return Listing(
        questions, max(len(b.premises) for b in bases), max(len(b.constants) for b in bases)
    )


@lru_cache(maxsize=4)
def _generated(logic: str, split: Split, questions: int, **arguments: Any) -> list[Question]:
    """Small questions recur by chance, so later draws replace the test's in the training pool."""
    require_count("the number of questions", questions)
    series = question_series(split, logic, **arguments)
    drawn = list(islice(series, questions))
    if split != "train":
        return drawn
    tested = set(map(_as_observed, _generated(logic, "test", questions, **arguments)))
    candidates = chain(islice(series, _SPARE_DRAWS * questions + 100), drawn)
    spares = cycle(each for each in candidates if _as_observed(each) not in tested)
    return [next(spares, each) if _as_observed(each) in tested else each for each in drawn]


def _as_observed(question: Question) -> tuple[tuple[int, int, int], ...]:
    return tuple(
        _row(each, question.base) for each in (question.hypothesis, *question.base.premises)
    )


def _protocol(task: Any) -> protocols.Protocol:
    if isinstance(task, str) and task in protocols.PROTOCOLS:
        return protocols.PROTOCOLS[task](protocols.paper_questions())
    if not isinstance(task, KnowledgeBase):
        require_path(task, [*LOGICS, *ENDLESS_TASKS, *protocols.PROTOCOLS], "a KnowledgeBase")
        task = read_knowledge_base(task)
    require_consistent(task)
    return protocols.stratified(protocols.sampled_questions(task))


class Problem(Record):
    first: int  # its premises are `Pool.premises[first:last]`
    last: int  # the place after its last premise
    hypothesis: Array = array(np.int32, 3)  # its kind, its subject and its predicate


class GeneratorSettings(Record):
    """The arguments of the endless tasks, and their scratch space for one question."""

    split: int  # the number of the split
    is_plain: bool  # every premise is an implication
    shortest: int  # the fewest premises of a proof
    longest: int  # the most
    constants: int  # of a knowledge base
    invalid: float  # the chance that a hypothesis does not follow

    stream: Array = array(np.uint64, 1)  # of random numbers
    names: Array = array(np.int64, MAX_CONSTANTS)  # the constants, shuffled
    neighbours: Array = array(np.int64, MAX_CONSTANTS)  # a bit for each that shares a premise
    above: Array = array(np.int64, MAX_CONSTANTS)  # a bit for each that `all` premises lead to


class Pool(NamedTuple):
    """A formula is a row (kind + 1, subject, predicate). Problem i has `premises[first:last]`."""

    premises: Array
    problems: Records[Problem]
    conditions: Array
    """Of each premise, and as `given` of each hypothesis, where proofs are trees."""
    given: Array


class QuestionSource(Source):
    pool: Pool
    premises: int
    """The most that a question has, in any split. So too `constants`."""
    constants: int
    questions: Sequence[Question] = ()
    """All of them, where they are listed."""

    @abstractmethod
    def question(self, slot: int) -> Question: ...


class ListedQuestions(Pooled, QuestionSource):
    def __init__(self, size: int, listed: Listing) -> None:
        super().__init__(size, len(listed.questions))
        self.questions, self.premises, self.constants = listed
        self.pool = encode(self.questions)

    def content(self) -> Iterable[object]:
        bases = dict.fromkeys(question.base for question in self.questions)
        return *self.pool, [base.constants for base in bases]

    def question(self, slot: int) -> Question:
        return self.questions[slot]


def _row(formula: Formula, base: KnowledgeBase) -> tuple[int, int, int]:
    kind = 1 if formula.kind == HORN else formula.kind + 1
    return kind, base.constants[formula.terms[0]], base.constants[formula.predicate]


def _conditions(formulas: Sequence[tuple[Formula, KnowledgeBase]], width: int) -> Array:
    rows = np.zeros((len(formulas), width), np.int32)
    if not width:
        return rows
    for row, (formula, base) in zip(rows, formulas, strict=True):
        require_implication(formula)
        row[: len(formula.conditions)] = sorted(base.constants[c] + 1 for c in formula.conditions)
    return rows


def encode(questions: Sequence[Question]) -> Pool:
    premises: list[tuple[int, int, int]] = []
    spans = {}
    for base in dict.fromkeys(question.base for question in questions):
        spans[base] = len(premises), len(premises) + len(base.premises)
        premises += [_row(premise, base) for premise in base.premises]
    problems = records(Problem, len(questions))
    problems["first"], problems["last"] = np.array([spans[q.base] for q in questions]).T
    try:
        problems["hypothesis"] = [_row(q.hypothesis, q.base) for q in questions]
        stated = [(premise, base) for base in spans for premise in base.premises]
        asked = [(q.hypothesis, q.base) for q in questions]
        trees = [len(f.conditions) for f, _ in stated + asked if f.kind == HORN]
        width = 1 + max([1, *trees]) if trees else 0  # an unread premise lists its conclusion too
        conditions = _conditions(stated, width), _conditions(asked, width)
    except KeyError as error:
        raise InputError(f"a hypothesis is about {error}, which its knowledge base lacks") from None
    return Pool(np.array(premises, dtype=np.int32).reshape(-1, 3), problems, *conditions)

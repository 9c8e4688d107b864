"""Endless questions, made in compiled code: a proof planted among other premises."""

from collections.abc import Sequence

import numpy as np

from ggr_gym.compilation.kernels import Array, Record, jitable, kernel, records
from ggr_gym.envs.core import rng as chance
from ggr_gym.envs.core.rng import below, between
from ggr_gym.envs.core.sources import EndlessSource
from ggr_gym.envs.premise_selection import tree_generator as endless_trees
from ggr_gym.envs.premise_selection.problems import Pool, QuestionSource
from ggr_gym.envs.premise_selection.walks import FAR, KIND, PREDICATE, SUBJECT, shortest_proof
from ggr_gym.errors import require_count
from ggr_gym.logic import formulas
from ggr_gym.logic.formulas import Formula, KnowledgeBase
from ggr_gym.logic.inferences import PHASES
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.random_proofs import INFERENCES, check_sizes
from ggr_gym.tasks.task import Split

MAX_CONSTANTS = 62  # a set of constants is one integer

_ALL, _NO, _SOME, _SOME_NOT = (kind + 1 for kind in formulas.KINDS)
_KINDS = np.array([_ALL, _ALL, _ALL, _ALL, _NO, _SOME, _SOME_NOT])
_FORWARDS, _BACKWARDS, _END = 0, 1, -1
# A row for each inference: the hypothesis's kind, and then its parts. The two chains of `all`
# premises are 0 and 1, and any other part is one premise of that kind.
_INFERENCES = np.array(
    [
        [kind + 1, *("FBEIO".index(part) for part in parts), *[_END] * (6 - len(parts))]
        for kind, parts in INFERENCES
    ]
)
_IMPLICATION = [parts for _, parts in INFERENCES].index("F")


class EndlessQuestions(EndlessSource, QuestionSource):
    def __init__(
        self,
        size: int,
        task: str,
        split: Split,
        lengths: Sequence[int],
        constants: int,
        extra_premises: int,
        invalid: float,
    ) -> None:
        super().__init__(size)
        check_sizes(lengths, constants, extra_premises, invalid)
        require_count("constants", constants, 2, MAX_CONSTANTS)
        require_count("extra_premises", extra_premises, 0, (constants - 1) * (constants - 2) // 2)
        self.constants = constants
        self.premises = constants - 1 + extra_premises
        self._plan = records(
            1,
            split=int,
            is_plain=bool,
            shortest=int,
            longest=int,
            constants=int,
            invalid=float,
            # Scratch space.
            stream=("u8", 1),
            names=(int, MAX_CONSTANTS),
            neighbours=(int, MAX_CONSTANTS),
            above=(int, MAX_CONSTANTS),
        )
        plan = self._plan[0]
        plan.split = chance.split_number(split)
        plan.is_plain = task == "endless-implications"
        plan.shortest, plan.longest, plan.constants, plan.invalid = *lengths, constants, invalid
        slots = records(size, first=int, last=int, hypothesis=("i4", 3))
        slots["first"] = np.arange(size) * self.premises
        slots["last"] = slots["first"] + self.premises
        width = 0
        if task == "endless-trees":
            width = endless_trees.GIVEN + 1
            require_count("constants", constants, endless_trees.GIVEN + lengths[-1], MAX_CONSTANTS)
            require_count("extra_premises", extra_premises, 0, MAX_CONSTANTS + 1 - constants)
        shapes = (size * self.premises, 4), (size * self.premises, width), (size, width)
        premises, conditions, given = (np.zeros(shape, np.int32) for shape in shapes)
        self.pool = Pool(premises, slots, conditions, given)
        self._steps = np.zeros((constants, len(PHASES)), np.int32)

    def question(self, slot: int) -> Question:
        pool = self.pool
        problem = self.pool.problems[slot]
        names = [f"x{number}" for number in range(self.constants)]

        def formula(row: Array, conditions: Array) -> Formula:
            if len(conditions):
                given = [names[number - 1] for number in sorted(conditions) if number]
                return Formula.implication(given, names[row[PREDICATE]])
            return Formula(int(row[KIND]) - 1, names[row[SUBJECT]], names[row[PREDICATE]])

        own = slice(problem.first, problem.last)
        premises = map(formula, pool.premises[own], pool.conditions[own])
        hypothesis = formula(problem.hypothesis, pool.given[slot])
        return Question(KnowledgeBase(premises, names), hypothesis)

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        if self.pool.given.size:
            costs = np.ones(self.premises, np.int32)
            is_dealt = endless_trees.deal(
                self._plan, self.pool, self._steps, costs, slots, problems
            )
        else:
            is_dealt = _deal(self._plan, self.pool, self._steps, slots, problems)
        if not is_dealt:
            raise chance.too_few_problems()


@kernel
def _deal(plans: Array, pool: Pool, steps: Array, slots: Array, problems: Array) -> bool:
    plan = plans[0]
    for index, number in enumerate(slots):
        slot = pool.problems[number]
        premises = pool.premises[slot.first : slot.last]
        chance.seed(plan.stream, plan.split, problems[index])
        if not _draw_question(plan, premises, slot.hypothesis, steps):
            return False
    return True


@jitable
def _draw_question(plan: Record, premises: Array, hypothesis: Array, steps: Array) -> bool:
    length = between(plan.stream, plan.shortest, plan.longest)
    is_valid = not chance.happens(plan.stream, plan.invalid)
    for _ in range(chance.MAX_DRAWS):
        _plant_proof(plan, length, premises, hypothesis)
        if not is_valid:
            _spoil(plan, premises[below(plan.stream, length)])
        _add_others(plan, length, premises)
        if not plan.is_plain and not _is_consistent(plan, premises):
            continue
        if shortest_proof(premises, hypothesis, 0, steps) != (length if is_valid else FAR):
            continue
        for _ in range(8):  # the premises' order decides the split, so try other orders
            _shuffle_rows(plan, premises)
            if chance.split_of(_outline(premises, hypothesis)) == plan.split:
                return True
    return False


@jitable
def _plant_proof(plan: Record, length: int, premises: Array, hypothesis: Array) -> None:
    """Fill the first premises with a walk along `plan.names`."""
    stream = plan.stream
    names = plan.names[: plan.constants]
    for constant in range(plan.constants):
        names[constant] = constant
        plan.neighbours[constant] = 1 << constant
    chance.shuffle(stream, names)
    inference = 0
    spare = -1
    chains = 0
    while spare < 0:
        inference = _IMPLICATION if plan.is_plain else below(stream, len(_INFERENCES))
        spare = length
        chains = 0
        for part in _INFERENCES[inference, 1:]:
            if part > _BACKWARDS:
                spare -= 1
            elif part != _END:
                chains += 1
    hypothesis[KIND] = _INFERENCES[inference, 0]
    hypothesis[SUBJECT], hypothesis[PREDICATE] = names[0], names[length]
    place = 0
    for part in _INFERENCES[inference, 1:]:
        kind = part
        count = 0 if part == _END else 1
        is_turned = part != _SOME_NOT and below(stream, 2) == 0
        if _FORWARDS <= part <= _BACKWARDS:
            kind = _ALL
            is_turned = part == _BACKWARDS
            chains -= 1
            count = between(stream, 0, spare) if chains else spare
            spare -= count
        for _ in range(count):
            _link(plan, premises[place], kind, names[place], names[place + 1], is_turned)
            place += 1


@jitable
def _spoil(plan: Record, premise: Array) -> None:
    if plan.is_plain or below(plan.stream, 2):
        premise[SUBJECT], premise[PREDICATE] = premise[PREDICATE], premise[SUBJECT]
    else:
        premise[KIND] = between(plan.stream, _ALL, _SOME_NOT)


@jitable
def _add_others(plan: Record, length: int, premises: Array) -> None:
    """Join the other constants to the proof in a tree, and then add premises that make cycles."""
    stream = plan.stream
    for place in range(length, len(premises)):
        one = other = 0
        if place + 1 < plan.constants:
            one, other = plan.names[place + 1], plan.names[below(stream, place + 1)]
        while plan.neighbours[one] >> other & 1:
            one, other = below(stream, plan.constants), below(stream, plan.constants)
        kind = _ALL if plan.is_plain else _KINDS[below(stream, len(_KINDS))]
        _link(plan, premises[place], kind, one, other, below(stream, 2) == 0)


@jitable
def _link(plan: Record, premise: Array, kind: int, one: int, other: int, is_turned: bool) -> None:
    premise[KIND] = kind
    premise[SUBJECT], premise[PREDICATE] = (other, one) if is_turned else (one, other)
    plan.neighbours[one] |= 1 << other
    plan.neighbours[other] |= 1 << one


@jitable
def _is_consistent(plan: Record, premises: Array) -> bool:
    """Whether the smallest model of the positive premises satisfies the negative ones.

    That model has an individual for each constant and each `some` premise, which belongs only to
    the constants above those that it must.
    """
    above = plan.above[: plan.constants]
    for constant in range(len(above)):
        above[constant] = 1 << constant
    changed = True
    while changed:
        changed = False
        for index in range(len(premises)):
            low, high = premises[index, SUBJECT], premises[index, PREDICATE]
            if premises[index, KIND] == _ALL and above[high] & ~above[low]:
                above[low] |= above[high]
                changed = True
    for index in range(len(premises)):
        subject, predicate = premises[index, SUBJECT], premises[index, PREDICATE]
        if premises[index, KIND] == _SOME_NOT and above[subject] >> predicate & 1:
            return False
        if premises[index, KIND] == _NO:
            both = 1 << subject | 1 << predicate
            for other in range(len(premises)):  # every constant is a term of some premise
                one, two = above[premises[other, SUBJECT]], above[premises[other, PREDICATE]]
                joined = one | two if premises[other, KIND] == _SOME else one
                if joined & both == both or two & both == both:
                    return False
    return True


@jitable
def _shuffle_rows(plan: Record, premises: Array) -> None:
    for last in range(len(premises) - 1, 0, -1):
        other = below(plan.stream, last + 1)
        for column in range(3):
            kept = premises[last, column]
            premises[last, column] = premises[other, column]
            premises[other, column] = kept


@jitable
def _outline(premises: Array, hypothesis: Array) -> int:
    """A digest of what every level shows at the start: which constants each premise joins."""
    content = chance.digest(hypothesis[SUBJECT], hypothesis[PREDICATE])
    for index in range(len(premises)):
        terms = 1 << premises[index, SUBJECT] | 1 << premises[index, PREDICATE]
        content = chance.digest(content, terms)
    return content

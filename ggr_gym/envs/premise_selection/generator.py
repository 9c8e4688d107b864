"""Endless questions, made in compiled code: a proof planted among other premises."""

from collections.abc import Sequence

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records, records
from ggr_gym.envs.core import rng
from ggr_gym.envs.core.rng import between, integer
from ggr_gym.envs.core.sources import EndlessSource
from ggr_gym.envs.premise_selection import tree_generator
from ggr_gym.envs.premise_selection.problems import (
    MAX_CONSTANTS,
    GeneratorSettings,
    Pool,
    Problem,
    QuestionSource,
)
from ggr_gym.envs.premise_selection.walks import (
    FAR,
    KIND,
    LINKS_OF_A_PREMISE,
    PREDICATE,
    SUBJECT,
    Link,
    link_premises,
    shortest_proof,
)
from ggr_gym.errors import require_count
from ggr_gym.logic import formulas
from ggr_gym.logic.formulas import Formula, KnowledgeBase
from ggr_gym.logic.inferences import PHASES
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.random_proofs import INFERENCES, check_sizes
from ggr_gym.tasks.task import Split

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
        self._settings = records(GeneratorSettings, 1)
        settings = self._settings[0]
        settings.split = rng.split_number(split)
        settings.is_plain = task == "endless-implications"
        settings.shortest, settings.longest = lengths
        settings.constants = constants
        settings.invalid = invalid
        slots = records(Problem, size)
        slots["first"] = np.arange(size) * self.premises
        slots["last"] = slots["first"] + self.premises
        width = 0
        if task == "endless-trees":
            width = tree_generator.GIVEN + 1
            require_count("constants", constants, tree_generator.GIVEN + lengths[-1], MAX_CONSTANTS)
            require_count("extra_premises", extra_premises, 0, MAX_CONSTANTS + 1 - constants)
        shapes = (size * self.premises, 4), (size * self.premises, width), (size, width)
        premises, conditions, given = (np.zeros(shape, np.int32) for shape in shapes)
        self.pool = Pool(premises, slots, conditions, given)
        self._steps = np.zeros((constants, len(PHASES)), np.int32)
        self._links = records(Link, self.premises * LINKS_OF_A_PREMISE)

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
            is_found = tree_generator.sample_problems(
                self._settings, self.pool, self._steps, costs, slots, problems
            )
        else:
            is_found = _sample_problems(
                self._settings, self.pool, self._links, self._steps, slots, problems
            )
        if not is_found:
            raise rng.too_few_problems()


@kernel
def _sample_problems(
    one_settings: Records[GeneratorSettings],
    pool: Pool,
    links: Records[Link],
    steps: Array,
    slots: Array,
    problems: Array,
) -> bool:
    settings = one_settings[0]
    for index, number in enumerate(slots):
        slot = pool.problems[number]
        premises = pool.premises[slot.first : slot.last]
        rng.seed(settings.stream, settings.split, problems[index])
        if not _draw_question(settings, premises, slot.hypothesis, links, steps):
            return False
    return True


@jitable
def _draw_question(
    settings: GeneratorSettings,
    premises: Array,
    hypothesis: Array,
    links: Records[Link],
    steps: Array,
) -> bool:
    length = between(settings.stream, settings.shortest, settings.longest)
    is_valid = not rng.happens(settings.stream, settings.invalid)
    for _ in range(rng.MAX_DRAWS):
        _plant_proof(settings, length, premises, hypothesis)
        if not is_valid:
            _spoil(settings, premises[integer(settings.stream, length)])
        _add_others(settings, length, premises)
        if not settings.is_plain and not _is_consistent(settings, premises):
            continue
        count = link_premises(premises, hypothesis, links)
        shortest = shortest_proof(links[:count], premises, hypothesis, 0, steps)
        if shortest != (length if is_valid else FAR):
            continue
        for _ in range(8):  # the premises' order decides the split, so try other orders
            _shuffle_rows(settings, premises)
            if rng.split_of(_outline(premises, hypothesis)) == settings.split:
                return True
    return False


@jitable
def _plant_proof(
    settings: GeneratorSettings, length: int, premises: Array, hypothesis: Array
) -> None:
    """Fill the first premises with a walk along `settings.names`.

    It draws an inference that fits the length. The premises that its fixed parts leave spare are
    shared at random among its chains of `all` premises.
    """
    stream = settings.stream
    names = settings.names[: settings.constants]
    for constant in range(settings.constants):
        names[constant] = constant
        settings.neighbours[constant] = 1 << constant
    rng.shuffle(stream, names)
    inference = 0
    spare = -1
    chains = 0
    while spare < 0:
        inference = _IMPLICATION if settings.is_plain else integer(stream, len(_INFERENCES))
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
        is_turned = part != _SOME_NOT and integer(stream, 2) == 0
        if _FORWARDS <= part <= _BACKWARDS:
            kind = _ALL
            is_turned = part == _BACKWARDS
            chains -= 1
            count = between(stream, 0, spare) if chains else spare
            spare -= count
        for _ in range(count):
            _link(settings, premises[place], kind, names[place], names[place + 1], is_turned)
            place += 1


@jitable
def _spoil(settings: GeneratorSettings, premise: Array) -> None:
    if settings.is_plain or integer(settings.stream, 2):
        premise[SUBJECT], premise[PREDICATE] = premise[PREDICATE], premise[SUBJECT]
    else:
        premise[KIND] = between(settings.stream, _ALL, _SOME_NOT)


@jitable
def _add_others(settings: GeneratorSettings, length: int, premises: Array) -> None:
    """Join the other constants to the proof in a tree, and then add premises that make cycles."""
    stream = settings.stream
    for place in range(length, len(premises)):
        one = other = 0
        if place + 1 < settings.constants:
            one, other = settings.names[place + 1], settings.names[integer(stream, place + 1)]
        while settings.neighbours[one] >> other & 1:
            one, other = integer(stream, settings.constants), integer(stream, settings.constants)
        kind = _ALL if settings.is_plain else _KINDS[integer(stream, len(_KINDS))]
        _link(settings, premises[place], kind, one, other, integer(stream, 2) == 0)


@jitable
def _link(
    settings: GeneratorSettings, premise: Array, kind: int, one: int, other: int, is_turned: bool
) -> None:
    premise[KIND] = kind
    premise[SUBJECT], premise[PREDICATE] = (other, one) if is_turned else (one, other)
    settings.neighbours[one] |= 1 << other
    settings.neighbours[other] |= 1 << one


@jitable
def _is_consistent(settings: GeneratorSettings, premises: Array) -> bool:
    """Whether the smallest model of the positive premises satisfies the negative ones.

    That model has an individual for each constant and each `some` premise, which belongs only to
    the constants above those that it must.
    """
    above = settings.above[: settings.constants]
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
def _shuffle_rows(settings: GeneratorSettings, premises: Array) -> None:
    for last in range(len(premises) - 1, 0, -1):
        other = integer(settings.stream, last + 1)
        for column in range(3):
            kept = premises[last, column]
            premises[last, column] = premises[other, column]
            premises[other, column] = kept


@jitable
def _outline(premises: Array, hypothesis: Array) -> int:
    """A digest of what every level shows at the start: which constants each premise joins."""
    content = rng.mix_hash(hypothesis[SUBJECT], hypothesis[PREDICATE])
    for index in range(len(premises)):
        terms = 1 << premises[index, SUBJECT] | 1 << premises[index, PREDICATE]
        content = rng.mix_hash(content, terms)
    return content

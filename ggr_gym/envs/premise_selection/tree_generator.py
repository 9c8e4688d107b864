"""Endless questions whose proofs are trees, made in compiled code."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.core import rng
from ggr_gym.envs.core.rng import between, integer
from ggr_gym.envs.premise_selection.problems import GeneratorSettings, Pool
from ggr_gym.envs.premise_selection.trees import COST, cheapest_tree
from ggr_gym.envs.premise_selection.walks import FAR, KIND, PREDICATE, SUBJECT

GIVEN = 2
"""The hypothesis's conditions. No premise has more."""
FACTS, PAIRS = 0.05, 0.55
"""The shares of the premises that have no condition, and two."""


@kernel
def sample_problems(
    one_settings: Records[GeneratorSettings],
    pool: Pool,
    found: Array,
    costs: Array,
    slots: Array,
    problems: Array,
) -> bool:
    settings = one_settings[0]
    for index, place in enumerate(slots):
        slot = pool.problems[place]
        rng.seed(settings.stream, settings.split, problems[index])
        premises = pool.premises[slot.first : slot.last]
        conditions = pool.conditions[slot.first : slot.last]
        if not _draw(settings, premises, conditions, found, costs):
            return False
        slot.hypothesis[KIND] = 1
        slot.hypothesis[SUBJECT] = settings.names[0]
        slot.hypothesis[PREDICATE] = settings.names[GIVEN]
        for number in range(GIVEN):
            pool.given[place, number] = settings.names[number] + 1
    return True


@jitable
def _draw(
    settings: GeneratorSettings, premises: Array, conditions: Array, found: Array, costs: Array
) -> bool:
    """Plant a proof tree among random premises, until no smaller proof happens to exist.

    The tree grows from the goal: each condition is a given constant, or a fresh one that a later
    premise concludes. An invalid question has one premise of the tree turned round.
    `settings.names` then has the given constants, the goal, and those that the proof passes.
    """
    stream = settings.stream
    names = settings.names[: settings.constants]
    places = settings.above[: len(premises)]
    size = between(stream, settings.shortest, settings.longest)
    is_valid = not rng.happens(stream, settings.invalid)
    for _ in range(rng.MAX_DRAWS):
        for numbers in (names, places):
            for number in range(len(numbers)):
                numbers[number] = number
            rng.shuffle(stream, numbers)
        fill(conditions, 0)
        fresh = GIVEN + 1
        content = rng.mix_hash(names[0] * names[1], names[GIVEN])
        for number, place in enumerate(places):
            head = names[GIVEN + number] if number < size else names[integer(stream, len(names))]
            count = _draw_count(stream)
            is_in_proof = number < size
            # The proof's last open constant must lead on to another, or the tree would end early.
            is_last_chance = is_in_proof and fresh == GIVEN + number + 1 < GIVEN + size
            if is_last_chance:
                count = max(count, 1)
            for slot in range(count):
                term = head
                must_branch = is_last_chance and slot == 0
                if is_in_proof and fresh < GIVEN + size and (must_branch or integer(stream, 2)):
                    term = names[fresh]
                    fresh += 1
                while term == head or term + 1 == conditions[place, 0]:
                    term = names[integer(stream, GIVEN if is_in_proof else len(names))]
                conditions[place, slot] = term + 1
            premises[place, KIND] = 1
            premises[place, PREDICATE] = head
        if not is_valid:
            _turn(premises, conditions, places[integer(stream, size)])
        for place in range(len(premises)):
            _tidy(premises[place], conditions[place])
            content = rng.mix_hash(content, _terms(premises[place], conditions[place]))
        for number, name in enumerate(names):
            found[name, COST] = 0 if number < GIVEN else FAR
        proof = cheapest_tree(premises, conditions, names[GIVEN], costs, found)
        is_new = _are_distinct(premises, conditions) and rng.split_of(content) == settings.split
        if is_new and proof == (size if is_valid else FAR):
            return True
    return False


@jitable
def _draw_count(stream: Array) -> int:
    """Of a premise's conditions."""
    if rng.happens(stream, FACTS):
        return 0
    return 2 if rng.happens(stream, PAIRS / (1 - FACTS)) else 1


@jitable
def _turn(premises: Array, conditions: Array, place: int) -> None:
    """Swap a premise's conclusion with a condition."""
    if conditions[place, 0]:
        head = premises[place, PREDICATE]
        premises[place, PREDICATE] = conditions[place, 0] - 1
        conditions[place, 0] = head + 1


@jitable
def _tidy(premise: Array, conditions: Array) -> None:
    """The order of the conditions must not tell which came from the proof."""
    if 0 < conditions[1] < conditions[0]:
        conditions[0], conditions[1] = conditions[1], conditions[0]
    premise[SUBJECT] = conditions[0] - 1 if conditions[0] else premise[PREDICATE]


@jitable
def _terms(premise: Array, conditions: Array) -> int:
    """As a set of bits, which is all that an unread premise shows."""
    return int((2 << premise[PREDICATE] | 1 << conditions[0] | 1 << conditions[1]) >> 1)


@jitable
def _are_distinct(premises: Array, conditions: Array) -> bool:
    for one in range(len(premises)):
        for other in range(one):
            if _terms(premises[one], conditions[one]) == _terms(premises[other], conditions[other]):
                return False
    return True

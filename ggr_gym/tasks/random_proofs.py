"""Random questions: a proof of a chosen length, planted among other premises."""

import random
from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from ggr_gym.errors import InputError, require_choice, require_count, require_share
from ggr_gym.logic.formulas import ALL, KINDS, NO, SOME, SOME_NOT, Formula, KnowledgeBase
from ggr_gym.logic.prover import find_clash
from ggr_gym.logic.questions import Question
from ggr_gym.tasks.task import SPLITS, Split

LOGICS = ("implications", "syllogisms", "mixed")

# The seven inferences as walks (see `ggr_gym.logic.inferences`). F and B stand for whole chains.
INFERENCES = [
    (SOME_NOT, "BOB"),
    (ALL, "F"),
    (SOME_NOT, "BFEB"),
    (SOME, "BF"),
    (SOME_NOT, "BIFEB"),
    (NO, "FEB"),
    (SOME, "BIF"),
]
_KIND_OF = {"F": ALL, "B": ALL, "E": NO, "I": SOME, "O": SOME_NOT}
_REVERSED_SHARE = 0.3
_DETOUR_SHARE = 0.6
_IMPLICATIONS_IN_A_MIX = 0.25


def random_questions(
    count: int,
    split: Split = "train",
    *,
    logic: str = "mixed",
    lengths: Sequence[int] = (1, 5),
    constants: int = 10,
    invalid: float = 0.25,
    extra_premises: int = 3,
) -> list[Question]:
    """The first questions of a split's series, each about a consistent knowledge base of its own.

    Smallest proofs have `lengths[0]` to `lengths[1]` premises. The share `invalid` are near misses.
    A knowledge base has up to `constants` constants, joined in a tree; half of the knowledge bases
    have up to `extra_premises` more, which make cycles and rival proofs.

    >>> [question.length for question in random_questions(3, lengths=(4, 4), invalid=0)]
    [4, 4, 4]
    """
    require_count("the number of questions", count)
    series = question_series(split, logic, lengths, constants, invalid, extra_premises)
    return list(islice(series, count))


def question_series(
    split: Split,
    logic: str,
    lengths: Sequence[int],
    constants: int,
    invalid: float,
    extra_premises: int,
) -> Iterator[Question]:
    require_choice("split", split, SPLITS)
    require_choice("logic", logic, LOGICS)
    check_sizes(lengths, constants, extra_premises, invalid)

    rng = random.Random(f"questions {split}")
    while True:
        length = rng.randint(*lengths)
        is_valid = rng.random() >= invalid
        plain = (
            rng.random() < _IMPLICATIONS_IN_A_MIX if logic == "mixed" else logic == "implications"
        )
        while True:
            extra = rng.choice([0, rng.randint(0, extra_premises)])
            question = _draw(rng, plain, length, is_valid, constants, extra)
            if question.length == (length if is_valid else 0) and not find_clash(question.base):
                break
        yield question


def check_lengths(lengths: Sequence[int]) -> None:
    if not (isinstance(lengths, Sequence) and len(lengths) == 2):
        raise InputError(f"lengths is (shortest, longest), such as (1, 5), not {lengths!r}")
    require_count("the shortest length", lengths[0])
    require_count("the longest length", lengths[1], lengths[0])


def check_sizes(
    lengths: Sequence[int], constants: int, extra_premises: int, invalid: float
) -> None:
    check_lengths(lengths)
    require_count("constants", constants, lengths[1] + 1, 1000)
    require_count("extra_premises", extra_premises, 0, constants)
    require_share("invalid", invalid, "the questions")


def _draw(
    rng: random.Random, plain: bool, length: int, is_valid: bool, constants: int, extra: int
) -> Question:
    kinds = [ALL] if plain else [*KINDS, ALL, ALL, ALL]
    names = [f"x{n}" for n in rng.sample(range(constants), rng.randint(length + 1, constants))]
    kind, steps = (ALL, "F" * length) if plain else _draw_walk(rng, length)
    premises = []
    for step, terms in zip(steps, pairwise(names), strict=False):
        premise = Formula(_KIND_OF[step], *terms)
        is_turned = step == "B" or (step in "EI" and rng.random() < 0.5)
        premises.append(premise.converse() if is_turned else premise)
    hypothesis = Formula(kind, names[0], names[length])
    if not is_valid and not plain and rng.random() < _DETOUR_SHARE:
        _add_detour(rng, premises)
    elif not is_valid:
        hypothesis = _spoil(rng, premises, hypothesis, kinds)

    branches = [(name, rng.choice(names[:n])) for n, name in enumerate(names) if n > length]
    for pair in [*branches, *(rng.sample(names, 2) for _ in range(extra))]:
        premises.append(Formula(rng.choice(kinds), *rng.sample(pair, 2)))
    rng.shuffle(premises)
    return Question(KnowledgeBase(premises, sorted(names, key=lambda n: int(n[1:]))), hypothesis)


def _draw_walk(rng: random.Random, length: int) -> tuple[int, str]:
    """A hypothesis's kind, and a letter for each premise of its proof."""
    fitting = [(k, parts) for k, parts in INFERENCES if sum(p not in "FB" for p in parts) <= length]
    kind, parts = rng.choice(fitting)
    chains = [index for index, part in enumerate(parts) if part in "FB"]
    spare = length - len(parts) + len(chains)
    cuts = [0, *sorted(rng.randint(0, spare) for _ in chains[1:]), spare]
    sizes = {index: end - start for index, (start, end) in zip(chains, pairwise(cuts), strict=True)}
    return kind, "".join(part * sizes.get(index, 1) for index, part in enumerate(parts))


def _add_detour(rng: random.Random, premises: list[Formula]) -> None:
    """Turn a stretch of the `all` premises round, and at times change one premise's kind."""
    start, end = sorted(rng.sample(range(len(premises) + 1), 2))
    premises[start:end] = [p.converse() if p.kind == ALL else p for p in premises[start:end]]
    if rng.random() < 0.3:
        index = rng.randrange(len(premises))
        premises[index] = premises[index]._replace(kind=rng.choice(KINDS))


def _spoil(
    rng: random.Random, premises: list[Formula], hypothesis: Formula, kinds: list[int]
) -> Formula:
    """Change one thing in the premises or the hypothesis, and return the hypothesis."""
    if rng.random() < _REVERSED_SHARE:
        return hypothesis.converse()
    index = rng.randrange(len(premises))
    match rng.randrange(2 if kinds == [ALL] else 4):
        case 0 if len(premises) > 1:
            del premises[index]
        case 0 | 1:
            premises[index] = premises[index].converse()
        case 2:
            premises[index] = premises[index]._replace(kind=rng.choice(KINDS))
        case _:
            return hypothesis._replace(kind=rng.choice(KINDS))
    return hypothesis

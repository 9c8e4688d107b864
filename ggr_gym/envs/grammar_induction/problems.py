"""Problems for grammar induction: training pairs, and held-out pairs that only score the result."""

import random
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import groupby, islice, zip_longest

from ggr_gym.envs.rule_writing.problems import Corpus, Task, listed
from ggr_gym.errors import InputError, require_choice, require_count, require_share
from ggr_gym.tasks import LANGUAGES, language, random_language
from ggr_gym.tasks.task import SPLITS, Split
from ggr_gym.text import Tokens
from ggr_gym.transduction import Transduction

_HELD_OUT = 50
_Problem = tuple[Transduction, Transduction]


def load_samples(
    task: Task, split: Split, grammars: int, examples: int, sub_phrases: bool, noise: float
) -> Corpus:
    """Task i of the table is the training data of problem i. Its held-out pairs follow them all."""
    require_choice("split", split, SPLITS)
    require_count("grammars", grammars)
    require_count("examples", examples, 1, 100_000)
    require_share("noise", noise, "the examples")
    if isinstance(task, str) and task == "random":
        return _random_source(split, grammars, examples, sub_phrases, noise)
    if noise or not sub_phrases:
        raise InputError("noise and sub_phrases apply only to generated tasks; leave them out")
    is_published = split == "test" and isinstance(task, str) and task in LANGUAGES
    unseen = language(str(task)).test.pairs if is_published else None
    sampled = []
    for data in listed(task):  # one task gives `grammars` problems, and each item of a list one
        count = 1 if isinstance(task, list | tuple) else grammars
        streams = (random.Random(f"sample {split} {index}") for index in range(count))
        by_length = [list(group) for _, group in groupby(sorted(data.pairs, key=len), len)]
        sampled += [_sampled(data.pairs, by_length, unseen, examples, rng) for rng in streams]
    return _source(sampled)


@lru_cache(maxsize=4)
def _random_source(
    split: Split, grammars: int, examples: int, sub_phrases: bool, noise: float
) -> Corpus:
    drawn = (
        random_language(
            index,
            split,
            examples=examples,
            test_examples=_HELD_OUT,
            sub_phrases=sub_phrases,
            noise=noise,
        )
        for index in range(grammars)
    )
    return _source([(each.train, each.test) for each in drawn])


def _source(problems: list[_Problem]) -> Corpus:
    return Corpus([problem[side] for side in (0, 1) for problem in problems])


def _sampled(
    pairs: Mapping[Tokens, Tokens],
    by_length: list[list[Tokens]],
    unseen: Mapping[Tokens, Tokens] | None,
    count: int,
    rng: random.Random,
) -> _Problem:
    train = {text: pairs[text] for text in islice(_by_turns(by_length, rng), count)}
    others = [pair for pair in (unseen or pairs).items() if pair[0] not in train]
    held_out = rng.sample(others, min(_HELD_OUT, len(others)))
    return Transduction.from_pairs(train), Transduction.from_pairs(held_out)


def _by_turns(by_length: list[list[Tokens]], rng: random.Random) -> Iterator[Tokens]:
    """Each length takes its turn, since short examples are few and teach the most."""
    for turn in zip_longest(*(rng.sample(group, len(group)) for group in by_length)):
        yield from (text for text in turn if text is not None)

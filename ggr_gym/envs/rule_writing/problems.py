"""Problems for rule search: a task's training data, and a target example in it."""

import os
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.errors import InputError, require_choice, require_count, require_share
from ggr_gym.files import PathLike
from ggr_gym.rules.engine.table import Table
from ggr_gym.tasks import LANGUAGES, random_language, training_data
from ggr_gym.tasks.task import SPLITS, Split, require_items
from ggr_gym.text import Tokenization, Tokens
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transduction import Transduction

Task = str | PathLike | Transduction | Transducer | Sequence[Transduction | Transducer]
NAMES = ("random", "endless")

# Short examples are few and teach the most, so no length may crowd out the others.
_TARGETS_PER_LENGTH = 16
_TARGETS_PER_LENGTH_OF_ONE_TASK = 256
_SPLIT_CYCLE = ["train", "validation", "test", *["train"] * 7]


class Pool(NamedTuple):
    """Problem i has the target example `targets[i]` of task `task_of[i]`."""

    task_of: Array
    targets: Array
    words: Array  # each task's input tokens, those of shorter examples first; padded with −1
    alphabet_sizes: Array


class Corpus:
    """Training data for one or more tasks."""

    def __init__(self, data: Sequence[Transduction], is_divided: bool = False) -> None:
        """`is_divided` says that even one task belongs to one split as a whole."""
        self._is_divided = is_divided or len(data) > 1
        self.table = data[0].table if len(data) == 1 else Table([each.pairs for each in data])
        self.alphabet_sizes = [max(1, len(each.alphabet)) for each in data]

    def pool(self, sizes: Sizes, split: Split | None) -> Pool:
        """Several tasks were split already, and a single one is split by target example.

        With `split=None` every example that fits the sizes is a problem.
        """
        tasks, ids = self.table.tasks, self.table.ids
        words = np.full((len(tasks), sizes.max_words), -1)
        problems = []
        for task, row in enumerate(words):
            examples = range(tasks[task].first, tasks[task].last)
            seen = dict.fromkeys(t for e in examples for t in self.table.pairs[e][0])
            kept = [ids[token] for token in seen][: len(row)]
            row[: len(kept)] = kept
            targets = [example for example in examples if fits(*self.table.pairs[example], sizes)]
            if split and not self._is_divided:
                targets = [e for i, e in enumerate(targets) if _SPLIT_CYCLE[i % 10] == split]
            if split:
                most = _TARGETS_PER_LENGTH if self._is_divided else _TARGETS_PER_LENGTH_OF_ONE_TASK
                targets = list(self._thinned(targets, most))
            problems += [(task, target) for target in targets]
        if not problems:
            raise InputError(
                f"the task has no {split or 'usable'} example with 1 to {sizes.max_input} input "
                f"and up to {sizes.max_output} output tokens; add pairs, or raise max_input, "
                "max_output, max_words and max_literals"
            )
        task_of, all_targets = np.array(problems).T.copy()
        return Pool(task_of, all_targets, words, np.array(self.alphabet_sizes))

    def _thinned(self, targets: list[int], most: int) -> Iterator[int]:
        for _, group in groupby(targets, lambda example: len(self.table.pairs[example][0])):
            same_length = list(group)
            yield from same_length[:: -(-len(same_length) // most)]


def fits(text: Tokens, output: Tokens, sizes: Sizes) -> bool:
    return (
        0 < len(text) <= sizes.max_input
        and len(output) <= sizes.max_output
        and len(set(text)) <= sizes.max_words
        and len(set(output)) <= sizes.max_literals
    )


def load(task: Task, split: Split | None, grammars: int, noise: float) -> Corpus:
    if split is not None:
        require_choice("split", split, SPLITS)
    require_share("noise", noise, "the examples")
    if isinstance(task, str) and task == "random":
        require_count("grammars", grammars, 2)
        return _random_source(split or "train", grammars, noise)
    if noise:
        raise InputError("noise applies only to generated tasks; leave it out")
    return Corpus(listed(task), is_divided=isinstance(task, list | tuple))


def is_file(task: Task) -> bool:
    return isinstance(task, str | os.PathLike) and task not in (*NAMES, *LANGUAGES)


def tokenized(task: Task, tokens: Tokenization) -> Task:
    """A file's pairs, where they are not split into words. Any other task is left as it is."""
    if tokens != "words" and is_file(task):
        return training_data(str(task), tokens=tokens, also=NAMES)
    return task


def listed(task: Task) -> list[Transduction]:
    """The training data of a user's task, or of each one in a list."""
    if isinstance(task, list | tuple):
        require_items(task, (Transduction, Transducer), "Transduction or Transducer")
        return [training_data(each) for each in task]
    return [training_data(task, also=NAMES)]  # type: ignore[arg-type]


@lru_cache(maxsize=4)
def _random_source(split: Split, grammars: int, noise: float) -> Corpus:
    indices = range(grammars)
    return Corpus([random_language(i, split, test_examples=0, noise=noise).train for i in indices])

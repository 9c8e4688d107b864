"""The grammars that a batch of episodes has built so far."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Record, Records, record_rows, records
from ggr_gym.envs.rule_writing.state import WrittenRule

MAX_ATTEMPTS = 256
ERROR, ATTEMPTS_LEFT = range(2)


class Attempts(Record):
    """Where an episode stands between two rules."""

    task: int  # the language
    attempts: int  # that are left
    rules: int  # in the grammar
    entries: int  # those of them that have no variables
    edit_error: float  # the mean of the examples' errors, each from 0 to 1
    train_accuracy: float  # the share of the examples that the grammar gets right
    held_out_accuracy: float  # the same for the test pairs, once the episode has ended
    score: float  # from 0 to 1
    is_success: bool  # every example is right


class Grammars(NamedTuple):
    """A row for each episode."""

    states: Records[Attempts]
    rules: Records[Records[WrittenRule]]  # as they were added
    order: Array  # as derivation tries them
    tries: Array  # for each example, the times that it has been the target
    errors: Array  # of the grammar on each example, from 0 to 1
    attempts: int  # the most that an episode has


def new_grammars(size: int, attempts: int, examples: int, given: int = 0) -> Grammars:
    """With room for a rule from each attempt, and for `given` more."""
    room = attempts + given
    return Grammars(
        states=records(Attempts, size),
        rules=record_rows(WrittenRule, size, room),
        order=np.zeros((size, room), np.int64),
        tries=np.zeros((size, examples), np.int16),
        errors=np.ones((size, examples)),
        attempts=int(attempts),
    )

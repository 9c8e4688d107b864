"""What a batch of episodes holds, and the numbers of its actions and its columns."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.cascades import proposals
from ggr_gym.cascades.proposals import MEASURES, Proposer
from ggr_gym.compilation.records import Record, Records
from ggr_gym.envs.open_cascades.generator import LONGEST

OFFERED = 48
"""Actions below it apply a proposal. This one ends a side, and each above it spells a letter."""
END = OFFERED
RULES = 14
"""By default."""
USED, LEFT, SIDE, TOTALS = range(4)
STATUS = TOTALS + MEASURES
LEGAL, SPELLS, SOURCE_SIZE, TARGET_SIZE, CHANGED, WORSENED, CHANGES = range(7)
HINTS = CHANGES + MEASURES


class Episode(Record):
    first_error: int  # the edit distance between the inputs and their outputs, before any rule
    accuracy: float  # the share of new words that the cascade gets right
    score: float  # 1 for a success, and otherwise 0
    is_success: bool  # every shown pair is right


class State(NamedTuple):
    """A row for each episode."""

    episodes: Records[Episode]
    grams: Array  # the rules so far, and then the one that is being spelled
    outcomes: Array
    words: Array
    rules: Array
    proposals: Array
    hints: Array
    status: Array
    mask: Array
    reward: Array
    done: Array


class Scratch(NamedTuple):
    proposer: Proposer
    prices: Array
    chosen: Array
    costs: Array
    words: Array
    stream: Array


def new_scratch(rows: int, pairs: int, width: int) -> Scratch:
    return Scratch(
        proposals.new_proposer(pairs, width, LONGEST, rows),
        np.ones(MEASURES, np.int64),
        np.zeros(OFFERED, np.int64),
        np.zeros(OFFERED, np.int64),
        np.zeros((3, width), np.int16),
        np.zeros(1, np.uint64),
    )

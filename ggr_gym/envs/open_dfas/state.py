"""What a batch of episodes holds, and the numbers of its actions and its columns."""

from typing import NamedTuple

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Record, Records
from ggr_gym.transducers.learning.hypotheses import Trial

OFFERED = 8
"""The heaviest frontier states, among which an action chooses."""
STEPS, KEPT, MERGED, ACCEPTED_STRINGS, STATUS = range(5)
LEGAL, KEEPS, ACCEPTS, REJECTS, OVERLAP, WEIGHT, CHOICES, LEAD, ARRIVALS, HINTS = range(10)
OPEN = -2
"""In `arcs`, one that leads to a frontier state."""


class Episode(Record):
    states: int  # that have been kept
    decided: int  # the steps so far, each of which decided one frontier state
    accuracy: float  # of the finished DFA on strings that were not shown
    score: float  # from 0 to 1
    is_success: bool  # it is right on at least 99% of those strings


class State(NamedTuple):
    """A row for each episode."""

    episodes: Records[Episode]
    tables: Array  # the tree of the strings, as it has been folded so far
    kept: Array  # the node of each kept state
    refuted: Array  # by arc and kept state: a merge that fails once fails ever after
    arcs: Array
    frontier: Array
    hints: Array
    status: Array
    mask: Array
    reward: Array
    done: Array


class Scratch(NamedTuple):
    trial: Trial
    string: Array
    stream: Array

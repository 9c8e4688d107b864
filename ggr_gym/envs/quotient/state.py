"""What a batch of state-merging episodes holds, beside its machines."""

from typing import NamedTuple

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Record, Records
from ggr_gym.envs.machines.folding import EVIDENCE
from ggr_gym.envs.machines.reward import RewardWeights

# The columns of `hints`, after those that folding.py names.
IS_KEEP, AFFORDABLE, PRICE, SAVED, LEAD = range(EVIDENCE, EVIDENCE + 5)
IS_PARENT, POPULARITY, PRECEDENT, HINTS = range(LEAD + 1, LEAD + 5)
# The columns of `status`.
IS_SAMPLE, NOISE, BUDGET, BUDGET_LEFT, WEIGHT, KEPT, KEPT_SHARE, STATUS = range(8)


class Episode(Record):
    problem: int  # its slot
    size: int  # the states at the start
    classes: int  # the states that are left
    kept: int  # those of them that have been kept
    frontier: int  # the state to decide on, or NONE
    parent: int  # the kept state that leads to it
    column: int  # the input that leads to it
    conflicts: int  # the outputs that disagreed in the merges so far
    cost: float  # the votes that those merges have overruled
    budget: float  # for `cost`
    held_out_baseline: float  # the error of the best machine with one state, on held-out traces
    earned: float  # the rewards so far
    changed: bool  # by the last start or step, so the observation is out of date
    unscored: bool  # the machine is finished, and not yet compared with a hidden one
    # What `info` gives at the end.
    score: float  # from 0 to 1
    is_success: bool  # as the reference page defines it for each kind of problem
    states: int  # of the finished machine
    error_ratio: float  # its error, over that of the best machine with one state
    compression: float  # the share of the states that it saves, or 0 over budget
    accuracy: float  # on held-out traces


class State(NamedTuple):
    """A row for each episode."""

    episodes: Records[Episode]
    kept: Array  # the state in each slot
    usual: Array  # each column's most common label, which stands in for a missing arc
    status: Array
    mask: Array
    reward: Array
    done: Array


class Settings(NamedTuple):
    error_price: float
    breadth_first: bool
    weights: RewardWeights

"""What a batch of episodes holds, and the numbers of its actions and its columns."""

from typing import NamedTuple

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Record, Records
from ggr_gym.envs.machines.folding import EVIDENCE

IS_UNUSED, IS_LOOP, OUTPUT_SHARE = range(EVIDENCE, EVIDENCE + 3)
HINTS = EVIDENCE + 3
# The columns of `status`.
UNUSED, WEIGHT, SOURCE, INPUT, STATUS = range(5)


class Episode(Record):
    problem: int  # its slot
    states: int  # of the machine that is being built
    unused: int  # those that no edge leads to yet
    kept: int  # the length of a row of `roots`
    state: int  # that the edge to decide leaves, or NONE if no edge is left
    column: int  # the input of that edge
    frontier: int  # the node of the traces that wait behind it
    weight: float  # of those traces
    charged: float  # the error that the rewards so far have paid for
    changed: bool  # by the last start or step, so the observation is out of date
    is_new: bool  # no step has been taken
    unscored: bool  # the machine is finished, and not yet compared with a hidden one
    # What `info` gives at the end.
    is_success: bool  # the machine makes no error on the sample
    err: float  # the Err_β of the decided edges, on the sample
    error_ratio: float  # that error, over the error of the best machine with one state
    score: float  # from 0 to 1


class State(NamedTuple):
    """Action `target * labels + label` decides the edge in `episodes[row].state` and `column`."""

    episodes: Records[Episode]
    roots: Array  # each state's node of the tree, or NONE while no edge leads to it
    edges: Array  # each state's target and label, for each column
    status: Array
    mask: Array
    reward: Array
    done: Array

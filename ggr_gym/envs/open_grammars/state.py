"""What a batch of episodes holds, and the numbers of its actions and its columns."""

from typing import NamedTuple

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Record, Records
from ggr_gym.envs.open_grammars.generator import Scratch
from ggr_gym.rules.grammar_tables.fit import Deriver
from ggr_gym.rules.grammar_tables.table import OPERATOR_SHAPES

OFFERED = 12
DRAWN = 32
"""Random revisions for each step. Those that are not far worse are offered."""
WAIT, STOP, ACCEPT = range(3)
EMPTY = ACCEPT + OFFERED
PROMOTE, TOGGLE, RESHAPE = range(EMPTY + 1, EMPTY + 4)
SELECT = RESHAPE + OPERATOR_SHAPES
"""After one action for each row comes one for each item to append."""
LEFT, SELECTED, WRONG, ERROR, GRAMMAR_SIZE, STATUS = range(6)
LEGAL, WAITS, STOPS, BY_HAND, CHANGE, GROWTH, MENDED, SPOILT, NEW_RULES, HINTS = range(10)
NO_WORD = -2


class Episode(Record):
    first_cost: int  # of the empty grammar: its errors and its size
    cost: int  # of the grammar as it stands
    score: float  # the share of deeper, held-out phrases that it gets right
    is_success: bool  # every shown pair is right


class State(NamedTuple):
    """A row for each episode."""

    episodes: Records[Episode]
    streams: Array  # of random numbers, for the revisions
    errors: Array  # of each pair, under the grammar as it stands
    revised: Array  # the word whose rules each proposal changes
    grammars: Array
    proposals: Array
    hints: Array
    status: Array
    mask: Array
    reward: Array
    done: Array


class Work(NamedTuple):
    deriver: Deriver
    errors: Array
    held_out: Scratch
    wanted: Array
    stream: Array
    depth: int
    steps: int


@jitable
def item_of(action: int, rows: int) -> int:
    return action - SELECT - rows

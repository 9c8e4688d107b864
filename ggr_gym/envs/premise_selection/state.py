"""What a batch of premise-selection episodes holds. The observation is most of it."""

from typing import NamedTuple

from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Record, Records
from ggr_gym.envs.premise_selection.walks import Link

# The first two actions. Action 2 + i picks premise i, and the looks follow the picks.
REFUSE, SUBMIT, FIRST_PICK = range(3)
# The columns of a constant.
IS_SUBJECT, IS_PREDICATE, TIMES_PICKED = range(3)
HINTS = 6
"""The columns of the hints about terms: those of a premise's two constants."""
UNREAD = 5
"""In place of the kind of a premise that has not been looked at."""


class Settings(NamedTuple):
    early_stop: bool
    rewards_progress: bool
    progress_reward: float
    has_trees: bool
    has_looks: bool
    """If so, a premise is unread until the agent spends one of its `looks` on it."""
    looks: int


class Episode(Record):
    premises: int  # of its knowledge base
    links: int  # in the graph of those premises
    derivable: bool  # the hypothesis follows from them
    proof_length: int  # the premises of a smallest proof, or 0 if there is none
    picks: int  # so far
    looks: int  # that are left
    advanced: float  # the part of a proof's reward that useful picks have been given in advance
    bonus: float  # what `progress_reward` has added to that
    changed: bool  # by the last start or step, so the hints are out of date
    proved: bool  # the picks were submitted, and are a minimal proof
    refused: bool  # the agent said that there is no proof
    is_success: bool  # it proved the hypothesis, or was right to refuse
    score: float  # 1 for a success, and otherwise 0


class State(NamedTuple):
    """A row for each episode."""

    premises: Array
    shown: Array  # the premises as the agent sees them; the same array if all are read
    conditions: Array  # with no columns, unless proofs are trees
    shown_conditions: Array
    hypothesis: Array
    constants: Array
    status: Array
    hints: Array  # with no rows if there are none
    mask: Array
    reward: Array
    done: Array
    episodes: Records[Episode]
    links: Records[Records[Link]]  # with no columns if proofs are trees
    useful: Array
    # Scratch space.
    steps: Array
    ahead: Array
    costs: Array


# The columns of the path hints, which have a row for each action.
FOLLOWS, ARRIVES, PATH_HINTS = range(3)

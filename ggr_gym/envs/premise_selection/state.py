"""What a batch of premise-selection episodes holds. The observation is most of it."""

from typing import NamedTuple

from ggr_gym.compilation.kernels import Array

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
    pays_progress: bool
    progress_reward: float
    has_trees: bool
    has_looks: bool
    """If so, a premise is unread until the agent spends one of its `looks` on it."""
    looks: int


class State(NamedTuple):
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
    episodes: Array
    useful: Array
    # Scratch space.
    steps: Array
    ahead: Array
    costs: Array

"""What a batch of state-merging episodes holds, beside its machines."""

from typing import NamedTuple

from ggr_gym.compilation.kernels import Array, records
from ggr_gym.envs.machines.reward import Pay


class State(NamedTuple):
    episodes: Array
    kept: Array
    usual: Array  # each column's most common label, which stands in for a missing arc
    status: Array
    mask: Array
    reward: Array
    done: Array


class Settings(NamedTuple):
    error_price: float
    breadth_first: bool
    pay: Pay


def new_episodes(size: int) -> Array:
    return records(
        size,
        problem=int,  # its slot
        size=int,  # states at the start
        classes=int,
        kept=int,
        frontier=int,  # the state to decide on, or NONE
        parent=int,  # the kept state and the column that lead to it
        column=int,
        conflicts=int,
        cost=float,  # the votes that merges have overruled
        budget=float,  # for `cost`
        held_out_baseline=float,
        worth=float,  # the rewards so far
        changed=bool,  # by the last start or step
        unscored=bool,  # the machine is finished, and not yet compared with a hidden one
        score=float,
        is_success=bool,
        states=int,
        error_ratio=float,  # the error over that of the best machine with one state
        compression=float,
        accuracy=float,
    )

"""What the scripts share."""

import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Actor, Observation, Seen
from ggr_gym.errors import InputError

Arguments = Mapping[str, Any]


def best_legal(scores: Array, mask: Array) -> Array:
    return np.asarray(np.where(mask, scores, -np.inf).argmax(axis=1))


def row_by_row(act: Callable[[Observation, Array], int]) -> Actor:
    def act_on_batch(observation: Seen, mask: Array) -> Array:
        arrays = dict(observation)
        rows = ({key: array[row] for key, array in arrays.items()} for row in range(len(mask)))
        return np.array([operator.index(action) for action in map(act, rows, mask)], np.int64)

    return act_on_batch


def reads_raw_problem(arguments: Arguments, view: str) -> bool:
    """Whether a script can read the problem itself, under this argument. If not, it needs hints."""
    if arguments.get(view) and not arguments.get("scaled"):
        return True
    if not arguments.get("hints", True):
        raise InputError(f"a script needs the hints, or {view}=True with scaled=False")
    return False

"""What the scripts share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ggr_agents.acting.agent import row_by_row
from ggr_gym.compiled import Array
from ggr_gym.errors import InputError

__all__ = ["Arguments", "best_legal", "reads_raw_problem", "row_by_row"]

Arguments = Mapping[str, Any]


def best_legal(scores: Array, mask: Array) -> Array:
    return np.asarray(np.where(mask, scores, -np.inf).argmax(axis=1))


def reads_raw_problem(arguments: Arguments, view: str) -> bool:
    """Whether a script can read the problem itself, under this argument. If not, it needs hints."""
    if arguments.get(view) and not arguments.get("scaled"):
        return True
    if not arguments.get("hints", True):
        raise InputError(f"a script needs the hints, or {view}=True with scaled=False")
    return False

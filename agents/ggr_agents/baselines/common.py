"""What the heuristics share."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ggr_agents.acting.agent import row_by_row
from ggr_gym.arrays import Array
from ggr_gym.errors import InputError

__all__ = ["Arguments", "best_legal", "reads_raw_problem", "require_whole_numbers", "row_by_row"]

Arguments = Mapping[str, Any]


def best_legal(scores: Array, mask: Array) -> Array:
    return np.asarray(np.where(mask, scores, -np.inf).argmax(axis=-1))


def reads_raw_problem(arguments: Arguments, view: str) -> bool:
    """Whether a heuristic can read the problem itself, in this view. If not, it needs hints."""
    if arguments.get(view) and not arguments.get("scaled"):
        return True
    if not arguments.get("hints", True):
        raise InputError(f"a heuristic needs the hints, or {view}=True with scaled=False")
    return False


def require_whole_numbers(arguments: Arguments, needs_hints: bool = False) -> None:
    if needs_hints and not arguments.get("hints", True):
        raise InputError("this heuristic reads the hints; leave out hints=False, or use search")
    if not needs_hints and arguments.get("scaled"):
        raise InputError("search reads the raw problem as whole numbers; leave out scaled=True")

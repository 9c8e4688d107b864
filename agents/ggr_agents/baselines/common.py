"""What the heuristics share."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np

from ggr_agents.acting.agent import row_by_row
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation
from ggr_gym.errors import InputError

__all__ = [
    "Arguments",
    "best_legal",
    "following",
    "reads_raw_problem",
    "require_whole_numbers",
    "row_by_row",
]

Arguments = Mapping[str, Any]
_Solution = TypeVar("_Solution")
_SOLUTIONS_KEPT = 4096


def best_legal(scores: Array, mask: Array) -> Array:
    return np.asarray(np.where(mask, scores, -np.inf).argmax(axis=-1))


def reads_raw_problem(arguments: Arguments, view: str) -> bool:
    """Whether a heuristic can read the problem itself, in this view. If not, it needs hints."""
    if arguments.get(view) and not arguments.get("scaled"):
        return True
    if not arguments.get("hints", True):
        raise InputError(f"a heuristic needs the hints, or {view}=True with scaled=False")
    return False


def following(
    solve: Callable[[Array, Array], _Solution],
    keys: tuple[str, str],
    act: Callable[[_Solution, Observation, Array], int],
) -> Actor:
    """It solves each problem once, from the two keys that state it, and then acts on that."""
    solutions: dict[bytes, _Solution] = {}

    def follow(seen: Observation, mask: Array) -> int:
        problem = b"".join(seen[key].tobytes() for key in keys)
        if problem not in solutions:
            if len(solutions) == _SOLUTIONS_KEPT:
                del solutions[next(iter(solutions))]
            solutions[problem] = solve(*(seen[key] for key in keys))
        return act(solutions[problem], seen, mask)

    return counts_as_search(row_by_row(follow))


def require_whole_numbers(arguments: Arguments, needs_hints: bool = False) -> None:
    if needs_hints and not arguments.get("hints", True):
        raise InputError("this heuristic reads the hints; leave out hints=False, or use search")
    if not needs_hints and arguments.get("scaled"):
        raise InputError("search reads the raw problem as whole numbers; leave out scaled=True")

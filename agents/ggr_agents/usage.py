"""What this process has used of the project's own searches and trained weights.

The benchmark reads it around an agent's work. It can so tell an agent that acts once from one that
has a search act for it, and charge an agent for the training of the weights that it borrows.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import wraps
from typing import NamedTuple, ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")


class Training(NamedTuple):
    """What went into some stored weights."""

    steps: int
    used_expert: bool
    judged: int = 0
    """The solutions that a solver judged."""


@dataclass
class Usage:
    searches: int = 0
    weights: dict[str, Training] = field(default_factory=dict)
    """By the file that they were loaded from."""
    cpu_seconds: float = 0.0
    """Of the whole process, when a copy of this was taken."""


usage = Usage()


def counts_as_search(search: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @wraps(search)
    def counted(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        usage.searches += 1
        return search(*arguments, **named)

    return counted

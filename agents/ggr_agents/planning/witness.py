"""A count of this process's calls to the project's searches, by which the board tells an agent
that acts once from one that has a search act for it."""

from collections import Counter
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

_Arguments = ParamSpec("_Arguments")
_Result = TypeVar("_Result")
calls: Counter[str] = Counter()


def witnessed(search: Callable[_Arguments, _Result]) -> Callable[_Arguments, _Result]:
    @wraps(search)
    def counted(*arguments: _Arguments.args, **named: _Arguments.kwargs) -> _Result:
        calls[search.__module__] += 1
        return search(*arguments, **named)

    return counted

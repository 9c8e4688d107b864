"""The errors that the project raises on purpose, and the checks that raise them."""

import difflib
import math
from collections.abc import Collection
from numbers import Integral, Real


class GGRError(Exception):
    """Something that the caller can put right. The message says where and how."""


class InputError(GGRError, ValueError):
    """A bad argument, file, rule or config."""


class WorkLimitError(GGRError, RuntimeError):
    """A computation passed its stated limit of work or output."""


def require_positive(name: str, value: float) -> None:
    if not (isinstance(value, Real) and 0 < value < math.inf):
        raise InputError(f"{name} must be a finite number above 0, not {value!r}")


def require_share(name: str, value: float, of_what: str) -> None:
    if not (isinstance(value, Real) and 0 <= value <= 1):
        raise InputError(f"{name} is a share of {of_what}, from 0 to 1, not {value!r}")


def require_count(name: str, value: int, least: int = 1, most: float = math.inf) -> None:
    if isinstance(value, bool) or not (isinstance(value, Integral) and least <= value <= most):
        allowed = f"at least {least}" if most == math.inf else f"from {least} to {most}"
        raise InputError(f"{name} must be a whole number, {allowed}, not {value!r}")


def require_choice(name: str, value: object, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise InputError(f"unknown {name} {value!r}; {suggest(str(value), choices)}")


def suggest(word: str, choices: Collection[str]) -> str:
    """The end of a message about a word that is not among the choices."""
    close = difflib.get_close_matches(word, list(choices), n=1)
    guess = f"did you mean {close[0]!r}? " if close else ""
    return f"{guess}choose from: {', '.join(choices)}"

"""The errors that the project raises on purpose, and the checks that raise them."""

import difflib
import logging
import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real

import numpy as np


class GGRError(Exception):
    """Something that the caller can put right. The message says where and how."""


class InputError(GGRError, ValueError):
    """A bad argument, file, rule or config."""


class WorkLimitError(GGRError, RuntimeError):
    """A computation passed its stated limit of work or output."""


def notify(message: str) -> None:
    """Say how an input was read, where another reading was possible or a part was left out."""
    logging.getLogger("ggr_gym").warning(message)


@contextmanager
def without_notes() -> Iterator[None]:
    logger = logging.getLogger("ggr_gym")
    was_disabled = logger.disabled
    logger.disabled = True
    try:
        yield
    finally:
        logger.disabled = was_disabled


def require_positive(name: str, value: float) -> None:
    if not (isinstance(value, Real) and 0 < value < math.inf):
        raise InputError(f"{name} must be a finite number above 0, not {value!r}")


def require_amount(name: str, value: float) -> None:
    if not (isinstance(value, Real) and 0 <= value < math.inf):
        raise InputError(f"{name} must be a finite number, 0 or more, not {value!r}")


def require_flag(name: str, value: object) -> None:
    if not isinstance(value, bool | np.bool_):
        raise InputError(f"{name} must be True or False, not {value!r}")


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


def nearest(word: str, choices: Collection[str]) -> list[str]:
    """The one choice that is most like the word, in any letter case, if any is."""
    spelled = {choice.lower(): choice for choice in choices}
    return [spelled[each] for each in difflib.get_close_matches(word.lower(), spelled, n=1)]


def suggest(word: str, choices: Collection[str]) -> str:
    """The end of a message about a word that is not among the choices."""
    guess = "".join(f"did you mean {near!r}? " for near in nearest(word, choices))
    return f"{guess}choose from: {', '.join(choices)}"

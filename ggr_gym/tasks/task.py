"""What tasks have in common."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from numbers import Integral, Real
from typing import Any, Literal, TypeVar

from ggr_gym.errors import InputError, suggest
from ggr_gym.rules.grammar import Grammar
from ggr_gym.text import Tokens
from ggr_gym.transduction import Transduction

Number = TypeVar("Number", int, float)
Split = Literal["train", "validation", "test"]
SPLITS: tuple[Split, ...] = ("train", "validation", "test")


@dataclass(frozen=True)
class Language:
    """Training pairs, held-out pairs, and the grammar that gave both their outputs."""

    train: Transduction
    test: Transduction
    grammar: Grammar | None
    """None if no grammar can give them."""

    @classmethod
    def derive(cls, grammar: Grammar, train: Iterable[Tokens], test: Iterable[Tokens]) -> Language:
        def label(inputs: list[Tokens]) -> Transduction:
            outputs = zip(inputs, grammar.apply(inputs), strict=True)
            return Transduction.from_pairs({i: o for i, o in outputs if o is not None})

        return cls(label(list(train)), label(list(test)), grammar)


def require_path(task: object, names: Collection[str], or_object: str) -> None:
    """For a task that is neither a built-in name nor an object: it must be a file."""
    if not isinstance(task, str | os.PathLike):
        raise InputError(f"a task is a name, a file or {or_object}, not {type(task).__name__}")
    if not os.path.exists(task):
        others = suggest(str(task), names)
        raise InputError(f"{task}: no such file or built-in task; check the path, or {others}")


def require_items(task: Sequence[object], kinds: type | tuple[type, ...], what: str) -> None:
    """For a task that is a list of problems."""
    if not task:
        raise InputError(f"the task is an empty list; give at least one {what}")
    for index, item in enumerate(task):
        if not isinstance(item, kinds):
            raise InputError(f"item {index} of the task is a {type(item).__name__}; give a {what}")


def choices(name: str, value: Number | Sequence[Number], least: float, most: float) -> list[Number]:
    """An argument that is one number, or several for each problem to draw from."""
    values = list(value) if isinstance(value, Sequence) else [value]
    kind = Integral if isinstance(least, int) else Real
    if not values or not all(isinstance(each, kind) and least <= each <= most for each in values):
        what = "a whole number" if kind is Integral else "a number"
        raise InputError(f"{name} must be {what} from {least} to {most}, or a list, not {value!r}")
    return values


def hashable(arguments: Mapping[str, Any]) -> dict[str, Any]:
    """A generator's arguments with tuples for a config's lists, so that its pool can be cached."""
    given = {key: tuple(v) if isinstance(v, list) else v for key, v in arguments.items()}
    for name, value in given.items():
        if not all(
            isinstance(v, Real) for v in (value if isinstance(value, Sequence) else [value])
        ):
            raise InputError(f"{name} must be a number or a list of numbers, not {value!r}")
    return given

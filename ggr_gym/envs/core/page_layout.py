"""The parts that a reference page is made of."""

from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

Columns = Mapping[int, tuple[str, str]]
"""The name and the meaning of each index of an array's last axis."""


class Action(NamedTuple):
    """A run of actions that differ only in what they apply to."""

    name: str
    size: int
    meaning: str


class Key(NamedTuple):
    meaning: str
    columns: Columns = MappingProxyType({})


class Layout(NamedTuple):
    """What depends on an environment's arguments. `keys` may hold some that it does not show."""

    about_actions: str
    actions: Sequence[Action]
    about_observation: str
    keys: Mapping[str, Key]


class Tables(NamedTuple):
    """The `TABLES` of a folder's page.py."""

    layout: Callable[[Any], Layout]
    metrics: Mapping[str, str]
    arguments: Mapping[str, str]
    rewards: Mapping[str, str] = MappingProxyType({})
    """What each id pays, by its level."""


ABOUT_INDICES = "Where an action has a range of indices, i counts from 0 within that range."
ABOUT_RANGES = (
    "With a range, such as `(4, 8)`, each problem draws its own size, and the spaces fit the "
    "largest."
)
LEGAL_COLUMN = "is_legal", "1 if the action is legal. The other hints of an illegal action are 0."


def numbered(*named: tuple[str, str]) -> Columns:
    return dict(enumerate(named))

"""What each text environment supplies. The episodes, the data sets and the rewards are shared."""

import random
import threading
import zlib
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.rng import ENDLESS, Size, size_range
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.envs.text.answers import final_answer
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.tasks.task import SPLITS, Split

Reward = Literal["exact", "graded"]
REWARDS = ("exact", "graded")
PARTIAL = 0.5
"""The most that `graded` gives for an answer that `exact` gives nothing for."""
_Puzzle = TypeVar("_Puzzle")


class Verdict(NamedTuple):
    score: float
    """The exact reward."""
    train_accuracy: float
    problems: list[str]
    """What is wrong with the answer, by the prompt alone."""
    partial: float = 0.0
    """How much of the solution it has, from 0 to 1."""

    def reward(self, kind: Reward) -> float:
        if kind == "exact":
            return self.score
        return self.score + (1 - self.score) * PARTIAL * self.partial


Level = str | Sequence[str] | None
"""One level, or several that take turns. None stands for the usual ones."""
Sizes = Mapping[str, Size]


class Game(ABC, Generic[_Puzzle]):
    noun: str
    """What an answer is called."""
    answer_line: str
    """A regular expression for the start of an answer's line."""
    levels: Mapping[str, Sizes]
    """From the easiest to the hardest, each with the sizes that it sets."""
    usual_levels: tuple[str, ...]
    """Those that take turns."""
    plain_level: str
    """The one that sizes change, if no level is named."""
    limits: Mapping[str, tuple[int, int]]
    """Of each size."""

    def puzzle(self, index: int, split: Split, level: Level, sizes: Sizes | None = None) -> _Puzzle:
        """Its `level` is an attribute. A size that is a range is drawn for each problem."""
        require_count("index", index, 0)
        require_choice("split", split, SPLITS)
        names = self.turns(level, sizes or {})
        name = names[index % len(names)]
        ranges = {**self.levels[name], **(sizes or {})}
        drawn = {key: drawn_size(key, size, index) for key, size in ranges.items()}
        return self.draw(index, split, name, drawn)

    def turns(self, level: Level, sizes: Sizes) -> Sequence[str]:
        """The levels that take turns. Raises InputError for an unknown level or a wrong size."""
        for key, size in sizes.items():
            require_choice("size", key, self.limits)
            size_range(key, size, *self.limits[key])
        if level is None:
            return (self.plain_level,) if sizes else self.usual_levels
        names: Any = level if isinstance(level, list | tuple) else [level]
        if not names:
            raise InputError("level is an empty list; name at least one, or leave it out")
        for name in names:
            require_choice("level", name, self.levels)
        return tuple(names)

    def verdict(self, text: str, puzzle: _Puzzle, reward: Reward) -> Verdict:
        """For any text."""
        return self.judge(self.answer_in(text), puzzle, reward)

    def answer_in(self, text: str) -> str:
        return final_answer(text, self.answer_line)

    def expert(self, puzzle: _Puzzle) -> str:
        return f"```\n{self.solution(puzzle)}\n```"

    @abstractmethod
    def draw(self, index: int, split: Split, level: str, sizes: dict[str, int]) -> _Puzzle:
        """Sizes that are left out follow from the others."""

    @abstractmethod
    def prompt(self, puzzle: _Puzzle) -> str: ...

    @abstractmethod
    def solution(self, puzzle: _Puzzle) -> str: ...

    @abstractmethod
    def judge(self, answer: str, puzzle: _Puzzle, reward: Reward) -> Verdict: ...


class Laboratory(Game[_Puzzle]):
    """A game whose hidden answer maps inputs to outputs, so a player can ask for more pairs."""

    @abstractmethod
    def with_few_pairs(self, puzzle: _Puzzle, count: int | None) -> _Puzzle: ...

    @abstractmethod
    def inputs(self, puzzle: _Puzzle) -> str:
        """A sentence that says what an input is made of."""

    @abstractmethod
    def ask(self, puzzle: _Puzzle, query: str) -> tuple[_Puzzle, str]:
        """The puzzle with this pair shown and no longer held out, and the line that reports it."""


def drawn_size(name: str, size: Size, index: int) -> int:
    return random.Random(f"{name} {index}").randint(*size_range(name, size, 0, ENDLESS))


def started(env_id: str, index: int, **arguments: Any) -> Any:
    """A batch of one, on a problem of an endless generator. Read it before the next call."""
    batch = _batch(env_id, threading.get_ident(), **arguments)
    problem = index if index < ENDLESS else zlib.crc32(str(index).encode()) % ENDLESS
    batch.start(np.array([0]), np.array([problem]))
    return batch


@cache
def _batch(env_id: str, thread: int, **arguments: Any) -> Dynamics:
    return make_dynamics(env_id, 1, **arguments)

"""What each text environment supplies. The episodes, the data sets and the rewards are shared."""

import threading
import zlib
from abc import ABC, abstractmethod
from functools import cache
from typing import Any, Generic, Literal, NamedTuple, TypeVar

import numpy as np

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.rng import ENDLESS
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.envs.text.answers import final_answer
from ggr_gym.errors import require_choice, require_count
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


class Game(ABC, Generic[_Puzzle]):
    noun: str
    """What an answer is called."""
    answer_line: str
    """A regular expression for the start of an answer's line."""
    levels: tuple[str, ...]
    """From the easiest to the hardest."""
    usual_levels: tuple[str, ...]
    """Those that take turns."""

    def puzzle(self, index: int, split: Split, level: str | None) -> _Puzzle:
        """Its `level` is an attribute."""
        require_count("index", index, 0)
        require_choice("split", split, SPLITS)
        level = self.usual_levels[index % len(self.usual_levels)] if level is None else level
        require_choice("level", level, self.levels)
        return self.draw(index, split, level)

    def verdict(self, text: str, puzzle: _Puzzle, reward: Reward) -> Verdict:
        """For any text."""
        return self.judge(self.answer_in(text), puzzle, reward)

    def answer_in(self, text: str) -> str:
        return final_answer(text, self.answer_line)

    def expert(self, puzzle: _Puzzle) -> str:
        return f"```\n{self.solution(puzzle)}\n```"

    @abstractmethod
    def draw(self, index: int, split: Split, level: str) -> _Puzzle: ...

    @abstractmethod
    def prompt(self, puzzle: _Puzzle) -> str: ...

    @abstractmethod
    def solution(self, puzzle: _Puzzle) -> str: ...

    @abstractmethod
    def judge(self, answer: str, puzzle: _Puzzle, reward: Reward) -> Verdict: ...


def started(env_id: str, index: int, **arguments: Any) -> Any:
    """A batch of one, on a problem of an endless generator. Read it before the next call."""
    batch = _batch(env_id, threading.get_ident(), **arguments)
    problem = index if index < ENDLESS else zlib.crc32(str(index).encode()) % ENDLESS
    batch.start(np.array([0]), np.array([problem]))
    return batch


@cache
def _batch(env_id: str, thread: int, **arguments: Any) -> Dynamics:
    return make_dynamics(env_id, 1, **arguments)

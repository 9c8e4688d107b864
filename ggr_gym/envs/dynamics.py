"""What each environment implements: its rules, once, over a batch of episodes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium import spaces

from ggr_gym.compiled import Array
from ggr_gym.envs.drawing import draw_text

Observation = dict[str, Array]
Seen = Mapping[str, Array]


class Dynamics(ABC):
    """A batch of episodes, one in each row of the arrays below, which are updated in place.

    An episode depends only on its problem and its actions, and always ends by itself. A row whose
    episode has ended ignores its actions until it is started again.
    """

    observation: Observation
    mask: Array
    reward: Array
    done: Array
    grouped_by: str | None = None
    """The metric, if any, for each of whose values success should be reported apart."""

    def __init__(
        self, size: int, problem_count: int, boxes: dict[str, spaces.Box], actions: int
    ) -> None:
        self.size = size
        self.problem_count = problem_count
        self.observation_space = spaces.Dict(dict(boxes))
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(actions)
        self.observation = {k: np.zeros((size, *b.shape), b.dtype) for k, b in boxes.items()}
        self.mask = np.ones((size, actions), dtype=np.int8)
        self.reward = np.zeros(size, dtype=np.float64)
        self.done = np.ones(size, dtype=np.bool_)
        self.played: list[list[int]] = []
        """The actions of each episode of the last `play`."""

    @property
    @abstractmethod
    def metrics(self) -> dict[str, Array]:
        """Figures about ended episodes, `is_success` among them."""

    @abstractmethod
    def start(self, rows: Array, problems: Array) -> None:
        """Begin an episode in each of these rows. Both arrays are int64."""

    @abstractmethod
    def step(self, actions: Array) -> None:
        """Take an int64 action in every row."""

    @abstractmethod
    def describe(self, row: int, action: int) -> str:
        """What a legal action would do, for a person."""

    @abstractmethod
    def show(self, row: int) -> str:
        """The episode so far, as text."""

    def draw(self, row: int) -> Array:
        """The episode so far, as an RGB picture."""
        return draw_text(self.show(row))

    def play(self, problems: Sequence[int] | Array, actor: "Actor") -> Array:
        """Play a problem in each of the first rows to its end. Returns each one's total reward."""
        count = len(problems)
        self.done[:] = True
        self.start(np.arange(count), np.asarray(problems, dtype=np.int64))
        total, self.played = np.zeros(self.size), [[] for _ in range(count)]
        while not self.done.all():
            rows = np.flatnonzero(~self.done)
            actions = np.zeros(self.size, dtype=np.int64)
            actions[rows] = actor(_Rows(self.observation, rows), self.mask[rows])
            for row, action in zip(rows.tolist(), actions[rows].tolist(), strict=True):
                self.played[row].append(action)
            self.step(actions)
            total += self.reward
        return total[:count]

    def replay(self, problems: Sequence[int] | Array, plans: Sequence[Sequence[int]]) -> Array:
        """Like `play`, with each episode's actions given in advance. Too few forfeit it."""
        remaining = [iter(plan) for plan in plans]

        def follow(observation: Seen, mask: Array) -> Array:
            return np.array([next(remaining[row], -1) for row in np.flatnonzero(~self.done)])

        return self.play(problems, follow)


class _Rows(Seen):
    """Some rows of a batch's observation. An array is copied only if it is read."""

    def __init__(self, observation: Observation, rows: Array) -> None:
        self._observation, self._rows = observation, rows

    def __getitem__(self, key: str) -> Array:
        return np.asarray(self._observation[key][self._rows])

    def __iter__(self) -> Iterator[str]:
        return iter(self._observation)

    def __len__(self) -> int:
        return len(self._observation)


Actor = Callable[[Seen, Array], Array]
"""Chooses an action for each row of a batch, from its observations and its masks."""

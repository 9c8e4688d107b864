"""An environment of your own, in one class and one call. With this folder on the Python path:

    ggr train rule-search-medium-reward --set env=own_environment:Sorting-v0 --steps 100000
    ggr evaluate --env own_environment:Sorting-v0 --agent random --search 200
    ggr record own_environment:Sorting-v0 sorting/expert-v0

A suite file enters it in the benchmark: `tasks: {sorting: {env: "own_environment:Sorting-v0"}}`.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

import ggr_gym

Array = NDArray[Any]
SPLITS = ["train", "validation", "test"]
PROBLEMS = 2**31


class Sorting(ggr_gym.Dynamics):
    """Sort a row of cards. Action i swaps the cards at i and i + 1.

    There are as many swaps as the shuffle needs. A swap earns 1 if it puts its two cards in order,
    and −1 otherwise. The score is 1 if the row ends up sorted.
    """

    def __init__(self, size: int, split: str = "train", cards: int = 5) -> None:
        boxes: dict[str, Box] = {"cards": Box(0, cards - 1, (cards,), np.int64)}
        super().__init__(size, PROBLEMS, boxes, actions=cards - 1)
        self._split = SPLITS.index(split)
        self._cards = self.observation["cards"]
        self._swaps_left = np.zeros(size, np.int64)

    @property
    def metrics(self) -> dict[str, Array]:
        is_sorted = np.asarray((np.diff(self._cards) > 0).all(axis=1))
        return {"is_success": is_sorted, "score": is_sorted.astype(float)}

    def start(self, rows: Array, problems: Array) -> None:
        for row, problem in zip(rows, problems, strict=True):
            rng = np.random.default_rng([self._split, problem])
            cards = rng.permutation(self._cards.shape[1])
            if (np.diff(cards) > 0).all():
                cards = cards[::-1]
            self._cards[row] = cards
            self._swaps_left[row] = np.triu(cards[:, None] > cards).sum()
        self.done[rows] = False

    def step(self, actions: Array) -> None:
        rows = np.flatnonzero(~self.done)
        places = actions[rows].clip(0, self.mask.shape[1] - 1)
        left, right = self._cards[rows, places], self._cards[rows, places + 1]
        self._cards[rows, places], self._cards[rows, places + 1] = right, left
        self.reward[:] = 0
        self.reward[rows] = np.sign(left - right)
        self._swaps_left[rows] -= 1
        self.done[rows] = self._swaps_left[rows] == 0

    # The rest is optional. These two give it an expert, snapshots and searches.

    def expert_actions(self) -> Array:
        return first_descent(self.observation, self.mask)

    def episode_arrays(self) -> list[Array]:
        return [self._swaps_left]

    def describe(self, row: int, action: int) -> str:
        return f"swap {self._cards[row, action]} and {self._cards[row, action + 1]}"


def first_descent(observation: Mapping[str, Array], mask: Array) -> Array:
    """A baseline: swap the first two neighbours that are out of order."""
    return np.asarray((np.diff(observation["cards"]) < 0).argmax(axis=1))


ggr_gym.register("Sorting-v0", Sorting, searchable=True, scripted=first_descent)

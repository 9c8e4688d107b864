"""Steps of a batch in which some rows wait, told as Stable-Baselines3's callbacks expect them.

A callback takes each call for one step of every row. So it is called once for each `rows` live
steps, with the rewards since the last call, and with each row's earliest unreported episode.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np

from ggr_agents.training.tries import Tries
from ggr_gym.arrays import Array

Info = dict[str, Any]
Step = tuple[Array, Array, list[Info]]
"""Rewards, dones and infos."""


class StepLog:
    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._live_steps = 0
        self._rewards = np.zeros(rows)
        self._ended: dict[int, deque[Info]] = {}
        self._whole: deque[Step] = deque()

    def note(self, tries: Tries, live: Array) -> None:
        """These rows have just stepped."""
        self._rewards[live] += tries.dynamics.reward[live]
        self._note_ends(tries, live[tries.dynamics.done[live]])
        self._live_steps += len(live)
        if self._live_steps >= self._rows:
            self._live_steps -= self._rows
            self._whole.append(self._next_step())

    def whole_steps(self) -> Iterator[Step]:
        while self._whole:
            yield self._whole.popleft()

    def _note_ends(self, tries: Tries, rows: Array) -> None:
        columns = {name: values[rows].tolist() for name, values in tries.dynamics.metrics.items()}
        for index, row in enumerate(rows.tolist()):
            info: Info = {"episode": {"r": tries.totals.item(row), "l": tries.lengths.item(row)}}
            if not tries.episodes.truncated[row]:
                info.update((name, values[index]) for name, values in columns.items())
            self._ended.setdefault(row, deque()).append(info)

    def _next_step(self) -> Step:
        dones = np.zeros(self._rows, np.bool_)
        dones[list(self._ended)] = True
        infos: list[Info] = [{} for _ in range(self._rows)]
        for row, waiting in self._ended.items():
            infos[row] = waiting.popleft()
        self._ended = {row: waiting for row, waiting in self._ended.items() if waiting}
        rewards = self._rewards
        self._rewards = np.zeros(self._rows)
        return rewards, dones, infos

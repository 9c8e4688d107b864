"""Steps of a batch in which some rows wait, told as Stable-Baselines3's callbacks expect them.

A callback takes each call for one step of every row. So it is called once for each `rows` live
steps, with the rewards since the last call, and with each row's earliest unreported episode.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any, Protocol

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.episodes import Episodes

Info = dict[str, Any]
Step = tuple[Array, Array, list[Info]]
"""Rewards, dones and infos."""


class Playing(Protocol):
    """A batch at play, with the reward and the steps of each row's episode so far."""

    episodes: Episodes
    dynamics: Dynamics
    totals: Array
    lengths: Array


class StepLog:
    def __init__(self, rows: int) -> None:
        self._rows = rows
        self._live_steps = 0
        self._rewards = np.zeros(rows)
        self._ended: dict[int, deque[Info]] = {}
        self._whole: deque[Step] = deque()

    def note(self, play: Playing, live: Array) -> None:
        """These rows have just stepped."""
        self._rewards[live] += play.dynamics.reward[live]
        self._note_ends(play, live[play.dynamics.done[live]])
        self._live_steps += len(live)
        if self._live_steps >= self._rows:
            self._live_steps -= self._rows
            self._whole.append(self._next_step())

    def whole_steps(self) -> Iterator[Step]:
        while self._whole:
            yield self._whole.popleft()

    def _note_ends(self, play: Playing, rows: Array) -> None:
        if not len(rows):
            return
        metrics = play.dynamics.metrics
        figures = zip(*(values[rows].tolist() for values in metrics.values()), strict=True)
        totals = play.totals[rows].tolist()
        lengths = play.lengths[rows].tolist()
        are_cut = play.episodes.truncated[rows].tolist()
        ended = zip(rows.tolist(), figures, totals, lengths, are_cut, strict=True)
        for row, own_figures, total, length, is_cut in ended:
            info: Info = {} if is_cut else dict(zip(metrics, own_figures, strict=True))
            info["episode"] = {"r": total, "l": length}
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

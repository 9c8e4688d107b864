"""Searches that improve on any script, from rewards alone.

Both take the best episode so far, change one of its actions, and let the script finish. That is
limited discrepancy search, which moves on whenever it finds better.
"""

import math
import random

import numpy as np

from ggr_agents.acting.agent import Agent, row_by_row
from ggr_agents.acting.planning import Position, Simulator
from ggr_gym.compilation.kernels import Array
from ggr_gym.envs.dynamics import Actor, Observation

Path = tuple[int, ...]


class _Deviating(Agent):
    def __init__(self, script: Actor, seed: int) -> None:
        super().__init__(script)
        self._script = script
        self._rng = random.Random(seed)
        self._forget()

    def _forget(self) -> None:
        self._best: Path = ()
        self._highest = -math.inf
        self._untried: dict[Path, list[int]] = {}

    def _follow(self, path: Path, observation: Observation, mask: Array) -> int:
        """The script's action after `path`. The other legal ones are noted for later."""
        batch = {key: array[None] for key, array in observation.items()}
        action = int(self._script(batch, mask[None])[0])
        self._untried[path] = [each for each in np.flatnonzero(mask).tolist() if each != action]
        return action

    def _deviation(self) -> Path:
        """A start of the best episode, and then an untried action. It is empty if none is left."""
        starts = (self._best[:length] for length in range(len(self._best)))
        if not (open_starts := [start for start in starts if self._untried.get(start)]):
            return ()
        untried = self._untried[start := self._rng.choice(open_starts)]
        return (*start, untried.pop(self._rng.randrange(len(untried))))

    def _note(self, path: Path, reward: float) -> None:
        if reward > self._highest:
            self._best = path
            self._highest = reward


class Retrying(_Deviating):
    """Plays each try from the start, and learns its total reward at the end."""

    remembers = True

    def __init__(self, script: Actor, seed: int) -> None:
        super().__init__(script, seed)
        self.act = self.explore = row_by_row(self._choose)

    def start_episode(self, attempt: int) -> None:
        if not attempt:
            self._forget()
        self._path: Path = ()
        self._planned = self._deviation()

    def _choose(self, observation: Observation, mask: Array) -> int:
        if len(self._path) < len(self._planned):
            self._path = self._planned[: len(self._path) + 1]
        else:
            self._path += (self._follow(self._path, observation, mask),)
        return self._path[-1]

    def end_episode(self, reward: float) -> None:
        self._note(self._path, reward)


class TreeSearch(_Deviating):
    """Starts each try from a snapshot, so that it pays only for the steps that are new."""

    plans = True

    def plan(self, simulator: Simulator) -> Path | None:
        self._forget()
        states: dict[Path, Position] = {}
        while simulator.steps_left:
            if not simulator.done:
                states[simulator.actions] = simulator.get_state()
                simulator.step(self._follow(simulator.actions, *simulator.observe()))
            if simulator.done:
                self._note(simulator.actions, simulator.total)
                if not (simulator.steps_left and (path := self._deviation())):
                    break
                simulator.set_state(states[path[:-1]])
                simulator.step(path[-1])
        return self._best or None

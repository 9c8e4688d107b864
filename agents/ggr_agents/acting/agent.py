"""The one protocol that the product plays every agent through, and the adapters to it."""

import copy
import operator
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType
from typing import Any

import numpy as np

from ggr_agents.acting.planning import Simulator
from ggr_agents.planning import BatchSimulator, Scoring
from ggr_agents.planning.search import search
from ggr_agents.solvers.solver import Solving
from ggr_agents.usage import Usage, usage
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Dynamics, Observation, ObservationBatch
from ggr_gym.errors import InputError


class Agent:
    """It chooses from observations and masks, for a batch of episodes at a time."""

    remembers = False
    """If so, it is given one episode at a time, and hears of each one's start and end."""
    plans = False
    """Whether it searches with `plan`, and not by playing again."""
    plans_batches = False
    """Whether it searches with `plan_batch`."""
    fills_its_seconds = False
    """Whether that is the built-in beam, which can be widened for as long as a task allows."""
    solving: Solving | None = None
    """Its search, if that is a compiled solver. It then takes the place of the built-in beam."""
    only_solves = False
    """Whether `act` runs that solver too, so that it has no episode without a search."""
    policy: Any = None
    """The project's network, if it is one."""
    judged = 0
    """The solutions that a solver judged while it trained."""
    settings: Mapping[str, Any] = MappingProxyType({})
    seed = 0
    """Of the noise in the built-in beam."""

    def __init__(self, act: Actor, explore: Actor | None = None) -> None:
        self.act = act
        self.explore = explore or act
        """Plays the episodes of a search after the first."""

    def play(self, dynamics: Dynamics, problems: Array) -> Array:
        """Play a problem in each of the first rows, and return their total rewards."""
        return dynamics.play(problems, self.act)

    def start_episode(self, attempt: int) -> None:
        """Attempt 0 is a new problem's."""

    def end_episode(self, reward: float) -> None:
        pass

    def plan(self, simulator: Simulator) -> Sequence[int] | None:
        """The actions of one whole episode, if it finds any."""
        return None

    def plan_batch(self, simulator: BatchSimulator) -> Sequence[Sequence[int] | None]:
        """The same for each problem. By default the agent guides the built-in beam."""
        return search(simulator, self.act, np.random.default_rng(self.seed))

    def usage(self) -> Usage:
        """What its process has used so far of the project's searches and weights."""
        return replace(copy.deepcopy(usage), cpu_seconds=time.process_time())


class Privileged(Agent):
    """An expert or a classical method, which reads the batch and not only its observation."""

    def __init__(self, name: str, play: Callable[[Dynamics, Array], Array]) -> None:
        def refuse(observation: ObservationBatch, mask: Array) -> Array:
            raise InputError(f"{name} reads more than the observation; use scripted or policy")

        super().__init__(refuse)
        self._play = play

    def play(self, dynamics: Dynamics, problems: Array) -> Array:
        return self._play(dynamics, problems)


class Adapted(Agent):
    """What a user's factory returns: a function, or an object as in docs/extending.md."""

    def __init__(self, made: Any, name: str) -> None:
        act: Actor
        keeps_state = hasattr(made, "start_episode")
        if isinstance(made, Scoring):
            act = made
        elif hasattr(made, "act_batch") and not (keeps_state and callable(made)):
            act = made.act_batch
        elif callable(made):
            act = row_by_row(made)
        else:
            raise InputError(f"{name} returned {made!r}; return a function act(observation, mask)")
        super().__init__(act, row_by_row(made.explore) if hasattr(made, "explore") else None)
        self.remembers = keeps_state or hasattr(made, "end_episode")
        self.plans = hasattr(made, "plan")
        self.plans_batches = isinstance(made, Scoring) or hasattr(made, "plan_batch")
        self.settings = {"factory": name}
        for method in ("start_episode", "end_episode", "plan", "plan_batch"):
            if hasattr(made, method):
                setattr(self, method, getattr(made, method))


def row_by_row(act: Callable[[Observation, Array], int]) -> Actor:
    def act_on_batch(observation: ObservationBatch, mask: Array) -> Array:
        arrays = dict(observation)
        rows = ({key: array[row] for key, array in arrays.items()} for row in range(len(mask)))
        return np.array([operator.index(action) for action in map(act, rows, mask)], np.int64)

    return act_on_batch

"""What a planner may touch: one problem, its snapshots, and a budget of steps."""

import secrets
from typing import Any, NamedTuple

import numpy as np

from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics, Observation
from ggr_gym.envs.core.snapshots import is_intact, restore, sealed_row
from ggr_gym.errors import InputError


class Position(NamedTuple):
    actions: tuple[int, ...]
    total: float
    saved: tuple[Any, ...]


class Simulator:
    """One test problem, from its start. It shows rewards, but no score and nothing hidden.

    Attributes:
        steps_left: The steps that may still be simulated. One more fails the job.
        actions: The actions that led to the present state.
        total: Their summed reward.

    Raises:
        InputError: For a step after the episode's end or past the budget, and for another
            simulator's snapshot.
    """

    def __init__(self, dynamics: Dynamics, problem: int, steps: int) -> None:
        self._dynamics = dynamics
        self._problem = int(problem)
        self._name = secrets.token_hex(8)  # so that no other simulator's snapshot passes for ours
        self.steps_left = steps
        self.actions: tuple[int, ...] = ()
        self.total = 0.0
        dynamics.start(np.array([0]), np.array([problem]))

    @property
    def done(self) -> bool:
        """Whether the episode has ended."""
        return bool(self._dynamics.done[0])

    def observe(self) -> tuple[Observation, Array]:
        """The observation and the mask, as `act` gets them."""
        dynamics = self._dynamics
        return dynamics.observe(dynamics.observation, 0), dynamics.mask[0].copy()

    @counts_as_search
    def step(self, action: int) -> float:
        """Take an action, and return its reward."""
        if self.done:
            raise InputError("the simulated episode has ended; go back with set_state")
        if not self.steps_left:
            raise InputError("the planner has used its steps; stop when steps_left is 0")
        self._dynamics.advance(np.array([action], np.int64))
        reward = float(self._dynamics.reward[0])
        self.steps_left -= 1
        self.actions = (*self.actions, int(action))
        self.total += reward
        return reward

    def get_state(self) -> Position:
        """A snapshot. It costs no step."""
        saved = sealed_row(self._dynamics, 0, self._problem, self._name)
        return Position(self.actions, self.total, saved)

    def set_state(self, state: Position) -> None:
        """Go back to a snapshot of this problem."""
        saved = getattr(state, "saved", None)
        if not is_intact(self._dynamics, self._problem, self._name, saved):
            raise InputError("that is no snapshot of this simulator; take one with get_state")
        self.actions = state.actions
        self.total = state.total
        restore(self._dynamics, 0, self._problem, state.saved)

"""What a batched search may touch: some rows for each problem, and a budget of steps."""

import numpy as np

from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics, Observation
from ggr_gym.envs.core.episodes import checked_rows, distinct, whole_actions
from ggr_gym.envs.registry import environment
from ggr_gym.errors import InputError


def is_searchable(env_id: str, dynamics: Dynamics) -> bool:
    return environment(env_id).searchable and not dynamics.reveals


def require_searchable(env_id: str, dynamics: Dynamics) -> None:
    """Refuse a batch of this id in which trying an action would be cheating.

    Raises:
        InputError: If a step or a reward tells something that the observation hides.
    """
    if not is_searchable(env_id, dynamics):
        reason = f"since {dynamics.reveals}" if dynamics.reveals else "by its record"
        raise InputError(f"{env_id} may not be searched, {reason}; drop the search")


class BatchSimulator:
    """Rows in which to try actions. It shows rewards, but no score and nothing hidden.

    Problem p has the `width` rows from p · `width` on. Every method raises an `InputError` for a
    row that does not exist, or that has not been started or copied onto.

    Attributes:
        width: The rows of each problem.
        steps_left: The steps that may still be simulated, by problem.
    """

    def __init__(self, dynamics: Dynamics, problems: Array, width: int, steps: int) -> None:
        self._dynamics = dynamics
        self._problems = dynamics.checked_problems(problems)
        self._is_ready = np.zeros(len(problems) * width, np.bool_)
        self.width = width
        self.steps_left = np.full(len(problems), steps)
        dynamics.done[:] = True

    def start(self, rows: Array) -> None:
        """Put each of these rows at the start of its problem. It costs no step."""
        rows = distinct(checked_rows(rows, len(self._is_ready)))
        self._dynamics.start(rows, self._problems[rows // self.width])
        self._is_ready[rows] = True

    def observe(self, rows: Array, keys: list[str] | None = None) -> tuple[Observation, Array]:
        """The observations of these rows, or only some of their keys, and their masks."""
        rows = self._ready(rows)
        dynamics = self._dynamics
        shown = [key for key in dynamics.observation if not keys or key in keys]
        return dynamics.observe(shown, rows), dynamics.mask[rows]

    def outcomes(self, rows: Array) -> Array:
        """A number for each row and action. Equal ones of a problem lead to the same state."""
        return self._dynamics.outcomes(self._ready(rows))

    def copy_rows(self, sources: Array, targets: Array) -> None:
        """Make each target what its source is now, within one problem. It costs no step."""
        sources = self._ready(sources)
        targets = distinct(checked_rows(targets, len(self._is_ready)))
        if not np.array_equal(sources // self.width, targets // self.width):
            raise InputError("give each target one source, among the rows of its own problem")
        self._dynamics.copy_rows(sources, targets)
        self._is_ready[targets] = True

    @counts_as_search
    def step(self, rows: Array, actions: Array) -> tuple[Array, Array]:
        """Take an action in each of these rows. Returns their rewards, and which have ended.

        Raises:
            InputError: If a row has ended already, or its problem has no step left.
        """
        rows = distinct(self._ready(rows))
        actions = whole_actions(actions, len(rows))
        dynamics = self._dynamics
        if dynamics.done[rows].any():
            raise InputError("a simulated episode has ended; start its row again, or copy onto it")
        left = self.steps_left - np.bincount(rows // self.width, minlength=len(self.steps_left))
        if left.min() < 0:
            raise InputError("the search has used its steps; stop when steps_left is 0")
        self.steps_left = left
        chosen = np.zeros(dynamics.size, np.int64)
        chosen[rows] = actions
        with dynamics.paused(np.setdiff1d(np.flatnonzero(~dynamics.done), rows, True)):
            dynamics.advance(chosen)
        return dynamics.reward[rows], dynamics.done[rows]

    def _ready(self, rows: Array) -> Array:
        rows = checked_rows(rows, len(self._is_ready))
        if not self._is_ready[rows].all():
            raise InputError("a row holds no episode yet; start it, or copy onto it")
        return rows

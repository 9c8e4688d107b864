"""One row of a batch, with the methods and attributes of a single environment."""

from typing import Any

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.core.snapshots import Snapshot


class Row:
    """What a row does not have itself is looked up in its batch."""

    def __init__(self, batch: Any, row: int) -> None:
        self._batch = batch
        self._row = row
        self._episodes = batch.episodes
        self._generator: np.random.Generator | None = None
        self.observation_space = batch.single_observation_space
        self.action_space = batch.single_action_space

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):  # as while unpickling, before there is a batch
            raise AttributeError(name)
        return getattr(self._batch, name)

    @property
    def np_random(self) -> np.random.Generator:
        """Assigning a generator fixes the problems of this row's later resets."""
        return self._generator or self._batch.np_random

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._generator = generator
        self._episodes.reseed(generator, slice(self._row, self._row + 1))

    def get_wrapper_attr(self, name: str) -> Any:
        return getattr(self, name)

    def has_wrapper_attr(self, name: str) -> bool:
        return hasattr(self, name)

    def set_wrapper_attr(self, name: str, value: Any) -> None:
        setattr(self, name, value)

    def flag(self) -> Array:
        """A `reset_mask` for this row alone."""
        return np.asarray(np.arange(self._batch.num_envs) == self._row)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        seeds = [seed] * self._batch.num_envs
        self._batch.reset(seed=seeds, options={**(options or {}), "reset_mask": self.flag()})
        mask = self._batch.dynamics.mask[self._row].copy()
        problem = self._episodes.problems.item(self._row)
        return self._episodes.observe(self._row), {"action_mask": mask, "problem": problem}

    def action_masks(self) -> Array:
        return np.array(self._batch.dynamics.mask[self._row], np.bool_)

    def expert_action(self) -> int:
        return int(self._batch.expert_action()[self._row])

    def render(self) -> Any:
        return self._batch.render_row(self._row)

    def get_state(self) -> Snapshot:
        return self._episodes.get_state(self._row)  # type: ignore[no-any-return]

    def set_state(self, state: Snapshot) -> None:
        self._episodes.set_state(self._row, state)

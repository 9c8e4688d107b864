"""Any environment's batch, seen as a Stable-Baselines3 `VecEnv`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from stable_baselines3.common.vec_env.base_vec_env import (
    VecEnv,
    VecEnvIndices,
    VecEnvObs,
    VecEnvStepReturn,
)

from ggr_gym.compiled import Array
from ggr_gym.envs.views import BatchEnv
from ggr_gym.errors import InputError


class SB3VecEnv(VecEnv):
    """Takes what `gym.make_vec` gives, and steps all its episodes in one compiled call."""

    render_mode = None

    def __init__(self, envs: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(envs, BatchEnv):
            raise InputError("SB3VecEnv takes gym.make_vec(id, n) of a ggr-gym id, with no wrapper")
        self.dynamics, self._episodes = envs.dynamics, envs.episodes
        self._seed: int | None = None
        super().__init__(envs.num_envs, self.dynamics.observation_space, self.dynamics.action_space)

    def keep_only(self, keys: Sequence[str]) -> None:
        """Leave the other keys out of every observation. Call it before making a model."""
        self._episodes.keys = list(keys)
        spaces = self.dynamics.observation_space
        self.observation_space = gymnasium.spaces.Dict({key: spaces[key] for key in keys})

    def seed(self, seed: int | None = None) -> Sequence[int | None]:
        self._seed = seed
        return [seed] * self.num_envs

    def reset(self) -> VecEnvObs:
        chosen = (
            {"problem": [each["problem"] for each in self._options]} if self._options[0] else {}
        )
        self._episodes.reset(self._seed, chosen)
        self._seed = None
        self._reset_options()
        return self._episodes.observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        reward, done, ended = self._episodes.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for index, row in enumerate(ended.rows):
            infos[row] = {
                "terminal_observation": {k: v[index] for k, v in ended.observation.items()},
                "TimeLimit.truncated": False,
                **{name: values[index].item() for name, values in ended.metrics.items()},
            }
        return self._episodes.observe(), reward.astype(np.float32), done, infos

    def action_masks(self) -> Array:
        return self.dynamics.mask.astype(np.bool_)

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        """Call a method that answers for the whole batch, and return the rows asked for."""
        answers = getattr(self, method_name)(*args, **kwargs)
        return [answers[row] for row in self._get_indices(indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self, attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""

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

from ggr_gym.arrays import Array
from ggr_gym.envs.core.episodes import Seeds
from ggr_gym.envs.views import BatchEnv, Info
from ggr_gym.errors import InputError

_CUT = "TimeLimit.truncated"


class SB3VecEnv(VecEnv):
    """Takes what `gym.make_vec` gives, and steps all its episodes in one compiled call.

    Raises:
        InputError: If the batch is wrapped, or is not of ggr-gym.
    """

    def __init__(self, envs: gymnasium.vector.VectorEnv[Any, Any, Any]) -> None:
        if not isinstance(envs, BatchEnv):
            raise InputError("SB3VecEnv takes gym.make_vec(id, n) of a ggr-gym id, with no wrapper")
        self.batch = envs
        self.dynamics = envs.dynamics
        self._episodes = envs.episodes
        self._rows = envs.rows
        self._seed: Seeds = None
        self.render_mode = envs.render_mode
        super().__init__(envs.num_envs, self.dynamics.observation_space, self.dynamics.action_space)
        self.metadata = {key: envs.metadata[key] for key in ("render_modes", "render_fps")}

    def keep_only(self, keys: Sequence[str]) -> None:
        """Leave the other keys out of every observation. Call it before making a model."""
        self._episodes.keys = list(keys)
        spaces = self.dynamics.observation_space
        self.observation_space = gymnasium.spaces.Dict({key: spaces[key] for key in keys})
        self.set_attr("observation_space", self.observation_space)

    def seed(self, seed: Seeds = None) -> Sequence[int | None]:
        """For the next reset: one seed for the batch, or a list with one for each row."""
        self._seed = seed
        return list(seed) if isinstance(seed, Sequence) else [seed] * self.num_envs

    def reset(self) -> VecEnvObs:
        if any(self._options):
            for row, options in zip(self._rows, self._options, strict=True):
                self._episodes.reset(self._seed, {**options, "reset_mask": row.flag()})
        else:
            self._episodes.reset(self._seed)
        self._seed = None
        self._reset_options()
        self.reset_infos = self._infos()
        for info in self.reset_infos:
            del info[_CUT]  # which only a step has
        return self._episodes.observe()

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        reward, done, ended = self._episodes.step(self._actions)
        infos = self._infos()
        rows = ended.rows.tolist()
        names = "action_mask", "problem", _CUT, "terminal_observation"
        is_cut = ended.is_truncated & ~done[ended.rows]
        columns = ended.mask, ended.problems.tolist(), is_cut.tolist(), ended.observations()
        metrics = zip(*(values.tolist() for values in ended.metrics.values()), strict=True)
        for row, last, figures in zip(rows, zip(*columns, strict=True), metrics, strict=True):
            self.reset_infos[row] = infos[row]
            del self.reset_infos[row][_CUT]
            infos[row] = dict(zip(names, last, strict=True))
            if not infos[row][_CUT]:
                infos[row].update(zip(ended.metrics, figures, strict=True))
        ends = done | self._episodes.truncated
        return self._episodes.observe(), reward.astype(np.float32), ends, infos

    def action_masks(self) -> Array:
        return self.batch.action_masks()

    def get_images(self) -> Sequence[Array | None]:
        return (
            list(self.batch.render()) if self.render_mode == "rgb_array" else [None] * self.num_envs
        )

    def env_method(
        self, method_name: str, *args: Any, indices: VecEnvIndices = None, **kwargs: Any
    ) -> list[Any]:
        if method_name in ("action_masks", "expert_action"):  # asked at every step, so done at once
            answers = getattr(self.batch, method_name)(*args, **kwargs)
            return [answers[row] for row in self._get_indices(indices)]
        return [method(*args, **kwargs) for method in self.get_attr(method_name, indices)]

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self._rows[row], attr_name) for row in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        for row in self._get_indices(indices):
            setattr(self._rows[row], attr_name, value)

    def env_is_wrapped(
        self,
        wrapper_class: type[gymnasium.Wrapper[Any, Any, Any, Any]],
        indices: VecEnvIndices = None,
    ) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def close(self) -> None:
        """There is nothing to release."""

    def _infos(self) -> list[Info]:
        rows = zip(self.dynamics.mask.copy(), self._episodes.problems.tolist(), strict=True)
        return [{"action_mask": mask, "problem": problem, _CUT: False} for mask, problem in rows]

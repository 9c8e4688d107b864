"""Any dynamics, seen as a Gymnasium `Env` or `VectorEnv`."""

from collections.abc import Sequence
from itertools import repeat
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Dynamics, Observation
from ggr_gym.envs.episodes import Episodes
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.errors import require_choice

RENDER_MODES = ["ansi", "rgb_array"]
Info = dict[str, Any]


class SingleEnv(gymnasium.Env[Observation, int]):
    """One episode at a time."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(self, env_id: str, render_mode: str | None = None, **arguments: Any) -> None:
        self.render_mode = _checked(render_mode)
        self.dynamics = make_dynamics(env_id, 1, **arguments)
        self.observation_space = self.dynamics.observation_space  # type: ignore[assignment]
        self.action_space = self.dynamics.action_space
        self.episodes = Episodes(self.dynamics)
        self._action = np.zeros(1, dtype=np.int64)

    @property
    def problem_count(self) -> int:
        """`reset(options={"problem": i})` takes 0 ≤ i < problem_count."""
        return self.dynamics.problem_count

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        super().reset(seed=seed)
        self.episodes.reset(seed, options)
        info = {"action_mask": self.dynamics.mask[0].copy()}
        return self._observe(), {**info, "problem": int(self.episodes.problems[0])}

    def step(self, action: int) -> tuple[Observation, float, bool, bool, Info]:
        dynamics = self.dynamics
        self._action[:] = action
        self.episodes.advance(self._action)
        done = bool(dynamics.done[0])
        info: Info = {"action_mask": dynamics.mask[0].copy()}
        if done:
            info.update((key, array[0].item()) for key, array in dynamics.metrics.items())
        return self._observe(), float(dynamics.reward[0]), done, False, info

    def action_masks(self) -> Array:
        return np.array(self.dynamics.mask[0], dtype=np.bool_)

    def render(self) -> Any:
        return _render(self.dynamics, 0, self.render_mode)

    def _observe(self) -> Observation:
        return {key: array[0].copy() for key, array in self.dynamics.observation.items()}


class BatchEnv(VectorEnv[Observation, Array, Array]):
    """Many episodes in one process. An episode that ends restarts in the same step."""

    metadata = {**SingleEnv.metadata, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(
        self, env_id: str, num_envs: int, render_mode: str | None = None, **arguments: Any
    ) -> None:
        self.render_mode = _checked(render_mode)
        self.num_envs = num_envs
        self.dynamics = make_dynamics(env_id, num_envs, **arguments)
        self.single_observation_space = self.dynamics.observation_space
        self.single_action_space = self.dynamics.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.episodes = Episodes(self.dynamics)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, Info]:
        super().reset(seed=None if isinstance(seed, Sequence) else seed)
        self.episodes.reset(seed, options)
        return self.episodes.observe(), self._info()

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, Info]:
        reward, done, ended = self.episodes.step(actions)
        info = self._info()
        if len(ended.rows):
            last = np.full(self.num_envs, None, dtype=object)
            keys, columns = ended.observation.keys(), ended.observation.values()
            rows = zip(*columns, strict=True)
            last[ended.rows] = list(map(dict, map(zip, repeat(keys), rows)))
            metrics: Info = {}
            for key, values in ended.metrics.items():
                metrics[key], metrics[f"_{key}"] = np.zeros(len(done), values.dtype), done.copy()
                metrics[key][ended.rows] = values
            info.update(final_obs=last, _final_obs=done.copy())
            info.update(final_info=metrics, _final_info=done.copy())
        return self.episodes.observe(), reward, done, np.zeros_like(done), info

    def action_masks(self) -> Array:
        return self.dynamics.mask.astype(np.bool_)

    def render(self) -> Any:
        return tuple(_render(self.dynamics, row, self.render_mode) for row in range(self.num_envs))

    def _info(self) -> Info:
        everywhere = np.ones(self.num_envs, dtype=np.bool_)
        return {"action_mask": self.dynamics.mask.copy(), "_action_mask": everywhere}


def _checked(render_mode: str | None) -> str | None:
    if render_mode is not None:
        require_choice("render_mode", render_mode, RENDER_MODES)
    return render_mode


def _render(dynamics: Dynamics, row: int, mode: str | None) -> str | Array | None:
    if mode is None:
        return None
    return dynamics.show(row) if mode == "ansi" else dynamics.draw(row)

"""What the project's algorithms share: each plays a batch itself, and reports as SB3 expects."""

import sys
import time
from typing import Any

import torch
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.utils import LinearSchedule, safe_mean
from torch import Tensor

from ggr_agents.training.loading import load_model
from ggr_agents.training.step_log import StepLog
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.errors import InputError, require_count

FALLING = LinearSchedule(0.003, 0.0, end_fraction=1)
"""The usual learning rate. It falls over each call of `learn`."""


class BatchAlgorithm(BaseAlgorithm):
    """A row that has finished waits for the others, and only live steps count."""

    max_grad_norm: float
    step_limit = float("inf")
    """At so many steps it stops at once, even in the middle of an episode."""
    load: Any = classmethod(load_model)

    def dump_logs(self) -> None:
        seconds = max((time.time_ns() - self.start_time) / 1e9, sys.float_info.epsilon)
        self.logger.record(
            "time/fps", int((self.num_timesteps - self._num_timesteps_at_start) / seconds)
        )
        self.logger.record("time/total_timesteps", self.num_timesteps, exclude="tensorboard")
        self.logger.record("train/n_updates", self._n_updates, exclude="tensorboard")
        if episodes := self.ep_info_buffer:
            self.logger.record("rollout/ep_rew_mean", safe_mean([each["r"] for each in episodes]))
            self.logger.record("rollout/ep_len_mean", safe_mean([each["l"] for each in episodes]))
        if self.ep_success_buffer:
            self.logger.record("rollout/success_rate", safe_mean(self.ep_success_buffer))
        self.logger.dump(self.num_timesteps)

    @classmethod
    def _wrap_env(cls, env: Any, verbose: int = 0, monitor_wrapper: bool = True) -> SB3VecEnv:
        """Stable-Baselines3 passes every environment through here, in `load` and `set_env` too."""
        if not isinstance(env, SB3VecEnv):
            raise InputError(
                f"{cls.__name__} needs an SB3VecEnv, and this is a {type(env).__name__}; "
                "give it SB3VecEnv(gym.make_vec(id, 256)), with no wrapper"
            )
        require_count(f"the number of environments for {cls.__name__}", env.num_envs, 2)
        return env

    def _setup_model(self) -> None:
        self._setup_lr_schedule()
        self.set_random_seed(self.seed)
        fitted = self.observation_space, self.action_space, self.lr_schedule
        policy: Any = self.policy_class(*fitted, **self.policy_kwargs)
        self.policy = policy.to(self.device)

    def _get_torch_save_params(self) -> tuple[list[str], list[str]]:
        return ["policy", "policy.optimizer"], []

    def _report(self, log: StepLog, callback: BaseCallback) -> bool:
        """Tell the callbacks of a round's steps. Returns False if training must stop."""
        for rewards, dones, infos in log.whole_steps():
            self._update_info_buffer([info for info in infos if info], dones[dones])
            self._episode_num += int(dones.sum())
            callback.update_locals({"rewards": rewards, "dones": dones, "infos": infos})
            if not callback.on_step():
                return False
        callback.on_rollout_end()
        return True

    def _descend(self, loss: Tensor) -> None:
        self.policy.optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(self.policy.parameters(), self.max_grad_norm, foreach=True)
        self.policy.optimizer.step()
        self._n_updates += 1

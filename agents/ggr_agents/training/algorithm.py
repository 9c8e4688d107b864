"""What the project's algorithms share: each plays a batch itself, and reports as SB3 expects."""

import sys
import time
from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.utils import LinearSchedule, safe_mean
from torch import Tensor

from ggr_agents.training.loading import load_model
from ggr_agents.training.step_log import StepLog
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.errors import InputError, require_amount, require_count, require_positive

FALLING = LinearSchedule(0.003, 0.0, end_fraction=1)
"""The usual learning rate. It falls over each call of `learn`."""


class BatchAlgorithm(BaseAlgorithm):
    """A row that has finished waits for the others, and only live steps count."""

    step_limit = float("inf")
    """At so many steps it stops at once, even in the middle of an episode."""
    load: Any = classmethod(load_model)

    def __init__(
        self,
        policy: str | type[BasePolicy],
        env: SB3VecEnv | None,
        learning_rate: float | Schedule,
        max_grad_norm: float,
        **settings: Any,
    ) -> None:
        """`settings` are those that every algorithm of Stable-Baselines3 takes."""
        require_positive("max_grad_norm", max_grad_norm)
        if not callable(learning_rate):
            require_amount("learning_rate", learning_rate)
        super().__init__(
            policy,
            env,
            learning_rate,
            support_multi_env=True,
            supported_action_spaces=(spaces.Discrete,),
            **settings,
        )
        self.max_grad_norm = max_grad_norm
        self._falls_in_each_call = learning_rate is FALLING

    def predict(  # type: ignore[override]
        self,
        observation: Observation,
        state: tuple[Array, ...] | None = None,
        episode_start: Array | None = None,
        deterministic: bool = False,
        action_masks: Array | None = None,
    ) -> tuple[Array, tuple[Array, ...] | None]:
        """The action for one observation or for a batch, and `state` as it was given."""
        policy: Any = self.policy
        return policy.predict(observation, state, episode_start, deterministic, action_masks)  # type: ignore[no-any-return]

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

    def _begin(
        self, total_timesteps: int, *settings: Any
    ) -> tuple[int, BaseCallback, np.random.Generator]:
        """The step at which `learn` ends, its callback, and a generator that `seed` fixes."""
        if self.env is None:
            raise InputError("the model has no environment; give it one with set_env")
        require_amount("total_timesteps", total_timesteps)
        last_step, callback = self._setup_learn(total_timesteps, *settings)
        return last_step, callback, np.random.default_rng(np.random.randint(2**32, dtype=np.int64))

    def _rounds(self, last_step: int, log_interval: int) -> Iterator[None]:
        """Before each round it sets how far training has come, and after some it writes the log."""
        first = self.num_timesteps if self._falls_in_each_call else 0
        rounds = 0
        while self.num_timesteps < last_step:
            # From the steps before the round, or a call of one round would have a rate of 0.
            self._update_current_progress_remaining(self.num_timesteps - first, last_step - first)
            yield
            rounds += 1
            if log_interval and rounds % log_interval == 0:
                self.dump_logs()

    def _excluded_save_params(self) -> list[str]:
        return [*super()._excluded_save_params(), "_memory"]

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
        weights = [each for group in self.policy.optimizer.param_groups for each in group["params"]]
        torch.nn.utils.clip_grad_norm_(weights, self.max_grad_norm, foreach=True)
        self.policy.optimizer.step()
        self._n_updates += 1

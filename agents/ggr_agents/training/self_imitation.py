"""Learning from reward alone: play each problem several times, and imitate the best tries."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np
import torch
from sb3_contrib.common.maskable.policies import MaskableMultiInputActorCriticPolicy
from stable_baselines3.common.callbacks import BaseCallback
from stable_baselines3.common.policies import BasePolicy
from stable_baselines3.common.type_aliases import MaybeCallback, Schedule
from torch import Tensor

from ggr_agents.training.algorithm import FALLING, BatchAlgorithm
from ggr_agents.training.examples import Example, Memory, Weighting, examples_of, joined
from ggr_agents.training.sb3_policy import GGRPolicy, legal_logits
from ggr_agents.training.step_log import StepLog
from ggr_agents.training.tries import Logits, Round, Tries
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation
from ggr_gym.envs.core.episodes import Episodes
from ggr_gym.errors import (
    require_amount,
    require_choice,
    require_count,
    require_share,
)

_EXPLORATION = 0.15


class SelfImitation(BatchAlgorithm):
    """A Stable-Baselines3 algorithm that needs no expert, no hints and no critic.

    The rows of the batch form groups, and each group plays one problem. The policy then learns the
    actions of each group's best tries. A problem counts by how far its best try is ahead, so one
    whose tries all tie is left out. Where too few are left for an update, it is filled up with
    problems that taught something earlier. Where an episode
    has stages, as a grammar has rules, the tries are compared after each, and go on from the best.
    A row that has finished waits for the others, and only live steps count.

    Args:
        policy: `GGRPolicy`, `"MultiInputPolicy"`, or any policy class of MaskablePPO. For a network
            of your own, give `GGRPolicy` and `policy_kwargs={"network": module}`.
        env: An `SB3VecEnv`, with no wrapper.
        learning_rate: A number or a schedule. By default it falls from 0.003 to 0 over each call
            of `learn`.
        tries: The rows of a group.
        batch_size: The problems of one update.
        weighting: `best` imitates the best tries. `advantage` weighs every try by its reward over
            its group's mean, as GRPO does, which rewards luck less.
        ent_coef: The bonus for entropy.
        exploration: The chance of a random action in a group's last try. It falls to 0 in the
            first. Without it, a policy whose tries have all become alike learns no more.
            The default is 0.15, or 0 with `advantage`, which needs tries of the policy itself.
        max_grad_norm: Gradients are clipped to it.

    The other arguments, `learn`, `predict`, `save` and `load` are as in MaskablePPO.

    Raises:
        InputError: If `env` is anything else or has only one row, or a setting is out of range.

    Examples:
        >>> import gymnasium
        >>> envs = SB3VecEnv(gymnasium.make_vec("GGRQuotient-Easy-v0", 32))
        >>> SelfImitation(GGRPolicy, envs, seed=0).learn(500).num_timesteps >= 500
        True
    """

    policy_aliases: ClassVar[dict[str, type[BasePolicy]]] = {
        "GGRPolicy": GGRPolicy,
        "MultiInputPolicy": MaskableMultiInputActorCriticPolicy,
    }
    policy: MaskableMultiInputActorCriticPolicy

    def __init__(
        self,
        policy: str | type[BasePolicy],
        env: SB3VecEnv | None,
        learning_rate: float | Schedule = FALLING,
        tries: int = 16,
        batch_size: int = 8,
        weighting: Weighting = "best",
        ent_coef: float = 0.02,
        exploration: float | None = None,
        max_grad_norm: float = 1.0,
        stats_window_size: int = 1000,
        tensorboard_log: str | None = None,
        policy_kwargs: dict[str, Any] | None = None,
        verbose: int = 0,
        seed: int | None = None,
        device: torch.device | str = "auto",
        _init_setup_model: bool = True,
    ) -> None:
        require_count("tries", tries, 2)
        require_count("batch_size", batch_size)
        if exploration is None:
            exploration = _EXPLORATION if weighting == "best" else 0.0
        require_share("exploration", exploration, "the actions")
        require_choice("weighting", weighting, ["best", "advantage"])
        require_amount("ent_coef", ent_coef)
        super().__init__(
            policy,
            env,
            learning_rate,
            max_grad_norm,
            policy_kwargs=policy_kwargs,
            stats_window_size=stats_window_size,
            tensorboard_log=tensorboard_log,
            verbose=verbose,
            device=device,
            seed=seed,
        )
        self.tries = tries
        self.batch_size = batch_size
        self.weighting = weighting
        self.ent_coef = ent_coef
        self.exploration = exploration
        self._memory = Memory()
        if _init_setup_model:
            self._setup_model()

    def learn(
        self,
        total_timesteps: int,
        callback: MaybeCallback = None,
        log_interval: int = 10,
        tb_log_name: str = "SelfImitation",
        reset_num_timesteps: bool = True,
        progress_bar: bool = False,
        use_masking: bool = True,
    ) -> Self:
        """Train until so many live steps have been taken, and the stage in play is finished."""
        total_timesteps, callback, rng = self._begin(
            total_timesteps, callback, reset_num_timesteps, tb_log_name, progress_bar
        )
        envs: Any = self.env
        episodes = envs.batch.episodes
        tries = self._new_tries(episodes, rng, use_masking)
        log = StepLog(envs.num_envs)
        callback.on_training_start(locals(), globals())
        tries.begin()
        for _ in self._rounds(total_timesteps, log_interval):
            resets = episodes.resets
            if not self._play(tries, log, callback):
                break
            self.train(tries.round, rng)
            was_disturbed = episodes.resets != resets  # as by an EvalCallback on this same batch
            if not (was_disturbed or tries.are_done):
                tries.follow_the_best()
            if was_disturbed or tries.are_done:
                tries.begin()
        callback.on_training_end()
        return self

    def train(self, played: Round, rng: np.random.Generator) -> None:
        """One update for each `batch_size` of the problems that have something to teach."""
        examples = examples_of(played, self.weighting)
        self.logger.record_mean("train/share_taught", len(examples) / len(played.rewards))
        if self.weighting == "best":  # an advantage holds only for the policy that played
            recalled = self._memory.recall(self.batch_size - len(examples), rng)
            self._memory.add(examples)
            examples = examples + recalled
        self._update_learning_rate(self.policy.optimizer)
        self.policy.set_training_mode(True)
        updates = -(-len(examples) // self.batch_size)
        for first in range(updates):
            self._update(*joined(examples[first::updates]))

    def _new_tries(self, episodes: Episodes, rng: np.random.Generator, use_masking: bool) -> Tries:
        self._memory.keep_to(episodes)
        keys = self.policy.keys if isinstance(self.policy, GGRPolicy) else episodes.keys
        per_group = min(self.tries, episodes.dynamics.size)
        return Tries(episodes, keys, per_group, self.exploration, rng, use_masking)

    def _play(self, tries: Tries, log: StepLog, callback: BaseCallback) -> bool:
        """Play a stage, and then tell the callbacks of it. Returns False if training must stop."""
        callback.on_rollout_start()
        self.policy.set_training_mode(False)
        for live in tries.play_stage(self._chooser()):
            self.num_timesteps += len(live)
            log.note(tries, live)
            if self.num_timesteps >= self.step_limit:
                return False
        return self._report(log, callback)

    def _chooser(self) -> Logits:
        think = self._thinker()

        @torch.inference_mode()
        def logits(observation: Observation, groups: Array) -> Array:
            return think(observation, groups).cpu().numpy()

        return logits

    def _thinker(self) -> Callable[[Observation, Array], Tensor]:
        """Gives logits. Its first call must show every group that it will be asked about."""
        if isinstance(self.policy, GGRPolicy):
            return self.policy.thinker()

        def logits(observation: Observation, groups: Array) -> Tensor:
            tensors = {k: torch.as_tensor(v, device=self.device) for k, v in observation.items()}
            distribution: Any = self.policy.get_distribution(tensors)
            return distribution.distribution.logits  # type: ignore[no-any-return]

        return logits

    def _update(self, batch: Example, problems: Array) -> None:
        observation, legal, targets, visits, _ = batch
        logits = self._thinker()(observation, problems)
        mask = torch.as_tensor(legal, device=self.device)
        logs = legal_logits(logits, mask).log_softmax(1)
        shares = logs.new_tensor(visits / visits.sum())
        entropy = -(logs.exp() * logs).sum(1) @ shares
        surprise = -(logs * logs.new_tensor(targets / visits.sum())).sum()
        self._descend(surprise - self.ent_coef * entropy)
        self.logger.record_mean("train/loss", surprise.item())
        self.logger.record_mean("train/entropy", entropy.item())

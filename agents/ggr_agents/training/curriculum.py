"""Easier problems first. The networks fit any sizes, so a lesson may be of another id."""

import warnings
from collections.abc import Callable
from statistics import fmean
from typing import Any

from stable_baselines3.common.base_class import BaseAlgorithm
from stable_baselines3.common.callbacks import BaseCallback
from torch import nn

from ggr_agents.records.config import Config, Lesson
from ggr_agents.training.model import reseed, training_batch, view_for
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.envs.registry import environment
from ggr_gym.envs.views import BatchEnv


def lesson_views(
    config: Config, network: nn.Module, batch_of: Callable[..., BatchEnv] = BatchEnv
) -> list[SB3VecEnv]:
    """A lesson has the config's arguments, as far as its id takes them, under its own."""
    views = []
    for lesson in config.curriculum:
        env_id = lesson.env or config.env
        taken = environment(env_id).defaults()
        inherited = {name: value for name, value in config.env_args.items() if name in taken}
        with warnings.catch_warnings():  # an argument that one id needs may be idle on another
            for name in inherited.keys() - lesson.env_args.keys():
                warnings.filterwarnings("ignore", f"{name} has no effect")
            batch = training_batch(config, env_id, inherited | lesson.env_args, batch_of)
        views.append(view_for(network, batch))
    return views


def teach(
    model: BaseAlgorithm,
    config: Config,
    views: list[SB3VecEnv],
    ends: list[int],
    *callbacks: BaseCallback,
) -> None:
    """Go through the lessons that are left. `ends` has the step at which each earlier one ended."""
    own = model.env
    for lesson, envs in list(zip(config.curriculum, views, strict=True))[len(ends) :]:
        begun = ends[-1] if ends else config.imitation.steps
        left = min(begun + lesson.steps, config.steps) - model.num_timesteps
        mastery = _Mastery(lesson)
        if left > 0:
            _switch(model, envs, config)
            model.learn(left, [*callbacks, mastery], reset_num_timesteps=False)
        if not mastery.is_reached and model.num_timesteps < begun + lesson.steps:
            break  # the run's steps are spent, and a longer run would go on here
        ends.append(model.num_timesteps)
    if model.env is not own:
        _switch(model, own, config)


def _switch(model: Any, envs: Any, config: Config) -> None:
    """Not by `set_env`, which wants the same spaces."""
    model.env = envs
    model._last_obs = model.ep_info_buffer = None
    reseed(model, config)


class _Mastery(BaseCallback):
    """Ends a lesson when a whole window of episodes has earned enough."""

    def __init__(self, lesson: Lesson) -> None:
        super().__init__()
        self._until = lesson.until
        self.is_reached = False

    def _on_rollout_start(self) -> None:
        episodes = self.model.ep_info_buffer
        if self._until is not None and episodes and len(episodes) == episodes.maxlen:
            self.is_reached = fmean(each["r"] for each in episodes) >= self._until

    def _on_step(self) -> bool:
        return not self.is_reached

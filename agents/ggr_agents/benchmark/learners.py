"""The built-in agents that train: stock SB3 algorithms, and the project's own networks."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from ggr_agents.acting.actors import load_policy, network_agent
from ggr_agents.acting.agent import Agent
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.networks.policy import Policy, choose_device
from ggr_agents.records.catalogue import agents_of, shipped_name
from ggr_agents.records.config import Config, Device, built_in_configs, load_config, with_overrides
from ggr_agents.training.curriculum import lesson_views, teach
from ggr_agents.training.imitation import imitate
from ggr_agents.training.model import new_model, training_batch
from ggr_agents.training.stock import stock_actor, stock_config
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.envs.registry import DEFAULT_ENV

_STOCK: dict[str, Any] = {"maskable-ppo": MaskablePPO, "ppo": PPO, "dqn": DQN}
_SHORT_ROLLOUTS = ["ppo.envs=64", "ppo.rollout_steps=16", "ppo.batch_size=256"]
_MOST_IMITATION = 0.93  # of the steps, since its last batch of episodes runs over


def train_stock(
    name: str,
    make_env: MakeEnv,
    seed: int,
    steps: int,
    device: Device,
    changes: Mapping[str, Any] | None = None,
) -> Agent:
    """SB3's `MultiInputPolicy`, with the settings in `ggr_configs/stock`."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # the same results, sooner
    algorithm = _STOCK[name]
    tuned = stock_config("dqn" if name == "dqn" else "ppo", make_env.env_id)
    if make_env.env_id == DEFAULT_ENV and algorithm is not DQN:  # as the README shows it
        tuned = stock_config("maskable-ppo", make_env.env_id)
    count = tuned["envs"]
    settings = {**tuned["settings"], **(changes or {})}
    envs = SB3VecEnv(make_env(count))
    model = algorithm("MultiInputPolicy", envs, seed=seed, device=choose_device(device), **settings)
    rollout = count * (model.train_freq.frequency if algorithm is DQN else model.n_steps)
    model.learn(steps - steps % rollout)
    recorded = {"envs": count, "device": str(model.device), **settings}
    agent = Agent(stock_actor(model), stock_actor(model, False))
    agent.settings = recorded
    return agent


def train_policy(
    make_env: MakeEnv,
    seed: int,
    steps: int,
    device: Device,
    changes: Mapping[str, Any] | None = None,
) -> Agent:
    """The environment's own config, from fresh weights, cut to the task's steps."""
    env = make_env.env_id
    overrides = [f"seed={seed}", f"device={device}", *_overrides(changes or {})]
    config = _config(agents_of(env).config, env, overrides)
    if not config.imitation.steps:  # it learns from rewards alone, and spends all that it may
        config = _config(
            agents_of(env).config, env, [*_SHORT_ROLLOUTS, f"steps={steps}", *overrides]
        )
    config = _within(config, steps).model_copy(update={"env_args": make_env.rules.env_args})
    model, network = new_model(config, make_env(config.ppo.envs))
    policy = Policy(network, config)
    if config.imitation.steps:
        for _ in imitate(model, policy, make_env(config.imitation.envs).dynamics):
            pass
    left = config.steps - make_env.steps()
    rollout = config.ppo.envs * config.ppo.rollout_steps
    if left >= rollout:
        model.learn(left - left % rollout, reset_num_timesteps=False)
    stages = ["network", "ppo", "imitation"] if config.imitation.steps else ["network", "ppo"]
    return _agent(policy, seed, stages, device=str(model.device))


def train_by_reward(
    make_env: MakeEnv,
    seed: int,
    steps: int,
    device: Device,
    changes: Mapping[str, Any] | None = None,
) -> Agent:
    """By the id's config, with its curriculum if the task is that id and allows all its steps."""
    env = make_env.env_id
    name = shipped_name("self-imitation", env)
    overrides = [f"seed={seed}", f"device={device}", *_overrides(changes or {})]
    is_built_in = name in built_in_configs()
    if not is_built_in:
        overrides = ["algorithm=self-imitation", f"steps={steps}", *overrides]
    config = _config(name if is_built_in else None, env, overrides)
    if make_env.rules.env_args or make_env.rules.data or config.steps > steps:
        own: dict[str, Any] = {"start": None, "curriculum": [], "steps": min(steps, config.steps)}
        config = config.model_copy(update={**own, "env_args": make_env.rules.env_args})
    model: Any
    model, network = new_model(config, training_batch(config, env, {}, make_env))
    model.step_limit = steps - config.self_imitation.envs
    start = load_policy(config.start, env) if config.start else None
    if start:
        network.load_state_dict(start.network.state_dict())
    if model.step_limit > 0:
        teach(model, config, lesson_views(config, network, make_env), [])
        if (left := config.steps - model.num_timesteps) > 0:
            model.learn(left, reset_num_timesteps=False)
    policy = Policy(network, config, start.stored_steps if start else 0)
    stages = ["network", "algorithm", "self_imitation", "curriculum", "search"]
    return _agent(policy, seed, stages, device=str(model.device))


def load_run(path: str, seed: int) -> Agent:
    """A run's weights as they are. The steps that it took are recorded, and not counted again."""
    policy = Policy.load(path)
    stages = ["ppo"] if policy.config.algorithm == "ppo" else ["self_imitation", "curriculum"]
    return _agent(policy, seed, ["env", "network", "imitation", "seed", *stages])


def _config(name: str | None, env: str, overrides: list[str]) -> Config:
    """The built-in config of this name, or else the defaults."""
    settings = load_config(name).model_dump() if name else {}
    return with_overrides({**settings, "env": env}, overrides, name or env)


def _agent(policy: Policy, seed: int, stages: list[str], **more: str) -> Agent:
    agent = network_agent(policy, np.random.default_rng(seed))
    agent.settings = {**policy.config.model_dump(include=set(stages)), **more}
    agent.plans_batches = True
    return agent


def _within(config: Config, steps: int) -> Config:
    imitated = min(config.imitation.steps, int(steps * _MOST_IMITATION))
    imitation = config.imitation.model_copy(update={"steps": imitated})
    return config.model_copy(update={"steps": min(config.steps, steps), "imitation": imitation})


def _overrides(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Nested settings, as `ppo.epochs=4`."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _overrides(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={json.dumps(value)}"

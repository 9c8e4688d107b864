"""The built-in agents that train: stock SB3 algorithms, and the project's own networks."""

from typing import Any

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO

from ggr_agents.actors import Trained
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.catalogue import CATALOGUE
from ggr_agents.config import Device, load_config
from ggr_agents.policy import Policy, choose_device
from ggr_agents.training.model import new_model
from ggr_agents.training.stock import stock_actor
from ggr_agents.training.vec_env import SB3VecEnv

_ENVS = 16
_ON_POLICY = {"n_steps": 64, "batch_size": 256, "n_epochs": 4, "learning_rate": 0.001}
_OFF_POLICY = {
    "buffer_size": 20_000,
    "batch_size": 128,
    "train_freq": 2,
    "learning_rate": 0.001,
    "target_update_interval": 2_000,
    "exploration_fraction": 0.3,
}
_STOCK: dict[str, tuple[Any, dict[str, Any]]] = {
    "maskable-ppo": (MaskablePPO, _ON_POLICY),
    "ppo": (PPO, _ON_POLICY),
    "dqn": (DQN, _OFF_POLICY),
}


def train_stock(name: str, make_env: MakeEnv, seed: int, steps: int, device: Device) -> Trained:
    """SB3's `MultiInputPolicy`, with one set of settings for every task."""
    torch.set_num_threads(1)
    algorithm, settings = _STOCK[name]
    envs = SB3VecEnv(make_env(_ENVS))
    model = algorithm("MultiInputPolicy", envs, seed=seed, device=choose_device(device), **settings)
    model.learn(steps)

    return Trained(
        stock_actor(model),
        stock_actor(model, False),
        {"envs": _ENVS, "device": str(model.device), **settings},
    )


def train_policy(make_env: MakeEnv, seed: int, steps: int, device: Device) -> Trained:
    """The environment's own network, from fresh weights, with short rollouts for few steps."""
    overrides = [
        f"seed={seed}",
        f"device={device}",
        "ppo.envs=64",
        "ppo.rollout_steps=16",
        "ppo.batch_size=256",
    ]
    config = load_config(CATALOGUE[make_env.rules.env].config, overrides)
    config = config.model_copy(update={"env_args": make_env.rules.env_args})
    model, network = new_model(config, make_env(config.ppo.envs))
    model.learn(steps)
    policy = Policy(network, config)
    settings = {**config.model_dump(include={"network", "ppo"}), "device": str(model.device)}
    return Trained(policy.actor(), policy.actor(np.random.default_rng(seed)), settings)

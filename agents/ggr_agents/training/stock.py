"""Stock Stable-Baselines3 agents, with the settings in `ggr_configs/stock`."""

import pkgutil
from importlib import resources
from typing import Any

import numpy as np
import yaml
from sb3_contrib import MaskablePPO
from stable_baselines3.common.base_class import BaseAlgorithm

from ggr_agents.training.self_imitation import SelfImitation
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.compilation.kernels import Array
from ggr_gym.envs.dynamics import Actor, Seen
from ggr_gym.envs.views import BatchEnv
from ggr_gym.errors import require_choice

STOCK_AGENTS = ("maskable-ppo", "ppo", "dqn")


def stock_config(name: str, env_id: str) -> dict[str, Any]:
    require_choice("stock agent", name, STOCK_AGENTS)
    text = resources.files("ggr_configs").joinpath("stock", f"{name}.yaml").read_text("utf-8")
    config: dict[str, Any] = yaml.safe_load(text)
    return {**config, "settings": config["settings"] | config.get("by_id", {}).get(env_id, {})}


def train_stock(name: str, env_id: str, seed: int = 0, steps: int | None = None) -> BaseAlgorithm:
    """Train `MultiInputPolicy` on an id's training split, for the config's steps by default."""
    config = stock_config(name, env_id)
    envs = SB3VecEnv(BatchEnv(env_id, config["envs"]))
    algorithm = pkgutil.resolve_name(config["algorithm"])
    model: BaseAlgorithm = algorithm("MultiInputPolicy", envs, seed=seed, **config["settings"])
    return model.learn(steps or config["steps"])


def stock_actor(model: BaseAlgorithm, deterministic: bool = True) -> Actor:
    def act(observation: Seen, mask: Array) -> Array:
        takes_masks = isinstance(model, MaskablePPO | SelfImitation)
        masks: Any = {"action_masks": mask.astype(bool)} if takes_masks else {}
        return np.asarray(model.predict(dict(observation), deterministic=deterministic, **masks)[0])

    return act

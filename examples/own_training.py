"""Train the project's own network in a script of your own, on a batch of rule search."""

import gymnasium as gym
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

from ggr_agents.training import GGRPolicy, SB3VecEnv

envs = VecMonitor(SB3VecEnv(gym.make_vec("ggr_gym:GGRRuleSearch-v0", 64, grammars=100)))
settings = {"n_steps": 16, "batch_size": 256, "n_epochs": 2, "gamma": 1, "ent_coef": 0.03}
model = MaskablePPO(GGRPolicy, envs, 0.003, seed=0, stats_window_size=1000, **settings)  # type: ignore[arg-type]
rewards = [episode["r"] for episode in model.learn(200_000).ep_info_buffer or ()]
print(f"mean reward {sum(rewards) / len(rewards):.2f}")

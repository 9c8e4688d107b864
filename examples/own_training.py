"""MaskablePPO learns rule search with no hints, from a reward for progress. It takes 10 minutes."""

import gymnasium as gym
from sb3_contrib import MaskablePPO
from sb3_contrib.common.maskable.evaluation import evaluate_policy
from stable_baselines3.common.utils import LinearSchedule

from ggr_agents.training import GGRPolicy, SB3VecEnv

ID = "ggr_gym:GGRRuleSearch-Medium-v0"
model = MaskablePPO(
    GGRPolicy,
    SB3VecEnv(gym.make_vec(ID, 256, progress_reward=1.0)),
    learning_rate=LinearSchedule(0.003, 0.0003, end_fraction=1),
    n_steps=16,
    batch_size=512,
    n_epochs=1,
    gamma=1,
    gae_lambda=1,
    ent_coef=0.02,
    vf_coef=0.1,
    policy_kwargs={"network": {"width": 32, "depth": 2}},
).learn(795_000)
reward, _ = evaluate_policy(model, SB3VecEnv(gym.make_vec(ID, 100, split="test")), 300, warn=False)
print(f"mean reward on test problems: {reward:.2f}")

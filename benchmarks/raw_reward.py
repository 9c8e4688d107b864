"""What an agent learns from the paper's raw −Err_β, in rule search and on edges."""

import tempfile
from importlib import resources
from statistics import fmean
from typing import Any

import gymnasium as gym
import numpy as np
import torch
import typer
import yaml
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecEnvWrapper

from ggr_agents.networks.policy import Policy
from ggr_agents.records.config import load_config
from ggr_agents.training import SB3VecEnv, train
from ggr_agents.training.model import model_actor
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.envs.rule_search.env import RuleSearch
from reporting import PROBLEMS, header, percent, row, score, spread

EPISODES = 1000
EDGES = "GGRTransducerEdges-v0"
app = typer.Typer(add_completion=False)


def measure(reward: str, seed: int, steps: int) -> tuple[float, ...]:
    settings = [
        f"env_args.reward={reward}",
        "env_args.grammars=200",
        f"seed={seed}",
        f"steps={steps}",
    ]
    with tempfile.TemporaryDirectory() as run:
        train(load_config("rule-search-spans", settings), run)
        dynamics = RuleSearch(EPISODES, split="test", reward="err", cursor=False, max_variables=4)
        problems = np.random.default_rng(0).choice(dynamics.problem_count, EPISODES, replace=False)
        errors = -dynamics.play(problems, Policy.load(run).actor())
        return (
            errors.mean(),
            fmean(bool(dynamics.rule(row).variables) for row in range(EPISODES)),
            (dynamics.metrics["confirmed"] > 1).mean(),
        )


@app.command()
def rules(seeds: int = 3, steps: int = 200_000) -> None:
    header("Reward", "Mean Err_β", "Has a variable", "Confirms 2+ inputs")
    for reward in ("err", "relative"):
        errors, *shares = zip(*(measure(reward, seed, steps) for seed in range(seeds)), strict=True)
        row(f"`{reward}`", spread(errors, 4), *map(percent, shares))


class Scaled(VecEnvWrapper):
    def __init__(self, envs: VecEnv, factor: float) -> None:
        super().__init__(envs)
        self._factor = factor

    def reset(self) -> Any:
        return self.venv.reset()

    def step_wait(self) -> Any:
        observations, rewards, dones, infos = self.venv.step_wait()
        return observations, self._factor * rewards, dones, infos


def score_on_edges(factor: float, seed: int, steps: int) -> float:
    stock = yaml.safe_load((resources.files("ggr_configs") / "stock/ppo.yaml").read_text())
    envs = Scaled(SB3VecEnv(gym.make_vec(EDGES, stock["envs"], reward="err")), factor)
    model = PPO("MultiInputPolicy", envs, seed=seed, **stock["settings"]).learn(steps)
    return score(make_dynamics(EDGES, PROBLEMS, split="test"), model_actor(model), seed)


@app.command()
def edges(seeds: int = 3, steps: int = 500_000) -> None:
    torch.set_num_threads(1)
    header("Reward", "Score")
    for factor, name in (0.01, "−Err_β × 0.01"), (1.0, "−Err_β"):
        row(name, spread([score_on_edges(factor, seed, steps) for seed in range(seeds)], 2))


if __name__ == "__main__":
    app()

"""What an agent learns from the paper's raw −Err_β, beside the default reward."""

import tempfile
from statistics import fmean

import numpy as np
import typer

from ggr_agents.networks.policy import Policy
from ggr_agents.records.config import load_config
from ggr_agents.training import train
from ggr_gym.envs.rules.search import RuleSearch
from reporting import header, percent, row, spread

EPISODES = 1000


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


def main(seeds: int = 3, steps: int = 200_000) -> None:
    header("Reward", "Mean Err_β", "Has a variable", "Confirms 2+ inputs")
    for reward in ("err", "relative"):
        errors, *shares = zip(*(measure(reward, seed, steps) for seed in range(seeds)), strict=True)
        row(f"`{reward}`", spread(errors, 4), *map(percent, shares))


if __name__ == "__main__":
    typer.run(main)

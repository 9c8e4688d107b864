"""Stock agents on the default ids, and learning without hints over many seeds.

`run` measures what a folder lacks, on one core, and `tables` prints it. Each seed trains its own
agent, and has its own test problems.
"""

import json
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import gymnasium as gym
import torch
import typer
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO
from stable_baselines3.common.utils import LinearSchedule

from ggr_agents.acting.actors import expert_actor, load_actor
from ggr_agents.training import GGRPolicy, SB3VecEnv, SelfImitation
from ggr_agents.training.stock import stock_actor, stock_config
from ggr_gym.envs.registry import DEFAULT_ENV, env_ids, make_dynamics
from reporting import PROBLEMS, header, row, score, spread

MEDIUM_RULES = "GGRRuleSearch-Medium-v0"
ALGORITHMS: dict[str, Any] = {"PPO": PPO, "MaskablePPO": MaskablePPO}
UNTRAINED = ("random", "scripted", "search", "expert")
DEFAULT_IDS = [each.replace("-Easy", "") for each in env_ids("Easy")]
app = typer.Typer(add_completion=False)


def stock(algorithm: str, env_id: str, seed: int) -> Any:
    """On rule search, with every default. On the others, with the settings of stock/ppo.yaml."""
    make = partial(ALGORITHMS[algorithm], "MultiInputPolicy", seed=seed)
    if env_id == DEFAULT_ENV:
        return make(gym.make(env_id)).learn(100_000)
    config = stock_config("ppo", env_id)
    envs = SB3VecEnv(gym.make_vec(env_id, config["envs"]))
    return make(envs, **config["settings"]).learn(500_000)


def with_progress(seed: int) -> Any:
    envs = SB3VecEnv(gym.make_vec(MEDIUM_RULES, 256, progress_reward=1.0))
    model = MaskablePPO(
        GGRPolicy,
        envs,
        learning_rate=LinearSchedule(0.003, 0.0003, end_fraction=1),
        n_steps=16,
        batch_size=512,
        n_epochs=1,
        gamma=1,
        gae_lambda=1,
        ent_coef=0.02,
        vf_coef=0.1,
        policy_kwargs={"network": {"width": 32, "depth": 2}},
        seed=seed,
    )
    return model.learn(795_000)  # whole rollouts, within 800,000 steps


def self_imitation(seed: int) -> Any:
    envs = SB3VecEnv(gym.make_vec(MEDIUM_RULES, 256))
    return SelfImitation(GGRPolicy, envs, seed=seed).learn(1_000_000)


def jobs() -> Iterator[tuple[str, str, int, Callable[[], Any]]]:
    for seed in range(3):
        for env_id in DEFAULT_IDS:
            for name in ALGORITHMS:
                yield env_id, name, seed, partial(stock, name, env_id, seed)
        yield MEDIUM_RULES, "progress", seed, partial(with_progress, seed)
    for seed in range(10):
        yield MEDIUM_RULES, "SelfImitation", seed, partial(self_imitation, seed)


@app.command()
def run(out: Path = Path("runs/stock"), only: str = "") -> None:
    """`--only` is a part of a job's name, such as `Quotient-v0.PPO`."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # the same results, sooner
    out.mkdir(parents=True, exist_ok=True)
    for env_id, name, seed, train in jobs():
        file = out / f"{env_id}.{name}.{seed}.json"
        if only in file.name and not file.exists():
            started = time.process_time()
            actor = stock_actor(train())
            record = {"minutes": (time.process_time() - started) / 60}
            record["score"] = score(make_dynamics(env_id, PROBLEMS, split="test"), actor, seed)
            file.write_text(json.dumps(record))
            print(file.stem, record, flush=True)


def trained(out: Path, env_id: str, name: str) -> list[str]:
    records = [json.loads(file.read_text()) for file in out.glob(f"{env_id}.{name}.*.json")]
    if not records:
        return ["", "", ""]
    scores = [each["score"] for each in records]
    return [spread(scores, 2), f"{min(scores):.2f}", spread([each["minutes"] for each in records])]


def untrained(env_id: str, agent: str) -> str:
    """`scripted` reads the hints, and `search` the raw problem."""
    arguments = {"hints": agent != "search"}
    test = make_dynamics(env_id, PROBLEMS, split="test", **arguments)
    scores = []
    for seed in range(3):
        if agent == "expert":
            actor = expert_actor(test)
        else:
            actor = load_actor(agent, env_id, seed, sample=False, arguments=arguments)
        scores.append(score(test, actor, seed))
    return spread(scores, 2)


@app.command()
def tables(out: Path = Path("runs/stock")) -> None:
    header("Id", "PPO", "Worst seed", "MaskablePPO", "Worst seed", *UNTRAINED)
    for env_id in DEFAULT_IDS:
        learned = (cell for name in ALGORITHMS for cell in trained(out, env_id, name)[:2])
        row(f"`{env_id}`", *learned, *(untrained(env_id, agent) for agent in UNTRAINED))
    header("Learner", "Score", "Worst seed", "Minutes")
    for name in ("progress", "SelfImitation"):
        row(name, *trained(out, MEDIUM_RULES, name))


if __name__ == "__main__":
    app()

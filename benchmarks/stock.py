"""Learning without hints, over many seeds. The board has stock agents on the default ids.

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
from stable_baselines3.common.utils import LinearSchedule

from ggr_agents.training import GGRPolicy, SB3VecEnv, SelfImitation
from ggr_agents.training.model import model_actor
from ggr_gym.envs.registry import make_dynamics
from reporting import PROBLEMS, header, row, score, spread

MEDIUM_RULES = "GGRRuleSearch-Medium-v0"
app = typer.Typer(add_completion=False)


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
        yield MEDIUM_RULES, "progress", seed, partial(with_progress, seed)
    for seed in range(10):
        yield MEDIUM_RULES, "SelfImitation", seed, partial(self_imitation, seed)


@app.command()
def run(out: Path = Path("runs/stock"), only: str = "") -> None:
    """`--only` is a part of a job's name, such as `progress.1`."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # the same results, sooner
    out.mkdir(parents=True, exist_ok=True)
    for env_id, name, seed, train in jobs():
        file = out / f"{env_id}.{name}.{seed}.json"
        if only in file.name and not file.exists():
            started = time.process_time()
            actor = model_actor(train())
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


@app.command()
def tables(out: Path = Path("runs/stock")) -> None:
    header("Learner", "Score", "Worst seed", "Minutes")
    for name in ("progress", "SelfImitation"):
        row(name, *trained(out, MEDIUM_RULES, name))


if __name__ == "__main__":
    app()

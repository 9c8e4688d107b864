"""Every figure of the ladder: `run` measures what a folder lacks, and `tables` prints it.

Each seed trains its own agents and has its own test problems, which all agents share.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import typer

from ggr_agents.acting.actors import expert_actor, load_actor
from ggr_agents.baselines.trivial import trivial_plays
from ggr_agents.records.catalogue import agents_of
from ggr_agents.records.config import load_config
from ggr_agents.training import train
from ggr_agents.training.stock import STOCK_AGENTS, stock_actor, train_stock
from ggr_gym.envs.dynamics import Actor, Dynamics
from ggr_gym.envs.ladder import RUNGS
from ggr_gym.envs.registry import make_dynamics
from reporting import header, row, spread

PROBLEMS = 300
Figures = dict[str, float]
app = typer.Typer(add_completion=False)


def score(dynamics: Dynamics, actor: Actor, seed: int) -> float:
    dynamics.play(seed * PROBLEMS + np.arange(PROBLEMS), actor)
    return float(dynamics.metrics["score"].mean())


def untrained(env_id: str, test: Dynamics, seed: int) -> Figures:
    actors = {
        name: load_actor(name, env_id, seed, sample=False)
        for name in ("random", "scripted", "search")
    }
    trivial = max(score(test, play(test), seed) for play in trivial_plays(env_id).values())
    figures = {name: score(test, actor, seed) for name, actor in actors.items()}
    return {**figures, "trivial": trivial, "expert": score(test, expert_actor(test), seed)}


def policy(env_id: str, test: Dynamics, seed: int, folder: Path) -> Figures:
    """Train the rung's config. It stops after imitation too, to show what each stage adds."""
    config = load_config(agents_of(env_id).config, [f"seed={seed}"])
    figures: Figures = {}
    started = time.process_time()
    stages = {"imitation": config.imitation.steps, "policy": config.steps}
    for name, steps in stages.items():
        if steps:
            train(
                config.model_copy(update={"steps": steps}),
                folder,
                resume=bool(figures),
                overwrite=True,
            )
            figures[name] = score(test, load_actor(folder, env_id, seed, sample=False), seed)
    return {**figures, "minutes": (time.process_time() - started) / 60}


def jobs(seeds: int) -> Iterator[tuple[str, str, int]]:
    for seed in range(seeds):
        for env_id in RUNGS:
            for kind in ("untrained", "policy", *(STOCK_AGENTS if "Easy" in env_id else ())):
                yield env_id, kind, seed


@app.command()
def run(out: Path = Path("runs/ladder"), only: str = "", seeds: int = 3) -> None:
    """`--only` is a part of a job's name, such as `Hard-v0.policy`. One core is used."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # the same results, sooner
    out.mkdir(parents=True, exist_ok=True)
    for env_id, kind, seed in jobs(seeds):
        name = f"{env_id}.{kind}.{seed}"
        if only not in name or (out / f"{name}.json").exists():
            continue
        test = make_dynamics(env_id, PROBLEMS, split="test")
        if kind == "untrained":
            figures = untrained(env_id, test, seed)
        elif kind == "policy":
            figures = policy(env_id, test, seed, out / name)
        else:
            figures = {kind: score(test, stock_actor(train_stock(kind, env_id, seed)), seed)}
        (out / f"{name}.json").write_text(json.dumps(figures))
        print(name, {key: round(value, 3) for key, value in figures.items()}, flush=True)


@app.command()
def tables(out: Path = Path("runs/ladder")) -> None:
    common = ["random", "trivial", "expert", "scripted"]
    for level in ("Easy", "Medium", "Hard"):
        own = (
            [*STOCK_AGENTS, "policy"]
            if level == "Easy"
            else ["search", "imitation", "policy", "minutes"]
        )
        header(level, *common, *own)
        for env_id in (each for each in RUNGS if level in each):
            found: list[Any] = [
                json.loads(file.read_text()) for file in out.glob(f"{env_id}.*.json")
            ]
            columns = {
                name: [each[name] for each in found if name in each] for name in common + own
            }
            cells = (
                spread(v, 1 if name == "minutes" else 2) if v else "" for name, v in columns.items()
            )
            row(env_id.removeprefix("GGR").split("-")[0], *cells)


if __name__ == "__main__":
    app()

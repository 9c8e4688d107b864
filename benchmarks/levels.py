"""The levels' figures that are not on the board. `run` measures, and `tables` prints.

Each seed trains its own agents and has its own test problems, which all agents share.
"""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import torch
import typer

from ggr_agents.acting.actors import expert_actor, load_actor
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.baselines import rules
from ggr_agents.baselines.trivial import trivial_plays
from ggr_agents.records.catalogue import agents_of
from ggr_agents.records.config import load_config
from ggr_agents.training import train
from ggr_agents.training.stock import STOCK_AGENTS, stock_actor, train_stock
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.registry import env_ids, make_dynamics
from reporting import PROBLEMS, header, row, score, spread

Figures = dict[str, float]
app = typer.Typer(add_completion=False)


def untrained(env_id: str, test: Dynamics, seed: int) -> Figures:
    trivial = max(score(test, play(test), seed) for play in trivial_plays(env_id).values())
    return {"trivial": trivial, "expert": score(test, expert_actor(test), seed)}


def imitation(env_id: str, test: Dynamics, seed: int, folder: Path) -> Figures:
    """The first stage of the level's config."""
    config = load_config(agents_of(env_id).config, [f"seed={seed}"])
    train(config.model_copy(update={"steps": config.imitation.steps}), folder, overwrite=True)
    return {"imitation": score(test, load_actor(folder, env_id, seed, sample=False), seed)}


def jobs(seeds: int) -> Iterator[tuple[str, str, int]]:
    for seed in range(seeds):
        for env_id in env_ids("Easy", "Medium", "Hard"):
            for kind in ("untrained", *(STOCK_AGENTS if "Easy" in env_id else ["imitation"])):
                yield env_id, kind, seed


@app.command()
def run(out: Path = Path("runs/levels"), only: str = "", seeds: int = 3) -> None:
    """`--only` is a part of a job's name, such as `Hard-v0.imitation`. One core is used."""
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
        elif kind == "imitation":
            figures = imitation(env_id, test, seed, out / name)
        else:
            figures = {kind: score(test, stock_actor(train_stock(kind, env_id, seed)), seed)}
        (out / f"{name}.json").write_text(json.dumps(figures))
        print(name, {key: round(value, 3) for key, value in figures.items()}, flush=True)


@app.command()
def tables(out: Path = Path("runs/levels")) -> None:
    for level in ("Easy", "Medium", "Hard"):
        names = ["trivial", "expert", *(STOCK_AGENTS if level == "Easy" else ["imitation"])]
        header(level, *names)
        for env_id in env_ids(level):
            found: list[Any] = [
                json.loads(file.read_text()) for file in out.glob(f"{env_id}.*.json")
            ]
            columns = ([each[name] for each in found if name in each] for name in names)
            family = env_id.removeprefix("GGR").split("-")[0]
            row(family, *(spread(column, 2) if column else "" for column in columns))


@app.command()
def unlike() -> None:
    """Hard rule search, on rules that its generator does not make."""

    def scored(agent: str, task: str) -> str:
        found = evaluate(agent, "GGRRuleSearch-Hard-v0", "train", 100, 0, {"task": task})
        return f"{found['score']:.2f}"

    agents = "posterior", "policy", "search"
    header("Task", "Bayes's rule alone", *agents)
    for task in ("random", "scan-length", "miniscan", "pcfg-set"):
        # Without its fallback, `posterior` takes the first legal action.
        with patch.object(rules, "_write", lambda seen, mask, **_: int(mask.argmax())):
            alone = scored("posterior", task)
        row(f"`{task}`", alone, *(scored(agent, task) for agent in agents))


if __name__ == "__main__":
    app()

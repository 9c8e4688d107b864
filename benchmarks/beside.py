"""This checkout's speed beside another's, such as the last release's.

    git worktree add ../release 006263e
    python benchmarks/beside.py steps ../release

Each checkout runs in a process of its own, and the two take turns. They replay the same actions,
and must give the same observations and rewards.
"""

import hashlib
import os
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import typer

from reporting import header, row, spread

FAMILIES = "RuleSearch GrammarInduction Quotient TransducerEdges PremiseSelection"
MEDIUM_RULES = "GGRRuleSearch-Medium-v0"
ROWS, STEPS = 256, 150
app = typer.Typer(add_completion=False)


def process_in(checkout: Path) -> Callable[..., Any]:
    """A function that calls a function in a process which imports ggr-gym from there."""
    usual = sys.path.copy()
    sys.path[:0] = (str(checkout.resolve() / each) for each in ("", "agents", "envs_configs"))
    os.environ["OMP_NUM_THREADS"] = "1"
    pool = ProcessPoolExecutor(1, get_context("spawn"))
    pool.submit(int).result()  # the process starts now, and takes this path
    sys.path[:] = usual
    return lambda function, *arguments: pool.submit(function, *arguments).result()


def batch_of(env_id: str) -> Any:
    import gymnasium

    from ggr_agents.training import SB3VecEnv

    envs = SB3VecEnv(gymnasium.make_vec(f"ggr_gym:{env_id}", ROWS))
    envs.seed(0)
    return envs


def actions_of(env_id: str, agent: str) -> list[Any]:
    from ggr_agents import load_agent

    envs = batch_of(env_id)
    act = load_agent(env_id, agent)
    observation = envs.reset()
    actions = []
    for _ in range(STEPS):
        actions.append(act(observation, envs.action_masks()))
        observation = envs.step(actions[-1])[0]
    return actions


def replay(env_id: str, actions: list[Any]) -> tuple[float, str]:
    """The steps a second, and a hash of where they lead."""
    envs = batch_of(env_id)
    envs.reset()
    started = time.process_time()
    for each in actions:
        observation, _, _, infos = envs.step(each)
    rate = ROWS * len(actions) / (time.process_time() - started)
    outcome = [each.tolist() for each in observation.values()], [i.get("score") for i in infos]
    return rate, hashlib.sha256(repr(outcome).encode()).hexdigest()


def train(seed: int, steps: int) -> tuple[float, float]:
    """The CPU seconds, and the score on test problems."""
    import numpy as np

    from ggr_agents.training import GGRPolicy, SelfImitation
    from ggr_gym.envs.registry import make_dynamics

    SelfImitation(GGRPolicy, batch_of(MEDIUM_RULES)).learn(1)  # compiles
    started = time.process_time()
    model = SelfImitation(GGRPolicy, batch_of(MEDIUM_RULES), seed=seed).learn(steps)
    seconds = time.process_time() - started
    test = make_dynamics(MEDIUM_RULES, 500, split="test")
    test.play(
        np.arange(500), lambda seen, mask: model.predict(dict(seen), None, None, True, mask)[0]
    )
    return seconds, float(test.metrics["score"].mean())


@app.command()
def steps(other: Path, agent: str = "policy", rounds: int = 7, only: str = FAMILIES) -> None:
    ours, theirs = process_in(Path(__file__).parents[1]), process_in(other)
    header("Environment", "Steps/s", "× the other", "The same trajectories")
    for env_id in (f"GGR{family}-v0" for family in only.split()):
        actions = ours(actions_of, env_id, agent)
        runs = [
            [each(replay, env_id, actions) for each in (ours, theirs)] for _ in range(1 + rounds)
        ]
        rate = statistics.median(one[0] for one, _ in runs[1:])
        ratio = statistics.median(one[0] / two[0] for one, two in runs[1:])
        row(
            env_id,
            f"{rate:,.0f}",
            f"{ratio:.2f}",
            "yes" if runs[0][0][1] == runs[0][1][1] else "NO",
        )


@app.command()
def training(other: Path, seeds: int = 3, steps: int = 1_000_000) -> None:
    """`SelfImitation` with its defaults, on Medium rule search."""
    processes = {"this": process_in(Path(__file__).parents[1]), "the other": process_in(other)}
    runs = [[each(train, seed, steps) for each in processes.values()] for seed in range(seeds)]
    header("Checkout", "CPU seconds", "Score")
    for name, own in zip(processes, zip(*runs, strict=True), strict=True):
        seconds, scores = zip(*own, strict=True)
        row(name, spread(seconds), spread(scores, 2))


if __name__ == "__main__":
    app()

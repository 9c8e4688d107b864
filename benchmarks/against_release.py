"""Speed as a ratio to that of release e204c3a, which is taken from git and run here too.

Each measurement is a fresh process, and those of the two versions take turns.
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from reporting import header, row

RELEASE = "e204c3a"
ROOT = Path(__file__).parents[1]
COMPILED = ("GGRRuleSearch-v0", "GGRGrammarInduction-Medium-v0", "GGRQuotient-Easy-v0")
TRAINED = "GGRRuleSearch-Medium-v0"
app = typer.Typer(add_completion=False)


def first_step(env_id: str) -> float:
    """CPU seconds from the start of the process."""
    import gymnasium

    env = gymnasium.make(f"ggr_gym:{env_id}")
    env.step(int(env.reset(seed=0)[1]["action_mask"].argmax()))
    return time.process_time()


def step_rates() -> dict[str, list[float]]:
    """Each id's best rate, alone and in a batch."""
    import speed
    from ggr_gym.envs.registry import env_ids

    def best_rate(stepper: Callable[[], int]) -> float:
        rates = []
        for _ in range(8):
            started = time.process_time()
            rates.append(stepper() / (time.process_time() - started))
        return max(rates)

    views = speed.single, speed.batched
    return {env_id: [best_rate(view(env_id)) for view in views] for env_id in env_ids()}


def training_rate() -> float:
    """Of SelfImitation where there is one, and else of MaskablePPO as the rung's config has it."""
    import gymnasium
    import torch
    from sb3_contrib import MaskablePPO

    from ggr_agents import training

    torch.set_num_threads(1)
    if hasattr(training, "SelfImitation"):
        envs = training.SB3VecEnv(gymnasium.make_vec(TRAINED, 256))
        model: Any = training.SelfImitation(training.GGRPolicy, envs, seed=0)
        steps = 500_000
    else:
        envs = training.SB3VecEnv(gymnasium.make_vec(TRAINED, 128))
        settings: dict[str, Any] = {"n_steps": 16, "batch_size": 512, "n_epochs": 1}
        model = MaskablePPO(training.GGRPolicy, envs, seed=0, **settings)
        steps = 10_000
    model.learn(1)
    started = time.process_time()
    model.learn(steps)
    return float(model.num_timesteps / (time.process_time() - started))


PROBES: dict[str, Callable[..., Any]] = {
    each.__name__: each for each in (first_step, step_rates, training_rate)
}


@app.command(hidden=True)
def probe(name: str, arguments: list[str] = typer.Argument(None)) -> None:  # noqa: B008
    print(json.dumps(PROBES[name](*arguments or [])))


def in_turns(release: Path, rounds: int, *probed: str, cold: bool = False) -> list[list[Any]]:
    """What a probe gives in each round: here, and in the release."""
    results: list[list[Any]] = [[], []]
    for _ in range(rounds):
        for root, found in zip((ROOT, release), results, strict=True):
            folders = (str(root / name) for name in ("", "agents", "envs_configs"))
            with tempfile.TemporaryDirectory() as empty:
                settings = {"PYTHONPATH": os.pathsep.join(folders), "OMP_NUM_THREADS": "1"}
                if cold:
                    settings["NUMBA_CACHE_DIR"] = empty
                command = [sys.executable, __file__, "probe", *probed]
                found.append(
                    json.loads(subprocess.check_output(command, env=os.environ | settings))
                )
    return results


def compiling(release: Path, rounds: int) -> None:
    header("First step from an empty cache", "CPU seconds", "× the release")
    for env_id in COMPILED:
        ours, theirs = map(
            statistics.median, in_turns(release, rounds, "first_step", env_id, cold=True)
        )
        row(env_id, f"{ours:.1f}", f"{ours / theirs:.2f}")


def stepping(release: Path, rounds: int) -> None:
    ours, theirs = in_turns(release, rounds, "step_rates")
    header("Steps a second, × the release", "One", "256 batched")
    for env_id in theirs[0]:
        best = [
            [max(run[env_id][view] for run in runs) for runs in (ours, theirs)] for view in (0, 1)
        ]
        row(env_id, *(f"{now / before:.2f}" for now, before in best))


def training(release: Path, rounds: int) -> None:
    ours, theirs = map(statistics.median, in_turns(release, rounds, "training_rate"))
    header("SelfImitation: steps/s", "The release's MaskablePPO: steps/s", "Ratio")
    row(f"{ours:,.0f}", f"{theirs:,.0f}", f"{ours / theirs:.1f}")


PARTS = {each.__name__: each for each in (compiling, stepping, training)}


@app.command()
def run(
    parts: list[str] = typer.Argument(None, help=", ".join(PARTS)),  # noqa: B008
    release: Path = Path("runs") / RELEASE,
    rounds: int = 3,
) -> None:
    """The release is unpacked into `--release`, unless that exists."""
    if not release.exists():
        archive = subprocess.check_output(["git", "-C", ROOT, "archive", RELEASE])
        release.mkdir(parents=True)
        subprocess.run(["tar", "-x", "-C", release], input=archive, check=True)
    for part in parts or PARTS:
        PARTS[part](release.resolve(), rounds)


if __name__ == "__main__":
    app()

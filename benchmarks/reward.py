"""Learning from reward alone: `run` measures what a folder lacks, and `tables` shows it.

Each seed trains from fresh weights on one core, and is scored on the test problems of levels.py.
"""

import json
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
import typer
from stable_baselines3.common.callbacks import ConvertCallback

from ggr_agents.acting.actors import load_actor
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.benchmark.suite import EvaluationSet, suite
from ggr_agents.networks.policy import Policy
from ggr_agents.records.catalogue import shipped_name
from ggr_agents.records.config import Config, load_config, with_overrides
from ggr_agents.training import train
from ggr_agents.training.curriculum import lesson_views, teach
from ggr_agents.training.model import new_model, training_batch
from ggr_gym.envs.registry import env_ids, environment, make_dynamics
from reporting import PROBLEMS, header, row, score, spread

COMPARED = ("GGRRuleSearch-Medium-v0", "GGRTransducerEdges-Medium-v0")
PPO_SETTINGS = [
    {"learning_rate": 0.003, "envs": 64, "rollout_steps": 16, "batch_size": 256, "epochs": 1},
    {"learning_rate": 0.001, "envs": 64, "rollout_steps": 16, "batch_size": 128, "epochs": 2},
    {"learning_rate": 0.003, "envs": 32, "rollout_steps": 16, "batch_size": 64, "epochs": 1},
]
"""Each is tried with seed 0, and the best on validation is run with the others."""
REAL_DATA = {"pronunciation": "pairs", "protocols": "traces", "mizar": "library"}
"""Tasks of suite 2, and the built-in config for data of that kind."""
EXAMS = 3
"""The board's seeds, each of which has its own test problems."""

Record = dict[str, Any]
app = typer.Typer(add_completion=False)


class OutOfTime(Exception):
    pass


def trained(config: Config, folder: Path, seconds: float = float("inf")) -> Record:
    """The validation score against CPU time, and the test score at the end."""
    make_dynamics(config.env, 1).play([0], load_actor("random", config.env, 0, sample=False))
    started = time.process_time()
    curve = dict[int, tuple[float, float]]()

    def note(results: Record) -> None:
        latest = results["validation"][-1]
        elapsed = time.process_time() - started
        curve.setdefault(latest["steps"], (elapsed, latest["score"]))
        if elapsed > seconds:
            raise OutOfTime

    with suppress(OutOfTime):
        train(config, folder, overwrite=True, on_progress=note)
    minutes = (time.process_time() - started) / 60
    policy = Policy.load(folder)
    test = make_dynamics(config.env, PROBLEMS, split="test")
    return {
        "score": score(test, policy.actor(), config.seed),
        "minutes": minutes,
        "steps": policy.stored_steps,
        "curve": list(curve.values()),
    }


def by_reward(env_id: str, seed: int, folder: Path) -> Record:
    return trained(load_config(shipped_name("self-imitation", env_id), [f"seed={seed}"]), folder)


def by_ppo(env_id: str, seed: int, settings: Record, folder: Path) -> Record:
    """The same network, for the time that SelfImitation took with this seed."""
    seconds = 60 * read(folder.parent, f"{env_id}.reward.{seed}")[0]["minutes"]
    network = load_config(shipped_name("self-imitation", env_id)).network
    given = {"env": env_id, "network": network, "seed": seed, "ppo": settings}
    # A short trial tells how many steps fit, so that the learning rate falls over just those.
    trial = with_overrides({**given, "steps": 4096, "validation": {"episodes": 1}}, [], "")
    steps = int(seconds * trial.steps / (60 * trained(trial, folder)["minutes"]))
    validation = {"every": steps // 8, "episodes": 256}
    config = with_overrides({**given, "steps": steps, "validation": validation}, [], "")
    return {**trained(config, folder, seconds), "settings": settings}


def by_tuned_ppo(env_id: str, seed: int, folder: Path) -> Record:
    best = max(read(folder.parent, f"{env_id}.trial-*"), key=lambda each: each["curve"][-1][1])
    return by_ppo(env_id, seed, best["settings"], folder) if seed else best


def on_real_data(task: str, seed: int, folder: Path) -> Record:
    """On the task's training data, outside its budget, and then one rollout of each test set."""
    test_sets = [EvaluationSet(suite(2), task, each) for each in range(EXAMS)]
    config = load_config(REAL_DATA[task], [f"seed={seed}", f"env={test_sets[0].task.env}"])
    config = config.model_copy(update={"env_args": suite(2).arguments(task, "train")})
    started = time.process_time()
    model, network = new_model(config, training_batch(config, config.env, config.env_args))
    teach(model, config, lesson_views(config, network), [], ConvertCallback(None))
    model.learn(config.steps - model.num_timesteps, reset_num_timesteps=False)
    minutes = (time.process_time() - started) / 60
    scores = []
    for test_set in test_sets:
        test_set.dynamics.play(test_set.problems, Policy(network, config).actor())
        scores.append(test_set.score())
    return {"score": fmean(scores), "minutes": minutes, "steps": model.num_timesteps}


def jobs(seeds: int) -> Iterator[tuple[str, Callable[[Path], Record]]]:
    for env_id in env_ids("Medium", "Hard"):
        for seed in range(seeds if "Medium" in env_id else 1):
            yield f"{env_id}.reward.{seed}", partial(by_reward, env_id, seed)
    for env_id in env_ids("Open"):
        yield f"{env_id}.reward.0", partial(by_reward, env_id, 0)
    for env_id in COMPARED:
        for number, settings in enumerate(PPO_SETTINGS):
            yield f"{env_id}.trial-{number}", partial(by_ppo, env_id, 0, settings)
        for seed in range(seeds):
            yield f"{env_id}.ppo.{seed}", partial(by_tuned_ppo, env_id, seed)
    for task in REAL_DATA:
        yield f"{task}.reward.0", partial(on_real_data, task, 0)


def read(out: Path, pattern: str) -> list[Record]:
    return [json.loads(file.read_text()) for file in sorted(out.glob(f"{pattern}.json"))]


@app.command()
def run(out: Path = Path("runs/reward"), only: str = "", seeds: int = 3) -> None:
    """`--only` is a part of a job's name, such as `Hard-v0.reward`."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # the same results, sooner
    out.mkdir(parents=True, exist_ok=True)
    for name, job in jobs(seeds):
        if only in name and not (out / f"{name}.json").exists():
            record = job(out / name)
            (out / f"{name}.json").write_text(json.dumps(record))
            print(name, f"{record['score']:.3f} in {record['minutes']:.1f} minutes", flush=True)


@app.command()
def tables(out: Path = Path("runs/reward")) -> None:
    header("Task", "Learner", "Score", "Worst seed", "Minutes", "Steps")
    for task in [*env_ids("Medium", "Hard", "Open"), *REAL_DATA]:
        for learner in ("reward", "ppo"):
            if found := read(out, f"{task}.{learner}.*"):
                scores, minutes = ([each[key] for each in found] for key in ("score", "minutes"))
                figures = spread(scores, 2), f"{min(scores):.2f}", spread(minutes)
                row(task, learner, *figures, f"{found[0]['steps']:,}")


@app.command()
def search(episodes: int = 200) -> None:
    """What `ggr evaluate --search` adds, on the Medium levels that may be searched."""
    torch.set_num_threads(1)
    budgets = 0, 100, 1000
    header("Medium", "Agent", *budgets)
    for env_id in (each for each in env_ids("Medium") if environment(each).searchable):
        for agent in ("random", "self-imitation"):
            found = (evaluate(agent, env_id, episodes=episodes, search=steps) for steps in budgets)
            row(
                environment(env_id).name,
                agent,
                *(f"{e['score']:.2f}" for e in found),
            )


if __name__ == "__main__":
    app()

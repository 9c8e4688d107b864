"""Every figure of the Open ids. Each command prints a table, and uses one core."""

import json
import time
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import typer
from aalpy.learning_algs import run_EDSM, run_RPNI
from matplotlib.figure import Figure

from ggr_agents.acting.actors import load
from ggr_agents.baselines.trivial import trivial_plays
from ggr_agents.benchmark.real_data import pbebench
from ggr_agents.cascades.finding import applied, find_cascade
from ggr_agents.discovery import discover
from ggr_agents.merging.smaller import smaller_acceptor
from ggr_agents.planning import Search
from ggr_agents.records.catalogue import agents_of
from ggr_gym import Transduction
from ggr_gym.envs.registry import env_ids, make_dynamics
from ggr_gym.transducers.acceptors import learn_acceptor
from reporting import header, percent, row, spread

OPEN_IDS = GRAMMARS, DFAS, CASCADES = env_ids("Open")
SEARCHES = {
    GRAMMARS: ("Annealing", [10_000, 50_000, 200_000, 1_000_000]),
    DFAS: ("AcceptorSearch", [1, 8, 64, 512, 2048]),
    CASCADES: ("CascadeSearch", [1, 8, 64, 512, 2048]),
}
"""The class behind each `search`, and some values of its argument."""
STEPS = [0, 512, 4096]
ROWS = 5
app = typer.Typer(add_completion=False)


@app.command()
def rollouts(problems: int = 100, seeds: int = 3) -> None:
    """One episode on each test problem. Each seed has its own problems."""
    torch.set_num_threads(1)
    agents = "random", "expert", "scripted", "policy"
    header("Id", "trivial", *agents)
    for env_id, split in [*((each, "test") for each in OPEN_IDS), (GRAMMARS, "novel")]:
        batch = make_dynamics(env_id, problems, split=split)
        scores: dict[str, list[float]] = {name: [] for name in ("trivial", *agents)}
        for seed in range(seeds):
            posed = seed * problems + np.arange(problems)
            trivial = []
            for play in trivial_plays(env_id).values():
                batch.play(posed, play(batch))
                trivial.append(batch.metrics["score"].mean())
            scores["trivial"].append(max(trivial))
            for name in agents:
                load(name, env_id, seed).play(batch, posed)
                scores[name].append(batch.metrics["score"].mean())
        row(f"{env_id}, {split}", *(spread(each, 2) for each in scores.values()))


def _points(env_id: str, problems: int) -> Iterator[tuple[str, float, float, float]]:
    """Who searched, the states and the seconds for each problem, and the score."""
    batch, rows = (make_dynamics(env_id, n * problems, split="test") for n in (1, ROWS))
    posed = np.arange(problems)
    load("search", env_id, 0).play(batch, posed[:1])  # so that no compiling counts
    for name in ("policy", "scripted"):
        act = load(name, env_id, 0).act
        for steps in STEPS:
            started = time.process_time()
            search = Search(rows, act, steps, ROWS, np.random.default_rng(0))
            plans = search.plan(posed)
            seconds = time.process_time() - started
            batch.replay(posed, plans)
            states = search.steps + sum(map(len, plans))
            yield name, states / problems, seconds / problems, batch.metrics["score"].mean()
    module = import_module(str(agents_of(env_id).baselines))
    searcher, efforts = SEARCHES[env_id]
    original = getattr(module, searcher)
    made: list[Any] = []

    def noted(*arguments: Any) -> Any:
        made.append(original(*arguments))
        return made[-1]

    for effort in efforts:
        made.clear()
        started = time.process_time()
        with patch.object(module, searcher, noted):
            batch.play(posed, module.search({}, effort))
        seconds = time.process_time() - started
        states = sum(each.states for each in made)
        yield "search", states / problems, seconds / problems, batch.metrics["score"].mean()


@app.command()
def budgets(out: Path = Path("runs/budgets.json"), problems: int = 40) -> None:
    torch.set_num_threads(1)
    found = {env_id: list(_points(env_id, problems)) for env_id in OPEN_IDS}
    out.write_text(json.dumps(found))
    header("Id", "Agent", "States", "Seconds", "Score")
    for env_id, points in found.items():
        for name, states, seconds, score in points:
            row(env_id, name, f"{states:,.0f}", f"{seconds:.3f}", f"{score:.2f}")


@app.command()
def plot(out: Path = Path("runs/budgets.json"), image: Path = Path("docs/images/open.png")) -> None:
    labels = {"policy": "policy, in Search", "scripted": "scripted, in Search", "search": "search"}
    figure = Figure(figsize=(5, 7.5), layout="constrained")
    grid = figure.subplots(len(OPEN_IDS), 2, sharey=True)
    for pair, (env_id, points) in zip(grid, json.loads(out.read_text()).items(), strict=True):
        for axes, column, unit in zip(pair, (1, 2), ("states", "seconds"), strict=True):
            for name, label in labels.items():
                own = [each for each in points if each[0] == name]
                axes.plot(
                    [each[column] for each in own], [each[3] for each in own], ".-", label=label
                )
            title = env_id.removeprefix("GGR").split("-")[0]
            axes.set(title=title, xscale="log", xlabel=f"{unit} for a problem", ylim=(0, 1.02))
    figure.supylabel("score on test problems")
    figure.legend(*grid[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
    figure.savefig(image, dpi=110)


@app.command()
def cascades(seconds: float = 2) -> None:
    """PBEBench, from GGR_DATA."""
    header("PBEBench", "Tasks", "Fitted, %", "Mean seconds")
    find_cascade([("a", "b")])
    for name, allowed in ("lite", 5), ("hard", 20):
        fitted = []
        started = time.perf_counter()
        for pairs in pbebench(name):
            rules = find_cascade(pairs, allowed, 3, seconds)
            fitted.append(all(applied(rules, text) == output for text, output in pairs))
        mean = (time.perf_counter() - started) / len(fitted)
        row(name, len(fitted), percent([float(np.mean(fitted))]), f"{mean:.2f}")


def _strings(count: int, rng: np.random.Generator) -> Iterator[tuple[str, ...]]:
    for code in rng.integers(1, 2**14, count).tolist():
        yield tuple(bin(code)[3:])


@app.command()
def dfas(problems: int = 50, seconds: float = 8) -> None:
    """What `ggr quotient` does, beside AALpy's learners."""
    batch: Any = make_dynamics(DFAS, problems, split="test")
    batch.start(np.arange(problems), np.arange(problems))

    def ours(labels: Any, limit: float) -> Any:
        machine = learn_acceptor(labels)
        machine = smaller_acceptor(labels, machine, limit) if limit else machine
        return lambda text: machine(text) is not None

    def aalpy(labels: Any, run: Any) -> Any:
        dfa = run(list(labels.items()), "dfa", input_completeness="self_loop", print_info=False)
        return lambda text: dfa.execute_sequence(dfa.initial_state, text)[-1] if text else False

    learners = [
        ("ggr quotient", ours, 0),
        (f"with --time-limit {seconds:g}", ours, seconds),
        ("AALpy's RPNI", aalpy, run_RPNI),
        ("AALpy's EDSM", aalpy, run_EDSM),
    ]
    header("Learner", "Right on 99%", "On 95%", "Mean accuracy", "Seconds")
    for name, learn, setting in learners:
        accuracies = np.zeros(problems)
        spent = 0.0
        for number in range(problems):
            target = batch.source.problems.targets[number]
            shown = zip(
                *(batch.observation[key][number] for key in ("strings", "labels")), strict=True
            )
            labels = {tuple(str(c - 1) for c in text if c): bool(label) for text, label in shown}
            started = time.perf_counter()
            accepts = learn(labels, setting)
            spent += time.perf_counter() - started
            new = [text for text in _strings(1900, np.random.default_rng(0)) if text not in labels]
            accuracies[number] = np.mean([accepts(text) == _label(target, text) for text in new])
        shares = (accuracies >= 0.99, accuracies >= 0.95, accuracies)
        row(name, *(f"{100 * each.mean():.0f}" for each in shares), f"{spent / problems:.1f}")


def _label(target: Any, text: tuple[str, ...]) -> bool:
    state = 0
    for letter in text:
        state = target[state, int(letter)]
    return bool(target[state, -1])


@app.command()
def grammars(problems: int = 30, seconds: float = 10, splits: str = "test novel") -> None:
    header("Split", "Grammars", "Exact match", "All right", "Mean seconds")
    for split in splits.split():
        batch: Any = make_dynamics(GRAMMARS, problems, split=split)
        batch.start(np.arange(problems), np.arange(problems))
        scores = np.zeros(problems)
        spent = 0.0
        for number in range(problems):
            found = discover(Transduction.from_pairs(batch.data(number)), time_limit=seconds)
            scores[number] = found.grammar.accuracy(batch.held_out(number))
            spent += found.seconds
        row(
            split,
            problems,
            f"{scores.mean():.2f}",
            int((scores == 1).sum()),
            f"{spent / problems:.1f}",
        )


if __name__ == "__main__":
    app()

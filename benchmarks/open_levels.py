"""Every figure of the Open ids. Each command prints a table, and uses one core."""

import json
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
import typer
from aalpy.learning_algs import run_EDSM, run_RPNI
from matplotlib.figure import Figure
from matplotlib.ticker import NullFormatter

from ggr_agents.acting.actors import load, load_agent
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.benchmark.real_data import pbebench
from ggr_agents.cascades.finding import applied, find_cascade
from ggr_agents.discovery import discover
from ggr_agents.leaderboard.standings import Spread
from ggr_agents.merging.labels import smaller_acceptor
from ggr_agents.records.catalogue import agents_of
from ggr_agents.solvers.dfas.acceptors import learn_acceptor
from ggr_gym import Transduction
from ggr_gym.envs.registry import env_ids, make_dynamics
from ggr_gym.files import PathLike
from reporting import header, percent, row

GRAMMARS, DFAS, CASCADES = env_ids("Open")


class Task(NamedTuple):
    env: str
    arguments: dict[str, Any]
    problems: int
    limit: float
    """The CPU seconds for a problem in the table."""
    limits: list[float]
    """Those of the plot."""


LARGE = {"words": 16, "pairs": 64, "depth": 4}
TASKS = {
    "Grammars": Task(GRAMMARS, {}, 300, 0.1, [0.004, 0.01, 0.03, 0.1, 0.5, 3]),
    "Large grammars": Task(GRAMMARS, LARGE, 60, 1, [0.01, 0.03, 0.1, 0.3, 1, 4]),
    "Novel grammars": Task(GRAMMARS, {"split": "novel"}, 100, 0.5, [0.01, 0.03, 0.1, 0.5, 2]),
    "Cascades": Task(CASCADES, {}, 400, 0.05, [0.004, 0.01, 0.02, 0.05, 0.15, 0.5]),
    "DFAs": Task(DFAS, {}, 60, 0.5, [0.02, 0.1, 0.5]),
}
HARD_GRAMMARS = {"words": 32, "pairs": 64, "depth": 16, "steps": 1024}
app = typer.Typer(add_completion=False)


def _timed(task: Task, agent: PathLike, limit: float) -> tuple[float, float]:
    """The mean CPU seconds that a problem took, and the score."""
    torch.set_num_threads(1)
    found = evaluate(agent, task.env, "test", task.problems, env_args=task.arguments, seconds=limit)
    return found["seconds"], found["score"]


@app.command()
def seconds(weights: Path = Path("runs/benchmark")) -> None:
    """The policies that `ggr benchmark` kept, or else the shipped one, beside `search`."""
    header(
        "Task", "Problems", "Limit, s", "policy", "Its mean seconds", "search", "Its mean seconds"
    )
    for name, task in TASKS.items():
        trained = sorted(
            map(str, weights.glob(f"{agents_of(task.env).config}.policy.*.safetensors"))
        )
        spent, scores = zip(
            *(_timed(task, each, task.limit) for each in trained or ["policy"]), strict=True
        )
        spent_by_hand, score_by_hand = _timed(task, "search", task.limit)
        learned = Spread.of(scores), f"{np.mean(spent):.3f}"
        row(
            name,
            task.problems,
            task.limit,
            *learned,
            f"{score_by_hand:.2f}",
            f"{spent_by_hand:.3f}",
        )


@app.command()
def curves(out: Path = Path("runs/curves.json")) -> None:
    """The shipped policies and `search`, under each limit."""
    found = {
        name: {
            agent: [(limit, *_timed(task, agent, limit)) for limit in task.limits]
            for agent in ("policy", "search")
        }
        for name, task in TASKS.items()
    }
    out.write_text(json.dumps(found))


@app.command()
def plot(out: Path = Path("runs/curves.json"), image: Path = Path("docs/images/open.png")) -> None:
    figure = Figure(figsize=(8, 5), layout="constrained")
    *grid, spare = figure.subplots(2, 3, sharey=True).flat
    labels = {"policy": "learned (policy)", "search": "by hand (search)"}
    for axes, (name, agents) in zip(grid, json.loads(out.read_text()).items(), strict=True):
        for agent, points in agents.items():
            limits, _, scores = np.transpose(points)
            axes.plot(limits, scores, ".-", label=labels[agent])
        axes.set(title=name, xscale="log", ylim=(0, 1))
        axes.xaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
        axes.grid(alpha=0.3)
    spare.axis("off")
    spare.legend(*grid[0].get_legend_handles_labels(), loc="center")
    figure.supxlabel("CPU seconds allowed for the search of one problem")
    figure.supylabel("score on test problems")
    figure.savefig(image, dpi=110)


@app.command()
def hard_grammars(problems: int = 20, seconds: float = 10) -> None:
    """Also whether the hidden grammar is still the shortest description that an agent finds."""
    batch: Any = make_dynamics(GRAMMARS, problems, split="test", **HARD_GRAMMARS)
    posed = np.arange(problems)
    load("expert", GRAMMARS, 0).play(batch, posed)
    hidden = batch.state.episodes["cost"].copy()
    header("Agent", "Score", "Fitted", "The hidden grammar is the shortest")
    for name in "policy", "search":
        batch.play(posed, load_agent(GRAMMARS, name, 0, HARD_GRAMMARS, seconds))
        is_shortest = hidden <= batch.state.episodes["cost"]
        score, fitted = batch.metrics["score"].mean(), batch.metrics["is_success"].sum()
        row(name, f"{score:.2f}", f"{fitted} of {problems}", f"{is_shortest.sum()} of {problems}")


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
        if limit:
            machine = smaller_acceptor(labels, len(machine.states), limit)[0] or machine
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
def grammars(problems: int = 100, seconds: float = 10, splits: str = "test novel") -> None:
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
            f"{spent / problems:.2f}",
        )


if __name__ == "__main__":
    app()

"""Every figure of the Open ids. Each command prints a table, and uses one core."""

import json
import time
from collections.abc import Iterator
from functools import partial
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import torch
import typer
from aalpy.learning_algs import run_EDSM, run_RPNI
from matplotlib.figure import Figure

from ggr_agents.acting.actors import load
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.benchmark.real_data import pbebench
from ggr_agents.cascades.finding import applied, find_cascade
from ggr_agents.discovery import discover
from ggr_agents.merging.labels import smaller_acceptor
from ggr_agents.planning.search import in_batches
from ggr_agents.records.catalogue import agents_of
from ggr_agents.solvers.cascade_ranking import merits
from ggr_agents.solvers.cascades import CascadeSearch
from ggr_agents.solvers.dfas.acceptors import learn_acceptor
from ggr_gym import Transduction
from ggr_gym.envs.registry import env_ids, environment, make_dynamics
from reporting import header, percent, row

OPEN_IDS = GRAMMARS, DFAS, CASCADES = env_ids("Open")
SEARCHES = {
    GRAMMARS: ("Annealing", [10_000, 50_000, 200_000, 600_000]),
    DFAS: ("MergeSearch", [1, 8, 64, 512]),
    CASCADES: ("CascadeSearch", [1, 8, 64, 512]),
}
"""The class behind each `search`, and some values of its argument."""
STEPS = {GRAMMARS: [1500, 4500], DFAS: [250, 1000, 4000], CASCADES: [125, 500, 2000]}
"""The second of each is the board's budget."""
SIZES: dict[str, list[dict[str, int]]] = {
    GRAMMARS: [{"words": 6}, {"words": 9}, {"words": 12}],
    DFAS: [{"states": 32}, {"states": 48}, {"states": 64}],
    CASCADES: [{"rules": 14}, {"rules": 20, "pairs": 18}, {"rules": 28, "pairs": 24}],
}
app = typer.Typer(add_completion=False)


@app.command()
def sizes(problems: int = 40) -> None:
    """Each policy at the size of its training and above, in a beam with the board's steps."""
    torch.set_num_threads(1)
    header("Id", "Size", "policy", "scripted")
    for env_id, larger in SIZES.items():
        for size in larger:
            run = partial(evaluate, env=env_id, episodes=problems, env_args={**size, "threads": 1})
            found = (run(agent, search=STEPS[env_id][1]) for agent in ("policy", "scripted"))
            shown = ", ".join(f"{name}={value}" for name, value in size.items())
            row(env_id, f"`{shown}`", *(f"{each['score']:.2f}" for each in found))


@app.command()
def ranking(problems: int = 200) -> None:
    """The search of `find_cascade`, on 14 rules over 6 letters."""
    batch = make_dynamics(CASCADES, problems, split="test", letters=6)
    batch.start(np.arange(problems), np.arange(problems))
    ends = list(zip(batch.observation["inputs"], batch.observation["outputs"], strict=True))
    CascadeSearch(*ends[0], 14, 3).run(1)  # so that no compiling counts
    header("Ranking", "Width", "Fitted", "States", "Milliseconds")
    for name, rank, widths in (
        ("learned", merits, (4, 16, 64)),
        ("by hand", None, (8, 32, 128, 256)),
    ):
        for width in widths:
            started = time.process_time()
            fitted = states = 0
            for pair in ends:
                search = CascadeSearch(*pair, 14, 3, rank)
                search.run(width)
                fitted += not search.best.wrong
                states += search.states
            cost = states / problems, 1000 * (time.process_time() - started) / problems
            row(name, width, f"{fitted / problems:.2f}", *(f"{each:,.0f}" for each in cost))


def _points(env_id: str, problems: int) -> Iterator[tuple[str, float, float, float]]:
    """Who searched, the states and the seconds for each problem, and the score."""
    batch = make_dynamics(env_id, problems, split="test")
    posed = np.arange(problems)
    load("search", env_id, 0).play(batch, posed[:1])  # so that no compiling counts
    for name in ("policy", "scripted"):
        agent = load(name, env_id, 0)
        agent.play(batch, posed)
        rollouts = batch.played
        for steps in STEPS[env_id]:
            started = time.process_time()
            batch_of = partial(make_dynamics, env_id, split="test")
            plans, states = in_batches(agent.plan_batch, batch_of, posed, steps, rollouts)
            seconds = time.process_time() - started
            batch.replay(posed, plans)
            score = batch.metrics["score"].mean()
            yield f"{name}, in the beam", states / problems, seconds / problems, score
    module = import_module(str(agents_of(env_id).baselines))
    searcher, efforts = SEARCHES[env_id]
    original = getattr(module, searcher)
    made: list[Any] = []

    def noted(*arguments: Any) -> Any:
        made.append(original(*arguments))
        return made[-1]

    searches = {"search, by hand": module.search}
    if env_id == CASCADES:
        searches["search, with the learned ranking"] = partial(module.search, merits=merits)
    for (name, search), effort in product(searches.items(), efforts):
        made.clear()
        started = time.process_time()
        with patch.object(module, searcher, noted):
            batch.play(posed, search({}, effort))
        seconds = time.process_time() - started
        states = sum(each.states for each in made)
        yield name, states / problems, seconds / problems, batch.metrics["score"].mean()


@app.command()
def budgets(out: Path = Path("runs/budgets.json"), problems: int = 60) -> None:
    torch.set_num_threads(1)
    found = {env_id: list(_points(env_id, problems)) for env_id in OPEN_IDS}
    out.write_text(json.dumps(found))
    header("Id", "Agent", "States", "Seconds", "Score")
    for env_id, points in found.items():
        for name, states, seconds, score in points:
            row(env_id, name, f"{states:,.0f}", f"{seconds:.3f}", f"{score:.2f}")


@app.command()
def plot(out: Path = Path("runs/budgets.json"), image: Path = Path("docs/images/open.png")) -> None:
    figure = Figure(figsize=(5, 7.5), layout="constrained")
    grid = figure.subplots(len(OPEN_IDS), 2, sharex="col", sharey=True)
    for pair, (env_id, points) in zip(grid, json.loads(out.read_text()).items(), strict=True):
        for axes, column, unit in zip(pair, (1, 2), ("states", "seconds"), strict=True):
            for name in dict.fromkeys(each[0] for each in points):
                own = [each for each in points if each[0] == name]
                axes.plot(
                    [each[column] for each in own], [each[3] for each in own], ".-", label=name
                )
            title = environment(env_id).name
            axes.set(title=title, xscale="log", xlabel=f"{unit} for a problem", ylim=(0, 1.02))
    figure.supylabel("score on test problems")
    figure.legend(*grid[-1, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)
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

"""State merging on published protocol models, and the edges environment on random machines."""

import random
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean

import numpy as np
import torch
import typer
from aalpy.learning_algs import run_RPNI
from matplotlib.figure import Figure

from ggr_agents.acting.actors import load_player
from ggr_agents.baselines.common import best_legal
from ggr_agents.merging import reduce
from ggr_agents.merging.classical import evidence_driven, play_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, ObservationBatch
from ggr_gym.envs.machines.folding import IS_CLEAN
from ggr_gym.envs.quotient.env import Quotient
from ggr_gym.formats.machines import read_machine
from ggr_gym.tasks.merging import Merging
from ggr_gym.tasks.random_machines import random_traces, unfold
from ggr_gym.text import Tokens
from ggr_gym.transducers import Transducer, counterexample
from ggr_gym.transducers.learning.hypotheses import KEEP
from ggr_gym.transducers.weighted import Trace
from reporting import header, percent, row, run_ggr, run_python, spread

TRACE_COUNTS = (100, 300, 1000)


def models(data: Path) -> list[Transducer]:
    files = sorted((data / "mealy").glob("*.dot"))
    return [read_machine(file) for file in files if not file.name.startswith("onfsm")]


def unfolded(data: Path, seeds: int) -> None:
    """No veto protects an agent here: one wrong merge fails the case."""
    header("Agent", "Exact and smallest")
    scores: dict[str, list[float]] = {"policy": [], "search": [], "random": []}
    for seed in range(seeds):
        copies = [unfold(model, 4, random.Random(seed)) for model in models(data)]
        dynamics = Quotient(
            len(copies), [Merging.of_machine(c, 0, 0.1) for c in copies], folded=False, max_kept=250
        )
        problems = np.arange(len(copies))
        for agent, shares in scores.items():
            if agent == "search":
                play_search(dynamics, problems)
            else:
                dynamics.play(problems, load_player(agent, "quotient-command", seed).act)
            results = [(dynamics.machine(n), model) for n, model in enumerate(models(data))]
            shares.append(
                fmean(
                    len(a.states) == len(b.states) and counterexample(a, b) is None
                    for a, b in results
                )
            )
    for agent, shares in scores.items():
        row(agent, percent(shares))


Model = Callable[[Tokens], Tokens | None]


def aalpy_rpni(samples: Sequence[Sequence[Trace]]) -> list[Model]:
    def learn(traces: Sequence[Trace]) -> Model:
        prefixes = {text[: n + 1]: output[n] for text, output in traces for n in range(len(text))}
        states = (learned := run_RPNI(list(prefixes.items()), "mealy", print_info=False)).states
        arcs = [(s, t, [s.output_fun[t]], to) for s in states for t, to in s.transitions.items()]
        return Transducer(arcs, learned.initial_state)

    return list(map(learn, samples))


def first_fit(observation: ObservationBatch, mask: Array) -> Array:
    """Merge into the first kept state with no conflict, as RPNI does (Oncina and García 1992)."""
    scores = 2 * observation["hints"][..., IS_CLEAN]
    scores[:, KEEP] = 1
    return best_legal(scores, mask)


def merged_by(
    actor: Actor, order: str = "visits"
) -> Callable[[Sequence[Sequence[Trace]]], list[Model]]:
    def learn(samples: Sequence[Sequence[Trace]]) -> list[Model]:
        problems = [Merging.of_traces(traces) for traces in samples]
        dynamics = Quotient(len(problems), problems, order=order, folded=False, max_kept=250)
        dynamics.play(range(len(problems)), actor)
        return [dynamics.machine(n) for n in range(len(problems))]

    return learn


def traces(data: Path, seeds: int) -> None:
    policy = merged_by(load_player("policy", "quotient-command", 0).act)
    machines = models(data)
    learners = {
        "policy": (policy, 0.0),
        "evidence-driven": (merged_by(evidence_driven), 0.0),
        "RPNI order": (merged_by(first_fit, "breadth"), 0.0),
        "AALpy's RPNI": (aalpy_rpni, 0.0),
        "random": (merged_by(load_player("random", "quotient-command", 0).act), 0.0),
        "policy, 2% noise": (policy, 0.02),
        "evidence-driven, 2% noise": (merged_by(evidence_driven), 0.02),
    }
    tests = [random_traces(machine, 300, 24, random.Random("test")) for machine in machines]

    def accuracy(name: str, count: int, seed: int) -> float:
        learn, noise = learners[name]
        samples = [random_traces(m, count, 12, random.Random(seed), noise) for m in machines]
        scored = zip(learn(samples), tests, strict=True)
        return fmean(model(text) == output for model, test in scored for text, output in test)

    header("Learner", *(f"{count:,} traces" for count in TRACE_COUNTS))
    for name in learners:
        row(
            name, *(percent(accuracy(name, n, seed) for seed in range(seeds)) for n in TRACE_COUNTS)
        )


def lossy(data: Path, seeds: int) -> None:
    machine = read_machine(data / "mealy" / "tcp_server_ubuntu_trans.dot")
    figure = Figure(figsize=(7, 4), layout="constrained")
    axes = figure.add_subplot(xscale="log", xlabel="relative Err_β (β = 0.1)", ylabel="states")
    for agent, label, marker in [
        ("random", "random", "x"),
        ("search", "greedy", "s"),
        ("policy", "policy", "o"),
    ]:
        found = [
            reduce(machine, agent, max_error=budget, seed=seed)
            for budget in np.geomspace(1e-5, 1, 21)
            for seed in range(seeds if agent == "random" else 1)
        ]
        points = sorted({(each.err, len(each.machine.states)) for each in found if each.err})
        axes.plot(*zip(*points, strict=True), marker, label=label, fillstyle="none")
    axes.set(title=f"A TCP server model of {len(machine.states)} states", ylim=(0, None))
    axes.legend()
    figure.savefig("lossy.png", dpi=100)


LARGE = """
import random
from ggr_gym.formats.machines import write_machine
from ggr_gym.transducers import Transducer, minimise
rng, n = random.Random(0), 100_000
if {is_chain}:
    arcs = [(s, "a", "yx"[s < n - 1], min(s + 1, n - 1)) for s in range(n)]
else:
    arcs = [(s, t, rng.choice("xy"), (s + 1) % n if t == "a" else rng.randrange(n))
            for s in range(n) for t in "abc"]
machine = Transducer(arcs, 0)
"""


def minimisation(data: Path, seeds: int) -> None:
    header("100,000 states", "`minimise`: seconds", "MB", "`ggr quotient`: seconds", "MB")
    for name, is_chain in [("Random, 3 inputs", False), ("One chain", True)]:
        script = LARGE.format(is_chain=is_chain)
        alone = run_python("-c", f"{script}\nminimise(machine)")
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder) / "large.dot"
            run_python("-c", f"{script}\nwrite_machine(machine, {str(file)!r})")
            whole = run_ggr("quotient", file, "--out", Path(folder) / "small.dot", "--json")
        row(name, *(x for r in (alone, whole) for x in (spread([r.seconds]), f"{r.megabytes:.0f}")))


def main(part: str, data: Path = Path(), seeds: int = 3) -> None:
    """PART is unfolded, traces, lossy or minimisation. The first three need --data."""
    torch.set_num_threads(1)
    parts = [unfolded, traces, lossy, minimisation]
    {each.__name__: each for each in parts}[part](data, seeds)


if __name__ == "__main__":
    typer.run(main)

"""How hard are the challenges for cascades and DFAs, for a local search in place of a beam?

It uses one core.
"""

import math
from typing import Any
from unittest.mock import patch

import numba
import numpy as np
import typer

from ggr_agents.acting.evaluation import evaluate
from ggr_agents.benchmark.suite import suite
from ggr_agents.solvers.cascades import beam
from ggr_agents.solvers.deadlines import Deadline
from ggr_gym.arrays import Array
from ggr_gym.envs.open_dfas.generator import ACCEPTS, HELD_OUT
from ggr_gym.envs.registry import make_dynamics
from reporting import header, row

_STEPS = 200  # between two readings of the clock
_HOT, _COLD = 1.0, 0.2  # temperatures, in strings


@numba.njit(cache=False)  # type: ignore[untyped-decorator]
def _ends(arcs: Array, strings: Array) -> Array:
    states = np.zeros(len(strings), np.int64)
    for place in range(strings.shape[1]):
        for index in range(len(strings)):
            letter = strings[index, place]
            if letter:
                states[index] = arcs[states[index], letter - 1]
    return states


@numba.njit(cache=False)  # type: ignore[untyped-decorator]
def _votes(arcs: Array, strings: Array, labels: Array) -> Array:
    """For each state, by how many the accepted strings that end in it outnumber the rejected."""
    votes = np.zeros(len(arcs), np.int64)
    for index, state in enumerate(_ends(arcs, strings)):
        votes[state] += 2 * labels[index] - 1
    return votes


@numba.njit(cache=False)  # type: ignore[untyped-decorator]
def _anneal_dfa(arcs: Array, strings: Array, labels: Array, heat: float) -> None:
    """Only the arcs are searched, and each state takes its best label (Lucas and Reynolds 2005)."""
    right = np.abs(_votes(arcs, strings, labels)).sum() / 2
    for _ in range(_STEPS):
        arc = np.random.randint(len(arcs)), np.random.randint(arcs.shape[1])
        old = arcs[arc]
        arcs[arc] = np.random.randint(len(arcs))
        after = np.abs(_votes(arcs, strings, labels)).sum() / 2
        if right - after <= -heat * math.log(np.random.random()):
            right = after
        else:
            arcs[arc] = old


def dfa_score(batch: Any, problem: int, seconds: float) -> float:
    """As the environment scores: from 0 for the commoner label to 1."""
    batch.start(np.array([0]), np.array([problem]))
    strings, labels = (batch.observation[key][0] for key in ("strings", "labels"))
    target = batch.source.problems.targets[batch.source.slots[0]]
    rng = np.random.default_rng(0)
    arcs = rng.integers(len(target), size=(len(target), 2))
    _anneal_dfa(arcs, strings, labels, _HOT)  # so that no compiling counts
    deadline = Deadline.after_cpu(seconds)
    while (left := deadline.left) > 0:
        _anneal_dfa(arcs, strings, labels, _COLD * (_HOT / _COLD) ** (left / seconds))
    new = rng.integers(1, 3, (HELD_OUT, strings.shape[1]), np.int8)
    new[np.arange(new.shape[1]) > new.shape[1] - rng.geometric(0.5, (HELD_OUT, 1))] = 0
    truth = target[_ends(target, new), ACCEPTS] > 0
    accuracy = np.mean((_votes(arcs, strings, labels) > 0)[_ends(arcs, new)] == truth)
    commoner = max(truth.mean(), 1 - truth.mean())
    return float(max(0, accuracy - commoner) / (1 - commoner))


def _by_search(name: str, problems: int, seconds: float) -> str:
    task = suite().tasks[name]
    found = evaluate("search", task.env, "test", problems, 0, task.env_args, seconds=seconds)
    return f"{found[task.metric]:.2f}"


def main(problems: int = 10, seconds: float = 10) -> None:
    header("Task", "Beams alone", "With local search")
    name = "cascade-challenge"
    with patch.object(beam, "_PAIRS_OF_A_RULE", math.inf):
        alone = _by_search(name, problems, seconds)
    row(f"`{name}`", alone, _by_search(name, problems, seconds))
    name = "quotient-challenge"
    batch = make_dynamics(suite().env(name), 1, **suite().arguments(name, "test"))
    local = np.mean([dfa_score(batch, problem, seconds) for problem in range(problems)])
    row(f"`{name}`", _by_search(name, problems, seconds), f"{local:.2f}")


if __name__ == "__main__":
    typer.run(main)

"""Problems for state merging, and the same as arrays."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.compiled import Array, records
from ggr_gym.envs import folding
from ggr_gym.envs.folding import NONE, Shape
from ggr_gym.errors import require_choice, require_count, require_positive
from ggr_gym.tasks import merging
from ggr_gym.tasks.merging import FAMILIES, Merging
from ggr_gym.tasks.task import SPLITS, Split, choices, hashable
from ggr_gym.transducers.machine import Transducer

Task = merging.Task | Sequence[Merging]
_NAMES = ("mixed", *FAMILIES)
_LOSSY_BUDGETS = (0.05, 0.1, 0.2, 0.4)


def load(
    task: Task, split: Split, beta: float, max_error: Any, **generator: Any
) -> tuple[Sequence[Merging], Shape]:
    """A list of problems is used as it is, whatever the split."""
    require_choice("split", split, SPLITS)
    require_positive("beta", beta)
    budgets = () if max_error is None else tuple(choices("max_error", max_error, 0.0, math.inf))
    if isinstance(task, str) and task in _NAMES:
        return _generated(task, split, beta, budgets or _LOSSY_BUDGETS, **hashable(generator))
    if isinstance(task, list | tuple):
        problems = list(task)
    elif isinstance(source := merging.read_task(task, _NAMES), Transducer):  # type: ignore[arg-type]
        problems = [Merging.of_machine(source, budget, beta) for budget in budgets or [0.0]]
    else:
        train, held_out = merging.divide(source, "train"), merging.divide(source, split)
        problems = [Merging.of_traces(train, held_out, b) for b in budgets or [math.inf]]
    return problems, Shape.of([problem.table for problem in problems])


@lru_cache(maxsize=4)
def _generated(
    name: str,
    split: Split,
    beta: float,
    budgets: tuple[float, ...],
    machines: int,
    copies: int,
    **arguments: Any,
) -> tuple[list[Merging], Shape]:
    require_count("machines", machines)
    require_count("copies", copies, 1, 100)
    draw = merging.Generator(split, **arguments)
    families = FAMILIES if name == "mixed" else [name]
    problems = [
        draw.merging(families[n % len(families)], copies, budgets, beta) for n in range(machines)
    ]
    tree, unfolded = max(draw.counts) * draw.max_length + 1, max(draw.states) * copies
    states = max(tree if family == "traces" else unfolded for family in families)
    return problems, Shape(states, max(draw.inputs), max(draw.outputs))


class Pool(NamedTuple):
    """The held-out traces of problem i are `steps[goals[i].first:goals[i].last]`."""

    tables: folding.Tables
    goals: Array
    steps: Array


def encode(problems: Sequence[Merging], beta: float) -> Pool:
    goals = records(
        len(problems),
        first=int,
        last=int,
        optimum=int,
        is_sample=bool,
        max_error=float,
        noise=float,
    )
    rows: list[tuple[int, int, int, float]] = []
    for goal, problem in zip(goals, problems, strict=True):
        table, goal.first = problem.table, len(rows)
        columns = {token: column for column, token in enumerate(table.columns)}
        labels = [{label: n for n, label in enumerate(each)} for each in table.labels]
        for text, output in problem.held_out:
            for depth, (token, written) in enumerate(zip(text, output, strict=False)):
                column = columns.get(token, NONE)
                label = NONE if column == NONE else labels[column].get((written,), NONE)
                rows.append((len(text) - depth - 1, column, label, math.exp(-beta * depth)))
        goal.last, goal.optimum, goal.is_sample = len(rows), problem.optimum, problem.is_sample
        goal.max_error, goal.noise = problem.max_error, problem.is_sample and table.disagreement()
    step = np.dtype([("left", "i4"), ("column", "i4"), ("label", "i4"), ("weight", "f8")])
    return Pool(folding.pool([problem.table for problem in problems]), goals, np.array(rows, step))

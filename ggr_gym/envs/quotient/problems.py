"""Problems for state merging, and the same as arrays."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.compilation import portable
from ggr_gym.compilation.kernels import Array, records
from ggr_gym.envs.machines import folding
from ggr_gym.envs.machines.folding import NONE, Shape
from ggr_gym.errors import require_choice, require_count, require_positive
from ggr_gym.tasks import merging
from ggr_gym.tasks.merging import FAMILIES, Merging
from ggr_gym.tasks.task import SPLITS, Split, choices, hashable, require_items
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transduction import Transduction

Task = merging.Task | Sequence[Merging | Transducer | Transduction]
ENDLESS_TASKS = ("endless-unfolded", "endless-traces")
_NAMES = ("mixed", *FAMILIES)
_LOSSY_BUDGETS = (0.05, 0.1, 0.2, 0.4)


def load(
    task: Task, split: Split, beta: float, max_error: Any, **generator: Any
) -> tuple[Sequence[Merging], Shape]:
    """A list of problems is the same in every split."""
    require_choice("split", split, SPLITS)
    require_positive("beta", beta)
    budgets = () if max_error is None else tuple(choices("max_error", max_error, 0.0, math.inf))
    if isinstance(task, str) and task in _NAMES:
        return _generated(task, split, beta, budgets or _LOSSY_BUDGETS, **hashable(generator))
    if isinstance(task, list | tuple):
        require_items(
            task, (Merging, Transducer, Transduction), "Merging, Transducer or Transduction"
        )
    given = task if isinstance(task, list | tuple) else [task]
    problems = [problem for each in given for problem in _posed(each, split, beta, budgets)]
    return problems, Shape.of([problem.table for problem in problems])


def _posed(task: Any, split: Split, beta: float, budgets: Sequence[float]) -> list[Merging]:
    if isinstance(task, Merging):
        return [task]
    if isinstance(source := merging.read_task(task, [*_NAMES, *ENDLESS_TASKS]), Transducer):
        return [Merging.of_machine(source, budget, beta) for budget in budgets or [0.0]]
    train, held_out = merging.divide(source, "train"), merging.divide(source, split)
    return [Merging.of_traces(train, held_out, budget) for budget in budgets or [math.inf]]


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
    tree = max(draw.counts) * draw.max_length + 1
    unfolded = max(draw.states) * copies
    states = max(tree if family == "traces" else unfolded for family in families)
    return problems, Shape(states, max(draw.inputs), max(draw.outputs))


class Pool(NamedTuple):
    """The held-out traces of problem i are `steps[goals[i].first:goals[i].last]`."""

    tables: folding.Tables
    goals: Array
    steps: Array


_STEP = np.dtype([("left", "i4"), ("column", "i4"), ("label", "i4"), ("weight", "f8")])


def _new_goals(count: int) -> Array:
    return records(
        count, first=int, last=int, optimum=int, is_sample=bool, max_error=float, noise=float
    )


def endless_pool(tables: folding.Tables, is_sample: bool) -> Pool:
    goals = _new_goals(len(tables.problems))
    goals["is_sample"] = is_sample
    goals["max_error"] = math.inf if is_sample else 0
    return Pool(tables, goals, np.zeros(0, _STEP))


def encode(problems: Sequence[Merging], beta: float) -> Pool:
    goals = _new_goals(len(problems))
    rows: list[tuple[int, int, int, float]] = []
    for goal, problem in zip(goals, problems, strict=True):
        table = problem.table
        goal.first = len(rows)
        columns = {token: column for column, token in enumerate(table.columns)}
        labels = [{label: n for n, label in enumerate(each)} for each in table.labels]
        for text, output in problem.held_out:
            for depth, (token, written) in enumerate(zip(text, output, strict=False)):
                column = columns.get(token, NONE)
                label = NONE if column == NONE else labels[column].get((written,), NONE)
                rows.append((len(text) - depth - 1, column, label, portable.exp(-beta * depth)))
        goal.last = len(rows)
        goal.optimum = problem.optimum
        goal.is_sample = problem.is_sample
        goal.max_error = problem.max_error
        goal.noise = table.disagreement() if problem.is_sample else 0
    return Pool(folding.pool([problem.table for problem in problems]), goals, np.array(rows, _STEP))

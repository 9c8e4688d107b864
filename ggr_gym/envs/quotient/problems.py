"""Problems for state merging, and the same as arrays."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation import portable
from ggr_gym.compilation.records import Record, Records, records
from ggr_gym.envs.machines import folding
from ggr_gym.envs.machines.folding import NONE, Shape
from ggr_gym.envs.machines.problems import ListedMachines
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


class Goal(Record):
    """What the machine of one problem is judged by."""

    first: int  # its held-out traces are `Pool.steps[first:last]`
    last: int  # the place after their last step
    optimum: int  # the states of the smallest machine that is known to do
    is_sample: bool  # the problem is a tree of traces, and not a whole machine
    max_error: float  # the error that merges may make, over that of one state
    noise: float  # the share of the sample's outputs that disagree with each other


class Pool(NamedTuple):
    tables: folding.Tables
    goals: Records[Goal]
    steps: Array


_STEP = np.dtype([("left", "i4"), ("column", "i4"), ("label", "i4"), ("weight", "f8")])


def endless_pool(tables: folding.Tables, is_sample: bool) -> Pool:
    goals = records(Goal, len(tables.problems))
    goals["is_sample"] = is_sample
    goals["max_error"] = math.inf if is_sample else 0
    return Pool(tables, goals, np.zeros(0, _STEP))


def encode(problems: Sequence[Merging], beta: float) -> Pool:
    goals = records(Goal, len(problems))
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


_NUDGE = 1e-9  # far more than weights are rounded by, and far less than any reward can tell


class ListedMergings(ListedMachines):
    def __init__(self, size: int, problems: Sequence[Merging], shape: Shape, beta: float) -> None:
        super().__init__(size, shape, [(each.table, each.source) for each in problems])
        self.problems = problems
        self.pool = encode(problems, beta)

    def content(self) -> Iterable[object]:
        names = [(each.table.columns, each.table.labels) for each in self.problems]
        return *self.pool.tables, self.pool.goals, self.pool.steps, names

    def problem(self, slot: int) -> Merging:
        return self.problems[slot]

    @contextmanager
    def nudged(self, rng: np.random.Generator) -> Iterator[None]:
        """Break the ties between the weights of a machine's states in another way, for a while."""
        votes, tables = self.pool.tables
        exact = votes["weight"].copy()
        owners = np.repeat(np.arange(len(tables)), tables["last"] - tables["first"])
        first_states = np.cumsum(tables["states"]) - tables["states"]
        nudges = _NUDGE * rng.uniform(-1, 1, tables["states"].sum())
        factors = 1 + nudges[first_states[owners] + votes["state"]]
        votes["weight"] *= np.where(self.pool.goals["is_sample"][owners], 1, factors)
        try:
            yield
        finally:
            votes["weight"] = exact

"""Where the machines and the traces to merge come from."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from ggr_gym.compilation.kernels import Array, kernel
from ggr_gym.envs.machines.expert import ListedMachines
from ggr_gym.envs.machines.folding import Shape
from ggr_gym.envs.machines.generator import EndlessMachines
from ggr_gym.envs.quotient.problems import encode, endless_pool
from ggr_gym.tasks.merging import Generator, Merging
from ggr_gym.tasks.task import Split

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


class EndlessMergings(EndlessMachines):
    """Machines whose states have been unfolded into copies, or with `copies=0` their traces."""

    problems: Sequence[Merging] = ()

    def __init__(self, size: int, split: Split, draw: Generator, copies: int) -> None:
        super().__init__(size, split, draw, copies, beta=0)
        self.pool = endless_pool(self.tables, is_sample=not copies)

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        super().generate(rows, slots, problems)
        _set_goals(self.pool.goals, self.hidden.facts, slots)

    def problem(self, slot: int) -> Merging:
        goal = self.pool.goals[slot]
        return Merging(self.table(slot), bool(goal.is_sample), goal.max_error, goal.optimum)


@kernel
def _set_goals(goals: Array, facts: Array, slots: Array) -> None:
    for slot in slots:
        if goals[slot].is_sample:
            goals[slot].noise = facts[slot].noise
        else:
            goals[slot].optimum = facts[slot].states

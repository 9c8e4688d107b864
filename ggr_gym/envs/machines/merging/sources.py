"""Where the machines and the traces to merge come from."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from ggr_gym.compilation.kernels import Array, Bound, kernel
from ggr_gym.envs.machines.endless import EndlessMachines
from ggr_gym.envs.machines.expert import TrueStates
from ggr_gym.envs.machines.folding import Shape
from ggr_gym.envs.machines.merging import judging
from ggr_gym.envs.machines.merging.problems import Pool, encode, endless_pool
from ggr_gym.envs.sources import Pooled, Source
from ggr_gym.tasks.merging import Generator, Merging
from ggr_gym.tasks.task import Split

_NUDGE = 1e-9  # far more than weights are rounded by, and far less than any reward can tell


class MergingSource(Source):
    pool: Pool
    shape: Shape
    problems: Sequence[Merging] = ()
    """All of them, where they are listed."""

    @abstractmethod
    def problem(self, slot: int) -> Merging: ...

    @abstractmethod
    def true_states(self) -> Array:
        """For each row, the true machine's state at each node, or NONE where that is unknown."""

    def examiner(self, dynamics: Any) -> Callable[[], object] | None:
        """A function that scores the machines just finished against hidden ones, if there are."""
        return None


class ListedMergings(Pooled, MergingSource):
    def __init__(self, size: int, problems: Sequence[Merging], shape: Shape, beta: float) -> None:
        super().__init__(size, len(problems))
        self.problems = problems
        self.shape = shape
        self.pool = encode(problems, beta)
        self._true_states = TrueStates(size, shape.states)

    def content(self) -> Iterable[object]:
        names = [(each.table.columns, each.table.labels) for each in self.problems]
        return *self.pool.tables, self.pool.goals, self.pool.steps, names

    def problem(self, slot: int) -> Merging:
        return self.problems[slot]

    def true_states(self) -> Array:
        known = self.problems
        return self._true_states.of(self.slots, lambda n: (known[n].table, known[n].source))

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


class EndlessUnfoldings(EndlessMachines, MergingSource):
    """Machines whose states have been unfolded into copies."""

    def __init__(self, size: int, split: Split, draw: Generator, copies: int) -> None:
        super().__init__(size, split, draw, copies, beta=0)
        self.pool = endless_pool(self.tables, is_sample=False)

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        super().generate(rows, slots, problems)
        _set_optima(self.pool.goals, self.hidden.facts, slots)

    def problem(self, slot: int) -> Merging:
        return Merging(self.table(slot), max_error=0.0, optimum=self.pool.goals[slot].optimum)


class EndlessTraces(EndlessMachines, MergingSource):
    """Traces of hidden machines."""

    def __init__(self, size: int, split: Split, draw: Generator) -> None:
        super().__init__(size, split, draw, copies=0, beta=0)
        self.pool = endless_pool(self.tables, is_sample=True)

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        super().generate(rows, slots, problems)
        _set_noise(self.pool.goals, self.hidden.facts, slots)

    def problem(self, slot: int) -> Merging:
        return Merging(self.table(slot), is_sample=True)

    def examiner(self, dynamics: Any) -> Bound:
        exam = self.new_exam(dynamics.kept.shape[1])
        judged = dynamics.settings, dynamics.machines, dynamics.state
        return Bound(judging.examine, self.hidden, exam, *judged)


@kernel
def _set_optima(goals: Array, facts: Array, slots: Array) -> None:
    for slot in slots:
        goals[slot].optimum = facts[slot].states


@kernel
def _set_noise(goals: Array, facts: Array, slots: Array) -> None:
    for slot in slots:
        goals[slot].noise = facts[slot].noise

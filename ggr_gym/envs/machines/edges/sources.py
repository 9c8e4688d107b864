"""Where the traces come from whose machine is to be filled in."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from ggr_gym.compilation.kernels import Array, Bound
from ggr_gym.envs.machines import folding
from ggr_gym.envs.machines.edges import judging, viewer
from ggr_gym.envs.machines.edges.problems import Sample
from ggr_gym.envs.machines.endless import EndlessMachines
from ggr_gym.envs.machines.expert import TrueStates
from ggr_gym.envs.machines.folding import Shape, Tables
from ggr_gym.envs.sources import Pooled, Source
from ggr_gym.tasks.merging import Generator
from ggr_gym.tasks.task import Split


class SampleSource(Source):
    tables: Tables
    shape: Shape
    sizes: Array
    """The states that the machine of each slot may have."""
    samples: Sequence[Sample] = ()
    """All of them, where they are listed."""

    @abstractmethod
    def sample(self, slot: int) -> Sample: ...

    @abstractmethod
    def true_states(self) -> Array:
        """For each row, the true machine's state at each node, or NONE where that is unknown."""

    def examiner(self, dynamics: Any) -> Callable[[], object] | None:
        """A function that scores the machines just finished against hidden ones, if there are."""
        return None

    def title(self, slot: int) -> str:
        return ""


class ListedSamples(Pooled, SampleSource):
    def __init__(self, size: int, samples: Sequence[Sample], shape: Shape) -> None:
        super().__init__(size, len(samples))
        self.samples = samples
        self.shape = shape
        self.tables = folding.pool([sample.tree for sample in samples])
        self.sizes = np.array([sample.states for sample in samples])
        self._true_states = TrueStates(size, shape.states)

    def content(self) -> Iterable[object]:
        return self.shape, self.sizes, [sample.traces for sample in self.samples]

    def sample(self, slot: int) -> Sample:
        return self.samples[slot]

    def true_states(self) -> Array:
        known = self.samples
        return self._true_states.of(self.slots, lambda n: (known[n].tree, known[n].source))

    def title(self, slot: int) -> str:
        return f"problem {slot}, "


class EndlessSamples(EndlessMachines, SampleSource):
    def __init__(self, size: int, split: Split, draw: Generator, beta: float) -> None:
        super().__init__(size, split, draw, copies=0, beta=beta)
        self.sizes = np.zeros(size, np.int64)

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        super().generate(rows, slots, problems)
        self.sizes[:] = self.hidden.facts["states"]

    def sample(self, slot: int) -> Sample:
        tree = self.table(slot)
        return Sample(viewer.branches(tree), tree, int(self.sizes[slot]), None)

    def examiner(self, dynamics: Any) -> Bound:
        judged = dynamics.pay, dynamics.machines, dynamics.state
        return Bound(judging.examine, self.hidden, self.new_exam(self.states), *judged)

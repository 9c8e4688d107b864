"""Where the traces come from whose machine is to be filled in."""

from collections.abc import Iterable, Sequence

import numpy as np

from ggr_gym.compilation.kernels import Array
from ggr_gym.envs.machines import folding
from ggr_gym.envs.machines.expert import ListedMachines
from ggr_gym.envs.machines.folding import Shape
from ggr_gym.envs.machines.generator import EndlessMachines
from ggr_gym.envs.transducer_edges import viewer
from ggr_gym.envs.transducer_edges.problems import Sample
from ggr_gym.tasks.merging import Generator
from ggr_gym.tasks.task import Split


class ListedSamples(ListedMachines):
    def __init__(self, size: int, samples: Sequence[Sample], shape: Shape) -> None:
        super().__init__(size, shape, [(each.tree, each.source) for each in samples])
        self.samples = samples
        self.tables = folding.pool([sample.tree for sample in samples])
        self.sizes = np.array([sample.states for sample in samples])
        """The states that the machine of each slot may have."""

    def content(self) -> Iterable[object]:
        return self.shape, self.sizes, [sample.traces for sample in self.samples]

    def sample(self, slot: int) -> Sample:
        return self.samples[slot]


class EndlessSamples(EndlessMachines):
    samples: Sequence[Sample] = ()

    def __init__(self, size: int, split: Split, draw: Generator, beta: float) -> None:
        super().__init__(size, split, draw, copies=0, beta=beta)
        self.sizes = np.zeros(size, np.int64)

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        super().generate(rows, slots, problems)
        self.sizes[:] = self.hidden.facts["states"]

    def sample(self, slot: int) -> Sample:
        tree = self.table(slot)
        return Sample(viewer.branches(tree), tree, int(self.sizes[slot]), None)

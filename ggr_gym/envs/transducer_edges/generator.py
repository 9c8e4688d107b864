"""Where the traces come from whose machine is to be filled in."""

from collections.abc import Sequence

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.machines.generator import EndlessMachines
from ggr_gym.envs.transducer_edges import viewer
from ggr_gym.envs.transducer_edges.problems import Sample
from ggr_gym.tasks.merging import Generator
from ggr_gym.tasks.task import Split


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

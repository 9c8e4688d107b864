"""Problems for the edges environment: a sample of traces, and a number of states."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.machines import folding
from ggr_gym.envs.machines.folding import NONE, Shape
from ggr_gym.envs.machines.problems import ListedMachines
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.tasks import merging
from ggr_gym.tasks.task import SPLITS, Split, hashable, require_items
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transducers.weighted import Trace, Weighted, prefix_tree
from ggr_gym.transduction import Transduction


class Sample(NamedTuple):
    traces: Sequence[Trace]
    tree: Weighted
    states: int
    source: Transducer | None
    """The machine that gave the traces, where it is known. Only the expert reads it."""


class Listing(NamedTuple):
    samples: list[Sample]
    shape: Shape
    states: int
    shown: Array
    """Each sample's first traces, as a column and a label for each step."""


Task = merging.Task | Sequence[Transducer | Transduction]


def load(task: Task, split: Split, beta: float, machines: int, **arguments: Any) -> Listing:
    """A machine gives `machines` samples of its traces, or one if it stands in a list."""
    require_choice("split", split, SPLITS)
    require_count("machines", machines)
    if task == "random":
        return _generated(split, beta, machines, **hashable(arguments))
    draw = merging.Generator(split, **arguments)
    tasks: Any = [task]
    if isinstance(task, list | tuple):
        require_items(task, (Transducer, Transduction), "Transducer or Transduction")
        tasks = task
        machines = 1
    samples = []
    shape = Shape(0, 0, 0)
    states = max(draw.states)
    for each in tasks:
        given = merging.read_task(each, ["random", "endless"])
        if isinstance(given, Transducer):
            outputs = {arc.output for arc in given.arcs}
            samples += [_sample(draw.traces(given), states, beta, given) for _ in range(machines)]
            shape = shape.covering(Shape(0, len(given.alphabet), len(outputs)))
        elif merging.are_aligned(given):
            samples.append(_sample(merging.divide(given, split), states, beta, None))
            shape = shape.covering(Shape.of([prefix_tree(given)]))
        else:
            raise InputError("the edges environment needs one output token for each input token")
    return _source(samples, draw, shape)


@lru_cache(maxsize=4)
def _generated(split: Split, beta: float, machines: int, **arguments: Any) -> Listing:
    draw = merging.Generator(split, **arguments)
    samples = []
    for _ in range(machines):
        machine = draw.machine()
        samples.append(_sample(draw.traces(machine), len(machine.states), beta, machine))
    return _source(samples, draw, Shape(0, max(draw.inputs), max(draw.outputs)))


def _sample(traces: Sequence[Trace], states: int, beta: float, source: Transducer | None) -> Sample:
    return Sample(traces, prefix_tree(traces, beta), states, source)


def _source(samples: list[Sample], draw: merging.Generator, shape: Shape) -> Listing:
    shown = np.full((len(samples), 2, max(draw.counts), draw.max_length), NONE, np.int16)
    for rows, sample in zip(shown, samples, strict=True):
        codes = {
            (token, label): (column, number)
            for column, token in enumerate(sample.tree.columns)
            for number, label in enumerate(sample.tree.labels[column])
        }
        for line, trace in enumerate(sample.traces[: rows.shape[1]]):
            steps = [codes[token, (written,)] for token, written in zip(*trace, strict=True)]
            rows[:, line, : len(steps)] = list(zip(*steps[: draw.max_length], strict=True))
    nodes = max(len(sample.tree.states) for sample in samples)
    return Listing(samples, shape._replace(states=nodes), max(draw.states), shown)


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

"""Problems for the two environments that build machines."""

import math
import random
from collections.abc import Sequence
from dataclasses import dataclass

from ggr_gym.errors import InputError
from ggr_gym.files import PathLike
from ggr_gym.formats.machines import is_machine_file, read_machine
from ggr_gym.formats.pairs import read_pairs
from ggr_gym.tasks.random_machines import disturb, random_machine, random_traces, unfold
from ggr_gym.tasks.task import Split, choices, require_path
from ggr_gym.transducers.learning.ostia import onward_tree
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transducers.minimisation import minimise, normalise
from ggr_gym.transducers.weighted import Trace, Weighted, prefix_tree, weigh, weigh_tree
from ggr_gym.transduction import Transduction

FAMILIES = ("unfolded", "traces", "lossy")
Task = str | PathLike | Transducer | Transduction

_HELD_OUT_TRACES = 40
_DISTURBED = 0.1
_MOST_NOISE = 0.2


@dataclass(frozen=True)
class Merging:
    """A machine or a tree of traces, whose states are to be merged."""

    table: Weighted
    is_sample: bool = False
    max_error: float = math.inf
    """The budget, relative to the one-state machine's error."""
    optimum: int = 0
    """The states of the smallest exact machine, if that is the aim."""
    held_out: Sequence[Trace] = ()
    """If given, the error is measured on these and not on the table."""
    source: Transducer | None = None
    """The machine that gave the traces, where it is known. Only the expert reads it."""

    @classmethod
    def of_machine(cls, machine: Transducer, max_error: float, beta: float) -> "Merging":
        table = weigh(normalise(machine), beta)
        optimum = 0 if max_error else len(weigh(minimise(machine), beta).states)
        return cls(table, max_error=max_error, optimum=optimum)

    @classmethod
    def of_traces(
        cls, traces: Sequence[Trace], held_out: Sequence[Trace] = (), max_error: float = math.inf
    ) -> "Merging":
        if are_aligned(traces):
            return cls(prefix_tree(traces), True, max_error, held_out=held_out)
        tree = onward_tree(Transduction.from_pairs(traces).pairs)
        return cls(weigh_tree(tree), True, 0.0 if max_error == math.inf else max_error)


def are_aligned(traces: Sequence[Trace]) -> bool:
    """Whether each step has one output token, which the input so far fixes but for noise."""
    if not any(text for text, _ in traces) or any(len(a) != len(b) for a, b in traces):
        return False
    is_function = len(dict(traces)) == len(set(traces))
    return not is_function or prefix_tree(traces).disagreement() <= _MOST_NOISE


class Generator:
    """Draws problems. Each argument is a number, or a list for each problem to draw from."""

    def __init__(
        self,
        split: Split,
        *,
        states: int | Sequence[int],
        inputs: int | Sequence[int],
        outputs: int | Sequence[int],
        traces: int | Sequence[int],
        max_length: int,
        noise: float | Sequence[float],
    ) -> None:
        self.rng = random.Random(f"machines {split}")
        self.states = choices("states", states, 2, 200)
        self.inputs = choices("inputs", inputs, 2, 64)
        self.outputs = choices("outputs", outputs, 2, 64)
        self.counts = choices("traces", traces, 1, 10_000)
        self.max_length = max(choices("max_length", max_length, 1, 100))
        self.noise = choices("noise", noise, 0.0, 1.0)

    def machine(self) -> Transducer:
        return random_machine(
            self.rng, *map(self.rng.choice, (self.states, self.inputs, self.outputs))
        )

    def traces(self, machine: Transducer) -> list[Trace]:
        count, noise = self.rng.choice(self.counts), self.rng.choice(self.noise)
        return random_traces(machine, count, self.max_length, self.rng, noise)

    def merging(
        self, family: str, copies: int, max_errors: Sequence[float], beta: float
    ) -> Merging:
        machine = self.machine()
        if family == "traces":
            held_out = random_traces(
                machine, min(_HELD_OUT_TRACES, *self.counts), 2 * self.max_length, self.rng
            )
            tree = prefix_tree(self.traces(machine))
            return Merging(tree, is_sample=True, held_out=held_out, source=machine)
        unfolded = unfold(machine, copies, self.rng)
        if family == "unfolded":
            return Merging(weigh(unfolded, beta), max_error=0.0, optimum=len(machine.states))
        table = weigh(disturb(unfolded, _DISTURBED, self.rng), beta)
        return Merging(table, max_error=self.rng.choice(max_errors))


def read_task(task: Task, names: Sequence[str]) -> Transducer | list[Trace]:
    """A user's machine or traces. `names` are the built-in tasks, for the message about a typo."""
    if isinstance(task, Transducer):
        return task
    if isinstance(task, Transduction):
        return list(task.pairs.items())
    require_path(task, names, "a Transducer or Transduction")
    if is_machine_file(task):
        return read_machine(task)
    return [(pair.input, pair.output) for pair in read_pairs(task).pairs]


def divide(traces: Sequence[Trace], split: Split) -> list[Trace]:
    """Eight tenths of a user's traces are for training, and a tenth each for the other splits."""
    tenth = {3: "validation", 7: "test"}
    part = [trace for index, trace in enumerate(traces) if tenth.get(index % 10, "train") == split]
    if not part:
        raise InputError(f"the task has no {split} trace; give at least 8 traces")
    return part

"""Endless problems for the two machine environments, made in compiled code.

Each comes from a hidden Mealy machine, which is complete and minimal. The problem is either that
machine with its states unfolded into copies, or the prefix tree of some of its traces.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation import portable
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.compilation.records import Record, Records, array, records
from ggr_gym.envs.core import rng
from ggr_gym.envs.core.rng import between, integer, mix_hash
from ggr_gym.envs.core.sources import EndlessSource
from ggr_gym.envs.machines.folding import NONE, Problem, Shape, Tables
from ggr_gym.errors import require_count
from ggr_gym.tasks.merging import Generator
from ggr_gym.tasks.task import Split
from ggr_gym.transducers.weighted import VOTE, Weighted

MAX_STATES = 62  # a set of states is one integer
_MAX_CHOICES = 64


class Settings(Record):
    """The arguments of the generator. Each list holds its length, and then its choices."""

    split: int  # the number of the split
    copies: int  # of each state in an unfolded machine, or 0 for traces
    max_length: int  # of a trace
    decay: float  # e^−β, by which a step weighs less than the one before
    states: Array = array(np.float64, 1 + _MAX_CHOICES)  # of the hidden machine
    inputs: Array = array(np.float64, 1 + _MAX_CHOICES)  # its input symbols
    outputs: Array = array(np.float64, 1 + _MAX_CHOICES)  # its output symbols
    traces: Array = array(np.float64, 1 + _MAX_CHOICES)  # in a sample
    noise: Array = array(np.float64, 1 + _MAX_CHOICES)  # the chance of a wrong output

    stream: Array = array(np.uint64, 1)  # of random numbers
    draws: int  # the machines that have been drawn for the present problem


class Facts(Record):
    """What was drawn for one problem."""

    states: int  # of its hidden machine
    inputs: int  # its input symbols
    outputs: int  # its output symbols
    noise: float  # the chance of a wrong output in a trace


class Hidden(NamedTuple):
    """The machine behind each slot's problem."""

    facts: Records[Facts]
    targets: Array
    labels: Array
    state_at: Array  # its state at each node of the problem


class Comparison(NamedTuple):
    """A machine to compare with a hidden one, and scratch space for that."""

    targets: Array
    labels: Array
    horizon: int
    masses: Array  # two distributions over pairs of states
    tally: Array  # the weight of each input's true outputs


class _Scratch(NamedTuple):
    children: Array
    counts: Array
    paths: Array  # a hash of the inputs that lead to each node
    copies: Array  # the node of each copy of each state
    alike: Array  # for each state, the set of those not yet told from it


class EndlessMachines(EndlessSource):
    """`copies=0` asks for traces."""

    def __init__(self, size: int, split: Split, draw: Generator, copies: int, beta: float) -> None:
        super().__init__(size)
        states = max(draw.states)
        inputs = max(draw.inputs)
        outputs = max(draw.outputs)
        require_count("states", states, 2, MAX_STATES)
        self.shape = shape_of(draw, copies)
        self.states = states
        self._horizon = 2 * draw.max_length

        listed = {"states": draw.states, "inputs": draw.inputs, "outputs": draw.outputs}
        choices = {
            name: _cycled(values) for name, values in {**listed, "traces": draw.counts}.items()
        }
        choices["noise"] = _cycled(draw.noise)
        self._settings = records(Settings, 1)
        numbers = {"copies": copies, "max_length": draw.max_length, "decay": portable.exp(-beta)}
        for name, value in {"split": rng.split_number(split), **numbers, **choices}.items():
            self._settings[name] = value

        nodes = self.shape.states
        room = nodes * (inputs if copies else outputs)
        slots = records(Problem, size)
        slots["first"] = np.arange(size) * room
        self.tables = Tables(np.zeros(size * room, VOTE), slots)
        self.hidden = Hidden(
            records(Facts, size),
            np.zeros((size, states, inputs), np.int64),
            np.zeros((size, states, inputs), np.int64),
            np.zeros((size, nodes), np.int32),
        )
        self._scratch = _Scratch(
            np.zeros((nodes, inputs), np.int32),
            np.zeros((nodes, inputs, outputs)),
            np.zeros(nodes, np.int64),
            np.zeros((states, copies), np.int32),
            np.zeros(states, np.int64),
        )

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        if not _sample_problems(
            self._settings, self.tables, self.hidden, self._scratch, slots, problems
        ):
            raise rng.too_few_problems()

    def true_states(self) -> Array:
        """For each row, the hidden machine's state at each node."""
        return self.hidden.state_at.take(self.slots, 0)

    def new_comparison(self, states: int) -> Comparison:
        """For machines of up to this many states, on inputs twice as long as the traces."""
        _, inputs, outputs = self.shape
        scratch = np.zeros((2, self.states, states)), np.zeros((inputs, outputs))
        targets, labels = np.zeros((2, states, inputs), np.int64)
        return Comparison(targets, labels, self._horizon, *scratch)

    def table(self, number: int) -> Weighted:
        slot = self.tables.problems[number]
        _, inputs, outputs = self.shape
        labels = [[(f"o{label}",) for label in range(outputs)]] * inputs
        votes = self.tables.votes[slot.first : slot.last].copy()
        return Weighted(range(slot.states), [f"i{n}" for n in range(inputs)], labels, votes)


def shape_of(draw: Generator, copies: int) -> Shape:
    """Room for any problem of these arguments."""
    inputs = max(draw.inputs)
    levels = (min(inputs**depth, max(draw.counts)) for depth in range(draw.max_length + 1))
    return Shape(max(draw.states) * copies or sum(levels), inputs, max(draw.outputs))


def _cycled(values: Sequence[float]) -> Array:
    """The count of some choices, and then the choices, at one length for every argument."""
    require_count("the number of values in a list", len(values), 1, _MAX_CHOICES)
    return np.array([len(values), *np.resize(values, _MAX_CHOICES)])


@jitable
def _choose(settings: Settings, choices: Array) -> float:
    return float(choices[1 + integer(settings.stream, int(choices[0]))])


@kernel
def _sample_problems(
    one_settings: Records[Settings],
    tables: Tables,
    hidden: Hidden,
    scratch: _Scratch,
    slots: Array,
    problems: Array,
) -> bool:
    settings = one_settings[0]
    for index, number in enumerate(slots):
        facts, slot = hidden.facts[number], tables.problems[number]
        _begin_problem(settings, facts, problems[index])
        while _draw_minimal(settings, hidden, number, scratch):
            if settings.copies:
                slot.states = _unfold(settings, hidden, number, scratch)
            else:
                slot.states = _walk(settings, hidden, number, scratch)
            content = _write_votes(facts, scratch, tables.votes, slot)
            lacks_copies = settings.copies > 1 and slot.states <= facts.states
            if not lacks_copies and rng.split_of(content) == settings.split:
                break
        else:
            return False
    return True


@jitable
def _begin_problem(settings: Settings, facts: Facts, problem: int) -> None:
    rng.seed(settings.stream, settings.split, problem)
    settings.draws = 0
    facts.states = int(_choose(settings, settings.states))
    facts.inputs = int(_choose(settings, settings.inputs))
    facts.outputs = int(_choose(settings, settings.outputs))
    facts.noise = _choose(settings, settings.noise)


@jitable
def _draw_minimal(settings: Settings, hidden: Hidden, number: int, scratch: _Scratch) -> bool:
    """Put a minimal machine in a slot. False if the problem has used up its draws."""
    facts, targets, labels = hidden.facts[number], hidden.targets[number], hidden.labels[number]
    while settings.draws < rng.MAX_DRAWS:
        settings.draws += 1
        _draw_machine(settings.stream, facts, targets, labels)
        if _is_minimal(facts, targets, labels, scratch.alike):
            return True
    return False


@jitable
def _draw_machine(stream: Array, facts: Facts, targets: Array, labels: Array) -> None:
    for state in range(facts.states):
        for column in range(facts.inputs):
            targets[state, column] = NONE
            labels[state, column] = integer(stream, facts.outputs)
        while state:  # an arc from an earlier state keeps this one reachable
            source, column = integer(stream, state), integer(stream, facts.inputs)
            if targets[source, column] == NONE:
                targets[source, column] = state
                break
    for state in range(facts.states):
        for column in range(facts.inputs):
            if targets[state, column] == NONE:
                targets[state, column] = integer(stream, facts.states)


@jitable
def _is_minimal(facts: Facts, targets: Array, labels: Array, alike: Array) -> bool:
    """Tell pairs of states apart until no more can be. True if no pair is left."""
    alike.fill(-1)
    left = facts.states * (facts.states - 1) // 2
    changed = True
    while changed and left:
        changed = False
        for one in range(facts.states):
            for other in range(one):
                if not alike[one] >> other & 1:
                    continue
                for column in range(facts.inputs):
                    leads_alike = alike[targets[one, column]] >> targets[other, column] & 1
                    if labels[one, column] != labels[other, column] or not leads_alike:
                        alike[one] &= ~(1 << other)
                        alike[other] &= ~(1 << one)
                        left -= 1
                        changed = True
                        break
    return bool(left == 0)


@jitable
def _add_node(scratch: _Scratch, state_at: Array, node: int, state: int, path: int) -> None:
    state_at[node] = state
    scratch.paths[node] = path
    for column in range(scratch.counts.shape[1]):
        scratch.children[node, column] = NONE
        for label in range(scratch.counts.shape[2]):
            scratch.counts[node, column, label] = 0


@jitable
def _unfold(settings: Settings, hidden: Hidden, number: int, scratch: _Scratch) -> int:
    """Send each arc to a random copy of its target. Every arc weighs 1. Returns the nodes."""
    state_at = hidden.state_at[number]
    scratch.copies.fill(NONE)
    scratch.copies[0, 0] = 0
    node = 0
    nodes = 1
    _add_node(scratch, state_at, 0, 0, 0)
    while node < nodes:
        for column in range(hidden.facts[number].inputs):
            target = hidden.targets[number, state_at[node], column]
            copy = integer(settings.stream, settings.copies)
            if scratch.copies[target, copy] == NONE:
                _add_node(scratch, state_at, nodes, target, mix_hash(scratch.paths[node], column))
                scratch.copies[target, copy] = nodes
                nodes += 1
            scratch.children[node, column] = scratch.copies[target, copy]
            scratch.counts[node, column, hidden.labels[number, state_at[node], column]] = 1
        node += 1
    return nodes


@jitable
def _walk(settings: Settings, hidden: Hidden, number: int, scratch: _Scratch) -> int:
    """Grow the prefix tree of random traces. Step t votes with e^−βt. Returns the nodes."""
    facts = hidden.facts[number]
    state_at = hidden.state_at[number]
    stream = settings.stream
    nodes = 1
    _add_node(scratch, state_at, 0, 0, 0)
    for _ in range(int(_choose(settings, settings.traces))):
        node, weight = 0, 1.0
        for _ in range(between(stream, 1, settings.max_length)):
            state = state_at[node]
            column = integer(stream, facts.inputs)
            label = hidden.labels[number, state, column]
            if facts.noise and rng.happens(stream, facts.noise):
                label = (label + between(stream, 1, facts.outputs - 1)) % facts.outputs
            if scratch.children[node, column] == NONE:
                path = mix_hash(scratch.paths[node], column)
                _add_node(scratch, state_at, nodes, hidden.targets[number, state, column], path)
                scratch.children[node, column] = nodes
                nodes += 1
            weight *= settings.decay
            scratch.counts[node, column, label] += weight
            node = scratch.children[node, column]
    return nodes


@jitable
def _write_votes(facts: Facts, scratch: _Scratch, votes: Array, slot: Problem) -> int:
    """Returns a hash of the problem that does not depend on how its nodes are numbered."""
    slot.last = slot.first
    slot.baseline = 0
    content = 0
    for column in range(facts.inputs):
        most = 0.0
        for label in range(facts.outputs):
            total = 0.0
            for node in range(slot.states):
                weight = scratch.counts[node, column, label]
                if weight:
                    vote = votes[slot.last]
                    target = scratch.children[node, column]
                    vote.state = node
                    vote.column = column
                    vote.target = target
                    vote.label, vote.weight = label, weight
                    slot.last += 1
                    total += weight
                    content += mix_hash(
                        scratch.paths[node] * 7 + scratch.paths[target], column << 6 | label
                    )
            slot.baseline += total
            most = max(most, total)
        slot.baseline -= most
    if slot.baseline < 1e-9:
        slot.baseline = 1
    return content


@jitable
def agreement(hidden: Hidden, number: int, comparison: Comparison, states: int) -> float:
    """1 − a machine's wrong outputs over those of the best one-state machine, or 0 if less.

    Both are exact expectations, against the hidden machine, over uniform inputs.
    """
    targets, labels, horizon, masses, tally = comparison
    facts = hidden.facts[number]
    wrong = 0.0
    fill(tally, 0)
    fill(masses, 0)
    masses[0, 0, 0] = 1
    for time in range(horizon):
        now, later = masses[time & 1], masses[1 - (time & 1)]
        for truth in range(facts.states):
            for state in range(states):
                if now[truth, state]:
                    mass = now[truth, state] / facts.inputs
                    now[truth, state] = 0
                    for column in range(facts.inputs):
                        label = hidden.labels[number, truth, column]
                        tally[column, label] += mass
                        if label != labels[state, column]:
                            wrong += mass
                        later[hidden.targets[number, truth, column], targets[state, column]] += mass
    baseline = float(horizon)
    for column in range(facts.inputs):
        most = 0.0
        for label in range(facts.outputs):
            most = max(most, tally[column, label])
        baseline -= most
    return max(0.0, 1 - wrong / max(baseline, 1e-9))

"""A machine, or a tree of traces, as a table of weighted votes for each arc's output.

Merging states adds their votes. If successors merge too, the votes that then lose are exactly the
error of the merged machine. So one table serves every merge, with no product machine.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation import portable
from ggr_gym.errors import InputError, WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, State, Transducer
from ggr_gym.transducers.operations import require_small

Trace = tuple[Tokens, Tokens]
Label = Tokens | None
"""What an arc or an ending writes. None stands for a missing arc, or for not halting."""

NOWHERE: State = ("nowhere",)
"""Where a missing arc leads."""
VOTE = np.dtype(
    [("state", "i4"), ("column", "i4"), ("target", "i4"), ("label", "i4"), ("weight", "f8")]
)
_MOST_STEPS = 1e9
_DENSE_STATES = 500


class Weighted(NamedTuple):
    """State 0 is the start. A column is an input, or None for the end of the input."""

    states: Sequence[State]
    columns: Sequence[str | None]
    labels: Sequence[Sequence[Label]]
    """Each column numbers its own labels."""
    votes: Array
    initial: Tokens = ()

    def one_state_error(self) -> float:
        totals = np.zeros((len(self.columns), max(map(len, self.labels))))
        np.add.at(totals, (self.votes["column"], self.votes["label"]), self.votes["weight"])
        return math.fsum(np.sort(totals)[:, :-1].flat)

    def disagreement(self) -> float:
        """Among the votes that repeat an arc, the share that differs from its most common label."""
        arcs = self.votes["state"].astype(np.int64) * len(self.columns) + self.votes["column"]
        distinct, arc_of = np.unique(arcs, return_inverse=True)
        winning = np.zeros(len(distinct))
        total = self.votes["weight"].sum()
        np.maximum.at(winning, arc_of, self.votes["weight"])
        return float((total - winning.sum()) / max(1, total - len(distinct)))

    def machine(self, kept: Sequence[int], targets: Array, labels: Array) -> Transducer:
        """The machine with a row of these tables for each kept state. A label of −1 is missing."""
        names = [self.states[state] for state in kept]
        arcs = []
        finals: dict[State, Tokens] = {} if None in self.columns else dict.fromkeys(names, ())
        for name, row, written in zip(names, targets.tolist(), labels.tolist(), strict=True):
            for column, token in enumerate(self.columns):
                output = self.labels[column][written[column]] if written[column] >= 0 else None
                if output is not None and token is None:
                    finals[name] = output
                elif output is not None:
                    arcs.append(Arc(name, token, output, self.states[row[column]]))
        return Transducer(arcs, names[0], finals, initial=self.initial).trimmed()


def step(machine: Transducer, state: State, token: str) -> tuple[Label, State]:
    arc = None if state is NOWHERE else machine.moves[state].get(token)
    return (arc.output, arc.target) if arc else (None, NOWHERE)


def step_weight(inputs: int, beta: float) -> float:
    """What one visit to a state weighs, over all inputs that go on by one given token."""
    _require_beta(beta)
    return 1 / (max(1, inputs) * math.expm1(beta))


def _require_beta(beta: float) -> None:
    """Beyond these, floating point cannot tell one weight from another."""
    if not 1e-12 <= beta <= 700:
        raise InputError(f"beta for machines must be from 1e-12 to 700, not {beta!r}")


def visits(targets: Array, beta: float) -> Array:
    """Σ e^−βt · P(in the state after t uniform inputs), from state 0 of a complete table."""
    _require_beta(beta)
    count, inputs = targets.shape
    share = portable.exp(-beta) / max(1, inputs)
    start = np.eye(1, count)[0]
    if count <= _DENSE_STATES:
        system = np.eye(count)
        np.subtract.at(system, (targets, np.arange(count)[:, None]), share)
        return portable.solve(system, start).clip(min=0)
    # A direct solve fills in on large random graphs, and the series converges at the rate e^−β.
    if targets.size / beta > _MOST_STEPS:
        raise WorkLimitError(f"beta {beta:g} is too small for {count:,} states; use a larger one")
    total = start.copy()
    current = start
    while current.sum() > 1e-15:
        current = np.bincount(targets.ravel(), np.repeat(current * share, inputs), count)
        total += current
    return np.asarray(total)


def weigh(machine: Transducer, beta: float) -> Weighted:
    """Each arc of a deterministic machine votes with its weight in Err_β."""
    states = list(machine.arrivals)
    alphabet = machine.alphabet
    require_small(len(states) * len(alphabet), "a table of every state and input")
    if any(len(machine.moves[state]) < len(alphabet) for state in states):
        states.append(NOWHERE)
    number = {state: index for index, state in enumerate(states)}
    steps = [[step(machine, state, token) for token in alphabet] for state in states]
    targets = np.array([[number[target] for _, target in row] for row in steps], dtype=np.int64)
    per_step = float(portable.rounded(np.array(step_weight(len(alphabet), beta))))
    weights = portable.rounded(visits(targets, beta))
    is_mealy = alphabet and all(machine.halting.get(state) == () for state in states)
    votes: list[tuple[int, str | None, int, Label, float]] = []
    for index, weight in enumerate(weights.tolist()):
        for token, (output, target) in zip(alphabet, steps[index], strict=True):
            votes.append((index, token, number[target], output, weight * per_step))
        if not is_mealy:
            votes.append((index, None, -1, machine.halting.get(states[index]), weight))
    return _table(states, votes)._replace(initial=machine.initial)


def prefix_tree(traces: Iterable[Trace], beta: float = 0) -> Weighted:
    """For traces with an output token for each input token. Step t of one votes with e^−βt.

    States are numbered, and named, breadth first.
    """
    at = [(0, trace) for trace in traces]
    children: dict[tuple[int, str], int] = {}
    votes = []
    depth = 0
    while at := [(state, trace) for state, trace in at if len(trace[0]) > depth]:
        counts = Counter((state, text[depth], output[depth]) for state, (text, output) in at)
        depth += 1
        for (state, token, written), count in sorted(counts.items()):
            child = children.setdefault((state, token), len(children) + 1)
            votes.append((state, token, child, (written,), count * portable.exp(-beta * depth)))
        at = [(children[state, trace[0][depth - 1]], trace) for state, trace in at]
    return _table(range(len(children) + 1), votes)


def weigh_tree(tree: Transducer) -> Weighted:
    """Each arc and ending of a tree votes once for each input that ends at or below it."""
    states = list(tree.arrivals)
    number = {state: index for index, state in enumerate(states)}
    below = Counter(tree.halting.keys())
    votes: list[tuple[int, str | None, int, Label, float]] = []
    for state, arc in reversed(tree.arrivals.items()):
        if state in tree.halting:
            votes.append((number[state], None, -1, tree.halting[state], 1))
        if arc:
            below[arc.source] += below[state]
            votes.append((number[arc.source], arc.input, number[state], arc.output, below[state]))
    return _table(states, votes)._replace(initial=tree.initial)


def _table(
    states: Sequence[State], votes: Iterable[tuple[int, str | None, int, Label, float]]
) -> Weighted:
    columns: dict[str | None, int] = {}
    labels: dict[str | None, dict[Label, int]] = defaultdict(dict)
    rows = [
        (
            state,
            columns.setdefault(token, len(columns)),
            target,
            labels[token].setdefault(label, len(labels[token])),
            weight,
        )
        for state, token, target, label, weight in votes
    ]
    return Weighted(states, list(columns), [list(labels[c]) for c in columns], np.array(rows, VOTE))

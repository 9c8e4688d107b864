"""Merging two states, and then their successors, so that a machine stays deterministic.

The quotient and edges environments share this. A merge can be made, or only tried, which measures
the evidence for it and leaves the machine as it was.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Int32, Record, Records, record_rows, record_tables, records
from ggr_gym.errors import WorkLimitError
from ggr_gym.transducers.weighted import Weighted

NONE = -1
# The columns that `show_evidence` fills.
IS_CLEAN, AGREEMENTS, SURPRISE, CONFLICTS, COST, WORST, COST_SHARE, EVIDENCE = range(8)
CONFLICT_SURPRISE = 4.0  # about −log of the chance that noise made a conflict
TIE = 1e-9  # the last bits of a logarithm differ between processors, and must decide nothing
MAX_VOTES = 100_000_000


class Shape(NamedTuple):
    states: int
    columns: int
    labels: int

    @classmethod
    def of(cls, tables: Sequence[Weighted]) -> "Shape":
        sizes = [(len(t.states), len(t.columns), max(map(len, t.labels))) for t in tables]
        return cls(*np.max(sizes, axis=0).tolist())

    def covering(self, other: "Shape") -> "Shape":
        return Shape(*map(max, self, other))


class Problem(Record):
    first: int  # its votes are `Tables.votes[first:last]`
    last: int  # the place after its last vote
    states: int  # at the start
    baseline: float  # the error of the best machine with one state


class Node(Record):
    """A state. Merged states form a class, as in union-find."""

    parent: Int32  # itself, if it is the root of its class
    slot: Int32  # its number among the kept states, or NONE
    mass: float  # the weight of the arcs that lead into its class


class Arc(Record):
    target: Int32  # the state that it leads to, or NONE
    label: Int32  # the output with the most votes, or NONE if the arc is missing
    weight: float  # of those votes


class SavedArc(Arc):
    """An arc as it was before a trial changed it."""

    state: Int32  # that it leaves
    column: Int32  # its input


class Outcome(Record):
    """What a merge did, or would do."""

    saved: int  # the states that it removes
    agreements: int  # pairs of arcs that met with the same output
    conflicts: int  # pairs that met with different outputs
    support: float  # the sum of the lighter weight of each agreement
    surprise: float  # the sum of −log of the share of each output that agreed
    cost: float  # the votes that are overruled
    worst: float  # the most of them in one conflict


class Tables(NamedTuple):
    """A pool of problems."""

    votes: Array
    problems: Records[Problem]


def pool(tables: Sequence[Weighted]) -> Tables:
    problems = records(Problem, len(tables))
    problems["last"] = np.cumsum([len(table.votes) for table in tables])
    problems["first"][1:] = problems["last"][:-1]
    problems["states"] = [len(table.states) for table in tables]
    problems["baseline"] = [table.one_state_error() or 1.0 for table in tables]
    return Tables(np.concatenate([table.votes for table in tables]), problems)


class Machines(NamedTuple):
    """A machine for each row of a batch, and scratch space."""

    nodes: Records[Records[Node]]  # by row and state
    arcs: Records[Records[Records[Arc]]]  # by row, state and column
    votes: Array  # by row, state, column and label
    surprise: Array  # −log of each label's share of its column
    pending: Array  # the pairs of states that are still to be joined
    undo: Records[SavedArc]
    joined: Array  # the states that a trial has joined to others
    outcome: Records[Outcome]  # one record, about the last fold


def new_machines(size: int, shape: Shape) -> Machines:
    states, columns, labels = shape
    if math.prod(shape) > MAX_VOTES:
        raise WorkLimitError(
            f"{states:,} states × {columns:,} inputs × {labels:,} outputs of one input is over "
            f"{MAX_VOTES:,}; use fewer or shorter traces, or a smaller machine"
        )
    return Machines(
        nodes=record_rows(Node, size, states),
        arcs=record_tables(Arc, size, states, columns),
        votes=np.zeros((size, *shape)),
        surprise=np.zeros((size, columns, labels)),
        pending=np.zeros((states * columns + 1, 2), np.int32),
        undo=records(SavedArc, states * columns),
        joined=np.zeros(states, np.int32),
        outcome=records(Outcome, 1),
    )


@jitable
def load(tables: Tables, problem: int, machines: Machines, row: int) -> None:
    nodes, arcs, votes = machines.nodes[row], machines.arcs[row], machines.votes[row]
    surprise = machines.surprise[row]
    source = tables.problems[problem]
    for state in range(source.states):
        nodes[state].parent = state
        nodes[state].slot = NONE
        nodes[state].mass = 0
        for column in range(arcs.shape[1]):
            arcs[state, column].label = arcs[state, column].target = NONE
    surprise.fill(0)
    for index in range(source.first, source.last):
        vote = tables.votes[index]
        arc = arcs[vote.state, vote.column]
        if arc.label == NONE:
            for label in range(votes.shape[2]):
                votes[vote.state, vote.column, label] = 0
        if arc.label == NONE or vote.weight > arc.weight:
            arc.target, arc.label, arc.weight = vote.target, vote.label, vote.weight
        votes[vote.state, vote.column, vote.label] = vote.weight
        surprise[vote.column, vote.label] += vote.weight
        if vote.target != NONE:
            nodes[vote.target].mass += vote.weight
    for column in range(len(surprise)):
        total = 1e-300
        for label in range(surprise.shape[1]):
            total += surprise[column, label]
        for label in range(surprise.shape[1]):
            surprise[column, label] = -math.log(surprise[column, label] / total + 1e-9)


@jitable
def usual_label(surprise: Array) -> int:
    """The first of a column's commonest labels."""
    usual = 0
    for label in range(len(surprise)):
        if surprise[label] < surprise[usual] - TIE:
            usual = label
    return usual


@jitable
def find(nodes: Records[Node], state: int) -> int:
    while nodes[state].parent != state:
        state = nodes[state].parent
    return state


@jitable
def try_fold(machines: Machines, row: int, one: int, other: int, limit: float) -> Outcome:
    """The outcome of a merge, whose `cost` is an upper bound. It stops once that passes `limit`."""
    nodes = machines.nodes[row]
    arcs = machines.arcs[row]
    pending = machines.pending
    undo = machines.undo
    surprise = machines.surprise[row]
    outcome = machines.outcome[0]
    outcome.saved = outcome.agreements = outcome.conflicts = 0
    outcome.support = outcome.surprise = outcome.cost = outcome.worst = 0
    pending[0, 0], pending[0, 1] = one, other
    waiting, changes = 1, 0
    while waiting and not (outcome.conflicts and outcome.cost >= limit):
        waiting -= 1
        root, joining = _join(nodes, pending[waiting, 0], pending[waiting, 1])
        if root == joining:
            continue
        machines.joined[outcome.saved] = joining
        outcome.saved += 1
        for column in range(arcs.shape[1]):
            ours, theirs = arcs[root, column], arcs[joining, column]
            if theirs.label == NONE:
                continue
            undo[changes].state, undo[changes].column = root, column
            _copy_arc(ours, undo[changes])
            changes += 1
            if ours.label == NONE:
                _copy_arc(theirs, ours)
                continue
            _compare(ours, theirs, surprise[column, theirs.label], outcome)
            if ours.target != theirs.target:
                pending[waiting, 0] = ours.target
                pending[waiting, 1] = theirs.target
                waiting += 1
    for index in range(changes - 1, -1, -1):
        _copy_arc(undo[index], arcs[undo[index].state, undo[index].column])
    for state in machines.joined[: outcome.saved]:
        nodes[state].parent = state
    return outcome


@jitable
def fold(machines: Machines, row: int, one: int, other: int) -> Outcome:
    """Merge. The outcome's `saved`, `conflicts` and `cost` are exact."""
    nodes, arcs, votes = machines.nodes[row], machines.arcs[row], machines.votes[row]
    pending = machines.pending
    outcome = machines.outcome[0]
    outcome.saved = outcome.conflicts = outcome.cost = 0
    pending[0, 0], pending[0, 1] = one, other
    waiting = 1
    while waiting:
        waiting -= 1
        root, joining = _join(nodes, pending[waiting, 0], pending[waiting, 1])
        if root == joining:
            continue
        outcome.saved += 1
        nodes[root].mass += nodes[joining].mass
        for column in range(arcs.shape[1]):
            ours, theirs = arcs[root, column], arcs[joining, column]
            if theirs.label == NONE:
                continue
            if ours.label == NONE:
                _copy_arc(theirs, ours)
                for label in range(votes.shape[2]):
                    votes[root, column, label] = votes[joining, column, label]
                continue
            if ours.label != theirs.label:
                outcome.conflicts += 1
            apart = ours.weight + theirs.weight
            for label in range(votes.shape[2]):
                votes[root, column, label] += votes[joining, column, label]
            for label in range(votes.shape[2]):
                if votes[root, column, label] > votes[root, column, ours.label]:
                    ours.label = label
            ours.weight = votes[root, column, ours.label]
            outcome.cost += apart - ours.weight
            if ours.target != theirs.target:
                pending[waiting, 0] = ours.target
                pending[waiting, 1] = theirs.target
                waiting += 1
    return outcome


@jitable
def show_evidence(outcome: Outcome, hint: Array) -> None:
    hint[IS_CLEAN] = outcome.conflicts == 0
    hint[AGREEMENTS], hint[SURPRISE] = _squash(outcome.agreements), _squash(outcome.surprise)
    hint[CONFLICTS], hint[COST] = _squash(outcome.conflicts), _squash(outcome.cost)
    hint[WORST] = _squash(outcome.worst)
    hint[COST_SHARE] = math.sqrt(outcome.cost / (outcome.cost + outcome.support + 1e-300))


@jitable
def _squash(amount: float) -> float:
    return min(math.log(1 + max(amount, 0)) / 2, 5)


@jitable
def _join(nodes: Records[Node], one: int, other: int) -> tuple[int, int]:
    """Join two classes. Returns the root that stays, the one kept earlier if any, and the other."""
    root, joining = find(nodes, one), find(nodes, other)
    if nodes[joining].slot != NONE and not NONE < nodes[root].slot < nodes[joining].slot:
        root, joining = joining, root
    nodes[joining].parent = root
    return root, joining


@jitable
def _compare(ours: Arc, theirs: Arc, surprise: float, outcome: Outcome) -> None:
    lighter = min(ours.weight, theirs.weight)
    if ours.label == theirs.label:
        outcome.agreements += 1
        outcome.support += lighter
        outcome.surprise += surprise
        ours.weight += theirs.weight
    else:
        outcome.conflicts += 1
        outcome.cost += lighter
        outcome.worst = max(outcome.worst, lighter)
        if theirs.weight > ours.weight:
            ours.label, ours.weight = theirs.label, theirs.weight


@jitable
def _copy_arc(source: Arc, destination: Arc) -> None:
    destination.target, destination.label = source.target, source.label
    destination.weight = source.weight

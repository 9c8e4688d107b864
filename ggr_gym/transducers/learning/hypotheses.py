"""A machine in the making: some kept states, and behind them what is left of a tree of traces.

It is one table with a row for each node, so that it is quick to copy. A *frontier* node is one
that is not kept, and that an arc of a kept state leads to. Every learner folds with `merge`.
"""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Record, Records, array, records

NONE = -1
REJECTED, ACCEPTED = 0, 1
KEEP = 0
"""The choice to keep a frontier state. Choice 1 + i merges it into kept state i."""
LABEL, WEIGHT, RANK, ARCS = range(4)
"""A node's label, the traces through it, its number among the kept, and then a column by letter."""


class Fold(Record):
    """What the last merge found."""

    changes: int  # the cells of the table that it changed, which `undo` lists
    overlap: int  # the pairs of nodes that it joined
    agreed: Array = array(np.int64, 2)  # those in which both nodes reject, and both accept


class Trial(NamedTuple):
    """Scratch space, and what the last merge found."""

    pending: Array
    joined: Array
    """Each node that stays, and the one folded into it. There are `found.overlap` of them."""
    undo: Array
    found: Records[Fold]  # only one


def new_tables(count: int, nodes: int, letters: int, most_weight: int = 0) -> Array:
    dtype = np.int16 if max(nodes, most_weight) < 2**15 else np.int32
    return np.zeros((count, nodes, ARCS + letters), dtype)


def new_trial(nodes: int) -> Trial:
    """A merge changes an arc or a label at most once for each node."""
    pending, joined = np.zeros((2, nodes, 2), np.int64)
    found = records(Fold, 1)
    return Trial(pending, joined, np.zeros((2 * nodes, 3), np.int64), found)


@jitable
def plant(table: Array) -> int:
    """Begin a tree, whose root is kept. Returns its number of nodes."""
    _clear(table, 0)
    table[0, RANK] = 0
    return 1


@jitable
def add_trace(table: Array, size: int, trace: Array, label: int, weight: int) -> int:
    """Its letters count from 1, and zeros may follow. Returns the new number of nodes."""
    node = 0
    for letter in trace:
        if not letter:
            break
        if table[node, ARCS + letter - 1] == NONE:
            _clear(table, size)
            table[node, ARCS + letter - 1] = size
            size += 1
        node = table[node, ARCS + letter - 1]
        table[node, WEIGHT] += weight
    table[node, LABEL] = label
    return size


@jitable
def _clear(table: Array, node: int) -> None:
    for column in range(table.shape[1]):
        table[node, column] = NONE
    table[node, WEIGHT] = 0


@jitable
def is_frontier(table: Array, node: int) -> bool:
    """For the target of a kept state's arc."""
    return bool(node != NONE and table[node, RANK] == NONE and table[node, WEIGHT] > 0)


@jitable
def heaviest(table: Array, kept: Array, frontier: Array) -> int:
    """Fill `frontier` with the state and letter that lead to the heaviest frontier nodes.

    Returns how many there are. A node with no weight needs no decision.
    """
    count = 0
    for state in range(len(kept)):
        for letter in range(table.shape[1] - ARCS):
            node = table[kept[state], ARCS + letter]
            if not is_frontier(table, node):
                continue
            place = count
            while place and _weight(table, kept, frontier[place - 1]) < table[node, WEIGHT]:
                if place < len(frontier):
                    frontier[place, 0] = frontier[place - 1, 0]
                    frontier[place, 1] = frontier[place - 1, 1]
                place -= 1
            if place < len(frontier):
                frontier[place, 0] = state
                frontier[place, 1] = letter
                count = min(count + 1, len(frontier))
    return count


@jitable
def _weight(table: Array, kept: Array, arc: Array) -> int:
    return int(table[table[kept[arc[0]], ARCS + arc[1]], WEIGHT])


@jitable
def keep(table: Array, kept: Array, count: int, source: int, letter: int) -> None:
    """Make the node behind this arc the state number `count`."""
    kept[count] = table[source, ARCS + letter]
    table[kept[count], RANK] = count


@jitable
def fits(table: Array, trial: Trial, source: int, letter: int, target: int) -> bool:
    """Whether a merge contradicts no label. It is taken back, and `trial` describes it."""
    is_consistent = _fold(table, trial, source, letter, target)
    undo = trial.undo
    for change in range(trial.found[0].changes - 1, -1, -1):
        table[undo[change, 0], undo[change, 1]] = undo[change, 2]
    return is_consistent


@jitable
def merge(table: Array, trial: Trial, source: int, letter: int, target: int) -> None:
    """Make a merge that fits."""
    _fold(table, trial, source, letter, target)
    for index in range(trial.found[0].overlap):
        ours, theirs = trial.joined[index, 0], trial.joined[index, 1]
        if table[ours, RANK] == NONE:
            table[ours, WEIGHT] += table[theirs, WEIGHT]


@jitable
def _fold(table: Array, trial: Trial, source: int, letter: int, target: int) -> bool:
    """Turn an arc to a kept node, and fold in what lay behind it. False at a contradiction."""
    found = trial.found[0]
    found.changes = found.overlap = found.agreed[REJECTED] = found.agreed[ACCEPTED] = 0
    pending = trial.pending
    pending[0, 0] = target
    pending[0, 1] = table[source, ARCS + letter]
    _change(table, trial, source, ARCS + letter, target)
    waiting = 1
    while waiting:
        waiting -= 1
        ours = trial.joined[found.overlap, 0] = pending[waiting, 0]
        theirs = trial.joined[found.overlap, 1] = pending[waiting, 1]
        found.overlap += 1
        label = table[theirs, LABEL]
        if label != NONE:
            if table[ours, LABEL] == label:
                found.agreed[label] += 1
            elif table[ours, LABEL] == NONE:
                _change(table, trial, ours, LABEL, label)
            else:
                return False
        for column in range(ARCS, table.shape[1]):
            child = table[theirs, column]
            if child == NONE:
                continue
            if table[ours, column] == NONE:
                _change(table, trial, ours, column, child)
            else:
                pending[waiting, 0] = table[ours, column]
                pending[waiting, 1] = child
                waiting += 1
    return True


@jitable
def _change(table: Array, trial: Trial, node: int, column: int, value: int) -> None:
    change = trial.found[0].changes
    trial.found[0].changes += 1
    trial.undo[change, 0] = node
    trial.undo[change, 1] = column
    trial.undo[change, 2] = table[node, column]
    table[node, column] = value

"""The inference automaton in compiled code: a question as a graph, in which proofs are walks.

A position is a constant and a phase. A table with a row for each constant and a column for each
phase has one cell for each position, and a position's number is that cell's place in `table.flat`.
"""

from bisect import bisect

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable
from ggr_gym.compilation.records import Int32, Record, Records
from ggr_gym.logic import inferences
from ggr_gym.logic.formulas import KINDS

# The columns of a premise. Kind 0 pads.
KIND, SUBJECT, PREDICATE, PICKED = range(4)
FAR = 2**29

_PHASES = len(inferences.PHASES)
_START = np.array([0, *(inferences.START[kind] for kind in KINDS)])
_ACCEPTED = np.array(
    [[phase in inferences.ACCEPTED.get(kind, ()) for phase in range(3)] for kind in (-1, *KINDS)]
)
# A row for each move: the premise's kind, the phase before, the column of the term that it leaves,
# that of the term that it reaches, and the phase after.
_ROWS = sorted(
    (kind + 1, before, SUBJECT + direction, PREDICATE - direction, after)
    for (kind, direction), phases in inferences.MOVES.items()
    for before, after in phases
)
_MOVES = np.array(_ROWS, np.uint8)
_PHASE_BEFORE, _TERM_BEFORE, _TERM_AFTER, _PHASE_AFTER = range(1, 5)
# Phases never fall, so a walk that starts in some phase can make only those moves of a kind that
# lie at `_MOVES[_FIRST_MOVE[kind, phase]:_FIRST_MOVE[kind + 1, 0]]`.
_FIRST_MOVE = np.array([[bisect(_ROWS, (kind, phase)) for phase in range(3)] for kind in range(6)])
LINKS_OF_A_PREMISE = int(np.diff(_FIRST_MOVE[:, 0]).max())


class Link(Record):
    """An edge of the graph: one way in which a premise can serve the hypothesis."""

    premise: Int32  # its index
    before: Int32  # the position that it leaves
    after: Int32  # the position that it reaches


@jitable
def link_premises(premises: Array, hypothesis: Array, links: Records[Link]) -> int:
    """Write the graph of a question at the front of `links`. Returns the number of links."""
    phase = _START[hypothesis[KIND]]
    count = 0
    for index in range(len(premises)):
        premise = premises[index]
        for number in range(_FIRST_MOVE[premise[KIND], phase], _FIRST_MOVE[premise[KIND] + 1, 0]):
            move = _MOVES[number]
            link = links[count]
            link.premise = index
            link.before = _position(premise[move[_TERM_BEFORE]], move[_PHASE_BEFORE])
            link.after = _position(premise[move[_TERM_AFTER]], move[_PHASE_AFTER])
            count += 1
    return count


@jitable
def first_position(hypothesis: Array) -> int:
    return _position(hypothesis[SUBJECT], _START[hypothesis[KIND]])


@jitable
def shortest_proof(
    links: Records[Link], premises: Array, hypothesis: Array, least_picked: int, steps: Array
) -> int:
    """The length of a smallest proof, or FAR. With `least_picked` = 1, from the picked premises.

    Leaves the steps from the start to each position in `steps`.
    """
    fill(steps, FAR)
    steps_to = steps.flat
    steps_to[first_position(hypothesis)] = 0
    changed = True
    while changed:
        changed = False
        for link in links:
            if not least_picked or premises[link.premise, PICKED]:
                changed |= _lower(steps, link.after, steps_to[link.before] + 1)
    length = FAR
    for phase in range(_PHASES):
        if _ACCEPTED[hypothesis[KIND], phase]:
            length = min(length, steps[hypothesis[PREDICATE], phase])
    return length


@jitable
def mark_useful(links: Records[Link], hypothesis: Array, steps: Array, useful: Array) -> None:
    """Mark the premises on some accepted walk, given the `steps` that `shortest_proof` left.

    Works back from the predicate, and sets `steps` to −1 where a walk can still be finished.
    """
    useful.fill(False)
    for phase in range(_PHASES):
        if _ACCEPTED[hypothesis[KIND], phase] and steps[hypothesis[PREDICATE], phase] < FAR:
            steps[hypothesis[PREDICATE], phase] = -1
    steps_to = steps.flat
    changed = True
    while changed:
        changed = False
        for link in links:
            is_on_a_walk = (steps_to[link.after] < 0) & (steps_to[link.before] < FAR)
            changed |= _lower(steps, link.before, -1 if is_on_a_walk else FAR)
            useful[link.premise] |= is_on_a_walk


@jitable
def costs_to_goal(links: Records[Link], hypothesis: Array, costs: Array, ahead: Array) -> None:
    """Leave in `ahead` the least sum of the premises' `costs` that ends a proof, by position."""
    fill(ahead, FAR)
    for phase in range(_PHASES):
        if _ACCEPTED[hypothesis[KIND], phase]:
            ahead[hypothesis[PREDICATE], phase] = 0
    ahead_of = ahead.flat
    changed = True
    while changed:
        changed = False
        for link in links:
            changed |= _lower(ahead, link.before, ahead_of[link.after] + costs[link.premise])


@jitable
def _position(constant: int, phase: int) -> int:
    return constant * _PHASES + phase


@jitable
def _lower(table: Array, position: int, value: int) -> bool:
    """Returns whether it fell. It has no branch, which the processor could not predict."""
    cells = table.flat
    before = cells[position]
    cells[position] = min(before, value)
    return bool(value < before)

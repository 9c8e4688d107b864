"""The inference automaton in compiled code, over an observation's rows."""

from bisect import bisect

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable
from ggr_gym.logic import inferences
from ggr_gym.logic.formulas import KINDS

# The columns of a premise. Kind 0 pads.
KIND, SUBJECT, PREDICATE, PICKED = range(4)
FAR = 2**29

START = np.array([0, *(inferences.START[kind] for kind in KINDS)])
ACCEPTED = np.array([[p in inferences.ACCEPTED.get(k - 1, ()) for p in range(3)] for k in range(5)])
# A row (column of the term left, phase before, column of the term reached, phase after) for each
# move. Phases never fall, so a walk that starts in some phase can make only those moves of a kind
# that lie at `MOVES[FIRST_MOVE[kind, phase]:FIRST_MOVE[kind + 1, 0]]`.
_ROWS = sorted(
    (kind + 1, before, SUBJECT + direction, PREDICATE - direction, after)
    for (kind, direction), phases in inferences.MOVES.items()
    for before, after in phases
)
MOVES = np.array(_ROWS)[:, [2, 1, 3, 4]].copy()
FIRST_MOVE = np.array([[bisect(_ROWS, (kind, phase)) for phase in range(3)] for kind in range(6)])


@jitable
def moves_of(kind: int, hypothesis: Array) -> tuple[int, int]:
    """The first and the end of the moves by which a premise can serve a hypothesis."""
    return FIRST_MOVE[kind, START[hypothesis[KIND]]], FIRST_MOVE[kind + 1, 0]


@jitable
def shortest_proof(premises: Array, hypothesis: Array, least_picked: int, steps: Array) -> int:
    """The length of a smallest proof, or FAR. With `least_picked` = 1, from the picked premises.

    Leaves the steps from the start to each (constant, phase) in `steps`.
    """
    fill(steps, FAR)
    steps[hypothesis[SUBJECT], START[hypothesis[KIND]]] = 0
    changed = True
    while changed:
        changed = False
        for index in range(len(premises)):
            if premises[index, PICKED] >= least_picked:
                first, end = moves_of(premises[index, KIND], hypothesis)
                for move in range(first, end):
                    reached = steps[premises[index, MOVES[move, 0]], MOVES[move, 1]] + 1
                    term = premises[index, MOVES[move, 2]]
                    changed |= _lower(steps, term, MOVES[move, 3], reached)
    length = FAR
    for phase in range(3):
        if ACCEPTED[hypothesis[KIND], phase]:
            length = min(length, steps[hypothesis[PREDICATE], phase])
    return length


@jitable
def mark_useful(premises: Array, hypothesis: Array, steps: Array, useful: Array) -> None:
    """Mark the premises on some accepted walk, given the `steps` that `shortest_proof` left.

    Works back from the predicate, and sets `steps` to −1 where a walk can still be finished.
    """
    useful.fill(False)
    for phase in range(3):
        if ACCEPTED[hypothesis[KIND], phase] and steps[hypothesis[PREDICATE], phase] < FAR:
            steps[hypothesis[PREDICATE], phase] = -1
    changed = True
    while changed:
        changed = False
        for index in range(len(premises)):
            first, end = moves_of(premises[index, KIND], hypothesis)
            for move in range(first, end):
                term = premises[index, MOVES[move, 0]]
                phase = MOVES[move, 1]
                leads_on = steps[premises[index, MOVES[move, 2]], MOVES[move, 3]] < 0
                is_on_a_walk = leads_on & (steps[term, phase] < FAR)
                changed |= _lower(steps, term, phase, -1 if is_on_a_walk else FAR)
                useful[index] |= is_on_a_walk


@jitable
def costs_to_goal(premises: Array, hypothesis: Array, costs: Array, ahead: Array) -> None:
    """Leave in `ahead` the least sum of `costs` that ends a proof from each (constant, phase)."""
    fill(ahead, FAR)
    for phase in range(3):
        if ACCEPTED[hypothesis[KIND], phase]:
            ahead[hypothesis[PREDICATE], phase] = 0
    changed = True
    while changed:
        changed = False
        for index in range(len(premises)):
            first, end = moves_of(premises[index, KIND], hypothesis)
            for move in range(first, end):
                cost = ahead[premises[index, MOVES[move, 2]], MOVES[move, 3]] + costs[index]
                changed |= _lower(ahead, premises[index, MOVES[move, 0]], MOVES[move, 1], cost)


@jitable
def _lower(table: Array, term: int, phase: int, value: int) -> bool:
    """Returns whether it fell. It has no branch, which the processor could not predict."""
    before = table[term, phase]
    table[term, phase] = min(before, value)
    return bool(value < before)

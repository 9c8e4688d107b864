"""A beam search for the likeliest machine, by Bayes's rule.

Each round decides the heaviest frontier node of every hypothesis, and keeps the likeliest results.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_agents.solvers.deadlines import NEVER, Deadline
from ggr_agents.solvers.dfas import evidence
from ggr_agents.solvers.dfas.evidence import Evidence, Sample
from ggr_agents.usage import usage
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import copy, jitable, kernel
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import KEEP, NONE, RANK, Trial

BYTES_OF_A_BEAM = 2**29
_DIGITS = 9  # the last bits of a logarithm differ between processors, and must decide nothing


class Prior(NamedTuple):
    """By the states kept so far: the log chance of a new state, and that of each old one."""

    keeping: Array
    merging: Array


class Found(NamedTuple):
    choices: list[int]
    kept: Array
    """The node of each state."""
    rows: Array
    """The table's row for each of those."""
    is_complete: bool
    odds: float
    """The logarithm of its posterior, but for a constant."""


class _Slots(NamedTuple):
    """Room for a hypothesis in each row."""

    tables: Array
    tallies: Array
    taken: Array
    kept: Array
    sizes: Array
    arcs: Array  # the state and the letter that lead to its heaviest frontier node
    evidence: Evidence


class MergeSearch:
    """It starts from the kept states of a sample, which it leaves as it is.

    With `in_place`, a beam of one works on the sample itself. That halves the memory, and the
    search can then be run only once.

    Attributes:
        states: The hypotheses that have been expanded so far.
        widest: The widest beam that there is room for.
        was_full: Whether the last run left any out.
        support: For each first choice, the log odds of the machines that the last run completed.
    """

    def __init__(self, sample: Sample, in_place: bool = False) -> None:
        self._sample = sample
        self._in_place = in_place
        self._trial = hypotheses.new_trial(len(sample.table))
        bytes_each = sample.table.nbytes + sample.tallies.nbytes + sample.taken.nbytes
        self.widest = max(1, BYTES_OF_A_BEAM // bytes_each)
        self.states = 0
        self.was_full = False

    def run(
        self, width: int, prior: Prior, margin: float = math.inf, deadline: Deadline = NEVER
    ) -> Found:
        """The likeliest complete machine, or else the last hypothesis.

        One that falls behind the best by over `margin` leaves the beam.
        """
        if width > 1:  # a beam of one is greedy merging, which does not look ahead
            usage.searches += 1
        slots = self._new_slots(width, len(prior.keeping))
        beam = np.zeros(1, np.int64)  # their slots, from the likeliest on
        odds = np.zeros(1)
        paths = np.zeros((1, 0), np.int16)
        best: Found | None = None
        self.was_full = False
        self.support = np.full(1 + slots.sizes[0], -np.inf)
        while True:
            gains = np.full((len(beam), 1 + slots.sizes[beam].max()), -np.inf)
            is_complete = np.zeros(len(beam), np.bool_)
            _weigh(slots, self._trial, prior, beam, gains, is_complete)
            self.states += len(beam)
            if is_complete.any():
                np.logaddexp.at(self.support, paths[is_complete, :1], odds[is_complete, None])
                first = is_complete.argmax()
                if not best or odds[first] > best.odds:
                    best = _found(slots, beam[first], paths[first], odds[first], True)
            totals = (odds[:, None] + gains).ravel()
            possible = np.flatnonzero(totals > totals.max() - margin)
            if not len(possible) or deadline.has_passed:
                return best or _found(slots, beam[0], paths[0], odds[0], False)
            self.was_full = self.was_full or len(possible) > width
            chosen = possible[np.argsort(-totals[possible].round(_DIGITS), kind="stable")[:width]]
            parents, choices = np.divmod(chosen, gains.shape[1])
            beam = beam[parents]
            _follow(slots, self._trial, beam, choices, np.zeros((2, width), np.bool_))
            odds = totals[chosen]
            paths = np.column_stack([paths[parents], choices.astype(np.int16)])

    def _new_slots(self, width: int, most_states: int) -> _Slots:
        table, tallies, taken, weighing = self._sample

        def room_for(array: Array) -> Array:
            if self._in_place and width == 1:
                return array[None]
            room = np.empty((width, *array.shape), array.dtype)
            room[0] = array
            return room

        slots = _Slots(
            room_for(table),
            room_for(tallies),
            room_for(taken),
            np.zeros((width, most_states), np.int64),
            np.zeros(width, np.int64),
            np.zeros((width, 1, 2), np.int64),
            weighing,
        )
        kept = np.flatnonzero(table[:, RANK] != NONE)
        slots.kept[0, table[kept, RANK]] = kept
        slots.sizes[0] = len(kept)
        return slots


def _found(slots: _Slots, slot: int, path: Array, odds: float, is_complete: bool) -> Found:
    kept = slots.kept[slot, : slots.sizes[slot]].copy()
    return Found(path.tolist(), kept, slots.tables[slot, kept], is_complete, odds)


@jitable
def _sample_in(slots: _Slots, slot: int) -> Sample:
    return Sample(slots.tables[slot], slots.tallies[slot], slots.taken[slot], slots.evidence)


@kernel
def _weigh(
    slots: _Slots, trial: Trial, prior: Prior, beam: Array, gains: Array, is_complete: Array
) -> None:
    """Find each hypothesis's next arc, and how each choice for it would change the odds."""
    for index, slot in enumerate(beam):
        sample = _sample_in(slots, slot)
        kept = slots.kept[slot, : slots.sizes[slot]]
        is_complete[index] = not hypotheses.heaviest(sample.table, kept, slots.arcs[slot])
        if is_complete[index]:
            continue
        source, letter = kept[slots.arcs[slot, 0, 0]], slots.arcs[slot, 0, 1]
        gains[index, KEEP] = prior.keeping[len(kept)]
        for number, target in enumerate(kept):
            weight = evidence.weigh(sample, trial, source, letter, target)
            gains[index, 1 + number] = prior.merging[len(kept)] + weight


@kernel
def _follow(slots: _Slots, trial: Trial, beam: Array, choices: Array, flags: Array) -> None:
    """`beam` has each child's parent. A first child stays in that slot, and the others move."""
    is_parent, is_taken = flags[0], flags[1]
    for parent in beam:
        is_parent[parent] = True
    free = 0
    for index, parent in enumerate(beam):
        if is_taken[parent]:
            while is_parent[free] or is_taken[free]:
                free += 1
            _copy(slots, parent, free)
            beam[index] = free
        is_taken[beam[index]] = True
    for index, slot in enumerate(beam):
        kept = slots.kept[slot]
        source, letter = kept[slots.arcs[slot, 0, 0]], slots.arcs[slot, 0, 1]
        if choices[index] == KEEP:
            evidence.keep(_sample_in(slots, slot), kept, slots.sizes[slot], source, letter)
            slots.sizes[slot] += 1
        else:
            evidence.merge(_sample_in(slots, slot), trial, source, letter, kept[choices[index] - 1])


@jitable
def _copy(slots: _Slots, source: int, target: int) -> None:
    copy(slots.tables[source], slots.tables[target])
    copy(slots.tallies[source], slots.tallies[target])
    copy(slots.taken[source], slots.taken[target])
    copy(slots.kept[source], slots.kept[target])
    copy(slots.arcs[source], slots.arcs[target])
    slots.sizes[target] = slots.sizes[source]

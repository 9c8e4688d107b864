"""A beam search for a small DFA that gives labelled traces their labels.

Each round decides the heaviest frontier node of every hypothesis, and keeps the likeliest results.
A random DFA of n states sends an arc to a given state with the chance 1/n, and each label that a
merge finds in agreement would have been a matter of luck if the merge were wrong.
"""

import math
import time
from typing import NamedTuple

import numpy as np

from ggr_agents.planning.witness import witnessed
from ggr_gym.compilation.kernels import Array, copy, kernel
from ggr_gym.transducers import hypotheses
from ggr_gym.transducers.hypotheses import ACCEPTED, REJECTED, Trial

KEEP = 0
"""A choice. Any other is 1 + the state to merge into."""
TRUST = 0.7  # of the evidence, since different states agree more often than luck would have it
_MOST_BYTES = 2**29


class _Beam(NamedTuple):
    tables: Array
    kept: Array
    sizes: Array


class Found(NamedTuple):
    choices: list[int]
    table: Array
    kept: Array
    is_complete: bool
    odds: float
    """The logarithm of its posterior, but for a constant."""


class AcceptorSearch:
    """Traces are rows of letters from 1, and then zeros.

    Attributes:
        states: The hypotheses that have been expanded so far.
        was_full: Whether the last run left any out.
    """

    def __init__(self, traces: Array, labels: Array) -> None:
        self._letters = int(traces.max(initial=1))
        (room,) = hypotheses.new_tables(1, int(np.count_nonzero(traces)) + 1, self._letters)
        nodes = hypotheses.plant(room, traces, labels)
        self._tree = hypotheses.new_tables(1, nodes, self._letters)
        self._tree[0] = room[:nodes]
        self._trial = hypotheses.new_trial(nodes, self._letters)
        counts = np.bincount(labels, minlength=2) + 1
        self._surprise = -TRUST * np.log(counts / counts.sum())
        self.widest = max(1, _MOST_BYTES // (2 * self._tree.nbytes))
        self.states = 0
        self.was_full = False

    @witnessed
    def run(self, width: int, most_states: int, deadline: float = math.inf) -> Found:
        """The likeliest complete DFA of under `most_states`, or else the last hypothesis."""
        beam, spare = (self._new_beam(width, most_states) for _ in range(2))
        beam.tables[0] = self._tree[0]
        beam.sizes[0] = 1
        odds = np.zeros(1)
        paths = np.zeros((1, 0), np.int16)
        arcs = np.zeros((width, 1, 2), np.int64)
        best: Found | None = None
        self.was_full = False
        while True:
            gains = np.full((len(odds), most_states), -np.inf)
            is_open = np.zeros(len(odds), np.bool_)
            _weigh(beam, self._trial, self._surprise, arcs, gains, is_open)
            self.states += len(odds)
            if not is_open.all():
                first = int(is_open.argmin())  # the likeliest, since they are in order
                if not best or odds[first] > best.odds:
                    best = _found(beam, first, paths, odds, is_complete=True)
            totals = (odds[:, None] + gains).ravel()
            possible = np.flatnonzero(totals > -np.inf)
            if not len(possible) or time.perf_counter() > deadline:
                return best or _found(beam, 0, paths, odds, is_complete=False)
            self.was_full = self.was_full or len(possible) > width
            chosen = possible[np.argsort(-totals[possible].round(9), kind="stable")[:width]]
            parents, choices = np.divmod(chosen, most_states)
            _follow(beam, spare, self._trial, arcs, parents, choices)
            beam, spare = spare, beam
            odds = totals[chosen]
            paths = np.column_stack([paths[parents], choices.astype(np.int16)])

    def _new_beam(self, width: int, most_states: int) -> _Beam:
        return _Beam(
            hypotheses.new_tables(width, self._tree.shape[1], self._letters),
            np.zeros((width, most_states), np.int64),
            np.zeros(width, np.int64),
        )


def _found(beam: _Beam, index: int, paths: Array, odds: Array, is_complete: bool) -> Found:
    kept = beam.kept[index, : beam.sizes[index]].copy()
    return Found(paths[index].tolist(), beam.tables[index].copy(), kept, is_complete, odds[index])


@kernel
def _weigh(
    beam: _Beam, trial: Trial, surprise: Array, arcs: Array, gains: Array, is_open: Array
) -> None:
    """Find each hypothesis's next arc, and how each choice for it would change the odds."""
    most = beam.kept.shape[1]
    found = trial.found[0]
    for index in range(len(gains)):
        table = beam.tables[index]
        kept = beam.kept[index, : beam.sizes[index]]
        is_open[index] = hypotheses.heaviest(table, kept, arcs[index]) > 0
        if not is_open[index]:
            continue
        if len(kept) + 1 < most:
            gains[index, KEEP] = math.log((most - len(kept)) / most)
        source, letter = kept[arcs[index, 0, 0]], arcs[index, 0, 1]
        for number, target in enumerate(kept):
            if hypotheses.fits(table, trial, source, letter, target):
                evidence = found.agreed[ACCEPTED] * surprise[ACCEPTED]
                evidence += found.agreed[REJECTED] * surprise[REJECTED]
                gains[index, number + 1] = evidence - math.log(most)


@kernel
def _follow(
    beam: _Beam, after: _Beam, trial: Trial, arcs: Array, parents: Array, choices: Array
) -> None:
    for index, parent in enumerate(parents):
        table, kept = after.tables[index], after.kept[index]
        copy(beam.tables[parent], table)
        copy(beam.kept[parent], kept)
        after.sizes[index] = beam.sizes[parent]
        source, letter = kept[arcs[parent, 0, 0]], arcs[parent, 0, 1]
        if choices[index] == KEEP:
            hypotheses.keep(table, kept, after.sizes[index], source, letter)
            after.sizes[index] += 1
        else:
            hypotheses.merge(table, trial, source, letter, kept[choices[index] - 1], True)

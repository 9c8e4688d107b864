"""Evidence-driven state merging (Lang, Pearlmutter and Price 1998), which won Abbadingo One."""

import math
from collections.abc import Callable

import numpy as np

from ggr_agents.solvers.dfas import evidence
from ggr_agents.solvers.dfas.evidence import Sample
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.compilation.records import Record, Records, records
from ggr_gym.errors import WorkLimitError
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import ARCS, NONE, Trial

_MOST_WORK = 400_000_000  # nodes folded, in trials too


class _Progress(Record):
    states: int  # kept so far
    merged: int  # nodes folded into others
    work: int  # nodes folded, in trials too


def merge_greedily(
    sample: Sample, most_states: int, on_progress: Callable[[int, int], None]
) -> Array:
    """Merge in place, and return the kept nodes. `on_progress` hears of the nodes decided."""
    nodes = len(sample.table)
    kept = np.zeros(most_states + 1, np.int64)
    trial = hypotheses.new_trial(nodes)
    counts = records(_Progress, 1)
    progress = counts[0]
    progress.states = 1
    while progress.states <= most_states and progress.work < _MOST_WORK:
        on_progress(int(progress.states + progress.merged), nodes)
        if not _decide(sample, trial, kept, counts):
            return kept[: progress.states]
    raise WorkLimitError(
        f"no small DFA fits these traces: it has {progress.states:,} states, and still "
        "grows; check the labels, or allow wrong ones with --max-error"
    )


@kernel
def _decide(sample: Sample, trial: Trial, kept: Array, counts: Records[_Progress]) -> bool:
    """Keep a node that fits no state, or else make the best merge. False if none is left."""
    table, progress = sample.table, counts[0]
    best = (-math.inf, 0, NONE, NONE)  # of equal merges, that into the first node wins
    for source in kept[: progress.states]:
        for letter in range(table.shape[1] - ARCS):
            if not hypotheses.is_frontier(table, table[source, ARCS + letter]):
                continue
            fits = False
            for target in kept[: progress.states]:
                weight = evidence.weigh(sample, trial, source, letter, target)
                progress.work += trial.found[0].overlap
                fits |= weight >= 0
                if (weight, -target, source, letter) > best:
                    best = (weight, -target, source, letter)
            if not fits:
                evidence.keep(sample, kept, progress.states, source, letter)
                progress.states += 1
                return True
    _, negated_target, source, letter = best
    if source == NONE:
        return False
    evidence.merge(sample, trial, source, letter, -negated_target)
    progress.merged += trial.found[0].overlap
    return True

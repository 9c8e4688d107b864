"""The DFA so far, the frontier states on offer, and the evidence for each merge."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable
from ggr_gym.envs.open_dfas.generator import LETTERS
from ggr_gym.envs.open_dfas.state import (
    ACCEPTS,
    ARRIVALS,
    CHOICES,
    KEEPS,
    KEPT,
    LEAD,
    LEGAL,
    OPEN,
    OVERLAP,
    REJECTS,
    WEIGHT,
    State,
)
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import (
    ACCEPTED,
    ARCS,
    KEEP,
    LABEL,
    NONE,
    RANK,
    REJECTED,
    Trial,
)


@jitable
def update_observation(state: State, trial: Trial, row: int) -> bool:
    """Returns whether any action is legal."""
    table, arcs, hints = state.tables[row], state.arcs[row], state.hints[row]
    kept = state.kept[row, : state.episodes[row].states]
    state.status[row, KEPT] = len(kept)
    fill(arcs, NONE)
    for number, node in enumerate(kept):
        arcs[number, LETTERS] = table[node, LABEL]
        for letter in range(LETTERS):
            reached = table[node, ARCS + letter]
            if reached != NONE:
                arcs[number, letter] = (
                    OPEN if table[reached, RANK] == NONE else table[reached, RANK]
                )
    fill(hints, 0)
    frontier = state.frontier[row]
    fill(frontier, NONE)
    choices = len(arcs) + 1
    for offer in range(hypotheses.heaviest(table, kept, frontier)):
        own = hints[offer * choices : (offer + 1) * choices]
        source, letter = frontier[offer, 0], frontier[offer, 1]
        refuted = state.refuted[row, source, letter]
        _try_merges(table, kept, trial, kept[source], letter, refuted, own)
        _count_arrivals(arcs[: len(kept)], own)
        if len(kept) == len(arcs):
            own[KEEP].fill(0)
    can_go_on = False
    for action in range(len(hints)):
        state.mask[row, action] = hints[action, LEGAL]
        can_go_on |= hints[action, LEGAL] > 0
    return can_go_on


@jitable
def _try_merges(
    table: Array, kept: Array, trial: Trial, source: int, letter: int, refuted: Array, hints: Array
) -> None:
    """The hints of one frontier state."""
    hints[KEEP, LEGAL] = hints[KEEP, KEEPS] = 1
    found = trial.found[0]
    fitting = best = second = 0
    for number, target in enumerate(kept):
        if not refuted[number]:
            refuted[number] = not hypotheses.fits(table, trial, source, letter, target)
        if not refuted[number]:
            hints[number + 1, LEGAL] = 1
            hints[number + 1, ACCEPTS] = found.agreed[ACCEPTED]
            hints[number + 1, REJECTS] = found.agreed[REJECTED]
            hints[number + 1, OVERLAP] = found.overlap
            evidence = found.agreed[ACCEPTED] + found.agreed[REJECTED]
            second = max(second, min(best, evidence))
            best = max(best, evidence)
            fitting += 1
    for choice in range(len(kept) + 1):
        if hints[choice, LEGAL]:
            evidence = hints[choice, ACCEPTS] + hints[choice, REJECTS]
            hints[choice, LEAD] = evidence - (second if evidence == best else best)
            hints[choice, CHOICES] = fitting
            hints[choice, WEIGHT] = table[table[source, ARCS + letter], hypotheses.WEIGHT]


@jitable
def _count_arrivals(arcs: Array, hints: Array) -> None:
    for number in range(len(arcs)):
        for letter in range(LETTERS):
            if arcs[number, letter] >= 0 and hints[arcs[number, letter] + 1, LEGAL]:
                hints[arcs[number, letter] + 1, ARRIVALS] += 1

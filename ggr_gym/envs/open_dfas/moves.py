"""The rules of the game: what an action does, what is shown, and how the result is judged."""

from typing import NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, Record, fill, jitable, kernel, records
from ggr_gym.envs.core import rng as chance
from ggr_gym.envs.open_dfas import generator
from ggr_gym.envs.open_dfas.generator import HELD_OUT, LETTERS, Problems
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

OFFERED = 8
"""The heaviest frontier states, among which an action chooses."""
SUCCESS = 0.99
STEPS, KEPT, MERGED, ACCEPTED_STRINGS, STATUS = range(5)
LEGAL, KEEPS, ACCEPTS, REJECTS, OVERLAP, WEIGHT, CHOICES, LEAD, ARRIVALS, HINTS = range(10)
OPEN = -2
"""In `arcs`, one that leads to a frontier state."""


class State(NamedTuple):
    """By row."""

    episodes: Array
    tables: Array
    kept: Array
    refuted: Array  # by arc and kept state: a merge that fails once fails ever after
    arcs: Array
    frontier: Array
    hints: Array
    status: Array
    mask: Array
    reward: Array
    done: Array


class Scratch(NamedTuple):
    trial: Trial
    string: Array
    stream: Array


def new_episodes(size: int) -> Array:
    return records(size, states=int, decided=int, accuracy=float, score=float, is_success=np.bool_)


@kernel
def start(made: Problems, state: State, trial: Trial, rows: Array, slots: Array) -> None:
    for index, row in enumerate(rows):
        labels = made.labels[slots[index]]
        size = hypotheses.plant(state.tables[row])
        for number, label in enumerate(labels):
            string = made.strings[slots[index], number]
            size = hypotheses.add_trace(state.tables[row], size, string, label, 1)
        episode = state.episodes[row]
        episode.states = 1
        episode.decided = 0
        fill(state.refuted[row], False)
        episode.accuracy = episode.score = 0
        episode.is_success = False
        state.status[row].fill(0)
        state.status[row, ACCEPTED_STRINGS] = labels.sum()
        state.reward[row] = 0
        state.done[row] = False
        _show(state, trial, row)


@kernel
def step(
    made: Problems,
    slots: Array,
    state: State,
    early_stop: bool,
    scratch: Scratch,
    rows: Array,
    actions: Array,
) -> None:
    trial = scratch.trial
    for row in rows:
        action = actions[row]
        state.reward[row] = 0
        if state.done[row]:
            continue
        if not (0 <= action < state.mask.shape[1] and state.mask[row, action]):
            state.done[row] = True
            continue
        merged = _decide(state, trial, row, action)
        state.status[row, STEPS] += 1
        state.status[row, MERGED] += merged
        state.reward[row] = merged / made.strings.shape[1]
        can_go_on = _show(state, trial, row)
        is_full = state.episodes[row].states == state.kept.shape[1]
        if not can_go_on or (early_stop and is_full):
            state.done[row] = True
            state.mask[row, KEEP] = True
            _judge(made, slots[row], state.tables[row], state.episodes[row], scratch)


@jitable
def _decide(state: State, trial: Trial, row: int, action: int) -> int:
    """Returns the number of strings that were merged with another."""
    table, kept, episode = state.tables[row], state.kept[row], state.episodes[row]
    episode.decided = _decided_after(state, row, action)
    offer, choice = divmod(action, len(kept) + 1)
    source = kept[state.frontier[row, offer, 0]]
    letter = state.frontier[row, offer, 1]
    if choice == KEEP:
        hypotheses.keep(table, kept, episode.states, source, letter)
        episode.states += 1
        return 0
    hypotheses.merge(table, trial, source, letter, kept[choice - 1])
    return int(trial.found[0].agreed[ACCEPTED] + trial.found[0].agreed[REJECTED])


@kernel
def foresee(state: State, rows: Array, outcomes: Array) -> None:
    for index, row in enumerate(rows):
        for action in range(outcomes.shape[1]):
            if state.mask[row, action]:
                outcomes[index, action] = _decided_after(state, row, action)


@jitable
def _decided_after(state: State, row: int, action: int) -> int:
    """A hash of all decisions, which their order does not change."""
    kept = state.kept[row]
    offer, choice = divmod(action, len(kept) + 1)
    arc = LETTERS * kept[state.frontier[row, offer, 0]] + state.frontier[row, offer, 1]
    target = NONE if choice == KEEP else kept[choice - 1]
    return int(state.episodes[row].decided + chance.digest(chance.digest(0, arc), target))


@jitable
def _show(state: State, trial: Trial, row: int) -> bool:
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


@jitable
def _judge(made: Problems, slot: int, table: Array, episode: Record, scratch: Scratch) -> None:
    """A string that ends in no labelled state gets the label that is commoner in training."""
    usual = ACCEPTED if 2 * made.labels[slot].sum() > made.labels.shape[1] else REJECTED
    string, stream = scratch.string, scratch.stream
    stream[0] = made.streams[slot, 0]
    right = accepted = 0
    for _ in range(HELD_OUT):
        generator.spell(generator.new_code(stream, made.is_shown[slot]), string)
        node = 0
        for letter in string:
            if letter and node != NONE:
                node = table[node, ARCS + letter - 1]
        is_known = node != NONE and table[node, LABEL] != NONE
        label = generator.label_of(made.targets[slot], string)
        accepted += label
        if label == (table[node, LABEL] if is_known else usual):
            right += 1
    commoner = min(max(accepted, HELD_OUT - accepted), HELD_OUT - 1)
    episode.accuracy = right / HELD_OUT
    episode.score = max(0, right - commoner) / (HELD_OUT - commoner)
    episode.is_success = right >= SUCCESS * HELD_OUT


@kernel
def advise(made: Problems, slots: Array, state: State, truth: Array, actions: Array) -> None:
    """Merge the heaviest frontier state into one that is the same state of the hidden DFA."""
    for row in range(len(actions)):
        actions[row] = KEEP
        if state.done[row]:
            continue
        target, arcs = made.targets[slots[row]], state.arcs[row]
        states = state.episodes[row].states
        truth[:states] = NONE
        truth[0] = 0
        for number in range(states):  # a state is kept after the one that leads to it
            for letter in range(LETTERS):
                if arcs[number, letter] >= 0 and truth[arcs[number, letter]] == NONE:
                    truth[arcs[number, letter]] = target[truth[number], letter]
        wanted = target[truth[state.frontier[row, 0, 0]], state.frontier[row, 0, 1]]
        for number in range(states):
            if truth[number] == wanted and state.mask[row, number + 1]:
                actions[row] = number + 1
        while not state.mask[row, actions[row]]:  # after mistakes, there may be no room to keep
            actions[row] += 1

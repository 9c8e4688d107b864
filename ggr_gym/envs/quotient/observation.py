"""What an agent sees beside the machine: its choices, and the evidence for each."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound, fill, jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.core.dynamics import ObservationPart
from ggr_gym.envs.machines.folding import (
    CONFLICT_SURPRISE,
    NONE,
    Machines,
    Node,
    show_evidence,
    try_fold,
)
from ggr_gym.envs.quotient.problems import Goal, Pool
from ggr_gym.envs.quotient.state import (
    AFFORDABLE,
    BUDGET,
    BUDGET_LEFT,
    HINTS,
    IS_KEEP,
    IS_PARENT,
    IS_SAMPLE,
    KEPT,
    KEPT_SHARE,
    LEAD,
    NOISE,
    POPULARITY,
    PRECEDENT,
    PRICE,
    SAVED,
    WEIGHT,
    Episode,
    State,
)
from ggr_gym.transducers.learning.hypotheses import KEEP


class MergeHints(ObservationPart):
    def __init__(self, max_kept: int) -> None:
        self.boxes = {"hints": Box(0, 5, (1 + max_kept, HINTS), np.float32)}

    def attach(self, dynamics: Any) -> Bound:
        return Bound(_show_hints, dynamics.machines, dynamics.state, dynamics.observation["hints"])


@kernel
def _show_hints(machines: Machines, state: State, hints: Array) -> None:
    for row in range(len(state.episodes)):
        episode, kept = state.episodes[row], state.kept[row]
        if not episode.changed:
            continue
        fill(hints[row], 0)
        if is_open(state, row):
            hints[row, KEEP, IS_KEEP] = 1
            _show_habits(machines.nodes[row], machines.arcs[row], kept, episode, hints[row])
            _show_merges(machines, row, kept, episode, hints[row])


@jitable
def show_choices(pool: Pool, machines: Machines, state: State, row: int) -> None:
    """The mask and the status."""
    episode, mask = state.episodes[row], state.mask[row]
    choices = 0
    mass = 0.0
    if is_open(state, row):
        choices = 1 + episode.kept
        mass = machines.nodes[row, episode.frontier].mass
    for action in range(len(mask)):
        mask[action] = action < choices
    mask[KEEP] = choices < len(mask)
    _show_status(pool.goals[episode.problem], episode, mass, state.status[row])


@jitable
def is_open(state: State, row: int) -> bool:
    """Whether a state waits to be decided on."""
    return bool(state.episodes[row].frontier != NONE and not state.done[row])


@jitable
def _show_status(goal: Goal, episode: Episode, mass: float, status: Array) -> None:
    has_budget = 0 < episode.budget < math.inf
    status[IS_SAMPLE] = goal.is_sample
    status[NOISE] = 5 * math.sqrt(goal.noise)
    status[BUDGET] = min(goal.max_error, 1)
    status[BUDGET_LEFT] = max(0, 1 - episode.cost / episode.budget) if has_budget else 0
    status[WEIGHT] = mass
    status[KEPT] = episode.kept
    status[KEPT_SHARE] = episode.kept / episode.classes


@jitable
def _show_merges(machines: Machines, row: int, kept: Array, episode: Episode, hints: Array) -> None:
    left = max(0, episode.budget - episode.cost)
    leading = 1.0
    for slot in range(episode.kept):
        hint = hints[1 + slot]
        outcome = try_fold(machines, row, kept[slot], episode.frontier, left)
        if outcome.conflicts and outcome.cost >= left:  # the trial was cut short
            hint[PRICE] = 1
            continue
        show_evidence(outcome, hint)
        hint[AFFORDABLE] = 1
        hint[SAVED] = math.sqrt(outcome.saved / episode.classes)
        hint[PRICE] = math.sqrt(outcome.cost / left) if outcome.conflicts else 0
        hint[LEAD] = max(0, 1 + outcome.surprise - CONFLICT_SURPRISE * outcome.conflicts)
        leading = max(leading, hint[LEAD])
    for slot in range(episode.kept):
        hints[1 + slot, LEAD] /= leading


@jitable
def _show_habits(
    nodes: Records[Node], arcs: Array, kept: Array, episode: Episode, hints: Array
) -> None:
    """Where the arcs decided so far lead: all of them, and those like the arc to the frontier."""
    label = arcs[episode.parent, episode.column].label
    everyone = 1
    alike = 1
    own = hints[1 + nodes[episode.parent].slot]
    own[IS_PARENT] = 1
    for parent in kept[: episode.kept]:
        for column in range(arcs.shape[1]):
            arc = arcs[parent, column]
            if arc.target != NONE and nodes[arc.target].slot != NONE:
                hint = own if arc.target == parent else hints[1 + nodes[arc.target].slot]
                hint[POPULARITY] += 1
                everyone += 1
                if column == episode.column and arc.label == label:
                    hint[PRECEDENT] += 1
                    alike += 1
    for hint in hints[1 : 1 + episode.kept]:
        hint[POPULARITY] = math.sqrt(hint[POPULARITY] / everyone)
        hint[PRECEDENT] /= alike

"""What an agent sees: the machine, the states it chooses between, and the evidence for each."""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.compiled import Array, Record, fill, jitable, kernel
from ggr_gym.envs import folded_view
from ggr_gym.envs.dynamics import Observation
from ggr_gym.envs.folded_view import Folded
from ggr_gym.envs.folding import (
    CONFLICT_SURPRISE,
    EVIDENCE,
    NONE,
    Machines,
    find,
    show_evidence,
    try_fold,
)
from ggr_gym.envs.quotient.problems import Pool
from ggr_gym.envs.quotient.state import KEEP, State

# The columns of `hints`, after those that folding.py names.
IS_KEEP, AFFORDABLE, PRICE, SAVED, LEAD = range(EVIDENCE, EVIDENCE + 5)
IS_PARENT, POPULARITY, PRECEDENT, HINTS = range(LEAD + 1, LEAD + 5)
# The columns of `status`.
IS_SAMPLE, NOISE, BUDGET, BUDGET_LEFT, WEIGHT, KEPT, KEPT_SHARE, STATUS = range(8)


class Shown(NamedTuple):
    """The first four have no rows if the observation is the folded view."""

    edges: Array
    weights: Array
    classes: Array
    candidates: Array
    status: Array
    hints: Array  # with no rows if there are no hints


def new_shown(observation: Observation) -> Shown:
    absent = {
        "edges": np.zeros((0, 0, 0), np.int16),
        "weights": np.zeros((0, 0, 0), np.float32),
        "classes": np.zeros((0, 0), np.int16),
        "candidates": np.zeros((0, 0, 0), np.int16),
        "hints": np.zeros((len(observation["status"]), 0, HINTS), np.float32),
    }
    return Shown(*(observation.get(key, absent.get(key)) for key in Shown._fields))  # type: ignore[arg-type]


@kernel
def show_problem(pool: Pool, shown: Shown, rows: Array, problems: Array) -> None:
    for index in range(len(rows)):
        row, source = rows[index], pool.tables.problems[problems[index]]
        edges, weights = shown.edges[row], shown.weights[row]
        fill(edges, NONE)
        fill(weights, 0)
        shown.classes[row].fill(NONE)
        for vote in pool.tables.votes[source.first : source.last]:
            if vote.weight >= weights[vote.state, vote.column]:
                edges[vote.state, 2 * vote.column] = vote.target
                edges[vote.state, 2 * vote.column + 1] = vote.label
                weights[vote.state, vote.column] = vote.weight


@kernel
def show_choices(pool: Pool, machines: Machines, state: State, shown: Shown, view: Folded) -> None:
    for row in range(len(state.episodes)):
        episode = state.episodes[row]
        if not episode.changed:
            continue
        episode.changed = False
        nodes, arcs, kept = machines.nodes[row], machines.arcs[row], state.kept[row]
        is_open = episode.frontier != NONE and not state.done[row]
        mask, choices = state.mask[row], 1 + episode.kept if is_open else 0
        for action in range(len(mask)):
            mask[action] = action < choices
        mask[KEEP] = choices < len(mask)
        if len(view.targets):
            folded_view.show(machines, row, kept, episode.kept, episode.frontier, view)
        else:
            _show_classes(nodes, arcs, kept[: max(0, choices - 1)], episode, shown, row)
        mass = nodes[episode.frontier].mass if is_open else 0.0
        _show_status(pool.goals[episode.problem], episode, mass, shown.status[row])
        fill(shown.hints[row], 0)
        if is_open and shown.hints.shape[1]:
            shown.hints[row, KEEP, IS_KEEP] = 1
            _show_habits(nodes, arcs, kept, episode, shown.hints[row])
            _show_merges(machines, row, kept, episode, shown.hints[row])


@jitable
def _show_classes(
    nodes: Array, arcs: Array, offered: Array, episode: Record, shown: Shown, row: int
) -> None:
    for each in range(episode.size):
        shown.classes[row, each] = nodes[each].parent = find(nodes, each)
    candidates = shown.candidates[row]
    fill(candidates, NONE)
    for action in range(1 + len(offered) if len(offered) else 0):
        each = candidates[action, 0] = offered[action - 1] if action else episode.frontier
        for column in range(arcs.shape[1]):
            candidates[action, 1 + column] = arcs[each, column].label


@jitable
def _show_status(goal: Record, episode: Record, mass: float, status: Array) -> None:
    has_budget = 0 < episode.budget < math.inf
    status[IS_SAMPLE], status[NOISE] = goal.is_sample, 5 * math.sqrt(goal.noise)
    status[BUDGET] = min(goal.max_error, 1)
    status[BUDGET_LEFT] = max(0, 1 - episode.cost / episode.budget) if has_budget else 0
    status[WEIGHT], status[KEPT] = mass, episode.kept
    status[KEPT_SHARE] = episode.kept / episode.classes


@jitable
def _show_merges(machines: Machines, row: int, kept: Array, episode: Record, hints: Array) -> None:
    left, leading = max(0, episode.budget - episode.cost), 1.0
    for slot in range(episode.kept):
        hint, outcome = hints[1 + slot], try_fold(machines, row, kept[slot], episode.frontier, left)
        if outcome.conflicts and outcome.cost >= left:  # the trial was cut short
            hint[PRICE] = 1
            continue
        show_evidence(outcome, hint)
        hint[AFFORDABLE], hint[SAVED] = 1, math.sqrt(outcome.saved / episode.classes)
        hint[PRICE] = math.sqrt(outcome.cost / left) if outcome.conflicts else 0
        hint[LEAD] = max(0, 1 + outcome.surprise - CONFLICT_SURPRISE * outcome.conflicts)
        leading = max(leading, hint[LEAD])
    for slot in range(episode.kept):
        hints[1 + slot, LEAD] /= leading


@jitable
def _show_habits(nodes: Array, arcs: Array, kept: Array, episode: Record, hints: Array) -> None:
    """Where the arcs decided so far lead: all of them, and those like the arc to the frontier."""
    label, everyone, alike = arcs[episode.parent, episode.column].label, 1, 1
    own = hints[1 + nodes[episode.parent].slot]
    own[IS_PARENT] = 1
    for parent in kept[: episode.kept]:
        for column in range(arcs.shape[1]):
            arc = arcs[parent, column]
            if arc.target != NONE and nodes[arc.target].slot != NONE:
                hint = own if arc.target == parent else hints[1 + nodes[arc.target].slot]
                is_alike = column == episode.column and arc.label == label
                hint[POPULARITY] += 1
                hint[PRECEDENT] += is_alike
                everyone, alike = everyone + 1, alike + is_alike
    for hint in hints[1 : 1 + episode.kept]:
        hint[POPULARITY] = math.sqrt(hint[POPULARITY] / everyone)
        hint[PRECEDENT] /= alike

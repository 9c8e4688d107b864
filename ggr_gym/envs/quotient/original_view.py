"""The observation of `folded=False`, which shows a machine as it was at the start."""

from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound, fill, jitable, kernel
from ggr_gym.envs.core.dynamics import ObservationPart
from ggr_gym.envs.machines.folding import NONE, Machines, Shape, Tables, find
from ggr_gym.envs.quotient.observation import is_open
from ggr_gym.envs.quotient.state import State


class _Shown(NamedTuple):
    edges: Array
    weights: Array
    classes: Array
    candidates: Array


class ClassesView(ObservationPart):
    """The original machine, and the class that each of its states is now in."""

    def __init__(self, shape: Shape, max_kept: int) -> None:
        most = max(shape.states, shape.labels)
        whole: Any = np.int16 if most < 2**15 else np.int32
        self.boxes = {
            "edges": Box(NONE, most, (shape.states, 2 * shape.columns), whole),
            "weights": Box(0, np.finfo(np.float32).max, (shape.states, shape.columns), np.float32),
            "classes": Box(NONE, most, (shape.states,), whole),
            "candidates": Box(NONE, most, (1 + max_kept, 1 + shape.columns), whole),
        }

    def attach(self, dynamics: Any) -> Bound:
        shown = _Shown(*(dynamics.observation[key] for key in _Shown._fields))
        tables = dynamics.source.pool.tables
        return Bound(_show_changed, tables, dynamics.machines, dynamics.state, shown)


@kernel
def _show_changed(tables: Tables, machines: Machines, state: State, shown: _Shown) -> None:
    for row in range(len(state.episodes)):
        episode, nodes = state.episodes[row], machines.nodes[row]
        if not episode.changed:
            continue
        if episode.kept == 1 and episode.classes == episode.size:  # nothing is decided yet
            _show_problem(tables, episode.problem, shown, row)
        for each in range(episode.size):
            shown.classes[row, each] = nodes[each].parent = find(nodes, each)
        candidates = shown.candidates[row]
        fill(candidates, NONE)
        if is_open(state, row):
            for action in range(1 + episode.kept):
                each = state.kept[row, action - 1] if action else episode.frontier
                candidates[action, 0] = each
                for column in range(machines.arcs.shape[2]):
                    candidates[action, 1 + column] = machines.arcs[row, each, column].label


@jitable
def _show_problem(tables: Tables, slot: int, shown: _Shown, row: int) -> None:
    source = tables.problems[slot]
    edges = shown.edges[row]
    weights = shown.weights[row]
    fill(edges, NONE)
    fill(weights, 0)
    shown.classes[row].fill(NONE)
    for vote in tables.votes[source.first : source.last]:
        if vote.weight >= weights[vote.state, vote.column]:
            edges[vote.state, 2 * vote.column] = vote.target
            edges[vote.state, 2 * vote.column + 1] = vote.label
            weights[vote.state, vote.column] = vote.weight

"""The observation that the two machine environments share: the machine as it now stands.

The first rows are the states that the agent has kept or used, so row i belongs to its action. The
next row is the frontier state, which is being decided on. The undecided states follow, breadth
first. Nothing here compares one state with another.
"""

from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound, fill, jitable, kernel
from ggr_gym.envs.core.dynamics import ObservationPart
from ggr_gym.envs.machines.folding import NONE, Machines, Shape, find


class Folded(NamedTuple):
    targets: Array  # the row that each input leads to, or NONE
    votes: Array  # the weight of each (input, output)
    kept: Array  # whether each of the first rows holds a state
    # Scratch space.
    node_at: Array
    row_of: Array


class FoldedView(ObservationPart):
    def __init__(self, shape: Shape, kept: int) -> None:
        rows = kept + shape.states
        largest = np.finfo(np.float32).max
        self.boxes = {
            "targets": Box(NONE, rows - 1, (rows, shape.columns), np.int32),
            "votes": Box(0, largest, (rows, shape.columns * shape.labels), np.float32),
            "kept": Box(0, 1, (kept,), np.int32),
        }

    def attach(self, dynamics: Any) -> Bound:
        seen = dynamics.observation
        scratch = np.full((2, seen["targets"].shape[1]), NONE)
        view = Folded(seen["targets"], seen["votes"], seen["kept"], *scratch)
        return Bound(_show_changed, dynamics.machines, dynamics.episodes, dynamics.kept, view)


@kernel
def _show_changed(machines: Machines, episodes: Array, kept: Array, view: Folded) -> None:
    for row in range(len(episodes)):
        episode = episodes[row]
        if episode.changed:
            _show(machines, row, kept[row], episode.kept, episode.frontier, view)


@jitable
def _show(
    machines: Machines, row: int, kept: Array, count: int, frontier: int, view: Folded
) -> None:
    """`kept[:count]` has the node of each kept state, or NONE. `frontier` may be NONE too."""
    nodes, arcs, votes = machines.nodes[row], machines.arcs[row], machines.votes[row]
    targets = view.targets[row]
    shown = view.votes[row]
    labels = votes.shape[2]
    fill(targets, NONE)
    fill(shown, 0)
    used = len(kept) + 1
    for place in range(used):
        node = kept[place] if place < count else NONE
        if place == len(kept):
            node = frontier
        view.node_at[place] = node
        if place < len(kept):
            view.kept[row, place] = node != NONE
        if node != NONE:
            view.row_of[node] = place
    place = 0
    while place < used:
        node = view.node_at[place]
        for column in range(arcs.shape[1]):
            if node == NONE or arcs[node, column].label == NONE:
                continue
            for label in range(labels):
                shown[place, column * labels + label] = votes[node, column, label]
            if arcs[node, column].target != NONE:
                target = find(nodes, arcs[node, column].target)
                if view.row_of[target] == NONE:
                    view.row_of[target] = used
                    view.node_at[used] = target
                    used += 1
                targets[place, column] = view.row_of[target]
        place += 1
    for node in view.node_at[:used]:
        if node != NONE:
            view.row_of[node] = NONE

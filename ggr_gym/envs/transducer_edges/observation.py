"""The hints about the open edge, and the sample as `folded=False` shows it."""

import math
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound, fill, jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.core.dynamics import ObservationPart
from ggr_gym.envs.machines.folding import NONE, Machines, show_evidence, try_fold
from ggr_gym.envs.transducer_edges.state import (
    HINTS,
    IS_LOOP,
    IS_UNUSED,
    OUTPUT_SHARE,
    Episode,
    State,
)


class EdgeHints(ObservationPart):
    def __init__(self, actions: int) -> None:
        self.boxes = {"hints": Box(0, 5, (actions, HINTS), np.float32)}

    def attach(self, dynamics: Any) -> Bound:
        return Bound(_show_hints, dynamics.machines, dynamics.state, dynamics.observation["hints"])


@kernel
def _show_hints(machines: Machines, state: State, hints: Array) -> None:
    for row in range(len(state.episodes)):
        if state.episodes[row].changed:
            fill(hints[row], 0)
            if state.episodes[row].state != NONE:
                _show_choices(machines, row, state.episodes[row], state.roots[row], hints[row])


@jitable
def _show_choices(
    machines: Machines, row: int, episode: Episode, roots: Array, hints: Array
) -> None:
    votes = machines.votes[row, roots[episode.state], episode.column]
    for target in range(episode.states):
        first = hints[target * len(votes)]
        first[IS_UNUSED] = roots[target] == NONE
        first[IS_LOOP] = target == episode.state
        if roots[target] != NONE:
            show_evidence(try_fold(machines, row, roots[target], episode.frontier, math.inf), first)
        for label in range(len(votes)):
            hint = hints[target * len(votes) + label]
            for column in range(OUTPUT_SHARE):
                hint[column] = first[column]
            hint[OUTPUT_SHARE] = votes[label] / episode.weight


class SampleView(ObservationPart):
    """The first traces of the sample. `lines` has each problem's inputs, and then its outputs."""

    def __init__(self, lines: Array, most: int) -> None:
        self._lines = lines
        self.boxes = {key: Box(NONE, most, lines.shape[2:], np.int16) for key in _SIDES}

    def attach(self, dynamics: Any) -> Bound:
        sides = (dynamics.observation[key] for key in _SIDES)
        return Bound(_show_samples, self._lines, dynamics.episodes, *sides)


_SIDES = ("inputs", "outputs")


@kernel
def _show_samples(lines: Array, episodes: Records[Episode], inputs: Array, outputs: Array) -> None:
    for row in range(len(episodes)):
        episode = episodes[row]
        if episode.changed and episode.is_new:
            for line in range(lines.shape[2]):
                for place in range(lines.shape[3]):
                    inputs[row, line, place] = lines[episode.problem, 0, line, place]
                    outputs[row, line, place] = lines[episode.problem, 1, line, place]

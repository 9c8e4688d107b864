"""The hints of `path_hints=False`: a premise repeats what `constants` says of its terms."""

from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compilation.kernels import Bound, fill, kernel
from ggr_gym.envs.core.dynamics import Part
from ggr_gym.envs.premise_selection.state import HINTS, State
from ggr_gym.envs.premise_selection.walks import SUBJECT

_MARKS = HINTS // 2  # the columns of a constant


class TermHints(Part):
    def __init__(self, premises: int) -> None:
        self.boxes = {"hints": Box(0, 1, (premises, HINTS), np.int8)}

    def attach(self, dynamics: Any) -> Bound:
        return Bound(_show_changed, dynamics.state)


@kernel
def _show_changed(state: State) -> None:
    hints = state.hints
    for row in range(len(hints)):
        if not state.episodes[row].changed:
            continue
        fill(hints[row], 0)
        for premise in range(state.episodes[row].premises):
            for side in range(2):
                term = state.premises[row, premise, SUBJECT + side]
                for mark in range(_MARKS):
                    hints[row, premise, _MARKS * side + mark] = state.constants[row, term, mark] > 0

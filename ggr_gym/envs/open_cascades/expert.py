"""The actions that write a given rule, which the expert and the searches take."""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.envs.open_cascades.generator import LONGEST
from ggr_gym.envs.open_cascades.state import END


def action_toward(rule: Array, draft: Array, side: int, offered: Array) -> int:
    """The next action that writes a rule. Each is a row of letters, as in the key `rules`."""
    if not draft.any() and (matches := (offered == rule).all(1)).any():
        return int(matches.argmax())
    place = side * LONGEST + np.count_nonzero(draft[side * LONGEST :][:LONGEST])
    return END + int(rule[place])


def as_letters(source: int, target: int) -> Array:
    places = range(LONGEST)
    return np.array([words.letter_at(int(gram), at) for gram in (source, target) for at in places])

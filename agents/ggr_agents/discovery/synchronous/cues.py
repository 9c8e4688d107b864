"""Words that induction took off a piece, although they tell it from another.

No output token stands for the `was` of a passive, so it is cheap to drop. But then the passive has
the pattern of the active, and only thin counts say which is meant. Such a word is put back.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from ggr_agents.discovery.settings import OFTEN, RELIABLE, SIGHTINGS
from ggr_agents.discovery.synchronous.counting import Counts
from ggr_agents.discovery.synchronous.pieces import Piece, are_wrappers
from ggr_gym.arrays import Array
from ggr_gym.compilation.records import Records


def with_cues(
    pieces: Records[Piece], tokens: Array, counts: Counts
) -> Iterator[tuple[Array, Array]]:
    """The pattern and the output of each piece that should have a wrapper's words in it."""
    patterns = [tokens[piece.start : piece.middle] for piece in pieces]
    alike = defaultdict(list)
    for number in np.flatnonzero(pieces["variables"] > 1).tolist():
        alike[patterns[number].tobytes()].append(number)
    wrappers = np.flatnonzero(are_wrappers(pieces))
    for rivals in alike.values():
        pattern = patterns[rivals[0]]
        for variable, place in enumerate(np.flatnonzero(pattern < 0).tolist()):
            slots = counts.first_slot[rivals] + variable
            uses = counts.in_slots[np.ix_(slots, wrappers)]
            for rival, wrapper in _telling(uses, counts.of_slots[slots]):
                words = patterns[wrappers[wrapper]]
                filled = np.where(words < 0, pattern[place], words)
                piece = pieces[rivals[rival]]
                output = tokens[piece.middle : piece.end]
                yield np.concatenate([pattern[:place], filled, pattern[place + 1 :]]), output


def _telling(uses: Array, totals: Array) -> Array:
    """Each piece and wrapper where the wrapper is common, while some rival hardly ever has it."""
    shares = uses / np.maximum(totals, 1)[:, None]
    is_absent = (shares < (1 - RELIABLE) * OFTEN) & (totals >= SIGHTINGS / OFTEN)[:, None]
    return np.argwhere((shares > OFTEN) & (uses >= SIGHTINGS) & is_absent.any(axis=0))

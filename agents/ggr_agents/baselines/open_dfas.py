"""Learning a DFA by hand."""

import numpy as np

from ggr_agents.baselines.common import Arguments, best_legal, require_whole_numbers
from ggr_agents.planning import Scoring
from ggr_agents.solvers.dfas.acceptors import TRUST
from ggr_agents.solvers.dfas.solver import DFASolver
from ggr_agents.solvers.solver import solving
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, ObservationBatch
from ggr_gym.envs.open_dfas.state import (
    ACCEPTED_STRINGS,
    ACCEPTS,
    CHOICES,
    KEEPS,
    KEPT,
    OFFERED,
    REJECTS,
    WEIGHT,
)
from ggr_gym.transducers.learning.hypotheses import KEEP

_FORCED = 2**16


def scripted(arguments: Arguments) -> Actor:
    """Evidence-driven merging: keep a state that fits no other, or else make the best merge.

    In a beam it decides the heaviest frontier state, and scores by Bayes's rule, as `search` does.
    """
    require_whole_numbers(arguments, needs_hints=True)

    def act(observation: ObservationBatch, mask: Array) -> Array:
        hints = observation["hints"].astype(np.int64)
        of_keeping = np.where(hints[..., CHOICES], -1, _FORCED + hints[..., WEIGHT])
        of_merging = hints[..., ACCEPTS] + hints[..., REJECTS]
        return best_legal(np.where(hints[..., KEEPS], of_keeping, of_merging), mask)

    def scores(observation: ObservationBatch, mask: Array) -> Array:
        rows = np.arange(len(mask))
        odds = np.full(mask.shape, -np.inf).reshape(len(mask), OFFERED, -1)
        choices = odds.shape[2]
        offers = mask.argmax(axis=1) // choices  # the heaviest that can be decided
        hints = observation["hints"].reshape(*odds.shape, -1)[rows, offers]
        status = observation["status"]
        accepted = (status[:, ACCEPTED_STRINGS, None] + 1) / (observation["labels"].shape[1] + 2)
        luck = hints[..., ACCEPTS] * np.log(accepted) + hints[..., REJECTS] * np.log(1 - accepted)
        odds[rows, offers] = -TRUST * luck - np.log(choices)
        odds[rows, offers, KEEP] = np.log(1 - status[:, KEPT] / choices)
        return odds.reshape(mask.shape)

    return Scoring(scores, act, ["hints", "status", "labels"])


def search(arguments: Arguments) -> Actor:
    """A beam search for the likeliest DFA."""
    require_whole_numbers(arguments)
    return solving(DFASolver, None)

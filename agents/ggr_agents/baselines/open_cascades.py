"""Building a cascade by hand."""

import numpy as np

from ggr_agents.baselines.common import Arguments, require_whole_numbers
from ggr_agents.planning import Scoring
from ggr_agents.solvers.cascades.beam import PRICES
from ggr_agents.solvers.cascades.solver import CascadeSolver
from ggr_agents.solvers.solver import solving
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, ObservationBatch
from ggr_gym.envs.open_cascades.state import CHANGES, SPELLS

_SPELLING = 2**20  # the last resort


def scripted(arguments: Arguments) -> Actor:
    """The proposal that leaves the words nearest to their targets."""
    require_whole_numbers(arguments, needs_hints=True)

    def scores(observation: ObservationBatch, mask: Array) -> Array:
        hints = observation["hints"]
        return np.where(hints[..., SPELLS], -_SPELLING, -hints[..., CHANGES:] @ PRICES)

    return Scoring(scores, keys=["hints"])


def search(arguments: Arguments) -> Actor:
    """A beam search from both ends of the cascade, which ranks its states by the same prices."""
    require_whole_numbers(arguments)
    return solving(CascadeSolver, None)

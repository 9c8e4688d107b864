"""Filling in edges by hand: the likeliest target by Bayes's rule, and the majority's output."""

from functools import partial

import numpy as np

from ggr_agents.baselines import machine_search
from ggr_agents.baselines.common import Arguments, best_legal, reads_raw_problem, row_by_row
from ggr_agents.baselines.quotient import BEAM
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch
from ggr_gym.envs.machines.folding import COST, IS_CLEAN, SURPRISE
from ggr_gym.envs.transducer_edges.state import IS_UNUSED, OUTPUT_SHARE


def scripted(arguments: Arguments, width: int = 1) -> Actor:
    if not reads_raw_problem(arguments, "folded"):
        return _by_hints
    return row_by_row(partial(_fill, noise=float(np.mean(arguments.get("noise", 0))), width=width))


def search(arguments: Arguments) -> Actor:
    return counts_as_search(scripted(arguments, BEAM))


def _by_hints(observation: ObservationBatch, mask: Array) -> Array:
    """A target with no conflict, else an unused one, else the one whose conflicts cost least."""
    hints = observation["hints"]
    target = (
        hints[..., IS_CLEAN] * (2 + hints[..., SURPRISE]) + hints[..., IS_UNUSED] - hints[..., COST]
    )
    return best_legal(100 * hints[..., OUTPUT_SHARE] + target, mask)


def _fill(seen: Observation, mask: Array, noise: float, width: int) -> int:
    kept = seen["kept"]
    unused, _, state, column = seen["status"].astype(int)
    states = int(kept.sum() + unused)
    labels = len(mask) // len(kept)
    choice = machine_search.posterior(seen, noise, float(states), states, width).argmax()
    target = choice - 1 if choice else kept.argmin()
    return int(target * labels + seen["votes"][state].reshape(-1, labels)[column].argmax())


def posterior(arguments: Arguments) -> Actor:
    """`search` is Bayes's rule already."""
    return search(arguments)

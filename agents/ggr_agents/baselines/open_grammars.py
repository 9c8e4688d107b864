"""Revising a grammar by hand."""

import numpy as np

from ggr_agents.baselines.common import Arguments, following, require_whole_numbers
from ggr_agents.planning import Scoring
from ggr_agents.solvers.grammars import Annealing
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch
from ggr_gym.envs.open_grammars.expert import action_toward
from ggr_gym.envs.open_grammars.state import BY_HAND, CHANGE, GROWTH, LEFT, SELECTED, STOP, WAITS

STATES = 600_000
_PATIENCE, _DISCOUNT, _LAST_STEPS = 0.02, 3, 64  # tuned on validation problems


def scripted(arguments: Arguments) -> Actor:
    """The proposal with the shortest description. Early on, new symbols cost half.

    In a beam its episodes never branch, since they would all end up in one local minimum.
    """
    require_whole_numbers(arguments, needs_hints=True)

    def scores(observation: ObservationBatch, mask: Array) -> Array:
        hints = observation["hints"]
        early = np.maximum(0, observation["status"][:, LEFT, None] - _LAST_STEPS)
        changes = hints[..., CHANGE] - _DISCOUNT * hints[..., GROWTH] * (early > 0)
        costs = np.where(hints[..., WAITS], 0.5 + _PATIENCE * early, changes)
        return np.where(hints[..., BY_HAND], -np.inf, -costs)

    return Scoring(scores, keys=["hints", "status"], interval=arguments.get("steps", 512))


def search(arguments: Arguments, states: int = STATES) -> Actor:
    """Simulated annealing. It writes the result by hand."""
    require_whole_numbers(arguments)
    words = 2 * int(np.max(arguments.get("words", 6)))

    def solve(inputs: Array, outputs: Array) -> Array:
        return Annealing(inputs, outputs, words).run(states)

    def act(grammar_table: Array, seen: Observation, mask: Array) -> int:
        return action_toward(grammar_table, seen["grammar"], seen["status"][SELECTED], mask[STOP])

    return following(solve, ("inputs", "outputs"), act)

"""Building a cascade by hand."""

from collections.abc import Callable

import numpy as np

from ggr_agents.baselines.common import Arguments, following, require_whole_numbers
from ggr_agents.planning import Scoring
from ggr_agents.solvers.cascades import PRICES, CascadeSearch
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch
from ggr_gym.envs.open_cascades.expert import action_toward, as_letters
from ggr_gym.envs.open_cascades.generator import LONGEST
from ggr_gym.envs.open_cascades.state import CHANGES, RULES, SIDE, SPELLS, USED

WIDTH = 512
_USUAL_PAIRS = 12
_SPELLING = 2**20  # the last resort


def scripted(arguments: Arguments) -> Actor:
    """The proposal that leaves the words nearest to their targets."""
    require_whole_numbers(arguments, needs_hints=True)

    def scores(observation: ObservationBatch, mask: Array) -> Array:
        hints = observation["hints"]
        return np.where(hints[..., SPELLS], -_SPELLING, -hints[..., CHANGES:] @ PRICES)

    return Scoring(scores, keys=["hints"])


def search(
    arguments: Arguments, width: int = WIDTH, merits: Callable[[Array], Array] | None = None
) -> Actor:
    """A beam search from both ends, which is narrower for more pairs. It spells out the rules that
    are not proposed. Without `merits`, nothing in it is learned."""
    require_whole_numbers(arguments)
    most_rules = int(np.max(arguments.get("rules", RULES)))

    def solve(inputs: Array, outputs: Array) -> list[tuple[int, int]]:
        found = CascadeSearch(inputs, outputs, most_rules, LONGEST, merits)
        widest = max(1, width * _USUAL_PAIRS // max(len(inputs), _USUAL_PAIRS))
        for each in (1, widest // 16 or 1, widest):
            if found.best.wrong:
                found.run(each)
        return found.best.rules

    def act(rules: list[tuple[int, int]], seen: Observation, mask: Array) -> int:
        used, side = seen["status"][[USED, SIDE]]
        if used >= len(rules):
            return int(mask.argmax())
        rule = as_letters(*rules[used])
        return action_toward(rule, seen["rules"][used], side, seen["proposals"])

    return following(solve, ("inputs", "outputs"), act)

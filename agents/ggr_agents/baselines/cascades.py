"""Building a cascade by script."""

import numpy as np

from ggr_agents.baselines.common import Arguments, best_legal, following, require_whole_numbers
from ggr_agents.cascades.beam import PRICES, CascadeSearch
from ggr_gym.compilation.kernels import Array
from ggr_gym.envs.cascades import moves
from ggr_gym.envs.cascades.generator import LONGEST
from ggr_gym.envs.cascades.moves import CHANGES, SIDE, SPELLS, USED
from ggr_gym.envs.dynamics import Actor, Observation, Seen

WIDTH = 512


def scripted(arguments: Arguments) -> Actor:
    """The proposal that leaves the words nearest to their targets."""
    require_whole_numbers(arguments, needs_hints=True)

    def act(observation: Seen, mask: Array) -> Array:
        hints = observation["hints"]
        gains = -hints[..., CHANGES:] @ PRICES
        return best_legal(np.where(hints[..., SPELLS], gains.min() - 1, gains), mask)

    return act


def search(arguments: Arguments, width: int = WIDTH) -> Actor:
    """A beam search from both ends. It spells out the rules that are not proposed."""
    require_whole_numbers(arguments)

    def solve(inputs: Array, outputs: Array) -> list[tuple[int, int]]:
        found = CascadeSearch(inputs, outputs, arguments.get("rules", moves.RULES), LONGEST)
        for each in (1, width // 16 or 1, width):
            if found.best.wrong:
                found.run(each)
        return found.best.rules

    def act(rules: list[tuple[int, int]], seen: Observation, mask: Array) -> int:
        used, side = seen["status"][[USED, SIDE]]
        if used >= len(rules):
            return int(mask.argmax())
        rule = moves.as_letters(*rules[used])
        return moves.action_toward(rule, seen["rules"][used], side, seen["proposals"])

    return following(solve, ("inputs", "outputs"), act)

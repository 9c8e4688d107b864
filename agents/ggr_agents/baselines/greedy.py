"""The classical method for grammar induction: for each focus, the shortest rule that fits it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice

import numpy as np

from ggr_agents.baselines.enumeration import plans
from ggr_gym.compiled import Array
from ggr_gym.envs.classic.rule_arguments import GrammarInduction
from ggr_gym.envs.dynamics import Seen

_RIVALS = 3


def play_grammars(dynamics: GrammarInduction, problems: Array, queries: int = 1) -> Array:
    """Later episodes draw from the few shortest rules. The one that earns most is played."""
    shortest: dict[int, list[list[int]]] = {}
    rng = np.random.default_rng(0)

    def episodes(rivals: int) -> tuple[Array, list[list[int]]]:
        under_way: dict[int, Iterator[int]] = defaultdict(lambda: iter(()))

        def next_action(row: int) -> int:
            if (action := next(under_way[row], None)) is None:
                if (focus := dynamics.focus(row)) not in shortest:
                    shortest[focus] = list(islice(plans(dynamics, focus), _RIVALS))
                options = shortest[focus][:rivals] or [_empty_rule(dynamics, focus)]
                under_way[row] = iter(options[int(len(options) * rng.random() ** 3)])
                action = next(under_way[row])
            return action

        def act(observation: Seen, mask: Array) -> Array:
            return np.array([next_action(row) for row in np.flatnonzero(~dynamics.done).tolist()])

        return dynamics.play(problems, act), dynamics.played

    rewards, played = zip(
        episodes(1), *(episodes(_RIVALS) for _ in range(queries - 1)), strict=True
    )
    best = np.argmax(rewards, axis=0)
    return dynamics.replay(problems, [played[query][row] for row, query in enumerate(best)])


def _empty_rule(dynamics: GrammarInduction, focus: int) -> list[int]:
    """Keep every token, and end: a way to pass."""
    text = dynamics.table.pairs[dynamics.pool.foci[focus]][0]
    return [0] * len(text) + [len(dynamics.actions) - 1]

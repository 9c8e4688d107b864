"""Rules for single mistakes, from an agent: enumeration, or a player of rule search."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

from ggr_agents.discovery.proposers.enumeration import shortest_rules
from ggr_agents.discovery.selection import Pair
from ggr_agents.discovery.settings import RULES_PER_TARGET, TARGETS
from ggr_gym import Rule, Transduction
from ggr_gym.envs.rule_search.env import RuleSearch
from ggr_gym.envs.rule_writing.sizes import LARGEST
from ggr_gym.files import PathLike
from ggr_gym.text import Tokens

Known = Mapping[Tokens, Tokens]
Writer = Callable[[Sequence[Pair], Known], list[Rule | None]]
"""Writes rules for the targets, calling on the known phrases. None is an attempt that failed."""
_VARIABLES = 5
_TRIES = 12  # of a player, for each target


def load_writer(agent: PathLike, seed: int) -> Writer:
    return enumerate_rules if agent == "search" else _player(agent, seed)


def enumerate_rules(targets: Sequence[Pair], known: Known) -> list[Rule | None]:
    found = (
        islice(shortest_rules(*target, known, _VARIABLES), RULES_PER_TARGET) for target in targets
    )
    return [rule for rules in found for rule, _ in rules]


def _player(agent: PathLike, seed: int) -> Writer:
    from ggr_agents.acting.actors import load_player

    player = load_player(agent, "rule-search-spans", seed, sample=True)
    view = player.view("cursor", "hints")
    if view["cursor"]:  # it must see the data as it did in training
        view |= player.view("pairs", "max_variables")

    def play(targets: Sequence[Pair], known: Known) -> list[Rule | None]:
        dynamics = _environment(Transduction.from_pairs(known), view)
        pairs = (dynamics.table.pairs[example] for example in dynamics.pool.targets.tolist())
        problems = [number for number, pair in enumerate(pairs) if pair in targets] * _TRIES
        if problems:
            dynamics.play(problems, player.act)
        confirmed = dynamics.metrics["confirmed"]
        return [dynamics.rule(row) if confirmed[row] else None for row in range(len(problems))]

    return play


def _environment(data: Transduction, view: dict[str, Any]) -> RuleSearch:
    """Rule search over every pair, with spaces as large as the data needs."""
    inputs = data.pairs.keys()
    outputs = data.pairs.values()
    longest_output = max(map(len, outputs))
    needed = {
        "max_input": max(map(len, inputs)),
        "max_output": longest_output,
        "max_symbols": min(max(longest_output, 20), 48),
        "max_words": max(min(len(data.alphabet), 48), *(len(set(text)) for text in inputs)),
        "max_literals": max(len(set(output)) for output in outputs),
    }
    sizes = {name: max(1, min(size, getattr(LARGEST, name))) for name, size in needed.items()}
    arguments = {"max_variables": _VARIABLES, "pairs": 0, **sizes, **view}
    return RuleSearch(4 * TARGETS * _TRIES, data, split=None, **arguments)

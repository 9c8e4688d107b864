"""Rules for single mistakes, from an agent: enumeration, or a player of rule search."""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from typing import Any

import numpy as np

from ggr_agents.baselines.enumeration import shortest_rules
from ggr_agents.discovery.selection import Pair
from ggr_agents.discovery.settings import FOCI, RULES_PER_FOCUS
from ggr_gym import Rule, Transduction
from ggr_gym.envs.classic.rule_arguments import RuleSearch
from ggr_gym.envs.dynamics import Actor
from ggr_gym.envs.registry import DEFAULT_ENV, environment
from ggr_gym.envs.rules.sizes import LARGEST
from ggr_gym.files import PathLike
from ggr_gym.text import Tokens

Known = Mapping[Tokens, Tokens]
Writer = Callable[[Sequence[Pair], Known], list[Rule | None]]
"""Writes rules for the foci, calling on the known phrases. None is an attempt that failed."""
_VIEW = ("cursor", "hints", "pairs", "max_variables")
_VARIABLES = 5
_WITHOUT_HINTS = "GGRRuleSearch-Medium-v0"


def load_writer(agent: PathLike, seed: int) -> Writer:
    return enumerate_rules if agent == "search" else _player(agent, seed)


def enumerate_rules(foci: Sequence[Pair], known: Known) -> list[Rule | None]:
    found = (islice(shortest_rules(*focus, known, _VARIABLES), RULES_PER_FOCUS) for focus in foci)
    return [rule for rules in found for rule, _ in rules]


def _actor(agent: PathLike, seed: int) -> tuple[Actor, Mapping[str, Any]]:
    """An actor for rule search, and the arguments that it trained with."""
    from ggr_agents.acting.actors import AGENTS, load_actor, load_policy

    env_id = _WITHOUT_HINTS if agent == "self-imitation" else DEFAULT_ENV
    trained = environment(env_id).arguments
    if agent not in AGENTS:
        from ggr_agents.networks.rule_reader import RuleReader

        policy = load_policy(agent, env_id)
        if isinstance(policy.network, RuleReader):  # of grammars too: it sees one rule at a time
            return policy.actor(np.random.default_rng(seed)), policy.config.arguments
        if environment(policy.config.env).family == DEFAULT_ENV:
            env_id = policy.config.env
            trained = policy.config.arguments
    return load_actor(agent, env_id, seed, sample=True, arguments=trained), trained


def _player(agent: PathLike, seed: int) -> Writer:
    actor, trained = _actor(agent, seed)
    # A policy that writes with the cursor must see the data as it did in training.
    view = {name: trained[name] for name in _VIEW if name in trained and trained.get("cursor")}

    def play(foci: Sequence[Pair], known: Known) -> list[Rule | None]:
        dynamics = _environment(Transduction.from_pairs(known), view)
        pairs = (dynamics.table.pairs[example] for example in dynamics.pool.foci.tolist())
        problems = [number for number, pair in enumerate(pairs) if pair in foci] * RULES_PER_FOCUS
        if problems:
            dynamics.play(problems, actor)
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
    return RuleSearch(2 * FOCI * RULES_PER_FOCUS, data, split=None, **arguments)

"""The five ids without a suffix, as version 0.1 defined them. Frozen: stored files rest on it.

Importing this module registers them, as `GGRRuleSearch-Legacy-v0` and so on.
"""

from dataclasses import replace
from typing import Any

from ggr_gym.envs.registry import add, environment
from ggr_gym.transducers.distance import DEFAULT_BETA

_RULES = {
    "task": "random",
    "cursor": False,
    "hint_reward": 0.0,
    "pairs": 4,
    "max_input": 12,
    "max_output": 48,
    "max_variables": 4,
}
_MACHINES = {"folded": False, "reward": "progress", "beta": DEFAULT_BETA, "inputs": (2, 3)}
_ARGUMENTS: dict[str, dict[str, Any]] = {
    "GGRRuleSearch-v0": {**_RULES, "reward": "relative"},
    "GGRGrammarInduction-v0": {**_RULES, "attempts": 32, "examples": 200},
    "GGRQuotient-v0": {
        **_MACHINES,
        "task": "mixed",
        "max_kept": 32,
        "states": (3, 4, 5, 6),
        "outputs": (2, 3, 4),
    },
    "GGRTransducerEdges-v0": {
        **_MACHINES,
        "task": "random",
        "states": (2, 3, 4, 5),
        "outputs": (2, 3),
        "traces": 30,
        "max_length": 10,
    },
    "GGRPremiseSelection-v0": {
        "task": "mixed",
        "reward": "success",
        "path_hints": False,
        "lengths": (1, 5),
        "constants": 10,
        "extra_premises": 3,
        "invalid": 0.25,
    },
}
_IDS = {old: f"GGR{environment(old).name}-Legacy-v0" for old in _ARGUMENTS}
RENAMED = {old: f"{__name__}:{new}" for old, new in _IDS.items()}
PINNED: dict[str, dict[str, Any]] = {
    "GGRQuotient-Easy-v0": {"max_kept": 6},
    "GGRQuotient-Medium-v0": {"max_kept": 9},
    "GGRQuotient-Hard-v0": {"max_kept": 8},
    "GGRQuotient-Open-v0": {"strings": 607, "early_stop": True},
}
"""Defaults of other ids that have changed since."""

for _old, _given in _ARGUMENTS.items():
    add(replace(environment(_old), id=_IDS[_old], arguments=_given, level="Legacy", about=""))

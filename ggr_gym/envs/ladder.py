"""The ladder: three rungs for each family, each a row of arguments to that family's `Dynamics`.

Easy is small and has hints. Medium has none, and shows all that a solution needs. Hard hides or
rations a part of that. A released row never changes: new behaviour gets a new id.
"""

from typing import Any, NamedTuple


class Rung(NamedTuple):
    family: str
    """The family's own id."""
    arguments: dict[str, Any]


_LEVELS = {
    "Easy": {"hints": True, "scaled": True},
    "Medium": {"hints": False},
    "Hard": {"hints": False},
}


def _rungs(name: str, shared: dict[str, Any], **levels: dict[str, Any]) -> dict[str, Rung]:
    common = {"forgiving": True, "scored": True, **shared}
    return {
        f"GGR{name}-{level}-v0": Rung(f"GGR{name}-v0", {**common, **_LEVELS[level], **own})
        for level, own in levels.items()
    }


_CURSOR = {"task": "endless", "cursor": True, "max_variables": 3}
_SMALL_LANGUAGE = {
    "max_input": 7,
    "max_output": 12,
    "max_variables": 2,
    "pairs": 3,
    "modifiers": 0.0,
    "idioms": 0.0,
}
_LANGUAGE = {"max_input": 10, "max_output": 20, "pairs": 8}

RUNGS = {
    **_rungs(
        "RuleSearch",
        {**_CURSOR, "reward": "generality"},
        Easy={**_SMALL_LANGUAGE, "operators": (2, 3), "hint_reward": 0.1},
        Medium=_LANGUAGE,
        Hard={**_LANGUAGE, "withheld": 0.75},
    ),
    **_rungs(
        "GrammarInduction",
        {**_CURSOR, "examples": 60},
        Easy={
            **_SMALL_LANGUAGE,
            "primitives": 3,
            "operators": 2,
            "attempts": 7,
            "hint_reward": 0.5,
        },
        Medium={**_LANGUAGE, "attempts": 16},
        Hard={**_LANGUAGE, "attempts": 8, "withheld": 1.0, "words_given": True, "pairs": 5},
    ),
    **_rungs(
        "Quotient",
        {"folded": True, "inputs": 2, "outputs": 2},
        Easy={"task": "endless-unfolded", "states": 4, "copies": 3, "max_kept": 6},
        Medium={"task": "endless-unfolded", "states": (4, 5, 6, 7), "max_kept": 9},
        Hard={
            "task": "endless-traces",
            "reward": "score",
            "states": (4, 5, 6),
            "traces": 24,
            "noise": 0.08,
            "max_kept": 8,
        },
    ),
    **_rungs(
        "TransducerEdges",
        {"task": "endless", "folded": True, "beta": 0.0, "inputs": 2, "outputs": 2},
        Easy={"states": 3, "traces": 48, "max_length": 5},
        Medium={"reward": "score", "states": (3, 4, 5), "traces": 40, "max_length": 7},
        Hard={"reward": "score", "states": (5, 6), "traces": 14, "max_length": 9},
    ),
    **_rungs(
        "PremiseSelection",
        {"task": "endless-syllogisms", "invalid": 0.1, "early_stop": False, "path_hints": True},
        Easy={
            "task": "endless-implications",
            "reward": "progress",
            "early_stop": True,
            "lengths": (2, 3),
            "constants": 7,
            "extra_premises": 0,
        },
        Medium={"lengths": (2, 6), "constants": 12, "extra_premises": 3},
        Hard={
            "task": "endless-trees",
            "lengths": (3, 5),
            "constants": 10,
            "extra_premises": 10,
            "looks": 4,
        },
    ),
}


NOT_SEARCHABLE = {"GGRTransducerEdges-Medium-v0", *(rung for rung in RUNGS if "-Hard-" in rung)}
"""On these a step or a reward tells what the observation hides."""

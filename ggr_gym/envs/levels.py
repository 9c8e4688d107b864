"""The difficulty levels of five families, each a row of arguments to that family's `Dynamics`.

Easy is small and has hints. Medium has none, and shows all that a solution needs. Hard hides or
rations a part of that. Published results rest on these rows, so a change needs a new suite.
"""

from typing import Any, NamedTuple


class Level(NamedTuple):
    about: str
    arguments: dict[str, Any]
    searchable: bool = True
    """False where a step or a reward tells what the observation hides."""


def _easy(about: str, **arguments: Any) -> Level:
    return Level(about, {"scaled": True, **arguments})


def _medium(about: str, searchable: bool = True, **arguments: Any) -> Level:
    return Level(about, {"hints": False, **arguments}, searchable)


def _hard(about: str, **arguments: Any) -> Level:
    return Level(about, {"hints": False, **arguments}, searchable=False)


_SMALL_LANGUAGE: dict[str, Any] = {
    "max_input": 7,
    "max_output": 12,
    "max_variables": 2,
    "pairs": 3,
    "modifiers": 0.0,
    "idioms": 0.0,
}
_LANGUAGE: dict[str, Any] = {"max_input": 10, "max_output": 20, "hint_reward": 0.0}
_PLAYED_OUT: dict[str, Any] = {"reward": "success", "early_stop": False}

LEVELS = {
    "RuleSearch": {
        "Easy": _easy(
            "Build a rule of a small grammar, with hints.",
            **_SMALL_LANGUAGE,
            operators=(2, 3),
            hint_reward=0.1,
        ),
        "Medium": _medium("Build a rule from the pairs alone.", **_LANGUAGE, pairs=8),
        "Hard": _hard(
            "Build a rule, with most sub-phrases withheld.", **_LANGUAGE, pairs=8, withheld=0.75
        ),
    },
    "GrammarInduction": {
        "Easy": _easy(
            "Build a small grammar, with hints.",
            **_SMALL_LANGUAGE,
            primitives=3,
            operators=2,
            examples=60,
            attempts=7,
            hint_reward=0.5,
        ),
        "Medium": _medium(
            "Build a grammar from the pairs alone.", **_LANGUAGE, examples=60, attempts=16
        ),
        "Hard": _hard(
            "Build a grammar in 8 attempts, with no sub-phrases.",
            **_LANGUAGE,
            examples=60,
            attempts=8,
            withheld=1.0,
            words_given=True,
            pairs=5,
        ),
    },
    "Quotient": {
        "Easy": _easy("Minimise a machine to its 4 states, with hints.", states=4, copies=3),
        "Medium": _medium("Minimise a machine of 4 to 7 distinct states."),
        "Hard": _hard(
            "Learn a machine from 24 traces, with 8% wrong outputs.",
            task="endless-traces",
            reward="score",
            states=(4, 5, 6),
            traces=24,
            noise=0.08,
        ),
    },
    "TransducerEdges": {
        "Easy": _easy(
            "Fit a machine of 3 states to 48 traces, with hints.",
            reward="progress",
            states=3,
            traces=48,
            max_length=5,
        ),
        "Medium": _medium("Fit a machine of 3 to 5 states to 40 traces.", searchable=False),
        "Hard": _hard(
            "Fit a machine of 5 or 6 states to only 14 traces.",
            states=(5, 6),
            traces=14,
            max_length=9,
        ),
    },
    "PremiseSelection": {
        "Easy": _easy(
            "Prove an implication in 2 or 3 steps, with hints.",
            lengths=(2, 3),
            constants=7,
        ),
        "Medium": _medium(
            "Prove a syllogism from 2 to 6 premises.",
            **_PLAYED_OUT,
            task="endless-syllogisms",
            extra_premises=3,
        ),
        "Hard": _hard(
            "Find a proof tree, with four looks at the premises.",
            **_PLAYED_OUT,
            task="endless-trees",
            lengths=(3, 5),
            constants=10,
            extra_premises=10,
            looks=4,
        ),
    },
}

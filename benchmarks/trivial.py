"""Ways to play that take no thought. A score is sound only if none of them earns much of it."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Dynamics, ObservationBatch
from ggr_gym.envs.open_dfas.state import OFFERED
from ggr_gym.envs.open_grammars.state import ACCEPT
from ggr_gym.envs.registry import environment
from ggr_gym.envs.rule_writing.items import CALL, GROW, KEEP, START, WRITE
from ggr_gym.envs.transducer_edges.state import INPUT
from ggr_gym.text import Tokens

Play = Callable[[Dynamics], Actor]


def trivial_plays(env_id: str) -> dict[str, Play]:
    """For any built-in id. Each gives an actor for `dynamics.play`."""
    rules: dict[str, Play] = {
        "memorise": _always(KEEP),
        "abstract one word": _one_word,
        "copy": _copy,
    }
    plays: dict[str, dict[str, Play]] = {
        "GGRRuleSearch-v0": rules,
        "GGRGrammarInduction-v0": rules,
        "GGRQuotient-v0": {"merge nothing": _always(0), "merge all": _always(1)},
        "GGRTransducerEdges-v0": {"one state": _one_state},
        "GGRPremiseSelection-v0": {"refuse": _always(0)},
        "GGRGrammarInduction-Open-v0": {"wait": _always(0), "accept the first": _always(ACCEPT)},
        "GGRQuotient-Open-v0": {"merge nothing": _always(0), "merge the first": _first_merge},
        "GGRCascade-Open-v0": {"apply the first": _always(0)},
        "GGRTheoremPremises-v0": {"pick nothing": _always(0), "pick the first": _first_picks},
    }
    return plays[environment(env_id).family]


def _always(action: int) -> Play:
    """Where that action is masked, a level plays its first legal one."""
    return lambda dynamics: lambda observation, mask: np.full(len(mask), action)


def _first_picks(dynamics: Dynamics) -> Actor:
    return lambda observation, mask: (1 + mask[:, 1:].argmax(1)) * mask[:, 1:].any(1)


def _first_merge(dynamics: Dynamics) -> Actor:
    """The heaviest frontier state goes into the first state that it fits, as in RPNI."""
    choices = dynamics.mask.shape[1] // OFFERED
    first_legal = _first_picks(dynamics)
    return lambda observation, mask: first_legal(observation, mask[:, :choices])


def _copy(dynamics: Dynamics) -> Actor:
    """The whole input becomes one variable, and is written as it is."""
    copy = CALL + dynamics.observation["spans"].shape[1]
    return lambda observation, mask: np.select(
        [mask[:, GROW] > 0, mask[:, START] > 0], [GROW, START], copy
    )


def _one_state(dynamics: Dynamics) -> Actor:
    """Every edge is a loop that writes its most common output."""

    def act(observation: ObservationBatch, mask: Array) -> Array:
        inputs = observation["targets"].shape[2]
        votes = observation["votes"].sum(1).reshape(len(mask), inputs, -1)
        return np.asarray(
            votes[np.arange(len(mask)), observation["status"][:, INPUT].astype(int)].argmax(1)
        )

    return act


def _one_word(dynamics: Any) -> Actor:
    """The first word that is known alone becomes a variable, and is called wherever it fits."""

    @lru_cache(maxsize=int(dynamics.size))
    def first_word(row: int, text: Tokens) -> tuple[int, Tokens]:
        known = dynamics.data(row)
        words = ((at, known[word,]) for at, word in enumerate(text) if (word,) in known)
        return next(words, (-1, ())) if len(text) > 1 else (-1, ())

    def choose(row: int) -> int:
        text, output = dynamics.target_pair(row)
        place, value = first_word(row, text)
        read, written, _ = dynamics.observation["cursor"][row]
        if read < len(text):
            return START if read == place else KEEP
        return CALL if value and output[written : written + len(value)] == value else WRITE

    return lambda observation, mask: np.array(
        [*map(choose, np.flatnonzero(~dynamics.done).tolist())]
    )

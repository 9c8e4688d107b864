"""Learning a DFA by hand."""

import numpy as np

from ggr_agents.baselines.common import Arguments, best_legal, following, require_whole_numbers
from ggr_agents.planning import Scoring
from ggr_agents.solvers.dfas.acceptors import TRUST, of_a_random_dfa, random_dfa_prior, tree_of
from ggr_agents.solvers.dfas.beam import MergeSearch
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Observation, ObservationBatch
from ggr_gym.envs.open_dfas.state import (
    ACCEPTED_STRINGS,
    ACCEPTS,
    CHOICES,
    KEEPS,
    KEPT,
    OFFERED,
    REJECTS,
    STEPS,
    WEIGHT,
)
from ggr_gym.transducers.learning.hypotheses import KEEP

WIDTH = 1024
_USUAL_STATES = 32
_FORCED = 2**16


def scripted(arguments: Arguments) -> Actor:
    """Evidence-driven merging: keep a state that fits no other, or else make the best merge.

    In a beam it decides the heaviest frontier state, and scores by Bayes's rule, as `search` does.
    """
    require_whole_numbers(arguments, needs_hints=True)

    def act(observation: ObservationBatch, mask: Array) -> Array:
        hints = observation["hints"].astype(np.int64)
        of_keeping = np.where(hints[..., CHOICES], -1, _FORCED + hints[..., WEIGHT])
        of_merging = hints[..., ACCEPTS] + hints[..., REJECTS]
        return best_legal(np.where(hints[..., KEEPS], of_keeping, of_merging), mask)

    def scores(observation: ObservationBatch, mask: Array) -> Array:
        rows = np.arange(len(mask))
        odds = np.full(mask.shape, -np.inf).reshape(len(mask), OFFERED, -1)
        choices = odds.shape[2]
        offers = mask.argmax(axis=1) // choices  # the heaviest that can be decided
        hints = observation["hints"].reshape(*odds.shape, -1)[rows, offers]
        status = observation["status"]
        accepted = (status[:, ACCEPTED_STRINGS, None] + 1) / (observation["labels"].shape[1] + 2)
        luck = hints[..., ACCEPTS] * np.log(accepted) + hints[..., REJECTS] * np.log(1 - accepted)
        odds[rows, offers] = -TRUST * luck - np.log(choices)
        odds[rows, offers, KEEP] = np.log(1 - status[:, KEPT] / choices)
        return odds.reshape(mask.shape)

    return Scoring(scores, act, ["hints", "status", "labels"])


def search(arguments: Arguments, width: int = WIDTH) -> Actor:
    """A beam search. It decides the heaviest frontier state, whose actions come first.

    It is narrower for more states, so that it keeps to the board's seconds.
    """
    require_whole_numbers(arguments)
    states = int(np.max(arguments.get("states", _USUAL_STATES)))
    widest = max(1, width * _USUAL_STATES // max(states, _USUAL_STATES))

    def solve(strings: Array, labels: Array) -> list[int]:
        texts = (tuple(str(letter) for letter in row if letter) for row in strings.tolist())
        tree = tree_of(dict(zip(texts, labels.tolist(), strict=True)))
        prior = random_dfa_prior(5 * states // 4)
        return MergeSearch(of_a_random_dfa(tree)).run(widest, prior).choices

    def act(choices: list[int], seen: Observation, mask: Array) -> int:
        step = int(seen["status"][STEPS])
        return choices[step] if step < len(choices) and mask[choices[step]] else KEEP

    return following(solve, ("strings", "labels"), act)

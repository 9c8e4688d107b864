"""How an agent guides a beam: by a score for each action."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, ObservationBatch
from ggr_gym.errors import require_amount, require_count

Scores = Array | tuple[Array, Array]
"""One for each row and action, which add up along an episode. They may come with an *outlook*, for
each action or as a column: it counts at this step, and is not carried further."""
Scorer = Callable[[ObservationBatch, Array], Scores]
_CHOICES_ASKED = 3
_REWARD_WEIGHT = 2.0  # the order of choices says nothing of how well an episode is going


@dataclass(eq=False)
class Scoring:
    """An actor that also gives scores, with which it guides a beam.

    Attributes:
        scores: From a batch of observations and masks to a score for each action.
        act: Its choice when it acts alone. The default is the action that scores most.
        keys: Those of the observation that it reads, if not all.
        noise: The scale of the Gumbel noise that a beam adds to the scores. It falls to 0 toward
            the end of an episode.
        interval: The beam branches at every so many steps. In between, each of its episodes takes
            its own best action, so that they stay apart.
        reward_weight: How much an episode's reward so far counts beside its scores.

    Raises:
        InputError: If `interval` is below 1, or `noise` or `reward_weight` below 0.
    """

    scores: Scorer
    act: Actor | None = None
    keys: list[str] | None = None
    noise: float = 0.0
    interval: int = 1
    reward_weight: float = 0.0

    def __post_init__(self) -> None:
        require_amount("noise", self.noise)
        require_count("interval", self.interval)
        require_amount("reward_weight", self.reward_weight)

    def __call__(self, observation: ObservationBatch, mask: Array) -> Array:
        if self.act:
            return self.act(observation, mask)
        scores, outlook = with_outlook(self.scores(observation, mask))
        return np.asarray(np.where(mask, scores + outlook, -np.inf).argmax(axis=1))


def scoring(actor: Actor) -> Scoring:
    """Any actor's scores. Those of a plain function come from the order of its choices."""
    if isinstance(actor, Scoring):
        return actor
    return Scoring(partial(_by_choices, actor), actor, reward_weight=_REWARD_WEIGHT)


def with_outlook(scores: Scores) -> tuple[Array, Array]:
    if isinstance(scores, tuple):
        return scores
    return scores, np.zeros(())


def _by_choices(actor: Actor, observation: ObservationBatch, mask: Array) -> Array:
    """Its choice scores 0, the one that it makes when that is masked −1, and so on."""
    scores = np.full(mask.shape, -float(_CHOICES_ASKED))
    untried = mask.copy()
    for turn in range(_CHOICES_ASKED):
        rows = np.flatnonzero(untried.any(axis=1))
        if not len(rows):
            break
        seen = {key: array[rows] for key, array in observation.items()}
        chosen = np.asarray(actor(seen, untried[rows]))
        is_new = (untried[rows] * (np.arange(mask.shape[1]) == chosen[:, None])).any(axis=1)
        scores[rows[is_new], chosen[is_new]] = -turn
        untried[rows[is_new], chosen[is_new]] = False
    return scores

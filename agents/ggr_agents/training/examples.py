"""From the tries of each problem to what a policy should imitate."""

from collections import deque
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from ggr_agents.planning.beam import TIE
from ggr_agents.training.tries import Round
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Observation

Weighting = Literal["best", "advantage"]
_REMEMBERED = 128


class Example(NamedTuple):
    """The states of one problem that have something to teach."""

    observation: Observation
    mask: Array
    targets: Array
    """The weight of each action in each state."""
    visits: Array
    gain: float
    """The best try's reward, less the worst's."""


def try_weights(rewards: Array, weighting: Weighting) -> Array:
    """How much each try is imitated, by group. Where all of a group's tie, none is.

    Weighing by the gain keeps a try that earns next to nothing from teaching as much as a solution.
    """
    best = rewards.max(1, keepdims=True)
    gain = best - rewards.min(1, keepdims=True)
    differ = gain > TIE
    if weighting == "best":
        is_best = rewards >= best - TIE
        return np.asarray(differ * gain * is_best / is_best.sum(1, keepdims=True))
    advantages = rewards - rewards.mean(1, keepdims=True)
    return np.asarray(differ * advantages / (rewards.std(1, keepdims=True) + TIE))


def examples_of(played: Round, weighting: Weighting) -> list[Example]:
    weights = try_weights(played.rewards, weighting)
    step_weights = weights.flat[played.step_try]
    targets = np.zeros(played.mask.shape, np.float32)
    np.add.at(targets, (played.step_state, played.step_action), step_weights)
    visits = np.bincount(played.step_state, np.abs(step_weights))
    examples = []
    for group in np.flatnonzero(weights.any(1)):
        states = np.flatnonzero((played.group == group) & (visits > 0))
        seen = {key: array[states] for key, array in played.observation.items()}
        gain = float(np.ptp(played.rewards[group]))
        examples.append(Example(seen, played.mask[states], targets[states], visits[states], gain))
    return examples


def joined(examples: Sequence[Example]) -> tuple[Example, Array]:
    """All their states as one batch, and the number of the example that each is from."""
    observations, masks, targets, visits, gains = zip(*examples, strict=True)
    seen = {key: np.concatenate([each[key] for each in observations]) for key in observations[0]}
    arrays = np.concatenate(masks), np.concatenate(targets), np.concatenate(visits)
    numbers = np.repeat(np.arange(len(examples)), [len(mask) for mask in masks])
    return Example(seen, *arrays, sum(gains)), numbers


class Memory:
    """The latest examples. Early in training a round may give only one or two, and an update from
    so few follows their accidents."""

    def __init__(self) -> None:
        self._examples: deque[Example] = deque(maxlen=_REMEMBERED)
        self._source: object = None

    def keep_to(self, source: object) -> None:
        """Forget the examples of any other batch, whose observations may have other shapes."""
        if source is not self._source:
            self._examples.clear()
            self._source = source

    def add(self, examples: Sequence[Example]) -> None:
        self._examples.extend(examples)

    def recall(self, count: int, rng: np.random.Generator) -> list[Example]:
        """Up to so many distinct ones, each with a chance in proportion to its gain."""
        count = min(count, len(self._examples))
        if count <= 0:
            return []
        gains = np.array([each.gain for each in self._examples])
        drawn = rng.choice(len(gains), count, replace=False, p=gains / gains.sum())
        return [self._examples[index] for index in drawn]

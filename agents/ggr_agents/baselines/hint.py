"""The simplest use of hints: take the action that is highest in one, or in the sum of two."""

from itertools import combinations

import numpy as np

from ggr_agents.baselines.common import best_legal
from ggr_gym.envs.core.dynamics import Actor, Dynamics

PROBLEMS = 64


def best_hint(dynamics: Dynamics) -> tuple[Actor, tuple[int, ...]]:
    """The rule that earns most on some problems of this batch, and the columns that it reads."""
    columns = range(dynamics.observation["hints"].shape[-1])
    problems = np.arange(PROBLEMS) * dynamics.run_length
    choices = [*combinations(columns, 1), *combinations(columns, 2)]
    best = max(choices, key=lambda each: dynamics.play(problems, _following(each)).mean())
    return _following(best), best


def _following(columns: tuple[int, ...]) -> Actor:
    return lambda observation, mask: best_legal(observation["hints"][..., columns].sum(-1), mask)

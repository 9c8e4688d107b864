"""Verifying a result of a release in which the processor's rounding broke ties between states."""

import numpy as np
from scipy.spatial import KDTree

from ggr_agents.benchmark.results import Column
from ggr_agents.benchmark.suite import METRICS, EvaluationSet
from ggr_gym.arrays import Array
from ggr_gym.envs.quotient.problems import ListedMergings

_DRAWS = (16, 48, 192)  # of ways to break the ties, before each look at whether they suffice
_MOST_SUMS = 2**18
_DIGITS = 6  # outcomes that agree so far are one


def rests_on_ties(test_set: EvaluationSet, column: Column, rounding: float) -> bool:
    """Whether some way to break each episode's ties gives just the stated score and reward."""
    source = test_set.dynamics.source
    if not isinstance(source, ListedMergings) or all(each.is_sample for each in source.problems):
        return False
    trivial = test_set.task.trivial
    count = len(test_set.problems)
    stated = np.array([trivial + column.score * (1 - trivial), column.reward]) * count
    outcomes: list[dict[tuple[float, ...], Array]] = [{} for _ in range(count)]
    rng = np.random.default_rng(0)
    for draws in _DRAWS:
        for _ in range(draws):
            with source.nudged(rng):
                for row, outcome in _outcomes(test_set, column).items():
                    outcomes[row].setdefault(tuple(outcome.round(_DIGITS)), outcome)
        if _can_sum_to([np.array([*each.values()]) for each in outcomes], stated, rounding * count):
            return True
    return False


def _outcomes(test_set: EvaluationSet, column: Column) -> dict[int, Array]:
    """The metric and the reward of each episode whose actions end where it does."""
    dynamics = test_set.dynamics
    metric = METRICS[test_set.task.metric]
    rewards = dynamics.replay(test_set.problems, column.episodes)
    found = {}
    for row, actions in enumerate(column.episodes):
        if actions == dynamics.played[row]:
            own = {key: values[row : row + 1] for key, values in dynamics.metrics.items()}
            found[row] = np.array([float(metric(own)), rewards[row]])
    return found


def _can_sum_to(choices: list[Array], wanted: Array, slack: float) -> bool:
    """Whether one row of each array adds up to `wanted`. Each half's sums are listed apart."""
    if not all(map(len, choices)):
        return False
    halves = [np.zeros((1, 2)), np.zeros((1, 2))]
    for rows in choices:
        smaller = halves.pop(0 if len(halves[0]) <= len(halves[1]) else 1)
        halves.append((smaller[:, None] + rows).reshape(-1, 2))
        if len(halves[-1]) > _MOST_SUMS:
            return False
    distances, _ = KDTree(halves[0]).query(wanted - halves[1], p=np.inf)
    return bool(np.min(distances) <= slack)

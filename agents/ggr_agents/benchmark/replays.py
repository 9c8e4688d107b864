"""Replaying a result's actions. No submitted code runs, and no config is taken from the file."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from ggr_agents.benchmark.real_data import require_data
from ggr_agents.benchmark.results import Column, Result
from ggr_agents.benchmark.suite import EvaluationSet, Suite
from ggr_agents.benchmark.ties import rests_on_ties
from ggr_agents.records.migration import has_another_reward
from ggr_gym.envs.registry import environment
from ggr_gym.errors import InputError, require_choice

_ROUNDING = 1e-7
_DERIVED_FURTHER = 0.02
"""Results of suite 1 may come from a deriver that gave up sooner on long held-out inputs. So a
grammar's stated accuracy may fall short of its replay by this much. It may never exceed it."""


def replay(result: Result, of: Suite) -> None:
    """Raises InputError, with the reason, unless the result keeps the rules and is as it states."""
    check_rules(result, of)
    require_data(result.config.data)
    test_set = _test_set_of(result, of)
    record = environment(test_set.suite.env(result.task))
    arguments = record.with_defaults(test_set.suite.arguments(result.task, "test"))
    is_rewarded_alike = result.format > 2 or not has_another_reward(record.family, arguments)
    if result.search:
        _check_column(test_set, "search", result.search, is_rewarded_alike)
    _check_column(test_set, "rollout", result.rollout, is_rewarded_alike)
    is_worse = result.column("search").reward < result.rollout.reward - _ROUNDING
    if is_worse and not result.config.cpu_seconds:
        raise InputError("its search earns less than its rollout, which is one of its episodes")


def _test_set_of(result: Result, of: Suite) -> EvaluationSet:
    return EvaluationSet(result.as_played(of), result.task, result.seed, result.draw)


def check_rules(result: Result, of: Suite) -> None:
    require_choice("task", result.task, of.tasks)
    rules = of.tasks[result.task].rules
    if result.config != rules:
        raise InputError(f"its config is not the suite's for {result.task}")
    if result.steps > rules.steps:
        raise InputError(f"it took {result.steps:,} steps, and the task allows {rules.steps:,}")
    if result.simulated_steps > (most := rules.simulations * rules.episodes):
        raise InputError(f"it simulated {result.simulated_steps:,} steps, of at most {most:,}")
    if rules.cpu_seconds and not result.cpu_seconds:
        raise InputError("it does not state its CPU seconds, which the task limits")
    if result.search and not rules.allows_search:
        raise InputError("it has a search, and the task allows none")


def _check_column(test_set: EvaluationSet, name: str, column: Column, checks_reward: bool) -> None:
    if len(column.episodes) != len(test_set.problems):
        counts = f"{len(column.episodes)} of {len(test_set.problems)}"
        raise InputError(f"its {name} has {counts} episodes")
    try:
        _check_replay(test_set, name, column, checks_reward)
    except InputError:
        if not rests_on_ties(test_set, column, _ROUNDING):
            raise


def _check_replay(test_set: EvaluationSet, name: str, column: Column, checks_reward: bool) -> None:
    dynamics = test_set.dynamics
    reward = dynamics.replay(test_set.problems, column.episodes).mean()
    for index, (claimed, taken) in enumerate(zip(column.episodes, dynamics.played, strict=True)):
        if claimed != taken:
            raise InputError(f"the actions of {name} episode {index} do not end where it does")
    is_derived = test_set.suite.version == 1 and test_set.task.metric == "held_out_accuracy"
    figures = [("score", column.score, test_set.score(), _DERIVED_FURTHER if is_derived else 0.0)]
    if checks_reward:
        figures.append(("reward", column.reward, reward, 0.0))
    for what, stated, replayed, shortfall in figures:
        if not -_ROUNDING <= replayed - stated <= shortfall + _ROUNDING:
            raise InputError(f"its {name} {what} is {stated:.6g}, and replay gives {replayed:.6g}")


class Sample(NamedTuple):
    reward: float
    end: str
    """The state in which the episode ended."""
    actions: list[str]
    """In words. A run of one action stands once, with its count."""


def sample_episode(result: Result, of: Suite) -> Sample:
    """The episode that is ranked, on the middle test problem."""
    test_set = _test_set_of(result, of)
    dynamics = test_set.batch(1)
    middle = len(test_set.problems) // 2
    lines = []
    reward = 0.0
    dynamics.done[:] = True
    dynamics.start(np.array([0]), test_set.problems[[middle]])
    for action in result.column("search").episodes[middle]:
        if dynamics.done[0]:  # it was played on the other side of a tie
            break
        is_legal = 0 <= action < dynamics.mask.shape[1] and dynamics.mask[0, action]
        lines.append(dynamics.describe(0, action) if is_legal else f"masked action {action}")
        dynamics.advance(np.full(dynamics.size, action))
        reward += dynamics.reward[0]
    runs = ((line, len(list(run))) for line, run in groupby(lines))
    actions = [line if count == 1 else f"{line} ({count} times)" for line, count in runs]
    return Sample(float(reward), dynamics.show(0), actions)


def success_by_group(result: Result, of: Suite) -> tuple[str | None, dict[float, float]]:
    """The metric that an environment groups its problems by, such as the length of the proof, and
    the rollout's success for each of its values."""
    test_set = _test_set_of(result, of)
    dynamics = test_set.dynamics
    if not dynamics.grouped_by:
        return None, {}
    dynamics.replay(test_set.problems, result.rollout.episodes)
    played = {key: array[: len(test_set.problems)] for key, array in dynamics.metrics.items()}
    values, success = played[dynamics.grouped_by], played["is_success"]
    shares = {float(each): float(success[values == each].mean()) for each in np.unique(values)}
    return dynamics.grouped_by, shares

"""Replaying a result's actions. No submitted code runs, and no config is taken from the file."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ggr_agents.benchmark.real_data import MissingDataError, require_data
from ggr_agents.benchmark.results import Column, Result
from ggr_agents.benchmark.suite import Exam, Suite
from ggr_agents.benchmark.ties import rests_on_ties
from ggr_gym.compilation.cache import source_digest
from ggr_gym.errors import InputError, require_choice
from ggr_gym.files import make_folder, write_whole

_ROUNDING = 1e-7
_DERIVED_FURTHER = 0.02
"""Results of suite 1 may come from a deriver that gave up sooner on long held-out inputs. So a
grammar's stated accuracy may fall short of its replay by this much. It may never exceed it."""


class Replay(NamedTuple):
    """What the leaderboard shows of a result, besides its own figures."""

    sample: str
    """The middle test problem: each action in words, and then the end state."""
    grouped_by: str | None
    groups: dict[str, float]
    """The rollout's success for each value of that metric, such as the length of the proof."""


def replay(result: Result, of: Suite) -> Replay:
    """Raises InputError, with the reason, unless the result keeps the rules and is as it states."""
    _check_rules(result, of)
    exam = Exam(result.as_played(of), result.task, result.seed, result.draw)
    if result.search:
        _check_column(exam, "search", result.search)
    _check_column(exam, "rollout", result.rollout)
    if result.column("search").reward < result.rollout.reward - _ROUNDING:
        raise InputError("its search earns less than its rollout, which is one of its episodes")
    dynamics = exam.dynamics
    groups = {}
    if by := dynamics.grouped_by:
        values, success = (dynamics.metrics[k][: len(exam.problems)] for k in (by, "is_success"))
        groups = {str(each): float(success[values == each].mean()) for each in np.unique(values)}
    return Replay(_sample_episode(exam, result), by, groups)


def remembered_replay(result: Result, of: Suite) -> Replay:
    """As `replay`, but once for each result and version of the code. The user's cache holds it."""
    _check_rules(result, of)
    stated = result.model_dump_json(exclude={"agent"})
    key = of.identity(result.task), source_digest("ggr_gym"), source_digest("ggr_agents"), stated
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "ggr-gym", "replays")
    file = folder / hashlib.sha256(repr(key).encode()).hexdigest()
    with suppress(OSError, TypeError, ValueError):
        return Replay(*json.loads(file.read_bytes()))
    found = replay(result, of)
    with suppress(InputError):  # without a cache, it is only replayed again
        make_folder(folder)
        write_whole(file, json.dumps(found))
    return found


def shown_replay(result: Result, of: Suite) -> Replay:
    """For a result that is on a board already."""
    try:
        return remembered_replay(result, of)
    except MissingDataError:
        return Replay("It was checked before. Showing it needs the public data.", None, {})


def _check_rules(result: Result, of: Suite) -> None:
    require_choice("task", result.task, of.tasks)
    rules = of.tasks[result.task].rules
    if result.config != rules:
        raise InputError(f"its config is not the suite's for {result.task}")
    if result.steps > rules.steps:
        raise InputError(f"it took {result.steps:,} steps, and the task allows {rules.steps:,}")
    if result.simulated_steps > (most := rules.simulations * rules.episodes):
        raise InputError(f"it simulated {result.simulated_steps:,} steps, of at most {most:,}")
    if result.search and not rules.allows_search:
        raise InputError("it has a search, and the task allows none")
    require_data(rules.data)


def _check_column(exam: Exam, name: str, column: Column) -> None:
    if len(column.episodes) != len(exam.problems):
        counts = f"{len(column.episodes)} of {len(exam.problems)}"
        raise InputError(f"its {name} has {counts} episodes")
    try:
        _check_replay(exam, name, column)
    except InputError:
        if not rests_on_ties(exam, column, _ROUNDING):
            raise


def _check_replay(exam: Exam, name: str, column: Column) -> None:
    dynamics = exam.dynamics
    reward = dynamics.replay(exam.problems, column.episodes).mean()
    for index, (claimed, taken) in enumerate(zip(column.episodes, dynamics.played, strict=True)):
        if claimed != taken:
            raise InputError(f"the actions of {name} episode {index} do not end where it does")
    is_derived = exam.suite.version == 1 and exam.task.metric == "held_out_accuracy"
    for what, stated, replayed, shortfall in [
        ("score", column.score, exam.score(), _DERIVED_FURTHER if is_derived else 0.0),
        ("reward", column.reward, reward, 0.0),
    ]:
        if not -_ROUNDING <= replayed - stated <= shortfall + _ROUNDING:
            raise InputError(f"its {name} {what} is {stated:.6g}, and replay gives {replayed:.6g}")


def _sample_episode(exam: Exam, result: Result) -> str:
    dynamics = exam.dynamics
    middle = len(exam.problems) // 2
    lines = []
    reward = 0.0
    dynamics.done[:] = True
    dynamics.start(np.array([0]), exam.problems[[middle]])
    for action in result.rollout.episodes[middle]:
        if dynamics.done[0]:  # it was played on the other side of a tie
            break
        is_legal = 0 <= action < dynamics.mask.shape[1] and dynamics.mask[0, action]
        lines.append(dynamics.describe(0, action) if is_legal else f"masked action {action}")
        dynamics.advance(np.full(dynamics.size, action))
        reward += dynamics.reward[0]
    return f"{'; '.join(lines)}\n\n{dynamics.show(0)}\n\nreward {reward:.3f}"

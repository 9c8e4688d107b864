"""Replaying a result's actions. No submitted code runs, and no config is taken from the file."""

from collections.abc import Iterable
from typing import NamedTuple

from ggr_agents.benchmark.results import COLUMNS, Column, Result, parse, records
from ggr_agents.benchmark.suite import held_out, score, suite
from ggr_gym.errors import InputError, require_choice
from ggr_gym.files import PathLike

_DERIVED_FURTHER = 0.02
"""Results of format 1 may come from a deriver that gave up sooner on long held-out inputs. So a
grammar's stated accuracy may fall short of its replay by this much. It may never exceed it."""


class Verified(NamedTuple):
    accepted: list[Result]
    rejected: dict[str, str]
    """The reason, by place."""


def verify(paths: Iterable[PathLike]) -> Verified:
    """Check every result in these files and folders."""
    paths = list(paths)
    parsed, rejected = {}, {}
    for place, text in records(paths):
        try:
            parsed[place] = parse(text)
        except InputError as error:
            rejected[place] = str(error)
    if not parsed and not rejected:
        raise InputError(f"no result in {', '.join(map(str, paths))}; `ggr benchmark` writes them")
    accepted: dict[tuple[str, str, int], Result] = {}
    for place, result in sorted(parsed.items(), key=lambda item: item[1].task):
        try:
            _check(result)
            first = accepted.setdefault((result.task, result.agent, result.seed), result)
            if (first.rollout, first.search) != (result.rollout, result.search):
                raise InputError("another result has this task, agent and seed; keep one of them")
        except InputError as error:
            rejected[place] = str(error)
    return Verified(list(accepted.values()), rejected)


def _check(result: Result) -> None:
    if result.suite != suite().version:
        raise InputError(f"it is of suite version {result.suite}, and this is {suite().version}")
    require_choice("task", result.task, suite().tasks)
    rules = suite().tasks[result.task].rules
    if result.config != rules:
        raise InputError(f"its config is not the suite's for {result.task}")
    if result.steps > rules.steps:
        raise InputError(f"it took {result.steps:,} steps, and the task allows {rules.steps:,}")
    if result.search and rules.queries == 1:
        raise InputError("it has a search, and the task allows none")
    for name in COLUMNS[: 1 + bool(result.search)]:
        _replay(result.task, name, result.column(name))


def _replay(task: str, name: str, column: Column) -> None:
    dynamics, problems = held_out(task)
    if len(column.episodes) != len(problems):
        raise InputError(f"its {name} has {len(column.episodes)} of {len(problems)} episodes")
    reward = dynamics.replay(problems, column.episodes).mean()
    for index, (claimed, taken) in enumerate(zip(column.episodes, dynamics.played, strict=True)):
        if claimed != taken:
            raise InputError(f"the actions of {name} episode {index} do not end where it does")
    is_derived = suite().tasks[task].rules.metric == "held_out_accuracy"
    for what, stated, replayed, shortfall in [
        ("score", column.score, score(task, dynamics), _DERIVED_FURTHER * is_derived),
        ("reward", column.reward, reward, 0.0),
    ]:
        if not -1e-7 <= replayed - stated <= shortfall + 1e-7:
            raise InputError(f"its {name} {what} is {stated:.6g}, and replay gives {replayed:.6g}")

"""Suites of tasks, and how each task turns episodes into a score from 0 to 1."""

import random
from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self, SupportsFloat

import numpy as np
import yaml
from pydantic import (
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_serializer,
    model_validator,
)

from ggr_agents.benchmark.real_data import SOURCES
from ggr_agents.records.config import Section, line_of, parse_yaml
from ggr_agents.records.migration import environment_of_format_1
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.registry import environment, make_dynamics
from ggr_gym.errors import InputError, require_choice
from ggr_gym.files import PathLike, read_text
from ggr_gym.tasks.task import Split

Outcomes = Mapping[str, Array]
"""An environment's metrics, with an entry for each test episode."""
SuiteName = int | PathLike
"""A number from 1 to 5, or the path of a user's suite file."""
_BUILT_IN = {"1": "tasks.yaml", **{number: f"tasks-{number}.yaml" for number in "2345"}}
NUMBERS = tuple(map(int, _BUILT_IN))
CURRENT = NUMBERS[-1]
_BUDGETS = {"steps", "queries", "simulations", "seconds", "cpu_seconds"}
_FILE_ARGUMENTS = ("task", "proofs")


def _both_answers(outcomes: Outcomes) -> float:
    """Accuracy on valid hypotheses times that on invalid ones, so always refusing scores 0."""
    success, is_valid = outcomes["is_success"], outcomes["derivable"]
    return float(np.prod([success[kind].mean() for kind in (is_valid, ~is_valid) if kind.any()]))


METRICS: dict[str, Callable[[Outcomes], SupportsFloat]] = {
    "score": lambda o: np.mean(o["score"]),
    "success": lambda o: np.mean(o["is_success"]),
    "rule_quality": lambda o: np.mean(o["is_success"] * (1 - o["relative_err"])),
    "error_removed": lambda o: np.mean(np.maximum(0, 1 - o["relative_err"])),
    "held_out_accuracy": lambda o: np.mean(o["held_out_accuracy"]),
    "compression": lambda o: np.mean(o["compression"]),
    "both_answers": _both_answers,
}


class Extended(Section):
    """Its `optional` keys are written only when in use, so earlier releases read the rest."""

    optional: ClassVar[tuple[str, ...]] = ()

    @model_serializer(mode="wrap")
    def _without_unused(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return {k: value for k, value in dump(self).items() if value or k not in self.optional}


class Rules(Extended):
    """All that a score depends on."""

    optional = ("data", "simulations", "trivial", "seconds", "cpu_seconds")

    env: str
    env_args: dict[str, JsonValue] = Field(default_factory=dict)
    test_args: dict[str, JsonValue] = Field(default_factory=dict)
    metric: str = "score"
    steps: PositiveInt = 98_304  # six of SB3's default rollouts with eight environments
    episodes: PositiveInt = 100
    queries: PositiveInt = 1
    """Rewards that a search may see for each test problem. It is 1 where they give the answer."""
    simulations: NonNegativeInt = 0
    """Steps that a planner may simulate on each test problem."""
    seconds: PositiveInt | None = None
    """The most that the test may take for each problem, on average."""
    cpu_seconds: PositiveFloat | None = None
    """The most that the episode which is ranked may take to find and to play, on average."""
    data: str | None = None
    """The source of real data that gives further arguments."""
    trivial: Annotated[float, Field(ge=0, lt=1)] = 0
    """What trivial play earns by the metric. The score runs from there to 1."""

    @property
    def allows_search(self) -> bool:
        return self.queries > 1 or self.simulations > 0


class Task(Rules):
    about: str = ""
    format: Literal[1, 2] | None = None
    """Where it differs from the suite's."""
    tier: Literal["entry", "hard", "open"] = "hard"
    """Suite files may give it. Nothing shows it."""
    development: bool = False
    named_track: str | None = Field(None, alias="track")
    published: str | None = None
    """A published figure for its data, under that source's own protocol."""
    policy: dict[str, JsonValue] = Field(default_factory=dict)
    """Overrides of the config that the `policy` baseline trains with."""
    playing_seconds: NonNegativeFloat = 0
    """The part of `cpu_seconds` that a built-in solver leaves for playing its solution."""
    trains_on: str | None = None
    """Another task, on which the built-in networks train for this one."""

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        environment(self.env)
        require_choice("metric", self.metric, METRICS)
        if self.playing_seconds and self.playing_seconds >= (self.cpu_seconds or 0):
            raise InputError("playing_seconds is a part of cpu_seconds, so it must be less")
        if self.data:
            require_choice("data", self.data, SOURCES)
        return self

    @property
    def rules(self) -> Rules:
        return Rules(**self.model_dump(include=set(Rules.model_fields)))

    @property
    def solver_seconds(self) -> float | None:
        return self.cpu_seconds and self.cpu_seconds - self.playing_seconds

    @property
    def has_hints(self) -> bool:
        return bool(environment(self.env).with_defaults(self.env_args).get("hints", True))

    @property
    def track(self) -> str:
        return self.named_track or ("main" if self.has_hints else "no hints")


class Suite(Section):
    version: int | str
    """A built-in suite's number, or the name of a user's file."""
    tasks: dict[Annotated[str, Field(pattern=r"^\w[\w-]{0,79}$")], Task] = Field(min_length=1)
    carries_over: int | None = None
    """The earliest suite whose results count here, where the task is the same."""
    notes: dict[str, str] = Field(default_factory=dict)
    """What the board says of each track."""
    baselines: dict[str, list[str]] = Field(default_factory=dict)
    """The agents that play a track if none is named, where they are not the usual ones."""
    folder: Path | None = None
    """Where a user's file is. The files that its tasks name are looked up there."""

    format: Literal[1, 2] | None = None

    @property
    def is_retired(self) -> bool:
        return self.version in NUMBERS[:-1]

    @model_validator(mode="after")
    def _check_lessons(self) -> Self:
        for task in self.tasks.values():
            if task.trains_on:
                require_choice("task to train on", task.trains_on, self.tasks)
        return self

    def poses_alike(self, other: "Suite", name: str) -> bool:
        """Whether both have a task of this name, with the same problems and the same score."""
        if name not in self.tasks or name not in other.tasks:
            return False
        ours, theirs = (
            each.tasks[name].rules.model_dump(exclude=_BUDGETS) for each in (self, other)
        )
        return ours == theirs and self._posed(name) == other._posed(name)

    def env(self, name: str) -> str:
        """The id that a task's environment is made from."""
        return self._posed(name)[0]

    def _posed(self, name: str) -> tuple[str, dict[str, Any]]:
        task = self.tasks[name]
        if (task.format or self.format) == 1:
            return environment_of_format_1(task.env, task.env_args)
        return task.env, task.env_args

    def arguments(self, name: str, split: Split) -> dict[str, Any]:
        """What a task's environment is made with."""
        task = self.tasks[name]
        given: dict[str, Any] = {
            **self._posed(name)[1],
            **(task.test_args if split == "test" else {}),
        }
        given.update(SOURCES[task.data](split) if task.data else {}, **self.files(name))
        return {**given, **({"scored": True} if task.metric == "score" else {}), "split": split}

    def identity(self, name: str) -> str:
        """It changes when a task's rules or files do."""
        files = [(str(file), file.stat().st_mtime_ns) for file in self.files(name).values()]
        return repr((self.tasks[name].rules, self._posed(name), files))

    def files(self, name: str) -> dict[str, Path]:
        """The arguments of a user's task that name a file."""
        given = self.tasks[name].env_args
        names = {k: str(given[k]) for k in _FILE_ARGUMENTS if k in given}
        paths = {k: self.folder / each for k, each in names.items()} if self.folder else {}
        return {key: path for key, path in paths.items() if path.is_file()}


def read_suite_file(name: str) -> JsonValue:
    text = resources.files("ggr_configs").joinpath("suite", name).read_text("utf-8")
    content: JsonValue = yaml.safe_load(text)
    return content


def suite(name: SuiteName = CURRENT) -> Suite:
    if str(name) in _BUILT_IN:
        return _built_in(str(name))
    if not Path(str(name)).exists():
        raise InputError(
            f"{name}: no such suite; choose 1 to {CURRENT}, or check the path of your file"
        )
    return _users(Path(str(name)).resolve(), read_text(str(name)))


@cache
def _built_in(number: str) -> Suite:
    return Suite.model_validate(read_suite_file(_BUILT_IN[number]))


@lru_cache(maxsize=4)
def _users(file: Path, text: str) -> Suite:
    content = parse_yaml(text, str(file))
    if not isinstance(content, dict):
        raise InputError(f"{file}: a suite is 'tasks:', and under it each task's name and keys")
    try:
        return Suite.model_validate({**content, "version": file.stem, "folder": file.parent})
    except ValidationError as error:
        first = error.errors()[0]
        path = tuple(map(str, first["loc"]))
        problem = first["msg"].removeprefix("Value error, ")
        raise InputError(f"{file}{line_of(path, text)}: {'.'.join(path)}: {problem}") from None


class EvaluationSet:
    """The test problems of one task for one seed, and the batches that play them."""

    def __init__(self, of: Suite, name: str, seed: int = 0, draw: int = 0) -> None:
        """Suite 1 has one set of problems. In others, each seed and each `draw` has its own."""
        self.suite = of
        self.name = name
        self.task = of.tasks[name]
        self.dynamics = self.batch(self.task.episodes)
        count = self.dynamics.problem_count
        episodes = self.task.episodes
        if of.version == 1:
            self.problems = np.arange(episodes) * count // episodes
        else:
            rng = random.Random(f"{name} {seed} {draw}")
            self.problems = np.array(rng.sample(range(count), min(count, episodes)))

    def batch(self, size: int, **changes: Any) -> Dynamics:
        key = repr((self.suite.identity(self.name), size, changes))
        if key not in _batches:
            if len(_batches) == _BATCHES_KEPT:
                del _batches[next(iter(_batches))]
            arguments = {**self.suite.arguments(self.name, "test"), **changes}
            _batches[key] = self._new_batch(size, arguments)
        return _batches[key]

    def _new_batch(self, size: int, arguments: Mapping[str, Any]) -> Dynamics:
        try:
            return make_dynamics(self.suite.env(self.name), size, **arguments)
        except InputError as error:
            if self.task.format or self.suite.format:
                raise
            step = "If the suite was written for version 0.1, add the line 'format: 1'"
            raise InputError(f"{error}. {step}") from None

    def score(self) -> float:
        """Of the episodes that `dynamics` has just played."""
        played = {key: each[: len(self.problems)] for key, each in self.dynamics.metrics.items()}
        try:
            measured = float(METRICS[self.task.metric](played))
        except KeyError as key:
            raise InputError(f"{self.task.env} reports no {key}; use metric: score") from None
        return max(0.0, measured - self.task.trivial) / (1 - self.task.trivial)


_BATCHES_KEPT = 4
_batches: dict[str, Dynamics] = {}

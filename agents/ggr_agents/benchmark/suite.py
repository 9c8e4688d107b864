"""The suite's tasks, and how each turns episodes into a score from 0 to 1."""

from collections.abc import Callable, Mapping
from functools import cache, lru_cache
from importlib import resources
from typing import Literal, SupportsFloat

import numpy as np
import yaml
from pydantic import Field, JsonValue

from ggr_agents.config import Section
from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.registry import make_dynamics

Outcomes = Mapping[str, Array]
"""An environment's metrics, with an entry for each test episode."""


def _both_answers(outcomes: Outcomes) -> float:
    """Accuracy on valid hypotheses times that on invalid ones, so always refusing scores 0."""
    success, is_valid = outcomes["is_success"], outcomes["derivable"]
    return float(success[is_valid].mean() * success[~is_valid].mean())


METRICS: dict[str, Callable[[Outcomes], SupportsFloat]] = {
    "success": lambda o: np.mean(o["is_success"]),
    "rule_quality": lambda o: np.mean(o["is_success"] * (1 - o["relative_err"])),
    "error_removed": lambda o: np.mean(np.maximum(0, 1 - o["relative_err"])),
    "held_out_accuracy": lambda o: np.mean(o["held_out_accuracy"]),
    "compression": lambda o: np.mean(o["compression"]),
    "both_answers": _both_answers,
}


class Rules(Section):
    """All that a score depends on."""

    env: str
    env_args: dict[str, JsonValue]
    test_args: dict[str, JsonValue] = Field(default_factory=dict)
    metric: str
    steps: int = 98_304  # six of SB3's default rollouts with eight environments
    episodes: int = 100
    queries: int = 1
    """Rewards that a search may see for each test problem. It is 1 where they give the answer."""


class Task(Rules):
    about: str
    tier: Literal["entry", "hard", "open"]
    development: bool = False

    @property
    def rules(self) -> Rules:
        return Rules(**self.model_dump(include=set(Rules.model_fields)))

    @property
    def track(self) -> str:
        return "main" if self.env_args.get("hints", True) else "no hints"


class Suite(Section):
    version: int
    tasks: dict[str, Task]


def read_suite_file(name: str) -> JsonValue:
    text = resources.files("ggr_configs").joinpath("suite", name).read_text("utf-8")
    content: JsonValue = yaml.safe_load(text)
    return content


@cache
def suite() -> Suite:
    return Suite.model_validate(read_suite_file("tasks.yaml"))


@lru_cache(maxsize=4)
def held_out(name: str, with_hints: bool = False) -> tuple[Dynamics, Array]:
    """A batch with a row for each of a task's test problems, and those problems."""
    task = suite().tasks[name]
    arguments = {**task.env_args, **task.test_args, **({"hints": True} if with_hints else {})}
    dynamics = make_dynamics(task.env, task.episodes, split="test", **arguments)
    return dynamics, np.arange(task.episodes) * dynamics.problem_count // task.episodes


def score(name: str, dynamics: Dynamics) -> float:
    """Of the episodes that the task's `held_out` batch has just played."""
    return float(METRICS[suite().tasks[name].metric](dynamics.metrics))

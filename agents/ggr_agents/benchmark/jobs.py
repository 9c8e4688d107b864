"""One agent, on one task, with one seed: trained, tested and written down."""

import hashlib
import pkgutil
import re
import tempfile
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ggr_agents.actors import Trained
from ggr_agents.benchmark.contestants import train_agent
from ggr_agents.benchmark.metering import MakeEnv, require_within_budget
from ggr_agents.benchmark.results import Column, Result
from ggr_agents.benchmark.suite import held_out, score, suite
from ggr_agents.catalogue import CATALOGUE
from ggr_agents.config import Device
from ggr_agents.provenance import hardware, versions

_Episodes = list[list[int]]


class Job(NamedTuple):
    task: str
    agent: str
    seed: int
    device: Device = "auto"

    @property
    def file_name(self) -> str:
        name = re.sub(r"[^a-z0-9-]", "_", self.agent)[:60]
        if name != self.agent:  # two agents must never share a file
            name += "-" + hashlib.sha256(self.agent.encode()).hexdigest()[:6]
        return f"{self.task}.{name}.{self.seed}.json"


def run_job(job: Job) -> Result:
    rules, started = suite().tasks[job.task].rules, time.perf_counter()
    settings: dict[str, Any] = {}
    with tempfile.TemporaryDirectory() as folder:
        make_env = MakeEnv(rules, folder)
        if job.agent == "classical":
            rollout = _classical(job.task, 1)
            search = _classical(job.task, rules.queries) if rules.queries > 1 else rollout
        else:
            trained = train_agent(job.agent, make_env, job.seed, job.device)
            (rollout, search), settings = (
                _best_of(trained, job.task, rules.queries),
                trained.settings,
            )
        steps, curve = make_env.steps(), make_env.curve()
    require_within_budget(steps, rules.steps)
    return Result(
        suite=suite().version,
        task=job.task,
        agent=job.agent,
        seed=job.seed,
        config=rules,
        settings=settings,
        versions=versions(),
        hardware=hardware(),
        steps=steps,
        seconds=round(time.perf_counter() - started, 2),
        curve=curve,
        rollout=_column(job.task, rollout),
        search=_column(job.task, search) if rules.queries > 1 else None,
    )


def _best_of(trained: Trained, task: str, queries: int) -> tuple[_Episodes, _Episodes]:
    """The first episode on each problem, and the one that earned most."""
    dynamics, problems = held_out(task)
    highest = dynamics.play(problems, trained.act)
    first, best = dynamics.played, list(dynamics.played)
    for _ in range(queries - 1):
        rewards = dynamics.play(problems, trained.explore)
        for row in np.flatnonzero(rewards > highest):
            best[row], highest[row] = dynamics.played[row], rewards[row]
    return first, best


def _classical(task: str, queries: int) -> _Episodes:
    """It works out its own evidence, so on either track it plays with the hints."""
    dynamics, problems = held_out(task, with_hints=True)
    pkgutil.resolve_name(CATALOGUE[suite().tasks[task].env].search)(dynamics, problems, queries)
    return dynamics.played


def _column(task: str, episodes: Sequence[list[int]]) -> Column:
    dynamics, problems = held_out(task)
    reward = float(dynamics.replay(problems, episodes).mean())
    return Column(score=score(task, dynamics), reward=reward, episodes=list(episodes))

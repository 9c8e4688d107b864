"""One agent, on one task, with one seed: trained, tested and written down."""

import hashlib
import json
import re
import tempfile
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import NamedTuple

from ggr_agents.acting.actors import NETWORKS
from ggr_agents.acting.agent import Agent
from ggr_agents.benchmark.contestants import LEARNERS, train_agent
from ggr_agents.benchmark.isolation import isolated
from ggr_agents.benchmark.metering import MakeEnv, require_within_budget
from ggr_agents.benchmark.playing import Episodes, play_test_set
from ggr_agents.benchmark.results import FORMAT, Column, Result
from ggr_agents.benchmark.suite import CURRENT, EvaluationSet, SuiteName, suite
from ggr_agents.records.config import Device
from ggr_agents.records.provenance import hardware, versions
from ggr_agents.usage import usage


class Job(NamedTuple):
    task: str
    agent: str
    seed: int
    device: Device = "auto"
    suite: SuiteName = CURRENT
    name: str | None = None
    """What the board calls the agent, if not `agent`."""
    options: str = "{}"
    """The settings that the user gave, as JSON, since a job must be hashable."""
    code: str | None = None
    draw: int = 0
    weights: Path | None = None
    """The folder that keeps those of the built-in networks."""
    fingerprint: str | None = None
    """Of the agent's code or weights."""

    @property
    def file_name(self) -> str:
        shown = self.name or self.agent
        name = re.sub(r"[^a-z0-9-]", "_", shown)[:60]
        if name != shown:  # two agents must never share a file
            name += "-" + hashlib.sha256(shown.encode()).hexdigest()[:6]
        draw = f".draw-{self.draw}" if self.draw else ""
        return f"{self.task}.{name}.{self.seed}{draw}.json"

    def needs_gpu(self, has_one: bool) -> bool:
        """With `auto`, only the built-in learners are known to use one."""
        if self.device == "cuda":
            return self.agent in LEARNERS or ":" in self.agent
        return self.device == "auto" and has_one and self.agent in LEARNERS


def run_job(job: Job, is_isolated: bool = False) -> Result:
    of = suite(job.suite)
    started = time.perf_counter()
    options = json.loads(job.options)
    test_set = EvaluationSet(of, job.task, job.seed, job.draw)
    rules = test_set.task.rules
    own = test_set.task.policy if job.agent == "policy" else {}
    lesson = (job.agent in NETWORKS and test_set.task.trains_on) or job.task
    kept = None
    if job.weights and not options:
        kept = job.weights / f"{lesson}.{job.agent}.{job.seed}.safetensors"
    agent = str(kept) if lesson != job.task and kept and kept.exists() else job.agent
    usage.weights.clear()  # of this worker's earlier jobs
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        arguments = partial(of.arguments, lesson)
        make_env = MakeEnv(of.tasks[lesson].rules, folder, arguments, of.env(lesson))
        entry = agent, make_env, job.seed, job.device, own | options
        trained = stack.enter_context(isolated(*entry)) if is_isolated else train_agent(*entry)
        training_steps = make_env.steps()
        if kept and agent in NETWORKS and trained.policy:
            trained.policy.save(kept, training_steps, _pretrained_steps(trained), _judged(trained))
        test_started = time.perf_counter()
        played = play_test_set(trained, test_set)
        test_seconds = time.perf_counter() - test_started
        pretrained_steps = _pretrained_steps(trained)
        judged = _judged(trained)
        borrowed = trained.usage().weights.values()
        used_expert = make_env.used_expert() or any(each.used_expert for each in borrowed)
        training_envs = make_env.training_envs()
        steps = make_env.steps()
        curve = make_env.curve()
    require_within_budget(steps, rules.steps)
    return Result(
        format=FORMAT,
        suite=of.version,
        task=job.task,
        agent=job.name or job.agent,
        seed=job.seed,
        config=rules,
        settings=dict(trained.settings),
        versions=versions(),
        hardware=hardware(),
        steps=steps,
        seconds=round(time.perf_counter() - started, 2),
        curve=curve,
        rollout=_column(test_set, played.rollout),
        search=_column(test_set, played.search) if rules.allows_search else None,
        options=options,
        code=job.code,
        draw=job.draw,
        simulated_steps=played.simulated_steps,
        pretrained_steps=pretrained_steps,
        judged=judged,
        training_envs=training_envs,
        fingerprint=job.fingerprint,
        acts_once=played.acts_once and steps == training_steps and job.agent != "planner",
        test_seconds=round(test_seconds, 2),
        cpu_seconds=round(played.cpu_seconds, 4) if rules.cpu_seconds else 0,
        expert="yes" if used_expert else "no",
    )


def _pretrained_steps(agent: Agent) -> int:
    return sum(each.steps for each in agent.usage().weights.values())


def _judged(agent: Agent) -> int:
    return agent.judged + sum(each.judged for each in agent.usage().weights.values())


def _column(test_set: EvaluationSet, episodes: Episodes) -> Column:
    reward = float(test_set.dynamics.replay(test_set.problems, episodes).mean())
    return Column(score=test_set.score(), reward=reward, episodes=episodes)

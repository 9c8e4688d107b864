"""From an agent's name to something that acts. Torch is imported only for a network."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ggr_agents.acting.actors import Trained, load_actor, load_policy, random_actor
from ggr_agents.acting.user_code import import_function
from ggr_agents.baselines.common import row_by_row
from ggr_agents.baselines.deviations import Retrying, TreeSearch
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.benchmark.suite import Task
from ggr_agents.records.catalogue import agents_of
from ggr_agents.records.config import Device
from ggr_gym.envs.ladder import RUNGS
from ggr_gym.envs.registry import rung_of
from ggr_gym.errors import InputError, require_choice

LEARNERS = ("policy", "maskable-ppo", "ppo", "dqn")
BUILT_IN = ("random", "classical", *LEARNERS)
"""The agents that suite 1 runs by default."""
BASELINES = (*BUILT_IN, "scripted", "tree-search")


def is_run(agent: str) -> bool:
    return agent not in BASELINES and Path(agent).exists()


def check_agent(agent: str, settings: Mapping[str, Any]) -> None:
    """Refuse, before any job starts, an agent that cannot be loaded or cannot take the settings."""
    if ":" in agent and not is_run(agent):
        try:
            inspect.signature(import_function(agent)).bind(None, 0, 0, **settings)
        except TypeError as error:
            raise InputError(
                f"{agent}: {error}; write factory(make_env, seed, steps), with an argument more "
                "for each --set"
            ) from None
        return
    if not is_run(agent):
        require_choice("agent", agent, [*BASELINES, "module:factory", "the folder of a run"])
    if settings and agent not in LEARNERS:
        raise InputError(f"{agent} has no settings; leave out --set")


def can_enter(agent: str, task: Task) -> bool:
    if is_run(agent):
        config = load_policy(agent, task.env).config
        return config.env == task.env and task.has_hints >= config.arguments.get("hints", True)
    is_readable = task.has_hints or task.env in RUNGS
    if agent in ("scripted", "tree-search"):
        return is_readable or rung_of(task.env).family == "GGRPremiseSelection-v0"
    return agent != "policy" or is_readable or bool(agents_of(task.env).raw_network)


def train_agent(
    agent: str,
    make_env: MakeEnv,
    seed: int,
    device: Device,
    settings: Mapping[str, Any] | None = None,
) -> Trained:
    """Any agent, trained within the task's steps if it learns. It is given only observations."""
    env, steps, settings = make_env.rules.env, make_env.rules.steps, settings or {}
    if agent == "random":
        actor = random_actor(np.random.default_rng(seed))
        return Trained(actor, actor, {})
    if agent in ("scripted", "classical", "tree-search"):
        name = "search" if agent == "classical" else "scripted"
        script = load_actor(name, env, seed, sample=False, arguments=make_env.arguments())
        searcher = TreeSearch if agent == "tree-search" else Retrying
        return _from_object(searcher(script, seed), agent, {})
    if agent in LEARNERS or is_run(agent):
        from ggr_agents.benchmark import learners

        if agent == "policy":
            return learners.train_policy(make_env, seed, steps, device, settings)
        if agent in LEARNERS:
            return learners.train_stock(agent, make_env, seed, steps, device, settings)
        return learners.load_run(agent, seed)
    made = import_function(agent)(make_env, seed, steps, **settings)
    return _from_object(made, agent, {"factory": agent})


def _from_object(made: Any, agent: str, settings: dict[str, Any]) -> Trained:
    """docs/extending.md lists the methods that an agent may have."""
    has_state = hasattr(made, "start_episode")
    if hasattr(made, "act_batch") and not (has_state and callable(made)):
        act = made.act_batch
    elif callable(made):
        act = row_by_row(made)
    else:
        raise InputError(f"{agent} returned {made!r}; return a function act(observation, mask)")
    explore = row_by_row(made.explore) if hasattr(made, "explore") else act
    return Trained(act, explore, settings, made)

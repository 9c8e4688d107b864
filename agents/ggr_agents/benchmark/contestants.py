"""From an agent's name to something that acts. Torch is imported only for a built-in learner."""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from ggr_agents.actors import Trained, random_actor
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.benchmark.suite import Task
from ggr_agents.catalogue import CATALOGUE
from ggr_agents.config import Device
from ggr_agents.user_code import import_function
from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Actor, Seen
from ggr_gym.errors import InputError

BUILT_IN = ("random", "classical", "policy", "maskable-ppo", "ppo", "dqn")


def can_enter(agent: str, task: Task) -> bool:
    return agent != "policy" or task.track == "main" or bool(CATALOGUE[task.env].raw_network)


def train_agent(agent: str, make_env: MakeEnv, seed: int, device: Device) -> Trained:
    """Any agent but the classical method, which does not train and plans whole episodes."""
    steps = make_env.rules.steps
    if agent == "random":
        actor = random_actor(np.random.default_rng(seed))
        return Trained(actor, actor, {})
    if agent in BUILT_IN:
        from ggr_agents.benchmark import learners

        if agent == "policy":
            return learners.train_policy(make_env, seed, steps, device)
        return learners.train_stock(agent, make_env, seed, steps, device)
    act = import_function(agent)(make_env, seed, steps)
    if not callable(act):
        raise InputError(f"{agent} returned {act!r}; return a function act(observation, mask)")
    return Trained(_row_by_row(act), _row_by_row(getattr(act, "explore", act)), {"factory": agent})


def _row_by_row(act: Callable[[dict[str, Array], Array], Any]) -> Actor:
    def act_on_batch(observation: Seen, mask: Array) -> Array:
        arrays = dict(observation)
        rows = ({key: array[row] for key, array in arrays.items()} for row in range(len(mask)))
        return np.array([operator.index(action) for action in map(act, rows, mask)])

    return act_on_batch

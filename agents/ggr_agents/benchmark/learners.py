"""The built-in agents that train: stock SB3 algorithms, and the project's own networks."""

import json
import math
from collections.abc import Iterator, Mapping
from importlib import resources
from typing import Any

import numpy as np
import torch
import yaml
from sb3_contrib import MaskablePPO
from stable_baselines3 import DQN, PPO
from stable_baselines3.common.utils import LinearSchedule

from ggr_agents.acting.actors import load_policy, network_agent
from ggr_agents.acting.agent import Agent
from ggr_agents.benchmark.metering import MakeEnv
from ggr_agents.networks.policy import Policy, choose_device
from ggr_agents.records.catalogue import shipped_name
from ggr_agents.records.config import Config, Device, built_in_configs, load_config, with_overrides
from ggr_agents.training.curriculum import lesson_views, teach
from ggr_agents.training.imitation import imitate
from ggr_agents.training.model import model_actor, new_model, start_from, training_batch
from ggr_agents.training.sb3_policy import GGRPolicy
from ggr_agents.training.solver_imitation import SolverImitation
from ggr_agents.training.vec_env import SB3VecEnv
from ggr_gym.errors import InputError

_STOCK: dict[str, Any] = {"maskable-ppo": MaskablePPO, "ppo": PPO, "dqn": DQN}
_RECIPES = {
    "maskable-ppo": ["ppo.yaml", "progress.yaml"],
    "ppo": ["ppo.yaml"],
    "dqn": ["dqn.yaml"],
}
_SHORT_ROLLOUTS = ["ppo.envs=64", "ppo.rollout_steps=16", "ppo.batch_size=256"]
_MOST_IMITATION = 0.93  # of the steps, since its last batch of episodes runs over


def train_stock(
    name: str, make_env: MakeEnv, seed: int, device: Device, changes: Mapping[str, Any]
) -> Agent:
    """With the settings in `ggr_configs/stock`."""
    torch.set_num_threads(1)
    torch.distributions.Distribution.set_default_validate_args(False)  # the same results, sooner
    algorithm = _STOCK[name]
    tuned = _recipe(name, make_env.env_id)
    count = tuned["envs"]
    settings = {**tuned["settings"], **changes}
    given = dict(settings)
    if isinstance(given.get("learning_rate"), list):
        first, last = given["learning_rate"]
        given["learning_rate"] = LinearSchedule(first, last, end_fraction=1)
    envs = SB3VecEnv(make_env(count, **tuned.get("env_args", {})))
    policy = GGRPolicy if tuned.get("policy") == "GGRPolicy" else "MultiInputPolicy"
    model = algorithm(policy, envs, seed=seed, device=choose_device(device), **given)
    rollout = count * (model.train_freq.frequency if algorithm is DQN else model.n_steps)
    model.learn(min(make_env.rules.steps, tuned.get("steps", math.inf)) // rollout * rollout)
    agent = Agent(model_actor(model), model_actor(model, deterministic=False))
    agent.settings = {"envs": count, "device": str(model.device), **settings}
    return agent


def _recipe(name: str, env_id: str) -> dict[str, Any]:
    """What the agent's files say of every id, and over that what they say of this one."""
    recipe: dict[str, Any] = {}
    for file in _RECIPES[name]:
        text = resources.files("ggr_configs").joinpath("stock", file).read_text("utf-8")
        content = yaml.safe_load(text)
        recipe |= content | content["by_id"].get(env_id, {})
    return recipe


def train_network(
    name: str, make_env: MakeEnv, seed: int, device: Device, changes: Mapping[str, Any]
) -> Agent:
    """`policy` or `self-imitation`: the id's config of that name, cut to the task's steps."""
    config = _config(name, make_env, [f"seed={seed}", f"device={device}", *_overrides(changes)])
    model: Any
    model, network = new_model(config, training_batch(config, config.env, {}, make_env))
    start = load_policy(config.start, config.env) if config.start else None
    if start:
        start_from(model, network, start, config)
    policy = Policy(network, config)
    if config.imitation.steps:
        for _ in imitate(model, policy, make_env(config.imitation.envs).dynamics):
            pass
    if config.algorithm == "ppo":
        stages = ["ppo", "imitation"] if config.imitation.steps else ["ppo"]
        _learn_the_rest(model, config, make_env, config.ppo.envs * config.ppo.rollout_steps)
    else:
        stages = ["algorithm", config.algorithm_key, "curriculum", "search"]
        # Its last step may be one of every row, and must still be within the budget.
        model.step_limit = make_env.rules.steps - config.rows
        if model.step_limit > 0:
            teach(model, config, lesson_views(config, network, make_env), [])
            _learn_the_rest(model, config, make_env, 1)
    agent = _agent(policy, seed, ["network", *stages], device=str(model.device))
    if isinstance(model, SolverImitation):
        agent.judged = model.judged - (start.stored_judged if start else 0)
    return agent


def _learn_the_rest(model: Any, config: Config, make_env: MakeEnv, rollout: int) -> None:
    """Train for the whole rollouts that the config's steps still allow."""
    left = (config.steps - make_env.steps()) // rollout * rollout
    if left > 0:
        model.learn(left, reset_num_timesteps=False)


def load_run(path: str, make_env: MakeEnv, seed: int) -> Agent:
    """A run's weights as they are. The steps that it took are recorded, and not counted again."""
    policy = Policy.load(path)
    if policy.pretrained_steps is None:
        raise InputError(
            f"{path} started from {policy.config.start}, whose steps count too; put that back"
        )
    config = policy.config
    stages = ["ppo"] if config.algorithm == "ppo" else [config.algorithm_key, "curriculum"]
    make_env.note_arguments(config.env, config.env_args)
    for lesson in config.curriculum:
        make_env.note_arguments(lesson.env or config.env, config.env_args | lesson.env_args)
    return _agent(policy, seed, ["env", "network", "imitation", "seed", *stages])


def _config(agent: str, make_env: MakeEnv, overrides: list[str]) -> Config:
    """It keeps its curriculum and its start only on the id itself, with all the steps it needs."""
    rules = make_env.rules
    name = shipped_name(agent, make_env.env_id)
    own = load_config(name) if name in built_in_configs() else None
    if own is None and agent == "self-imitation":
        overrides = ["algorithm=self-imitation", f"steps={rules.steps}", *overrides]
    elif own is None or (own.algorithm == "ppo" and not own.imitation.steps):
        overrides = [*_SHORT_ROLLOUTS, f"steps={rules.steps}", *overrides]  # all that it may
    settings = {**(own.model_dump() if own else {}), "env": make_env.env_id}
    config = with_overrides(settings, overrides, name or make_env.env_id)
    imitated = min(config.imitation.steps, int(rules.steps * _MOST_IMITATION))
    changes: dict[str, Any] = {
        "env_args": rules.env_args,
        "steps": min(config.steps, rules.steps),
        "imitation": config.imitation.model_copy(update={"steps": imitated}),
    }
    if rules.env_args or rules.data or config.steps > rules.steps:
        changes.update(start=None, curriculum=[])
    return config.model_copy(update=changes)


def _agent(policy: Policy, seed: int, stages: list[str], **more: str) -> Agent:
    agent = network_agent(policy, np.random.default_rng(seed))
    agent.settings = {**policy.config.model_dump(include=set(stages)), **more}
    agent.plans_batches = agent.fills_its_seconds = True
    return agent


def _overrides(settings: Mapping[str, Any], prefix: str = "") -> Iterator[str]:
    """Nested settings, as `ppo.epochs=4`."""
    for key, value in settings.items():
        if isinstance(value, dict):
            yield from _overrides(value, f"{prefix}{key}.")
        else:
            yield f"{prefix}{key}={json.dumps(value)}"

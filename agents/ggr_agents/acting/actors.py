"""What `--agent` names. Torch is imported only for a network."""

import importlib
import os
import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, get_args

import numpy as np

from ggr_agents.acting.agent import Agent, Privileged
from ggr_agents.planning.scoring import scoring
from ggr_agents.records.catalogue import TEXT_AGENTS, agents_of, shipped_name
from ggr_agents.records.config import Device, built_in_configs, load_config
from ggr_agents.solvers.solver import solving
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Dynamics, ObservationBatch
from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.registry import environment, make_dynamics
from ggr_gym.errors import InputError, require_choice, require_count, require_positive, suggest
from ggr_gym.files import PathLike

if TYPE_CHECKING:
    from ggr_agents.networks.policy import Policy

NETWORKS = ("policy", "self-imitation")
HEURISTICS = ("scripted", "search", "posterior")
AGENTS = (*NETWORKS, *HEURISTICS, "random")


def random_actor(rng: np.random.Generator) -> Actor:
    def act(observation: ObservationBatch, mask: Array) -> Array:
        return np.asarray(np.where(mask, rng.random(mask.shape), -1).argmax(axis=1))

    return act


def expert_actor(dynamics: Dynamics) -> Actor:
    """For `dynamics.play`. It is no agent, since it reads more than the observation."""
    return lambda observation, mask: dynamics.expert_actions()[~dynamics.done]


def load_agent(
    env_id: str,
    agent: PathLike = "policy",
    seed: int = 0,
    env_args: Mapping[str, Any] | None = None,
    seconds: float | None = None,
    device: Device = "cpu",
) -> Callable[..., Any]:
    """Load an agent for an environment.

    Args:
        env_id: The environment's id.
        agent: `policy`, `self-imitation`, `scripted`, `search`, `posterior`, `random`, or the
            path of a run.
        seed: Fixes a random agent's choices.
        env_args: The arguments that the environment was made with. A heuristic needs them.
        seconds: On an Open id, `policy` and `search` then solve each problem in so many CPU
            seconds, before their first action. Without it, `policy` acts with no search.
        device: Where a network runs: `cpu`, `cuda` or `auto`. Heuristics and solvers use the CPU.

    Returns:
        A function `act(observation, mask)`, which reads nothing else. It gives one action for one
            observation, and an array for a batch.

    Raises:
        InputError: If the id or the agent is unknown, or the run is of another environment.

    Examples:
        >>> import gymnasium
        >>> observation, info = gymnasium.make("GGRQuotient-Medium-v0").reset(seed=0)
        >>> act = load_agent("GGRQuotient-Medium-v0", "scripted")
        >>> act(observation, info["action_mask"]) in (0, 1)
        True
    """
    require_count("seed", seed, 0)
    if env_id in TEXT_ENVS:
        answer: Callable[..., str] = pkgutil.resolve_name(TEXT_AGENTS)(str(agent), seed, env_id)
        return answer
    if seconds is None:
        actor = load_actor(agent, env_id, seed, sample=False, arguments=env_args, device=device)
    else:
        require_positive("seconds", seconds)
        if not (solve := load(agent, env_id, seed, env_args, device).solving):
            raise InputError(f"{agent} runs no solver on {env_id}; leave out seconds")
        actor = solve(seconds, seed)

    def act(observation: ObservationBatch, mask: Array) -> int | Array:
        if np.ndim(mask) == 2:
            return actor(observation, np.asarray(mask))
        batch = {key: np.asarray(array)[None] for key, array in observation.items()}
        return int(actor(batch, np.asarray(mask)[None])[0])

    return replace(scoring(actor), act=act)  # type: ignore[arg-type]


def load(
    agent: PathLike,
    env_id: str,
    seed: int,
    arguments: Mapping[str, Any] | None = None,
    device: Device = "cpu",
) -> Agent:
    """Any agent by its name. A heuristic may know the environment's `arguments`."""
    require_choice("device", device, get_args(Device))
    rng = np.random.default_rng(seed)
    given = environment(env_id).with_defaults(arguments)
    if agent == "random":
        return Agent(random_actor(rng))
    if agent == "expert":
        return Privileged("the expert", lambda batch, posed: batch.play(posed, expert_actor(batch)))
    if agent in HEURISTICS:
        if given["scaled"] and not given.get("hints", True):
            heuristic = _on_raw_problem(str(agent), env_id, arguments or {})
        else:
            heuristic = _heuristic(str(agent), env_id, given)
        by_hand = Agent(heuristic)
        if agent == "search" and (solver := agents_of(env_id).solver):
            by_hand.solving = partial(solving, pkgutil.resolve_name(solver), None)
            by_hand.only_solves = True
        return by_hand
    policy = load_policy(agent, env_id, device)
    is_of_family = environment(policy.config.env).family == environment(env_id).family
    is_scaled_alike = bool(policy.config.arguments.get("scaled")) == bool(given.get("scaled"))
    if not (is_of_family and is_scaled_alike):
        trained_on = policy.config.env
        raise InputError(f"{agent} was trained on {trained_on}; use that id, or a run of {env_id}")
    return network_agent(policy, rng)


def network_agent(policy: "Policy", rng: np.random.Generator) -> Agent:
    """It takes its likeliest action, and samples when it explores."""
    agent = Agent(policy.actor(), policy.actor(rng))
    agent.policy = policy
    agent.solving = policy.solving
    return agent


def load_actor(
    agent: PathLike,
    env_id: str,
    seed: int,
    *,
    sample: bool,
    arguments: Mapping[str, Any] | None = None,
    device: Device = "cpu",
) -> Actor:
    """An agent as a plain function. A network samples, or takes its best action."""
    if agent == "expert":
        raise InputError("the expert reads more than the observation; call expert_action()")
    loaded = load(agent, env_id, seed, arguments, device)
    return loaded.explore if sample else loaded.act


class Player(NamedTuple):
    """An agent at work on a user's data, and the arguments that it expects of the environment."""

    act: Actor
    arguments: Mapping[str, Any]

    def view(self, *names: str) -> dict[str, Any]:
        return {name: self.arguments[name] for name in names}


def load_player(agent: PathLike, config: str, seed: int, sample: bool = False) -> Player:
    """For a command, whose `policy` is the one that this built-in config trained."""
    usual = load_config(config)
    if agent in ("random", *HEURISTICS):
        actor = load_actor(agent, usual.env, seed, sample=sample, arguments=usual.env_args)
        return Player(actor, usual.arguments)
    record = environment(usual.env)
    family = record.family
    policy = load_policy(config if agent == "policy" else agent, record.medium or family)
    trained = policy.config
    trained_on = environment(trained.env)
    if family not in (trained_on.family, trained_on.also_plays):
        raise InputError(f"{agent} was trained on {trained.env}; use a run of {family}")
    rng = np.random.default_rng(seed) if sample else None
    return Player(policy.actor(rng), trained.arguments)


def load_policy(agent: PathLike, env_id: str, device: Device = "cpu") -> "Policy":
    """A run's, or shipped weights by the name of their agent or their config."""
    if not isinstance(agent, str | os.PathLike):
        raise InputError(
            "the agent must be a name or the path of a run; to score a function or a model of"
            " your own, use `ggr benchmark --agent module:factory`"
        )
    is_run = agent not in NETWORKS and Path(agent).exists()
    if not (is_run or agent in NETWORKS or agent in built_in_configs()):
        choices = suggest(str(agent), AGENTS)
        raise InputError(f"{agent}: no such run or agent; check the path, or {choices}")
    from ggr_agents.networks.policy import Policy

    if is_run:
        return Policy.load(agent, device)
    name = shipped_name(str(agent), env_id) if agent in NETWORKS else str(agent)
    if name not in Policy.shipped_names():
        raise InputError(f"no {agent} is shipped for {env_id}; train one, and name its run")
    return Policy.shipped(name, device)


def _on_raw_problem(name: str, env_id: str, arguments: Mapping[str, Any]) -> Actor:
    """A heuristic that reads whole numbers, in an environment that scales them."""
    dynamics = make_dynamics(env_id, 1, **arguments)
    raw = environment(env_id).with_defaults({**arguments, "scaled": False})
    heuristic = _heuristic(name, env_id, raw)
    return lambda observation, mask: heuristic(dynamics.unscaled(observation), mask)


def _heuristic(name: str, env_id: str, arguments: Mapping[str, Any]) -> Actor:
    agents = agents_of(env_id)
    if agents.baselines:
        if not (make := getattr(importlib.import_module(agents.baselines), name, None)):
            raise InputError(f"{env_id} has no {name} agent; use search")
        actor: Actor = make(arguments)
        return actor
    if not (name == "scripted" and agents.scripted):
        raise InputError(f"{env_id} has no {name} agent; use random, or the folder of a run")
    return agents.scripted

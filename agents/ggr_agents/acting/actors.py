"""What `--agent` names. Torch is imported only for a network."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ggr_agents.acting.agent import Agent, Privileged
from ggr_agents.records.catalogue import TEXT_AGENTS, agents_of, shipped_name
from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Actor, Dynamics, Seen
from ggr_gym.envs.registry import TEXT_ENVS, environment
from ggr_gym.errors import InputError, require_count, suggest
from ggr_gym.files import PathLike

if TYPE_CHECKING:
    from ggr_agents.networks.policy import Policy

NETWORKS = ("policy", "self-imitation")
SCRIPTS = ("scripted", "search", "posterior")
AGENTS = (*NETWORKS, *SCRIPTS, "random")


def random_actor(rng: np.random.Generator) -> Actor:
    def act(observation: Seen, mask: Array) -> Array:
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
) -> Callable[..., Any]:
    """Load an agent for an environment.

    Args:
        env_id: The environment's id.
        agent: `policy`, `self-imitation`, `scripted`, `search`, `posterior`, `random`, or the
            path of a run.
        seed: Fixes a random agent's choices.
        env_args: The arguments that the environment was made with. A script needs them.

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
    actor = load_actor(agent, env_id, seed, sample=False, arguments=env_args)

    def act(observation: Seen, mask: Array) -> int | Array:
        if np.ndim(mask) == 2:
            return actor(observation, np.asarray(mask))
        batch = {key: np.asarray(array)[None] for key, array in observation.items()}
        return int(actor(batch, np.asarray(mask)[None])[0])

    return act


def load(
    agent: PathLike, env_id: str, seed: int, arguments: Mapping[str, Any] | None = None
) -> Agent:
    """Any agent by its name. A script may know the environment's `arguments`."""
    rng = np.random.default_rng(seed)
    given = {**environment(env_id).arguments, **(arguments or {})}
    if agent == "random":
        return Agent(random_actor(rng))
    if agent == "expert":
        return Privileged("the expert", lambda batch, posed: batch.play(posed, expert_actor(batch)))
    if agent in SCRIPTS:
        return Agent(_script(str(agent), env_id, given))
    policy = load_policy(agent, env_id)
    is_of_family = environment(policy.config.env).family == environment(env_id).family
    is_scaled_alike = bool(policy.config.arguments.get("scaled")) == bool(given.get("scaled"))
    if not (is_of_family and is_scaled_alike):
        raise InputError(f"{agent} was trained on {policy.config.env}; use a run of {env_id}")
    return network_agent(policy, rng)


def network_agent(policy: "Policy", rng: np.random.Generator) -> Agent:
    """It takes its likeliest action, and samples when it explores."""
    agent = Agent(policy.actor(), policy.actor(rng))
    agent.pretrained_steps = policy.stored_steps
    agent.used_expert = policy.config.owes_to_expert
    return agent


def load_classical(env_id: str, queries: int = 1) -> Agent | None:
    """The method of a family's own id, which may try so many episodes of each problem."""
    if not (path := agents_of(env_id).search):
        return None
    return Privileged("search", partial(pkgutil.resolve_name(path), queries=queries))


def load_actor(
    agent: PathLike,
    env_id: str,
    seed: int,
    *,
    sample: bool,
    arguments: Mapping[str, Any] | None = None,
) -> Actor:
    """An agent as a plain function. A network samples, or takes its best action."""
    if agent == "expert":
        raise InputError("the expert reads more than the observation; call expert_action()")
    loaded = load(agent, env_id, seed, arguments)
    return loaded.explore if sample else loaded.act


def load_policy(agent: PathLike, env_id: str) -> "Policy":
    if agent not in NETWORKS and not Path(agent).exists():
        choices = suggest(str(agent), AGENTS)
        raise InputError(f"{agent}: no such run or agent; check the path, or {choices}")
    from ggr_agents.networks.policy import Policy

    if agent not in NETWORKS:
        return Policy.load(agent)
    name = shipped_name(str(agent), env_id)
    if name not in Policy.shipped_names():
        raise InputError(f"no {agent} is shipped for {env_id}; train one, and name its run")
    return Policy.shipped(name)


def _script(name: str, env_id: str, arguments: Mapping[str, Any]) -> Actor:
    agents = agents_of(env_id)
    if agents.baselines:
        if not (make := getattr(importlib.import_module(agents.baselines), name, None)):
            raise InputError(f"{env_id} has no {name} agent; use search")
        actor: Actor = make(arguments)
        return actor
    if not (name == "scripted" and agents.scripted):
        raise InputError(f"{env_id} has no {name} agent; use random, or the folder of a run")
    return agents.scripted

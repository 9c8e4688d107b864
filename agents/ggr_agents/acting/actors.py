"""What `--agent` names. Torch is imported only for a network."""

import importlib
import pkgutil
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ggr_agents.records.catalogue import TEXT_AGENTS, agents_of
from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Actor, Dynamics, Seen
from ggr_gym.envs.registry import TEXT_ENV, rung_of
from ggr_gym.errors import InputError, require_count, suggest
from ggr_gym.files import PathLike

if TYPE_CHECKING:
    from ggr_agents.networks.policy import Policy

AGENTS = ("policy", "search", "random", "scripted")


class Trained(NamedTuple):
    act: Actor
    explore: Actor
    """Plays the episodes of a search after the first."""
    settings: dict[str, Any]
    agent: Any = None
    """The object that it came from, for its optional methods such as `plan`."""
    pretrained_steps: int = 0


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
        agent: `policy`, `scripted`, `search`, `random`, or the path of a run.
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
    if env_id == TEXT_ENV:
        answer: Callable[..., str] = pkgutil.resolve_name(TEXT_AGENTS)(str(agent), seed)
        return answer
    actor = load_actor(agent, env_id, seed, sample=False, arguments=env_args)

    def act(observation: Seen, mask: Array) -> int | Array:
        if np.ndim(mask) == 2:
            return actor(observation, np.asarray(mask))
        batch = {key: np.asarray(array)[None] for key, array in observation.items()}
        return int(actor(batch, np.asarray(mask)[None])[0])

    return act


def load_actor(
    agent: PathLike,
    env_id: str,
    seed: int,
    *,
    sample: bool,
    arguments: Mapping[str, Any] | None = None,
) -> Actor:
    """A network samples, or takes its best action. A script may know the `arguments`."""
    rng, (family, defaults) = np.random.default_rng(seed), rung_of(env_id)
    given = {**defaults, **(arguments or {})}
    if agent == "random":
        return random_actor(rng)
    if agent in ("scripted", "search"):
        baselines = importlib.import_module(str(agents_of(env_id).baselines))
        actor: Actor = getattr(baselines, agent)(given)
        return actor
    policy = load_policy(agent, env_id)
    trained = policy.config.arguments
    is_scaled_alike = bool(trained.get("scaled")) == bool(given.get("scaled"))
    if rung_of(policy.config.env).family != family or not is_scaled_alike:
        raise InputError(f"{agent} was trained on {policy.config.env}; use a run of {env_id}")
    return policy.actor(rng if sample else None)


def load_policy(agent: PathLike, env_id: str) -> "Policy":
    if agent != "policy" and not Path(agent).exists():
        choices = suggest(str(agent), AGENTS)
        raise InputError(f"{agent}: no such run or agent; check the path, or {choices}")
    from ggr_agents.networks.policy import Policy

    return Policy.shipped(agents_of(env_id).config) if agent == "policy" else Policy.load(agent)

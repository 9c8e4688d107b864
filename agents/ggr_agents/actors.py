"""What `--agent` names. Torch is imported only for a network."""

from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from ggr_agents.catalogue import CATALOGUE
from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Actor, Seen
from ggr_gym.errors import InputError, suggest
from ggr_gym.files import PathLike

if TYPE_CHECKING:
    from ggr_agents.policy import Policy

AGENTS = ("policy", "search", "random")


class Trained(NamedTuple):
    act: Actor
    explore: Actor
    """Plays the episodes of a search after the first."""
    settings: dict[str, Any]


def random_actor(rng: np.random.Generator) -> Actor:
    def act(observation: Seen, mask: Array) -> Array:
        return np.asarray(np.where(mask, rng.random(mask.shape), -1).argmax(axis=1))

    return act


def load_actor(agent: PathLike, env_id: str, seed: int, *, sample: bool) -> Actor:
    """`random`, `policy`, or the path of a run. A network samples, or takes its best action."""
    rng = np.random.default_rng(seed)
    if agent == "random":
        return random_actor(rng)
    policy = load_policy(agent, env_id)
    if policy.config.env != env_id:
        raise InputError(f"{agent} was trained on {policy.config.env}; use a run of {env_id}")
    return policy.actor(rng if sample else None)


def load_policy(agent: PathLike, env_id: str) -> "Policy":
    if agent != "policy" and not Path(agent).exists():
        choices = suggest(str(agent), AGENTS)
        raise InputError(f"{agent}: no such run or agent; check the path, or {choices}")
    from ggr_agents.policy import Policy

    return Policy.shipped(CATALOGUE[env_id].config) if agent == "policy" else Policy.load(agent)

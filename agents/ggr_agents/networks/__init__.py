"""Policy networks. Each maps a batch of observations to action logits and a value.

A network's `reads` names the keys that it needs, so that the others are never copied.
"""

import inspect
import pkgutil
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from gymnasium import spaces
from torch import nn

from ggr_agents.networks.flat import Flat
from ggr_agents.records.catalogue import CATALOGUE, View, agents_of
from ggr_agents.records.config import Config
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.errors import InputError, require_choice, require_count

_LARGEST_SIZE = 8192


def build_network(config: Config) -> nn.Module:
    agents = agents_of(config.env)
    given = config.arguments
    for view in agents.views:
        if view.is_chosen(given):
            reading = bool(given.get("hints", True)), bool(given.get("scaled"))
            return _of_view(view, *reading, given.get("looks") is not None, config.network)
    dynamics = make_dynamics(config.env, 1, **config.env_args)
    fitted = partial(agents.network or Flat, dynamics.observation_space, dynamics.action_space)
    return _sized(fitted, config.network)


def network_for(
    space: spaces.Dict, sizes: Mapping[str, int], actions: spaces.Space[Any] | None = None
) -> nn.Module:
    """The network that fits the observations of an environment."""
    boxes: Mapping[str, Any] = space.spaces
    for view in (view for agents in CATALOGUE.values() for view in agents.views):
        if view.is_shown(boxes):
            is_scaled = all(
                boxes[key].dtype.kind == "f" for key in boxes.keys() - {"hints", "status"}
            )
            has_looks = "premises" in boxes and "status" in boxes
            return _of_view(view, "hints" in boxes, is_scaled, has_looks, sizes)
    if actions is None:
        raise InputError("no network of ggr-gym reads this observation; give the action space too")
    return _sized(partial(Flat, space, actions), sizes)


def keys_read(network: nn.Module, available: Collection[str]) -> list[str]:
    keys = list(getattr(network, "reads", available))
    for key in keys:
        if key not in available:
            fix = "leave out hints=False" if key == "hints" else "use the arguments it trained with"
            raise InputError(f"this policy reads the {key}; {fix}")
    return keys


def _of_view(
    view: View, has_hints: bool, is_scaled: bool, has_looks: bool, sizes: Mapping[str, int]
) -> nn.Module:
    if (path := view.network(has_hints, is_scaled)) is None:
        raise InputError("this network reads the raw problem as whole numbers; add scaled=False")
    network: Any = _sized(pkgutil.resolve_name(path), sizes)
    if has_looks:
        network.reads = *network.reads, "status"
    return network  # type: ignore[no-any-return]


def _sized(make: Callable[..., nn.Module], sizes: Mapping[str, int]) -> nn.Module:
    for name, size in sizes.items():
        require_choice("key under network:", name, inspect.signature(make).parameters)
        require_count(f"network.{name}", size, 0 if name == "rounds" else 1, _LARGEST_SIZE)
    return make(**sizes)

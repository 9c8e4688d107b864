"""Policy networks. Each maps a batch of observations to action logits and a value.

A network's `reads` names the keys that it needs, so that the others are never copied.
"""

import inspect
import pkgutil
from collections.abc import Collection, Mapping

from torch import nn

from ggr_agents.catalogue import CATALOGUE
from ggr_gym.errors import InputError, require_choice


def build_network(env_id: str, arguments: Mapping[str, int]) -> nn.Module:
    network_class = pkgutil.resolve_name(CATALOGUE[env_id].network)
    for name in arguments:
        require_choice("key under network:", name, inspect.signature(network_class).parameters)
    network: nn.Module = network_class(**arguments)
    return network


def keys_read(network: nn.Module, available: Collection[str]) -> list[str]:
    keys: list[str] = list(network.reads)  # type: ignore[arg-type]
    if not all(key in available for key in keys):
        raise InputError("this environment's policy reads the hints; leave out hints=False")
    return keys

"""Policy networks. Each maps a batch of observations to action logits and a value.

A network's `reads` names the keys that it needs, so that the others are never copied.
"""

import inspect
import pkgutil
from collections.abc import Collection

from torch import nn

from ggr_agents.catalogue import CATALOGUE
from ggr_agents.config import Config
from ggr_gym.errors import InputError, require_choice


def build_network(config: Config) -> nn.Module:
    agents, is_raw = CATALOGUE[config.env], not config.env_args.get("hints", True)
    network_class = pkgutil.resolve_name((is_raw and agents.raw_network) or agents.network)
    for name in config.network:
        require_choice("key under network:", name, inspect.signature(network_class).parameters)
    network: nn.Module = network_class(**config.network)
    return network


def keys_read(network: nn.Module, available: Collection[str]) -> list[str]:
    keys: list[str] = list(network.reads)  # type: ignore[arg-type]
    if not all(key in available for key in keys):
        raise InputError("this policy reads the hints; leave out hints=False")
    return keys

"""Policy networks. Each maps a batch of observations to action logits and a value."""

import inspect
import pkgutil
from collections.abc import Mapping

from torch import nn

from ggr_gym.errors import require_choice

NETWORKS = {
    "GGRRuleSearch-v0": "ggr_agents.networks.pointer:Pointer",
}


def build_network(env_id: str, arguments: Mapping[str, int]) -> nn.Module:
    network_class = pkgutil.resolve_name(NETWORKS[env_id])
    for name in arguments:
        require_choice("key under network:", name, inspect.signature(network_class).parameters)
    network: nn.Module = network_class(**arguments)
    return network

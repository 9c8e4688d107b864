"""Policy networks. Each maps a batch of observations to action logits and a value.

A network's `reads` names the keys that it needs, so that the others are never copied.
"""

import inspect
import pkgutil
from collections.abc import Collection, Mapping
from typing import Any, NamedTuple

from gymnasium import spaces
from torch import nn

from ggr_agents.records.catalogue import CATALOGUE
from ggr_agents.records.config import Config
from ggr_gym.envs.registry import rung_of
from ggr_gym.errors import InputError, require_choice, require_count

_LARGEST_SIZE = 8192


class _View(NamedTuple):
    """What decides which network fits an environment."""

    family: str
    is_of_ladder: bool
    has_hints: bool
    is_scaled: bool
    has_looks: bool
    has_trees: bool


def build_network(config: Config) -> nn.Module:
    family, given = rung_of(config.env).family, config.arguments
    has_looks = given.get("looks") is not None
    is_of_ladder = has_looks or any(given.get(name) for name in ("cursor", "folded", "path_hints"))
    flags = bool(given.get("hints", True)), bool(given.get("scaled"))
    return _build(
        _View(family, is_of_ladder, *flags, has_looks, given.get("task") == "endless-trees"),
        config.network,
    )


def network_for(space: spaces.Dict, sizes: Mapping[str, int]) -> nn.Module:
    """The network that fits the observations of an environment."""
    keys: Mapping[str, Any] = space.spaces
    if "premises" in keys:
        family, raw = "GGRPremiseSelection-v0", keys["premises"]
        is_of_ladder = (
            "hints" not in keys or len(keys["hints"].low) != len(raw.low) or "status" in keys
        )
    elif "conjecture" in keys:
        family, raw, is_of_ladder = "GGRTheoremPremises-v0", keys["formulas"], False
    elif "roles" in keys or "actions" in keys:
        family, raw, is_of_ladder = "GGRRuleSearch-v0", keys.get("inputs"), "roles" in keys
    elif "kept" in keys or "edges" in keys:
        is_quotient = "weights" in keys or "edges" not in keys
        family = "GGRQuotient-v0" if is_quotient else "GGRTransducerEdges-v0"
        raw, is_of_ladder = keys.get("kept"), "kept" in keys
    else:
        raise InputError("GGRPolicy needs the whole observation of a ggr-gym environment")
    is_scaled, has_looks = (
        raw is not None and raw.dtype.kind == "f",
        "premises" in keys and "status" in keys,
    )
    return _build(
        _View(family, is_of_ladder, "hints" in keys, is_scaled, has_looks, "conditions" in keys),
        sizes,
    )


def _build(view: _View, sizes: Mapping[str, int]) -> nn.Module:
    agents = CATALOGUE[view.family]
    if view.is_scaled and not (view.is_of_ladder and view.has_hints):
        raise InputError("this network reads the raw problem as whole numbers; add scaled=False")
    if view.has_trees and not view.is_scaled:
        path = agents.tree_reader
    elif view.is_of_ladder:
        path = agents.pointer if view.is_scaled else agents.reader
    else:
        path = (not view.has_hints and agents.raw_network) or agents.network
    network_class = pkgutil.resolve_name(str(path))
    for name, size in sizes.items():
        require_choice("key under network:", name, inspect.signature(network_class).parameters)
        require_count(f"network.{name}", size, int(name != "rounds"), _LARGEST_SIZE)
    network: Any = network_class(**sizes)
    if view.has_looks:
        network.reads = *network.reads, "status"
    return network  # type: ignore[no-any-return]


def keys_read(network: nn.Module, available: Collection[str]) -> list[str]:
    keys: list[str] = list(network.reads)  # type: ignore[arg-type]
    if not all(key in available for key in keys):
        missing = next(key for key in keys if key not in available)
        fix = "leave out hints=False" if missing == "hints" else "use the arguments it trained with"
        raise InputError(f"this policy reads the {missing}; {fix}")
    return keys

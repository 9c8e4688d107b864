"""Policy networks. Each maps a batch of observations to action logits and a value.

A network's `reads` names the keys that it needs, so that the others are never copied.
"""

import inspect
from collections.abc import Callable, Collection, Mapping
from functools import partial
from typing import Any

from gymnasium import spaces
from torch import nn

from ggr_agents.networks import pointer, retired
from ggr_agents.networks.bare_spaces import is_scaled, view_shown
from ggr_agents.networks.flat import Flat
from ggr_agents.networks.frontier_ranker import FrontierRanker
from ggr_agents.networks.guides import CascadeGuide, GrammarGuide, Guide
from ggr_agents.networks.machine_reader import MachineReader
from ggr_agents.networks.messages import Messages
from ggr_agents.networks.pointer import Pointer
from ggr_agents.networks.premise_reader import PremiseReader
from ggr_agents.networks.ranker import Ranker
from ggr_agents.networks.rule_reader import RuleReader
from ggr_agents.networks.theorem_ranker import TheoremRanker
from ggr_agents.networks.tree_reader import TreeReader
from ggr_agents.records.catalogue import READERS, Readers, agents_of, readers_of
from ggr_agents.records.config import Config
from ggr_gym.envs.open_cascades import state as open_cascades
from ggr_gym.envs.open_dfas import state as open_dfas
from ggr_gym.envs.open_grammars import state as open_grammars
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.errors import InputError, notify, require_choice, require_count

_LARGEST_SIZE = 8192
SCALED_NOTE = (
    "the project's networks read this problem only as whole numbers, so a plain network is "
    "trained; scaled=False, or the Medium id, learns far better"
)


NETWORKS: dict[str, Callable[..., nn.Module]] = {
    "cursor-pointer": partial(Pointer, pointer.CURSOR),
    "span-pointer": partial(Pointer, pointer.SPANS),
    "raw-span-pointer": partial(Pointer, pointer.RAW_SPANS),
    "merge-pointer": partial(Pointer, pointer.MERGES),
    "raw-merge-pointer": partial(Pointer, pointer.RAW_MERGES),
    "edge-pointer": partial(Pointer, pointer.EDGES),
    "path-pointer": partial(Pointer, pointer.PATHS),
    "rule-reader": RuleReader,
    "merge-reader": partial(MachineReader, False),
    "edge-reader": partial(MachineReader, True),
    "premise-reader": PremiseReader,
    "tree-reader": TreeReader,
    "messages": Messages,
    "theorem-ranker": partial(TheoremRanker, True),
    "raw-theorem-ranker": partial(TheoremRanker, False),
    "grammar-ranker": partial(Ranker, open_grammars.HINTS, open_grammars.STATUS),
    "cascade-ranker": partial(Ranker, open_cascades.HINTS, open_cascades.STATUS),
    "dfa-ranker": partial(Ranker, open_dfas.HINTS, open_dfas.STATUS),
    "grammar-guide": GrammarGuide,
    "cascade-guide": CascadeGuide,
    "frontier-ranker": FrontierRanker,
    **retired.NETWORKS,
}
"""By the name that weights and configs give."""
Settings = Mapping[str, int | str]
"""A network's sizes, and perhaps its `name`."""


def network_name(config: Config) -> str | None:
    """The one that a config names, or else the usual one. None stands for a plain network."""
    given = config.arguments
    readers = readers_of(config.env, given)
    if readers is None:
        return _guide_of(None, False) if config.algorithm == "solver-imitation" else None
    usual = readers.network(bool(given.get("hints", True)), bool(given.get("scaled")))
    if config.algorithm == "solver-imitation":
        usual = _guide_of(readers, bool(given.get("scaled")))
    if usual is None and "name" in config.network:
        raise InputError("this network reads the raw problem as whole numbers; add scaled=False")
    return usual and str(config.network.get("name", usual))


def build_network(config: Config, name: str | None = None) -> nn.Module:
    if name := name or network_name(config):
        return _named({**config.network, "name": name}, config.arguments.get("looks") is not None)
    dynamics = make_dynamics(config.env, 1, **config.env_args)
    own = agents_of(config.env).network or Flat
    return _sized(partial(own, dynamics.observation_space, dynamics.action_space), config.network)


def network_for(
    space: spaces.Dict, settings: Settings, actions: spaces.Space[Any] | None = None
) -> nn.Module:
    """The usual network for the keys of an observation, unless the settings name another."""
    boxes: Mapping[str, Any] = space.spaces
    if view := view_shown(boxes):
        usual = READERS[view].network("hints" in boxes, is_scaled(boxes))
        if usual:
            has_looks = "premises" in boxes and "status" in boxes
            return _named({"name": usual, **settings}, has_looks)
        notify(SCALED_NOTE)
    if actions is None:
        raise InputError("no network of ggr-gym reads this observation; give the action space too")
    return _sized(partial(Flat, space, actions), settings)


def guide_for(space: spaces.Dict, settings: Settings) -> Guide:
    """The guide of the solver that reads an observation."""
    view = view_shown(space.spaces) if isinstance(space, spaces.Dict) else None
    name = _guide_of(READERS.get(view or ""), bool(view) and is_scaled(space.spaces))
    guide = _named({"name": name, **settings}, has_looks=False)
    if not isinstance(guide, Guide):
        raise InputError(f"{settings['name']} guides no solver; use {name}")
    return guide


def _guide_of(readers: Readers | None, is_scaled: bool) -> str:
    if not (readers and readers.guide):
        raise InputError(
            "this environment has no solver to guide; use an Open id, or self-imitation"
        )
    if is_scaled:
        raise InputError("a solver reads the raw problem as whole numbers; leave out scaled=True")
    return readers.guide


def beam_scores(network: nn.Module, logits: Any, values: Any) -> tuple[Any, Any]:
    """What a beam sums along an episode, and the outlook. They are arrays or tensors.

    A network that `judges_states` says how good the next state is, whatever led to it.
    """
    if getattr(network, "judges_states", False):
        return 0 * logits, logits + values
    return logits, values


def keys_read(network: nn.Module, available: Collection[str]) -> list[str]:
    keys = list(getattr(network, "reads", available))
    for key in keys:
        if key not in available:
            fix = "leave out hints=False" if key == "hints" else "use the arguments it trained with"
            raise InputError(f"this policy reads the {key}; {fix}")
    return keys


def _named(settings: Settings, has_looks: bool) -> nn.Module:
    sizes = dict(settings)
    name = str(sizes.pop("name"))
    require_choice("network.name", name, NETWORKS)
    network: Any = _sized(NETWORKS[name], sizes)
    if has_looks:
        network.reads = *network.reads, "status"
    return network  # type: ignore[no-any-return]


def _sized(make: Callable[..., nn.Module], sizes: Mapping[str, Any]) -> nn.Module:
    for name, size in sizes.items():
        require_choice("key under network:", name, inspect.signature(make).parameters)
        require_count(f"network.{name}", size, 0 if name == "rounds" else 1, _LARGEST_SIZE)
    return make(**sizes)

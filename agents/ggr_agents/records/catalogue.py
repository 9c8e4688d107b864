"""The agents of each environment, by name, so that nothing is imported before it is needed."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ggr_gym.envs.registry import environment

_BASELINES = "ggr_agents.baselines"
TEXT_AGENTS = f"{_BASELINES}.text:text_agent"


class View(NamedTuple):
    """One way to observe an MDP, and the networks that read it, by name."""

    is_chosen: Callable[[Mapping[str, Any]], bool]
    """By an environment's arguments. A stored run has only those, since its data may be gone."""
    is_shown: Callable[[Mapping[str, Any]], bool]
    """By the boxes of an observation, which are all that Stable-Baselines3 gives a policy."""
    hinted: str
    raw: str | None = None
    """For `hints=False`."""
    scaled: str | None = None
    """For `scaled=True`, under which only the hints can be read."""

    def network(self, has_hints: bool, is_scaled: bool) -> str | None:
        """None where none of the family's networks can read the observation."""
        if is_scaled:
            return self.scaled if has_hints else None
        return self.hinted if has_hints else self.raw or self.hinted


class Agents(NamedTuple):
    config: str = ""
    """The built-in config that trained the shipped policy, if any, and the name of its weights."""
    views: tuple[View, ...] = ()
    """The first that fits is taken."""
    baselines: str | None = None
    """A module with the functions `scripted(arguments)` and `search(arguments)`. Each gives an
    actor that reads only the observation of an environment with those arguments."""
    network: Callable[..., Any] | None = None
    """With `scripted`: what a user has registered."""
    scripted: Callable[..., Any] | None = None
    by_reward: bool = False
    """Whether `config` trains by reward alone, so that `policy` is `self-imitation` too."""


def _any_of(*names: str) -> Callable[[Mapping[str, Any]], bool]:
    return lambda given: any(given.get(name) not in (None, False) for name in names)


def _all_of(*keys: str) -> Callable[[Mapping[str, Any]], bool]:
    return lambda boxes: all(key in boxes for key in keys)


def _shows_paths(boxes: Mapping[str, Any]) -> bool:
    """Only the hints about terms have a row for each premise."""
    if "premises" not in boxes:
        return False
    is_about_terms = "hints" in boxes and boxes["hints"].shape[0] == boxes["premises"].shape[0]
    return "status" in boxes or not is_about_terms


_ALWAYS = _all_of()
_RULE_VIEWS = (
    View(_any_of("cursor"), _all_of("roles"), "rule-reader", "rule-reader", "cursor-pointer"),
    View(_ALWAYS, _all_of("actions", "status"), "span-pointer", "raw-span-pointer"),
)
_MERGING_VIEWS = (
    View(
        _any_of("folded"),
        lambda boxes: "kept" in boxes and "edges" not in boxes,
        "merge-reader",
        "merge-reader",
        "merge-pointer",
    ),
    View(_ALWAYS, _all_of("edges", "weights"), "merge-pointer", "raw-merge-pointer"),
)
_EDGE_VIEWS = (
    View(_any_of("folded"), _all_of("edges", "kept"), "edge-reader", "edge-reader", "edge-pointer"),
    View(_ALWAYS, _all_of("edges", "status"), "edge-pointer"),
)
_PREMISE_VIEWS = (
    View(
        lambda given: given.get("task") == "endless-trees",
        _all_of("premises", "conditions"),
        "tree-reader",
        "tree-reader",
        "path-pointer",
    ),
    View(
        lambda given: bool(given.get("path_hints")) or given.get("looks") is not None,
        _shows_paths,
        "premise-reader",
        "premise-reader",
        "path-pointer",
    ),
    View(_ALWAYS, _all_of("premises"), "messages", "messages"),
)
_THEOREM_VIEW = View(_ALWAYS, _all_of("conjecture"), "theorem-ranker", "raw-theorem-ranker")


def _agents(config: str, views: tuple[View, ...], baselines: str) -> Agents:
    return Agents(config, views, f"{_BASELINES}.{baselines}")


def _open(config: str, key: str, network: str, baselines: str) -> Agents:
    view = View(_ALWAYS, _all_of(key), network, scaled=network)
    return Agents(config, (view,), f"{_BASELINES}.{baselines}", by_reward=True)


CATALOGUE = {
    "GGRRuleSearch-v0": _agents("rule-search", _RULE_VIEWS, "rule_writing"),
    "GGRGrammarInduction-v0": _agents("grammar-induction", _RULE_VIEWS, "rule_writing"),
    "GGRQuotient-v0": _agents("quotient", _MERGING_VIEWS, "quotient"),
    "GGRTransducerEdges-v0": _agents("transducer-edges", _EDGE_VIEWS, "transducer_edges"),
    "GGRPremiseSelection-v0": _agents("premise-selection", _PREMISE_VIEWS, "premise_selection"),
    "GGRTheoremPremises-v0": _agents("theorem-premises", (_THEOREM_VIEW,), "theorem_premises"),
    "GGRGrammarInduction-Open-v0": _open(
        "grammar-induction-open", "grammar", "grammar-ranker", "open_grammars"
    ),
    "GGRQuotient-Open-v0": _open("quotient-open", "strings", "dfa-ranker", "open_dfas"),
    "GGRCascade-Open-v0": _open("cascade-open", "proposals", "cascade-ranker", "open_cascades"),
}
"""By family."""
_LEGACY_CONFIGS = {
    "GGRRuleSearch-v0": "rule-search-spans",
    "GGRQuotient-v0": "quotient-command",
    "GGRPremiseSelection-v0": "prove-command",
}


def agents_of(env_id: str) -> Agents:
    """For any id. A level has its family's agents, and a config of its own."""
    record = environment(env_id)
    if record.family not in CATALOGUE:
        return Agents(**record.agents)
    agents = CATALOGUE[record.family]
    if record.level == "Legacy":
        return agents._replace(config=_LEGACY_CONFIGS.get(record.family, ""))
    if record.id == record.family:
        return agents
    return agents._replace(config=f"{agents.config}-{record.level.lower()}")


def shipped_name(agent: str, env_id: str) -> str:
    """The config that trained `policy` or `self-imitation` on an id, which names its weights."""
    agents = agents_of(env_id)
    if agent == "self-imitation" and not agents.by_reward:
        return f"{agents.config}-reward"
    return agents.config

"""The agents of each environment, by name, so that nothing is imported before it is needed."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ggr_gym.envs.registry import environment

_BASELINES = "ggr_agents.baselines"
_SOLVERS = "ggr_agents.solvers"
TEXT_AGENTS = f"{_BASELINES}.text:text_agent"


class Readers(NamedTuple):
    """The networks that read one view of an MDP, by name."""

    hinted: str
    raw: str | None = None
    """For `hints=False`."""
    scaled: str | None = None
    """For `scaled=True`, under which only the hints can be read."""
    guide: str | None = None
    """For `solver-imitation`."""

    def network(self, has_hints: bool, is_scaled: bool) -> str | None:
        """None where none of the family's networks can read the observation."""
        if is_scaled:
            return self.scaled if has_hints else None
        return self.hinted if has_hints else self.raw or self.hinted


class Agents(NamedTuple):
    config: str = ""
    """The built-in config that trained the shipped policy, if any, and the name of its weights."""
    baselines: str | None = None
    """A module with the functions `scripted(arguments)` and `search(arguments)`. Each gives an
    actor that reads only the observation of an environment with those arguments."""
    network: Callable[..., Any] | None = None
    """With `scripted`: what a user has registered."""
    scripted: Callable[..., Any] | None = None
    by_reward: bool = False
    """Whether `config` trains by reward alone, so that `policy` is `self-imitation` too."""
    solver: str | None = None
    """The class of its compiled solver, as `module:name`. `search` runs it with no network."""


READERS = {
    "cursor": Readers("rule-reader", "rule-reader", "cursor-pointer"),
    "spans": Readers("span-pointer", "raw-span-pointer"),
    "merges": Readers("merge-reader", "merge-reader", "merge-pointer"),
    "original-merges": Readers("merge-pointer", "raw-merge-pointer"),
    "edges": Readers("edge-reader", "edge-reader", "edge-pointer"),
    "original-edges": Readers("edge-pointer"),
    "trees": Readers("tree-reader", "tree-reader", "path-pointer"),
    "paths": Readers("premise-reader", "premise-reader", "path-pointer"),
    "terms": Readers("messages", "messages"),
    "theorems": Readers("theorem-ranker", "raw-theorem-ranker"),
    "revisions": Readers("grammar-ranker", scaled="grammar-ranker", guide="grammar-guide"),
    "frontier": Readers("dfa-ranker", scaled="dfa-ranker"),
    "replacements": Readers("cascade-ranker", scaled="cascade-ranker", guide="cascade-guide"),
}
"""By the view that an id's record states."""


def _agents(config: str, baselines: str) -> Agents:
    return Agents(config, f"{_BASELINES}.{baselines}")


def _open(config: str, baselines: str, solver: str) -> Agents:
    return _agents(config, baselines)._replace(by_reward=True, solver=f"{_SOLVERS}.{solver}")


CATALOGUE = {
    "GGRRuleSearch-v0": _agents("rule-search", "rule_writing"),
    "GGRGrammarInduction-v0": _agents("grammar-induction", "rule_writing"),
    "GGRQuotient-v0": _agents("quotient", "quotient"),
    "GGRTransducerEdges-v0": _agents("transducer-edges", "transducer_edges"),
    "GGRPremiseSelection-v0": _agents("premise-selection", "premise_selection"),
    "GGRTheoremPremises-v0": _agents("theorem-premises", "theorem_premises"),
    "GGRGrammarInduction-Open-v0": _open(
        "grammar-induction-open", "open_grammars", "grammars.solver:GrammarSolver"
    ),
    "GGRQuotient-Open-v0": _open("quotient-open", "open_dfas", "dfas.solver:DFASolver"),
    "GGRCascade-Open-v0": _open("cascade-open", "open_cascades", "cascades.solver:CascadeSolver"),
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


def readers_of(env_id: str, arguments: Mapping[str, Any] | None = None) -> Readers | None:
    """None for a user's own environment. It needs no data, since a stored run's may be gone."""
    record = environment(env_id)
    if record.view is None:
        return None
    return READERS[record.view(record.with_defaults(arguments))]


def shipped_name(agent: str, env_id: str) -> str:
    """The config that trained `policy` or `self-imitation` on an id, which names its weights."""
    agents = agents_of(env_id)
    if agent == "self-imitation" and not agents.by_reward:
        return f"{agents.config}-reward"
    return agents.config

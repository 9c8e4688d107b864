"""The agents of each environment, by name, so that nothing is imported before it is needed."""

from typing import NamedTuple


class Agents(NamedTuple):
    config: str
    """The built-in config that trained the shipped policy, and the name of its weights."""
    network: str
    search: str
    """The classical method, `(dynamics, problems, queries)`. It plays the problems in a batch and
    returns their total rewards. Before that it may try `queries` episodes on each."""
    raw_network: str | None = None
    """The network for `hints=False`, if there is one."""


CATALOGUE = {
    "GGRRuleSearch-v0": Agents(
        "rule-search",
        "ggr_agents.networks.pointer:RulePointer",
        "ggr_agents.discovery.enumeration:play_best",
        raw_network="ggr_agents.networks.pointer:RawRulePointer",
    ),
    "GGRGrammarInduction-v0": Agents(
        "grammar-induction",
        "ggr_agents.networks.pointer:RulePointer",
        "ggr_agents.discovery.greedy:play_grammars",
        raw_network="ggr_agents.networks.pointer:RawRulePointer",
    ),
    "GGRQuotient-v0": Agents(
        "quotient",
        "ggr_agents.networks.pointer:MergePointer",
        "ggr_agents.merging.baselines:play_classical",
        raw_network="ggr_agents.networks.pointer:RawMergePointer",
    ),
    "GGRTransducerEdges-v0": Agents(
        "transducer-edges",
        "ggr_agents.networks.pointer:EdgePointer",
        "ggr_agents.merging.gradient:play_fitted",
    ),
    "GGRPremiseSelection-v0": Agents(
        "premise-selection",
        "ggr_agents.networks.messages:Messages",
        "ggr_agents.proving.selectors:play_proofs",
        raw_network="ggr_agents.networks.messages:Messages",
    ),
}

"""The agents of each environment, by name, so that nothing is imported before it is needed."""

from typing import NamedTuple

from ggr_gym.envs.registry import rung_of


class Agents(NamedTuple):
    config: str
    """The built-in config that trained the shipped policy, and the name of its weights."""
    network: str
    search: str
    """The classical method, `(dynamics, problems, queries)`. It plays the problems in a batch and
    returns their total rewards. Before that it may try `queries` episodes on each."""
    raw_network: str | None = None
    """The network for `hints=False`, if there is one."""
    pointer: str | None = None
    """The network for an Easy rung, which reads the hints."""
    reader: str | None = None
    """The network for the other rungs, which reads the raw problem."""
    baselines: str | None = None
    """A module with the functions `scripted(arguments)` and `search(arguments)`. Each gives an
    actor that reads only the observation of an environment with those arguments."""
    tree_reader: str | None = None
    """The network for problems whose proofs are trees."""


CATALOGUE = {
    "GGRRuleSearch-v0": Agents(
        "rule-search",
        "ggr_agents.networks.pointer:RulePointer",
        "ggr_agents.baselines.enumeration:play_best",
        raw_network="ggr_agents.networks.pointer:RawRulePointer",
        pointer="ggr_agents.networks.pointer:CursorPointer",
        reader="ggr_agents.networks.rule_reader:RuleReader",
        baselines="ggr_agents.baselines.rules",
    ),
    "GGRGrammarInduction-v0": Agents(
        "grammar-induction",
        "ggr_agents.networks.pointer:RulePointer",
        "ggr_agents.baselines.greedy:play_grammars",
        raw_network="ggr_agents.networks.pointer:RawRulePointer",
        pointer="ggr_agents.networks.pointer:CursorPointer",
        reader="ggr_agents.networks.rule_reader:RuleReader",
        baselines="ggr_agents.baselines.rules",
    ),
    "GGRQuotient-v0": Agents(
        "quotient",
        "ggr_agents.networks.pointer:MergePointer",
        "ggr_agents.baselines.merging:play_classical",
        raw_network="ggr_agents.networks.pointer:RawMergePointer",
        pointer="ggr_agents.networks.pointer:MergePointer",
        reader="ggr_agents.networks.machine_reader:MergeReader",
        baselines="ggr_agents.baselines.quotient",
    ),
    "GGRTransducerEdges-v0": Agents(
        "transducer-edges",
        "ggr_agents.networks.pointer:EdgePointer",
        "ggr_agents.baselines.gradient:play_fitted",
        pointer="ggr_agents.networks.pointer:EdgePointer",
        reader="ggr_agents.networks.machine_reader:EdgeReader",
        baselines="ggr_agents.baselines.edges",
    ),
    "GGRPremiseSelection-v0": Agents(
        "premise-selection",
        "ggr_agents.networks.messages:Messages",
        "ggr_agents.baselines.selectors:play_proofs",
        raw_network="ggr_agents.networks.messages:Messages",
        pointer="ggr_agents.networks.pointer:PathPointer",
        reader="ggr_agents.networks.premise_reader:PremiseReader",
        baselines="ggr_agents.baselines.premises",
        tree_reader="ggr_agents.networks.tree_reader:TreeReader",
    ),
    "GGRTheoremPremises-v0": Agents(
        "theorem-premises",
        "ggr_agents.networks.theorem_ranker:TheoremRanker",
        "ggr_agents.baselines.theorems:play_blend",
        raw_network="ggr_agents.networks.theorem_ranker:RawTheoremRanker",
        baselines="ggr_agents.baselines.theorems",
    ),
}
TEXT_AGENTS = "ggr_agents.baselines.grammar_text:text_agent"


def agents_of(env_id: str) -> Agents:
    """For any id. A rung has its family's agents, and a config of its own."""
    family = rung_of(env_id).family
    agents = CATALOGUE[family]
    if env_id == family:
        return agents
    return agents._replace(config=f"{agents.config}-{env_id.split('-')[1].lower()}")

"""From pairs to a grammar: an agent proposes rules, and the best are put in order."""

from ggr_agents.discovery.loop import Discovery, discover

__all__ = ["Discovery", "discover"]

"""Agents that build machines: by merging states, or by filling in edges."""

from ggr_agents.merging.reduction import Reduction, reduce

__all__ = ["Reduction", "reduce"]

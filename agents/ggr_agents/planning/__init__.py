"""Search over copied rows, for any actor and any MDP whose reward comes from the training data."""

from ggr_agents.planning.search import Search, require_searchable

__all__ = ["Search", "require_searchable"]

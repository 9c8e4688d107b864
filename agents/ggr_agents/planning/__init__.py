"""Beam search over copied rows, for any agent and any MDP whose reward comes from training data."""

from ggr_agents.planning.scoring import Scoring
from ggr_agents.planning.search import Search
from ggr_agents.planning.simulator import BatchSimulator, require_searchable

__all__ = ["BatchSimulator", "Scoring", "Search", "require_searchable"]

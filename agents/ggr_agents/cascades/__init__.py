"""Ordered lists of replacements that turn inputs into outputs, as sound changes do."""

from ggr_agents.cascades.finding import find_cascade

__all__ = ["find_cascade"]

"""Agents for ggr-gym: trained policies, classical baselines, training and the `ggr` command."""

from ggr_agents.actors import load_agent

__all__ = ["load_agent"]

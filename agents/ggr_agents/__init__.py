"""Agents for ggr-gym: trained policies, classical baselines, training and the `ggr` command."""

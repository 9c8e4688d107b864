"""Agents that do not learn, and read only the observation.

Each family's module has `scripted` and `search`, which take the environment's arguments and give
an actor. `scripted` decides at a glance, and `search` weighs whole solutions before each action.
"""

"""Agents for ggr-gym: trained policies, classical baselines, training and the `ggr` command."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from ggr_agents.acting.actors import load_agent

__all__ = ["load_agent"]


def __getattr__(name: str) -> Any:
    """Nothing slow is imported before the command can catch Ctrl-C."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ggr_agents.acting.actors import load_agent

    return load_agent

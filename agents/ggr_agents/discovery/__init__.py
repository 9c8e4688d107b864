"""From pairs to a grammar: an agent proposes rules, and the best are put in order."""

from typing import TYPE_CHECKING, Any

from ggr_agents.discovery.loop import discover
from ggr_agents.discovery.outcome import Discovery

if TYPE_CHECKING:
    from ggr_agents.discovery.learner import RuleLearner

__all__ = ["Discovery", "RuleLearner", "discover"]


def __getattr__(name: str) -> Any:
    """scikit-learn takes a second to import, so that waits until it is needed."""
    if name != "RuleLearner":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    from ggr_agents.discovery.learner import RuleLearner

    return RuleLearner

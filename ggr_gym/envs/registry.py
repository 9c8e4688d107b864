"""The environment ids. An environment's code is imported when it is first made."""

import inspect
import pkgutil
from typing import Any

import gymnasium

from ggr_gym.bulk import without_collection
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.errors import require_choice, require_count

DEFAULT_ENV = "GGRRuleSearch-v0"
ENVIRONMENTS = {
    "GGRRuleSearch-v0": "ggr_gym.envs.rule_search.dynamics:RuleSearch",
    "GGRGrammarInduction-v0": "ggr_gym.envs.grammar_induction.dynamics:GrammarInduction",
    "GGRQuotient-v0": "ggr_gym.envs.quotient.dynamics:Quotient",
    "GGRTransducerEdges-v0": "ggr_gym.envs.transducer_edges.dynamics:TransducerEdges",
    "GGRPremiseSelection-v0": "ggr_gym.envs.premise_selection.dynamics:PremiseSelection",
}


def register_environments() -> None:
    for env_id in ENVIRONMENTS:
        gymnasium.register(
            env_id,
            entry_point="ggr_gym.envs.views:SingleEnv",
            vector_entry_point="ggr_gym.envs.views:BatchEnv",
            kwargs={"env_id": env_id},
        )


@without_collection()
def make_dynamics(env_id: str, size: int, /, **arguments: Any) -> Dynamics:
    """A batch of `size` episodes of an environment, with no Gymnasium view around it."""
    require_choice("environment", env_id, ENVIRONMENTS)
    require_count("the number of environments", size)
    dynamics_class = pkgutil.resolve_name(ENVIRONMENTS[env_id])
    known = list(inspect.signature(dynamics_class).parameters)[1:]
    for name in arguments:
        require_choice(f"argument of {env_id}", name, known)
    dynamics: Dynamics = dynamics_class(size, **arguments)
    return dynamics

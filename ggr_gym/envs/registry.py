"""The environment ids. An environment's code is imported when it is first made."""

import inspect
import pkgutil
from typing import Any

import gymnasium
import numpy as np

from ggr_gym.bulk import without_collection
from ggr_gym.envs.dynamics import Conventions, Dynamics
from ggr_gym.envs.ladder import RUNGS, Rung
from ggr_gym.envs.own_generator import Generated, is_generator
from ggr_gym.errors import InputError, require_choice, require_count

DEFAULT_ENV = "GGRRuleSearch-v0"
ENVIRONMENTS = {
    "GGRRuleSearch-v0": "ggr_gym.envs.rule_search.dynamics:RuleSearch",
    "GGRGrammarInduction-v0": "ggr_gym.envs.grammar_induction.dynamics:GrammarInduction",
    "GGRQuotient-v0": "ggr_gym.envs.quotient.dynamics:Quotient",
    "GGRTransducerEdges-v0": "ggr_gym.envs.transducer_edges.dynamics:TransducerEdges",
    "GGRPremiseSelection-v0": "ggr_gym.envs.premise_selection.dynamics:PremiseSelection",
    "GGRTheoremPremises-v0": "ggr_gym.envs.theorem_premises.dynamics:TheoremPremises",
}
"""Each family's own id, and its `Dynamics`. `RUNGS` has the other ids."""
TEXT_ENV = "GGRGrammarText-v0"
"""It has no `Dynamics`, so it is not among `env_ids`."""


def env_ids() -> list[str]:
    return [*ENVIRONMENTS, *RUNGS]


def rung_of(env_id: str) -> Rung:
    """An id's family, and the arguments that it gives to that family's `Dynamics`."""
    if env_id == TEXT_ENV:
        raise InputError(f"{TEXT_ENV} takes text; play it as examples/language_model.py does")
    require_choice("environment", env_id, env_ids())
    return RUNGS.get(env_id) or Rung(env_id, {})


def register_environments() -> None:
    gymnasium.register(TEXT_ENV, entry_point="ggr_gym.envs.grammar_text.env:GrammarText")
    for env_id in env_ids():
        gymnasium.register(
            env_id,
            entry_point="ggr_gym.envs.views:SingleEnv",
            vector_entry_point="ggr_gym.envs.views:BatchEnv",
            kwargs={"env_id": env_id},
        )


@without_collection()
def make_dynamics(env_id: str, size: int, /, **arguments: Any) -> Dynamics:
    """A batch of `size` episodes of an environment, with no Gymnasium view around it."""
    family, defaults = rung_of(env_id)
    require_count("the number of environments", size)
    dynamics_class = pkgutil.resolve_name(ENVIRONMENTS[family])
    known = [*list(inspect.signature(dynamics_class).parameters)[1:], *Conventions._fields]
    for name in arguments:
        require_choice(f"argument of {env_id}", name, known)
    arguments = {**defaults, **arguments}
    conventions = Conventions(
        **{k: arguments.pop(k) for k in Conventions._fields if k in arguments}
    )
    dynamics: Dynamics
    if is_generator(arguments.get("task")):
        dynamics = Generated(size, dynamics_class, arguments, conventions.scored)
    else:
        dynamics = dynamics_class(size, **arguments)
    dynamics.adopt(_checked(conventions, dynamics.problem_count))
    return dynamics


def _checked(conventions: Conventions, problem_count: int) -> Conventions:
    for name in ("forgiving", "scaled", "scored"):
        if not isinstance(value := getattr(conventions, name), bool | np.bool_):
            raise InputError(f"{name} must be True or False, not {value!r}")
    first, count = conventions.first_problem, conventions.num_problems
    require_count("first_problem", first, 0, problem_count - 1)
    if count is not None:
        require_count("num_problems", count, 1, problem_count - first)
    return conventions._replace(first_problem=int(first), num_problems=count and int(count))

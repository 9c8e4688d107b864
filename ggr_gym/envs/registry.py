"""One record for each id. An environment's code is imported when it is first made."""

import inspect
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from importlib import import_module
from itertools import starmap
from typing import Any

import gymnasium
import numpy as np

from ggr_gym.bulk import without_collection
from ggr_gym.envs.dynamics import Conventions, Dynamics
from ggr_gym.envs.ladder import NOT_SEARCHABLE, RUNGS, Rung
from ggr_gym.envs.sources.own import Generated, OwnGenerator, is_generator
from ggr_gym.errors import InputError, require_choice, require_count

DEFAULT_ENV = "GGRRuleSearch-v0"
TEXT_ENV = "GGRGrammarText-v0"
TEXT_ENVS = {
    f"GGR{name}-v0": f"ggr_gym.envs.text.env:{name}"
    for name in ("GrammarText", "CascadeText", "PremiseText")
}
"""They have no `Dynamics`, so they are not among `env_ids`."""


@dataclass(frozen=True)
class Environment:
    """What an id stands for. A part may be named as `module:name`, and is then imported on use."""

    id: str
    family: str
    """The id whose page, networks and baselines it shares."""
    dynamics: str | Callable[..., Dynamics]
    """Makes the MDP, from the number of rows and the arguments."""
    arguments: Mapping[str, Any] = field(default_factory=dict)
    """Those that the id sets. `task` names its source of problems."""
    page: str | None = None
    """Without one, the docstring of `dynamics` stands for it."""
    searchable: bool = False
    """Whether a search may try actions, unless the arguments make them reveal something."""
    agents: Mapping[str, Any] = field(default_factory=dict)
    """A user's own network and script. Those of a built-in family are in the agents' catalogue."""

    def resolved(self) -> Callable[..., Dynamics]:
        if isinstance(self.dynamics, str):
            return pkgutil.resolve_name(self.dynamics)  # type: ignore[no-any-return]
        return self.dynamics

    def defaults(self) -> dict[str, Any]:
        """Every argument that the id takes, with the value that it has if it is left out."""
        _, *parameters = inspect.signature(self.resolved()).parameters.values()
        own = {each.name: each.default for each in parameters}
        return {**own, **Conventions._field_defaults, **self.arguments}


def _family(env_id: str, dynamics: str, page: str) -> Environment:
    return Environment(
        env_id,
        family=env_id,
        dynamics=f"ggr_gym.envs.{dynamics}",
        page=f"ggr_gym.envs.reference.{page}",
        searchable=True,
    )


_FAMILIES = [
    _family("GGRRuleSearch-v0", "classic.rule_arguments:RuleSearch", "rules:RULE_SEARCH"),
    _family(
        "GGRGrammarInduction-v0",
        "classic.rule_arguments:GrammarInduction",
        "rules:GRAMMAR_INDUCTION",
    ),
    _family("GGRQuotient-v0", "classic.machine_arguments:Quotient", "machines:QUOTIENT"),
    _family(
        "GGRTransducerEdges-v0",
        "classic.machine_arguments:TransducerEdges",
        "machines:TRANSDUCER_EDGES",
    ),
    _family(
        "GGRPremiseSelection-v0",
        "classic.premise_arguments:PremiseSelection",
        "premises:PREMISE_SELECTION",
    ),
    _family(
        "GGRTheoremPremises-v0",
        "theorems.dynamics:TheoremPremises",
        "premises:THEOREM_PREMISES",
    ),
]
ENVIRONMENTS = {each.id: each.dynamics for each in _FAMILIES}
"""Each family's own id, and its `Dynamics`."""


def _rung(env_id: str, rung: Rung) -> Environment:
    (family,) = (each for each in _FAMILIES if each.id == rung.family)
    searchable = env_id not in NOT_SEARCHABLE
    return replace(family, id=env_id, arguments=rung.arguments, searchable=searchable)


def _open(env_id: str, dynamics: str, page: str) -> Environment:
    """An Open rung is a family of its own, under the ladder's conventions."""
    family = _family(env_id, dynamics, f"open_rungs:{page}")
    return replace(family, arguments={"forgiving": True, "scored": True})


_OPEN = [
    _open("GGRGrammarInduction-Open-v0", "sketches.dynamics:SketchRevising", "GRAMMARS"),
    _open("GGRQuotient-Open-v0", "acceptors.dynamics:AcceptorLearning", "ACCEPTORS"),
    _open("GGRCascade-Open-v0", "cascades.dynamics:CascadeBuilding", "CASCADES"),
]
OPEN_RUNGS = [each.id for each in _OPEN]
_RECORDS = {each.id: each for each in [*_FAMILIES, *starmap(_rung, RUNGS.items()), *_OPEN]}
_BUILT_IN = list(_RECORDS)


def env_ids() -> list[str]:
    """The built-in ids."""
    return list(_BUILT_IN)


def environment(env_id: str) -> Environment:
    """An id's record. As in Gymnasium, `module:id` first imports the module that registers it."""
    if isinstance(env_id, str) and ":" in env_id:
        module, _, env_id = env_id.partition(":")
        _import(module)
    if isinstance(env_id, str) and env_id in TEXT_ENVS:
        raise InputError(f"{env_id} takes text; play it as examples/language_model.py does")
    require_choice("environment", env_id, _RECORDS)
    return _RECORDS[env_id]


def rung_of(env_id: str) -> Rung:
    """An id's family, and the arguments that it gives to that family's `Dynamics`."""
    record = environment(env_id)
    return Rung(record.family, dict(record.arguments))


def register(
    env_id: str,
    dynamics: Callable[..., Dynamics],
    arguments: Mapping[str, Any] | None = None,
    *,
    searchable: bool = False,
    network: Callable[..., Any] | None = None,
    scripted: Callable[..., Any] | None = None,
) -> None:
    """Add an environment of your own, to Gymnasium and to every command.

    Args:
        env_id: Such as `Sorting-v0`. Commands and files name it as `module:Sorting-v0`.
        dynamics: A subclass of `Dynamics`, whose arguments are `size`, `split` and your own.
        arguments: Those that the id sets.
        searchable: Whether a search may try actions. Leave it off if a step or a reward tells
            something that the observation hides.
        network: A torch module's class, for `ggr train`. The default is a plain network.
        scripted: A baseline: a function from a batch of observations and masks to its actions.

    Raises:
        InputError: If the id is malformed or built in, or `dynamics` takes no `split`.
    """
    if not re.fullmatch(r"[\w./-]+", env_id) or env_id in (*_BUILT_IN, *TEXT_ENVS):
        raise InputError(f"{env_id!r} is built in, or is no id; choose one such as Sorting-v0")
    if "split" not in inspect.signature(dynamics).parameters:
        raise InputError(f"{dynamics.__name__} must take split='train', after the number of rows")
    agents = {"network": network, "scripted": scripted}
    record = Environment(env_id, env_id, dynamics, arguments or {}, None, searchable, agents)
    _RECORDS[env_id] = record
    _tell_gymnasium(env_id)


def register_environments() -> None:
    for env_id, entry_point in TEXT_ENVS.items():
        gymnasium.register(env_id, entry_point)
    for env_id in _BUILT_IN:
        _tell_gymnasium(env_id)


@without_collection()
def make_dynamics(env_id: str, size: int, /, **arguments: Any) -> Dynamics:
    """A batch of `size` episodes of an environment, with no Gymnasium view around it."""
    record = environment(env_id)
    require_count("the number of environments", size)
    make = record.resolved()
    usual = record.defaults()
    for name in arguments:
        require_choice(f"argument of {env_id}", name, usual)
    own = {**record.arguments, **arguments}
    conventions = Conventions(**{k: own.pop(k) for k in Conventions._fields if k in own})
    if isinstance(record.dynamics, str) and is_generator(own.get("task")):
        dynamics: Dynamics = Generated(size, OwnGenerator(size, make, own, conventions.scored))
    else:
        dynamics = make(size, **own)
    dynamics.adopt(_checked(conventions, dynamics.problem_count))
    for name, reason in dynamics.ignored.items():
        if name in arguments and not np.array_equal(arguments[name], usual[name]):
            warnings.warn(f"{name} has no effect on {env_id} {reason}; leave it out", stacklevel=1)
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


def _tell_gymnasium(env_id: str) -> None:
    gymnasium.register(
        env_id,
        entry_point="ggr_gym.envs.views:SingleEnv",
        vector_entry_point="ggr_gym.envs.views:BatchEnv",
        kwargs={"env_id": env_id},
    )


def _import(module: str) -> None:
    if module not in sys.modules and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        import_module(module)
    except (ImportError, TypeError, ValueError) as error:
        raise InputError(
            f"cannot import {module} ({error}); write module:id, for a module in this folder"
        ) from None

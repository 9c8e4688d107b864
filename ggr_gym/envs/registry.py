"""One record for each id. An environment's code is imported when it is first made."""

import inspect
import os
import pkgutil
import re
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import gymnasium
import numpy as np

from ggr_gym.compilation.bulk import without_collection
from ggr_gym.envs.core.dynamics import Conventions, Dynamics
from ggr_gym.envs.core.sources.own import Generated, OwnGenerator, is_generator
from ggr_gym.envs.levels import LEVELS
from ggr_gym.errors import InputError, require_choice, require_count, require_flag

DEFAULT_ENV = "GGRRuleSearch-v0"
TEXT_ENV = "GGRGrammarText-v0"
TEXT_ENVS = {
    TEXT_ENV: "A language model writes the grammar of some pairs.",
    "GGRCascadeText-v0": "A language model writes replacements that fit some pairs.",
    "GGRPremiseText-v0": "A language model picks the premises of a proof.",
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
    level: str = "default"
    """Or `Easy`, `Medium`, `Hard` or `Open`."""
    about: str = ""
    page: str | None = None
    """Without one, the docstring of `dynamics` stands for it."""
    searchable: bool = False
    """Whether a search may try actions, unless the arguments make them reveal something."""
    agents: Mapping[str, Any] = field(default_factory=dict)
    """A user's own network and heuristic. A built-in family's are in the agents' catalogue."""

    def resolved(self) -> Callable[..., Dynamics]:
        if isinstance(self.dynamics, str):
            return pkgutil.resolve_name(self.dynamics)  # type: ignore[no-any-return]
        return self.dynamics

    def with_defaults(self, given: Mapping[str, Any] | None) -> dict[str, Any]:
        return {**self.defaults(), **(given or {})}

    def defaults(self) -> dict[str, Any]:
        """Every argument that the id takes, with the value that it has if it is left out."""
        _, *parameters = inspect.signature(self.resolved()).parameters.values()
        own = {each.name: each.default for each in parameters}
        return {**own, **Conventions._field_defaults, **self.arguments}


_may_be_idle = ContextVar[Collection[str] | None]("arguments_that_may_be_idle", default=None)
"""While it is set, any other argument that has no effect is an error, and not a warning."""
_CONVENTIONS = {"forgiving": True, "scored": True}


def _family(env_id: str, dynamics: str, page: str, about: str, **fields: Any) -> Environment:
    fields.update(dynamics=f"ggr_gym.envs.{dynamics}", page=f"ggr_gym.envs.{page}")
    return Environment(env_id, env_id, about=about, searchable=True, **fields)


def _with_levels(name: str, dynamics: str, page: str, about: str) -> list[Environment]:
    """The default id, which is set up for stock agents, and then the three levels."""
    arguments = {**_CONVENTIONS, "scaled": True}
    default = _family(f"GGR{name}-v0", f"{dynamics}:{name}", page, about, arguments=arguments)
    levels = [
        replace(
            default,
            id=f"GGR{name}-{level}-v0",
            arguments={**_CONVENTIONS, **row.arguments},
            level=level,
            about=row.about,
            searchable=row.searchable,
        )
        for level, row in LEVELS[name].items()
    ]
    return [default, *levels]


def _open(name: str, dynamics: str, page: str, about: str) -> Environment:
    """An Open id is an MDP of its own."""
    fields = {"arguments": _CONVENTIONS, "level": "Open"}
    return _family(f"GGR{name}-Open-v0", dynamics, f"open_grammars.page:{page}", about, **fields)


_BUILT_IN = [
    *_with_levels(
        "RuleSearch",
        "rule_search.env",
        "rule_writing.page:RULE_SEARCH",
        "Build one rule of a grammar, with hints. Start here.",
    ),
    *_with_levels(
        "GrammarInduction",
        "grammar_induction.env",
        "rule_writing.page:GRAMMAR_INDUCTION",
        "Build a whole grammar, rule after rule, with hints.",
    ),
    _open(
        "GrammarInduction",
        "open_grammars.env:SketchRevising",
        "GRAMMARS",
        "Find a whole grammar from 32 long pairs.",
    ),
    *_with_levels(
        "Quotient",
        "quotient.env",
        "machines.page:QUOTIENT",
        "Merge the equivalent states of a machine, with hints.",
    ),
    _open(
        "Quotient",
        "open_dfas.env:AcceptorLearning",
        "ACCEPTORS",
        "Learn a DFA of about 32 states from 607 labelled strings.",
    ),
    *_with_levels(
        "TransducerEdges",
        "transducer_edges.env",
        "machines.page:TRANSDUCER_EDGES",
        "Fill in a machine's edges to fit its traces, with hints.",
    ),
    *_with_levels(
        "PremiseSelection",
        "premise_selection.env",
        "premise_selection.page:PREMISE_SELECTION",
        "Pick the premises that prove an implication, with hints.",
    ),
    _family(
        "GGRTheoremPremises-v0",
        "theorem_premises.env:TheoremPremises",
        "premise_selection.page:THEOREM_PREMISES",
        "Pick first-order premises for the E prover.",
    ),
    _open(
        "Cascade",
        "open_cascades.env:CascadeBuilding",
        "CASCADES",
        "Fit 12 pairs with 14 ordered replacements.",
    ),
]
_RECORDS = {each.id: each for each in _BUILT_IN}


def env_ids(*levels: str) -> list[str]:
    """The built-in ids of these levels, or all of them."""
    return [each.id for each in _BUILT_IN if not levels or each.level in levels]


def environment(env_id: str) -> Environment:
    """An id's record. As in Gymnasium, `module:id` first imports the module that registers it."""
    if isinstance(env_id, str) and ":" in env_id:
        module, _, env_id = env_id.partition(":")
        _import(module)
    if isinstance(env_id, str) and env_id in TEXT_ENVS:
        raise InputError(f"{env_id} takes text; play it as examples/language_model.py does")
    require_choice("environment", env_id, _RECORDS)
    return _RECORDS[env_id]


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
    if not re.fullmatch(r"[\w./-]+", env_id) or env_id in (*env_ids(), *TEXT_ENVS):
        raise InputError(f"{env_id!r} is built in, or is no id; choose one such as Sorting-v0")
    if "split" not in inspect.signature(dynamics).parameters:
        raise InputError(f"{dynamics.__name__} must take split='train', after the number of rows")
    agents = {"network": network, "scripted": scripted}
    given = arguments or {}
    add(Environment(env_id, env_id, dynamics, given, searchable=searchable, agents=agents))


def add(record: Environment) -> None:
    _RECORDS[record.id] = record
    gymnasium.register(
        record.id,
        entry_point="ggr_gym.envs.views:SingleEnv",
        vector_entry_point="ggr_gym.envs.views:BatchEnv",
        kwargs={"env_id": record.id},
    )


def text_entry_point(env_id: str) -> str:
    return f"ggr_gym.envs.text.env:{env_id.removeprefix('GGR').removesuffix('-v0')}"


def register_environments() -> None:
    for env_id in TEXT_ENVS:
        gymnasium.register(env_id, text_entry_point(env_id))
    for record in _BUILT_IN:
        add(record)


@without_collection()
def make_dynamics(env_id: str, size: int, /, **arguments: Any) -> Dynamics:
    """A batch of `size` episodes of an environment, with no Gymnasium view around it.

    Raises:
        InputError: If the id or an argument is unknown, or a value is out of range.
    """
    record = environment(env_id)
    require_count("the number of environments", size)
    make = record.resolved()
    usual = record.defaults()
    for name, value in arguments.items():
        require_choice(f"argument of {env_id}", name, usual)
        if isinstance(usual[name], bool):
            require_flag(name, value)
    implied = {}
    if hasattr(make, "implied_sizes"):
        implied = make.implied_sizes(record.with_defaults(arguments))
    own = {**record.arguments, **implied, **arguments}
    conventions = Conventions(**{k: own.pop(k) for k in Conventions._fields if k in own})
    if isinstance(record.dynamics, str) and is_generator(own.get("task")):
        dynamics: Dynamics = Generated(size, OwnGenerator(size, make, own, conventions.scored))
    else:
        dynamics = make(size, **own)
    dynamics.adopt(_checked(conventions, dynamics.problem_count))
    for name, reason in dynamics.ignored.items():
        if name in arguments and not np.array_equal(arguments[name], usual[name]):
            message = f"{name} has no effect on {env_id} {reason}; leave it out"
            excused = _may_be_idle.get()
            if excused is None:
                warnings.warn(message, stacklevel=1)
            elif name not in excused:
                raise InputError(message)
    return dynamics


@contextmanager
def refusing_idle_arguments(but_for: Collection[str] = ()) -> Iterator[None]:
    """An argument that has no effect is an error, as it is in a config or on the command line."""
    before = _may_be_idle.set(but_for)
    try:
        yield
    finally:
        _may_be_idle.reset(before)


def _checked(conventions: Conventions, problem_count: int) -> Conventions:
    first, count = conventions.first_problem, conventions.num_problems
    require_count("threads", conventions.threads)
    require_count("first_problem", first, 0, problem_count - 1)
    if count is not None:
        require_count("num_problems", count, 1, problem_count - first)
    return conventions._replace(first_problem=int(first), num_problems=count and int(count))


def _import(module: str) -> None:
    if module not in sys.modules and os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        import_module(module)
    except (ImportError, TypeError, ValueError) as error:
        raise InputError(
            f"cannot import {module} ({error}); write module:id, for a module in this folder"
        ) from None

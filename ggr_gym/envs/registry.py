"""Finding, registering and making environments. Their code is imported when they are first made."""

import inspect
import os
import re
import sys
import warnings
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from importlib import import_module
from typing import Any

import gymnasium
import numpy as np

from ggr_gym.compilation.bulk import without_collection
from ggr_gym.envs.core.dynamics import Conventions, Dynamics
from ggr_gym.envs.core.sources.own import Generated, OwnGenerator, is_generator
from ggr_gym.envs.ids import BUILT_IN, TEXT_ENVS, Environment
from ggr_gym.errors import InputError, require_choice, require_count, require_flag

_may_be_idle = ContextVar[Collection[str] | None]("arguments_that_may_be_idle", default=None)
"""While it is set, any other argument that has no effect is an error, and not a warning."""


_RECORDS = {each.id: each for each in BUILT_IN}


def env_ids(*levels: str) -> list[str]:
    """The built-in ids of these levels, or all of them."""
    return [each.id for each in BUILT_IN if not levels or each.level in levels]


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


def register_environments() -> None:
    for env_id, text in TEXT_ENVS.items():
        gymnasium.register(env_id, text.entry_point)
    for record in BUILT_IN:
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
    dynamics.set_conventions(_checked(conventions, dynamics.problem_count))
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

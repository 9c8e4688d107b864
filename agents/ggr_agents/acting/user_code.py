"""A function that a user names on the command line."""

import os
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

from ggr_gym.errors import InputError


def import_function(name: str) -> Callable[..., Any]:
    """`module:function`, from the current folder or the Python path."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    module, _, attribute = name.partition(":")
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(
            f"{module.removesuffix('.py')}:{attribute}"
        )
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(
            f"cannot load {name} ({error}); write module:function, for a module in this folder"
        ) from None
    if not callable(function):
        raise InputError(f"{name} is not a function; write module:function")
    return function

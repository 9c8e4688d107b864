"""The first step from an empty cache, with ggr_gym/compilation/helpers.py and with plain numba."""

import os
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import gymnasium
import numba
from numba.core.compiler import Compiler

_KEPT: list[Any] = []  # numba's type of a function does not keep that function alive


def _plain_helper_type(function: Callable[..., Any], is_inlined: bool) -> Any:
    """With the options that numba's own `register_jitable` would have."""
    options = {"_nrt": False, "error_model": "numpy", "forceinline": is_inlined}
    helper = numba.njit(function, no_cpython_wrapper=True, no_cfunc_wrapper=True, **options)
    _KEPT.append(helper)
    return numba.typeof(helper)


def first_step(env_id: str, compiler: str) -> None:
    if compiler == "plain":
        stand_in: Any = SimpleNamespace(Pipeline=Compiler, helper_type=_plain_helper_type)
        sys.modules["ggr_gym.compilation.helpers"] = stand_in
    env = gymnasium.make(f"ggr_gym:{env_id}")
    env.reset(seed=0)
    env.step(0)


def compare() -> None:
    # These import the project, which `first_step` must not do before it has chosen the compiler.
    from ggr_gym.envs.registry import env_ids
    from reporting import header, row, run_python

    def seconds(env_id: str, compiler: str) -> float:
        with tempfile.TemporaryDirectory() as empty:
            # Compiled code is looked for beside the package too, so this runs a copy of it.
            compiled = shutil.ignore_patterns("__pycache__")
            shutil.copytree(
                Path(__file__).parents[1] / "ggr_gym", Path(empty, "ggr_gym"), ignore=compiled
            )
            os.environ["PYTHONPATH"] = empty
            return run_python("-W", "ignore", Path(__file__), env_id, compiler).seconds

    header("Environment", "First step from an empty cache: seconds", "Plain numba, × that")
    for env_id in env_ids("default"):
        ours = seconds(env_id, "ours")
        row(env_id, f"{ours:.0f}", f"{seconds(env_id, 'plain') / ours:.1f}")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        first_step(*sys.argv[1:])
    else:
        compare()

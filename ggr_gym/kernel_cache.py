"""Numba's cache of machine code, keyed on the source of a whole package.

A kernel holds the code of the functions that it calls, and the constants that it reads. Numba
itself looks only at the kernel's own file, so it would keep running old code after an upgrade.
"""

import hashlib
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from numba.core.caching import FunctionCache

from ggr_gym.errors import notify


class KernelCache(FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        packages = sorted({"ggr_gym", function.__module__.partition(".")[0]})
        own_file = self._cache_file._source_stamp
        self._cache_file._source_stamp = own_file, *map(source_digest, packages)

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is None:
            announce_compiling()
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk only costs another compilation
            super().save_overload(signature, compiled)


@cache
def announce_compiling() -> None:
    notify("ggr-gym is compiling code on its first use, which can take a minute")


@cache
def source_digest(package: str) -> str:
    digest, spec = hashlib.sha256(), find_spec(package) if package != "__main__" else None
    for folder in (spec and spec.submodule_search_locations) or ():
        for file in sorted(Path(folder).rglob("*.py")):
            digest.update(file.read_bytes())
    return digest.hexdigest()

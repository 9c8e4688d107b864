"""Numba's cache of machine code, keyed on all that a kernel is made from.

A kernel holds the code of the functions that it calls, and the constants that it reads. Numba
itself looks only at the kernel's own file, so it would keep running old code after an upgrade.
"""

import hashlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core import caching, config
from numba.core.types.containers import BaseNamedTuple, BaseTuple

from ggr_gym.errors import notify

_COMPILER = [Path(__file__).with_name(name).read_bytes() for name in ("kernels.py", "helpers.py")]
_LIBRARIES = ("builtins", "math", "numba", "numpy")  # numba has its own code for their functions


class _ReadOnlyLocator(caching.InTreeCacheLocator):  # type: ignore[misc]
    """Beside the package, where no folder at all can be written."""

    def ensure_cache_path(self) -> None:
        pass


class _Files(caching.CompileResultCacheImpl):  # type: ignore[misc]
    _locator_classes = (*caching.CompileResultCacheImpl._locator_classes, _ReadOnlyLocator)


class KernelCache(caching.FunctionCache):  # type: ignore[misc]
    _impl_class = _Files

    def load_overload(self, signature: Any, context: Any) -> Any:
        """Numba looks only in the first folder that it could write, and an image has none."""
        # Not sooner, since a kernel may call a function that stands below it.
        stamp = fingerprint(self._py_func)
        writable = self._cache_path
        compiled = None
        for folder in dict.fromkeys([writable, *self._folders()]):
            self._use(folder, stamp)
            compiled = compiled or self._load(signature, context)
        self._use(writable, stamp)
        if compiled is None:
            announce_compiling()
        return compiled

    def _folders(self) -> list[str]:
        locators = [caching.InTreeCacheLocator, caching.UserWideCacheLocator]
        if config.CACHE_DIR:
            locators.append(caching.UserProvidedCacheLocator)
        file = self._py_func.__code__.co_filename
        return [locator(self._py_func, file).get_cache_path() for locator in locators]

    def _use(self, folder: str, stamp: str) -> None:
        self._cache_file = caching.IndexDataCacheFile(folder, self._impl.filename_base, stamp)

    def _load(self, signature: Any, context: Any) -> Any:
        try:
            compiled = super().load_overload(signature, context)
        except Exception:  # unpickling a damaged file can raise anything
            compiled = None
            with suppress(OSError):
                self.flush()
        if compiled is not None and compiled.signature.args != tuple(signature):
            compiled = None  # two processes gave one file name to different signatures
        return compiled

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(OSError):  # a full disk only costs another compilation
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """Numba knows a named tuple by its class, and would miss a new order of its fields."""
        return super()._index_key(signature, codegen), tuple(_field_names(signature))


@cache
def announce_compiling() -> None:
    notify("ggr-gym is compiling code on its first use; `ggr compile` does all of that at once")


def fingerprint(function: Callable[..., Any]) -> str:
    """A digest of a function's code, and of every function and constant that it can reach."""
    parts = _COMPILER, np.__version__, list(_parts(function, (), set()))
    return hashlib.sha256(repr(parts).encode()).hexdigest()


def _parts(value: Any, names: tuple[str, ...], seen: set[Any]) -> Iterator[object]:
    """What compiling takes from a value, in code that uses these names."""
    value = getattr(value, "py_func", value)
    if isinstance(value, ModuleType):
        yield value.__name__
        if not _is_of_library(value.__name__) and (value, names) not in seen:
            seen.add((value, names))
            yield from _named_parts(vars(value), names, seen)
    elif isinstance(value, FunctionType) and not _is_of_library(value.__module__):
        yield value.__module__, value.__qualname__
        if value not in seen:
            seen.add(value)
            yield from _function_parts(value, seen)
    elif isinstance(value, np.ndarray):
        yield value.dtype, value.shape, value.tobytes()
    elif isinstance(value, tuple | list):
        yield len(value), getattr(value, "_fields", None)
        for item in value:
            yield from _parts(item, names, seen)
    elif callable(value):
        details = getattr(value, "_fields", None), getattr(value, "__members__", None)
        yield getattr(value, "__name__", type(value)), details
    else:
        yield value


def _function_parts(function: FunctionType, seen: set[Any]) -> Iterator[object]:
    codes = [function.__code__]
    for code in codes:
        codes += [each for each in code.co_consts if isinstance(each, CodeType)]
        constants = [each for each in code.co_consts if not isinstance(each, CodeType)]
        yield code.co_code, code.co_names, code.co_varnames, constants
    names = tuple(name for code in codes for name in code.co_names)
    enclosed = [cell.cell_contents for cell in function.__closure__ or ()]
    yield from _parts([function.__defaults__, enclosed], names, seen)
    yield from _named_parts(function.__globals__, names, seen)


def _named_parts(scope: dict[str, Any], names: tuple[str, ...], seen: set[Any]) -> Iterator[object]:
    for name in names:
        if name in scope:
            yield from _parts(scope[name], names, seen)


def _is_of_library(module: str | None) -> bool:
    return (module or "").partition(".")[0] in _LIBRARIES


def _field_names(kinds: Any) -> Iterator[tuple[str, ...]]:
    for kind in kinds:
        if isinstance(kind, BaseNamedTuple):
            yield kind.instance_class._fields
        if isinstance(kind, BaseTuple):
            yield from _field_names(kind)

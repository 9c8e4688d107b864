"""How hot loops are compiled.

Compiled code allocates nothing: callers pass in every array. That lets numba drop reference
counting, which otherwise costs more than the loops themselves.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import cached_property
from typing import Any, TypeVar, cast

import numba
from numba.core.registry import CPUDispatcher
from numba.core.typing.templates import infer_global

from ggr_gym.arrays import Array
from ggr_gym.compilation.bulk import without_collection
from ggr_gym.compilation.cache import KernelCache
from ggr_gym.compilation.helpers import Pipeline, helper_type

_Function = TypeVar("_Function", bound=Callable[..., Any])
_OPTIONS = {
    "nopython": True,
    "nogil": True,  # so that threads can step the rows of one batch
    "_nrt": False,
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


class Kernel(CPUDispatcher):  # type: ignore[misc]
    """Numba's compiled function, made quicker to compile."""

    def compile(self, signature: Any) -> Any:
        with without_collection():
            return super().compile(signature)

    @cached_property
    def _numba_type_(self) -> Any:
        """What it is to another kernel."""
        return helper_type(self.py_func, is_inlined=False)

    def __reduce__(self) -> str:
        """It is pickled by its name, as a plain function is."""
        return str(self.py_func.__qualname__)


class Bound:
    """A kernel with all its arguments, whose types are then worked out only once."""

    def __init__(self, function: Callable[..., Any], *arguments: Any) -> None:
        self._kernel: Any = function
        self._arguments = arguments
        self._code: Callable[..., Any] | None = None

    def __call__(self) -> Any:
        if self._code is None:
            self._code = self._kernel.compile(tuple(map(numba.typeof, self._arguments)))
        return self._code(*self._arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return Bound, (self._kernel, *self._arguments)


def kernel(function: _Function) -> _Function:
    """Compile a function that Python calls, and keep the machine code on disk."""
    compiled = Kernel(function, targetoptions=dict(_OPTIONS), pipeline_class=Pipeline)
    with suppress(RuntimeError):  # neither the package nor the user's cache folder is writable
        compiled._cache = KernelCache(function)
    return cast(_Function, compiled)


def jitable(function: _Function) -> _Function:
    """Let kernels call a function. Called from Python, it stays plain Python."""
    # Inlined, because passing a tuple of arrays costs more than most of these functions do.
    infer_global(function, helper_type(function, is_inlined=True))
    return function


def accessor(function: _Function) -> _Function:
    """For a function that returns a view of an array, which only inlined code may do here."""
    return cast(_Function, numba.njit(inline="always")(function))


@jitable
def fill(array: Array, value: float) -> None:
    """For a contiguous array of two or more axes, on which numba's own `fill` is 8 times slower."""
    flat = array.flat
    for index in range(array.size):
        flat[index] = value


@jitable
def copy(source: Array, target: Array) -> None:
    """Between contiguous arrays of one size. Numba's own `target[:] = source` may allocate."""
    ours, theirs = source.flat, target.flat
    for index in range(source.size):
        theirs[index] = ours[index]


@jitable
def append(buffer: Array, place: int, string: Array) -> int:
    """Write a string at a place of a buffer. Returns the place after it."""
    for offset, token in enumerate(string):
        buffer[place + offset] = token
    return place + len(string)


@jitable
def bit_count(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@jitable
def are_equal(one: Array, other: Array) -> bool:
    ours, theirs = one.flat, other.flat
    differences = 0
    for index in range(one.size):
        differences |= ours[index] ^ theirs[index]
    return differences == 0

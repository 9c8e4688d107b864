"""Sharing the rows of a batch among threads. Kernels release the GIL, so they run at once."""

import copy
import os
from abc import abstractmethod
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache, partial
from typing import Any, TypeVar

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound
from ggr_gym.envs.core.dynamics import Conventions, Dynamics
from ggr_gym.envs.core.rng import too_few_problems
from ggr_gym.envs.core.sources import EndlessSource

MOST_THREADS = 256
_Result = TypeVar("_Result")


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """One for each process, since a forked child has none of its parent's threads."""
    return ThreadPoolExecutor(MOST_THREADS)


def at_once(calls: Sequence[Callable[[], _Result]]) -> list[_Result]:
    """The first call runs in this thread."""
    if len(calls) == 1:
        return [calls[0]()]
    others = [_pool(os.getpid()).submit(call) for call in calls[1:]]
    try:
        first = calls[0]()
    finally:
        wait(others)  # even after Ctrl-C, no thread may go on writing to the batch
    return [first, *(each.result() for each in others)]


def in_shares(
    work: Callable[..., _Result], scratches: Sequence[Any], *arrays: Array
) -> list[_Result]:
    """Call `work` with each scratch space and its share of the arrays, at once."""
    count = max(1, min(len(scratches), len(arrays[0])))
    calls = []
    for thread in range(count):
        shares = (array[thread::count].copy() for array in arrays)
        calls.append(partial(work, scratches[thread], *shares))
    return at_once(calls)


class ThreadedSource(EndlessSource):
    """Its `make` is a kernel that takes `shared`, scratch space, slots and problems, and returns
    whether it found every problem."""

    make: Callable[..., bool]
    shared: tuple[Any, ...]
    scratches: list[Any]
    """One for each thread."""

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        if not all(in_shares(partial(self.make, *self.shared), self.scratches, slots, problems)):
            raise too_few_problems()


class Threaded(Dynamics):
    """An MDP whose steps cost enough to be shared. Each thread has scratch space of its own.

    A subclass sets `_kernel` and `_shared`. The kernel takes those arguments, and then its scratch
    space, its rows and the actions. It may write only to that space and to those rows.
    """

    _kernel: Callable[..., None]
    _shared: tuple[Any, ...]

    @abstractmethod
    def new_scratch(self) -> Any: ...

    @abstractmethod
    def start_some(self, scratch: Any, rows: Array, slots: Array) -> None:
        """Start these rows on the problems that lie in these slots."""

    def set_conventions(self, conventions: Conventions) -> None:
        super().set_conventions(conventions)
        count = min(conventions.threads, self.size, MOST_THREADS)
        self._actions = np.zeros(self.size, np.int64)
        self._scratches = [self.new_scratch() for _ in range(count)]
        if isinstance(self.source, ThreadedSource):
            self.source.scratches = [copy.deepcopy(self.source.scratches[0]) for _ in range(count)]
        self._steps = []
        for thread, scratch in enumerate(self._scratches):
            rows = np.arange(thread, self.size, count)  # interleaved, as live rows come in runs
            self._steps.append(Bound(self._kernel, *self._shared, scratch, rows, self._actions))

    def start(self, rows: Array, problems: Array) -> None:
        slots = self.source.assign(rows, problems)
        in_shares(self.start_some, self._scratches, rows, slots)

    def step(self, actions: Array) -> None:
        self._actions[:] = actions
        at_once(self._steps)

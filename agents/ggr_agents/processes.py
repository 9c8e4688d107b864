"""Worker processes that leave Ctrl-C to their parent, and that end when it does."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from typing import Any, TypeVar

_Result = TypeVar("_Result")


@contextmanager
def interrupts_ignored() -> Iterator[None]:
    """A process that starts within this block ignores Ctrl-C, even while it imports its code."""
    if threading.current_thread() is not threading.main_thread():  # only that one gets signals
        yield
        return
    before = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, before)


class Workers:
    """A pool of processes. `stop` ends them at once, and so does the parent's death."""

    def __init__(self, count: int | None) -> None:
        context = multiprocessing.get_context("spawn")
        theirs, self._lifeline = context.Pipe(duplex=False)
        self._pool = ProcessPoolExecutor(count, context, _end_when_closed, (theirs,))

    def submit(self, work: Callable[..., _Result], *arguments: Any) -> Future[_Result]:
        with interrupts_ignored():  # the pool starts its processes as work arrives
            return self._pool.submit(work, *arguments)

    def stop(self) -> None:
        self._lifeline.close()
        self._pool.shutdown(cancel_futures=True)


def _end_when_closed(lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # on Windows, that is not inherited

    def watch() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()

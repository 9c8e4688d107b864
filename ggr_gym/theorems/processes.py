"""Running a program that must outlive neither its time nor this process."""

import os
import signal
import subprocess
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from threading import Event

_SECONDS_BETWEEN_LOOKS = 0.05


def run_briefly(
    command: Sequence[str], text: str, seconds: float, stop: Event | None = None
) -> subprocess.CompletedProcess[str] | None:
    """Give a command some text. None if the time ran out, or `stop` was set."""
    deadline = time.monotonic() + seconds
    with tempfile.TemporaryFile("w+", encoding="utf-8", errors="replace") as given:
        given.write(text)
        given.seek(0)
        with _doomed_group() as group:
            process = subprocess.Popen(
                command,
                stdin=given,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
                process_group=group,
            )
            with process:
                try:
                    return _outcome(process, deadline, stop or Event())
                finally:
                    os.killpg(group, signal.SIGKILL)


def _outcome(
    process: subprocess.Popen[str], deadline: float, stop: Event
) -> subprocess.CompletedProcess[str] | None:
    while (left := deadline - time.monotonic()) > 0 and not stop.is_set():
        try:
            output, errors = process.communicate(timeout=min(left, _SECONDS_BETWEEN_LOOKS))
        except subprocess.TimeoutExpired:
            continue
        return subprocess.CompletedProcess(process.args, process.returncode, output, errors)
    return None


@contextmanager
def _doomed_group() -> Iterator[int]:
    """A process group that is killed when this process ends, even by SIGKILL.

    Its leader waits for the end of a pipe from this process, which any death closes.
    """
    guard = ["/bin/sh", "-c", "read line; kill -KILL 0"]
    with subprocess.Popen(guard, stdin=subprocess.PIPE, process_group=0) as leader:
        yield leader.pid

"""What the benchmark scripts share: running a command, scoring, and printing Markdown tables."""

import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

if TYPE_CHECKING:  # beside.py imports this file with other checkouts, whose modules differ
    from ggr_gym.envs.core.dynamics import Actor, Dynamics

PROBLEMS = 300


class Finished(NamedTuple):
    output: str
    seconds: float
    megabytes: float

    @property
    def json(self) -> Any:
        return json.loads(self.output)


def run_python(*arguments: object) -> Finished:
    """Run a fresh interpreter, and measure its wall time and peak memory.

    Linux starts the peak at this process's own size, so it is an upper bound.
    """
    started = time.perf_counter()
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    return Finished(output, time.perf_counter() - started, usage.ru_maxrss / 1024)


def run_ggr(*arguments: object) -> Finished:
    return run_python("-m", "ggr_agents", *arguments)


def score(dynamics: "Dynamics", actor: "Actor", seed: int) -> float:
    """On this seed's own test problems, in a batch of `PROBLEMS` rows."""
    dynamics.play(seed * PROBLEMS + np.arange(PROBLEMS), actor)
    return float(dynamics.metrics["score"].mean())


def header(*cells: object) -> None:
    print()
    row(*cells)
    print("|---" * len(cells) + "|")


def row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def percent(shares: Iterable[float]) -> str:
    return spread([100 * share for share in shares])


def spread(values: Sequence[float], digits: int = 1) -> str:
    """The mean, and the standard deviation where there are several values."""
    deviation = f" ± {statistics.stdev(values):.{digits}f}" if len(values) > 1 else ""
    return f"{statistics.fmean(values):.{digits}f}{deviation}"

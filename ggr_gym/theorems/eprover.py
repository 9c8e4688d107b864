"""The E prover by Stephan Schulz, as a subprocess with limits."""

import math
import re
import shutil
import subprocess
from collections.abc import Sequence
from typing import NamedTuple

from ggr_gym.errors import GGRError
from ggr_gym.theorems.library import Statement

MEGABYTES = 2048
MISSING = "the E prover is not installed; get it with `apt install eprover`, or from eprover.org"
_STATUS = re.compile(r"SZS status (\w+)")
_PREMISE = re.compile(r"file\('[^']*', p(\d+)\)")
_PROVED = ("Theorem", "Unsatisfiable", "ContradictoryAxioms")


class ProverError(GGRError):
    """The prover is missing, or it failed. That says nothing about the conjecture."""


class Attempt(NamedTuple):
    proved: bool | None
    """False if these premises do not entail the conjecture, and None if that is not known."""
    used: tuple[int, ...] = ()
    """The numbers of the premises in the proof."""


def is_installed() -> bool:
    return shutil.which("eprover") is not None


def attempt(
    conjecture: Statement, premises: Sequence[Statement], seconds: float, selects: bool = False
) -> Attempt:
    """With `selects`, E may itself leave premises out.

    E is killed when the time is up. It also has a limit of its own, in case this process dies.
    """
    if not is_installed():
        raise ProverError(MISSING)
    lines = [f"fof(p{number}, axiom, {each.formula})." for number, each in enumerate(premises)]
    problem = "\n".join([*lines, f"fof(goal, conjecture, {conjecture.formula})."])
    limits = f"--cpu-limit={math.ceil(seconds) + 1}", f"--memory-limit={MEGABYTES}"
    # Without --free-numbers, a numeral is an integer and no longer fits an untyped formula.
    options = "--auto" if selects else "--satauto", "--free-numbers"
    command = ["eprover", *options, *limits, "--tstp-format", "--silent", "--proof-object"]
    try:
        done = subprocess.run(
            command,
            input=problem,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=seconds,
        )
    except subprocess.TimeoutExpired:
        return Attempt(None)
    status = "".join(_STATUS.findall(done.stdout)[:1])
    if status in _PROVED:
        return Attempt(True, tuple(sorted(set(map(int, _PREMISE.findall(done.stdout))))))
    if status in ("CounterSatisfiable", "Satisfiable"):
        return Attempt(None if selects else False)
    if status in ("ResourceOut", "GaveUp"):
        return Attempt(None)
    said = done.stderr.strip() or f"it ended with status {done.returncode}"
    raise ProverError(f"the E prover failed on {conjecture.name}: {said[:300]}")

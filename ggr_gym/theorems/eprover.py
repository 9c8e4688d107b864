"""The E prover by Stephan Schulz, as a subprocess with limits."""

import math
import os
import re
import shutil
from collections.abc import Sequence
from functools import cache
from threading import Event
from typing import NamedTuple

from ggr_gym.errors import GGRError
from ggr_gym.theorems.checks import fault_in, in_plain_logic
from ggr_gym.theorems.library import Statement
from ggr_gym.theorems.processes import run_briefly

MEGABYTES = 2048
MISSING = "the E prover is not installed; get it with `apt install eprover`, or from eprover.org"
_STATUS = re.compile(r"SZS status (\w+)")
_PREMISE = re.compile(r"file\('[^']*', p(\d+)\)")
_PLACE = re.compile(r"(?:eprover: )?<stdin>:(\d+):\(Column \d+\):\s*")
_PROVED = ("Theorem", "Unsatisfiable", "ContradictoryAxioms")
_DISPROVED = ("CounterSatisfiable", "Satisfiable")
_UNSOUND = "E 3.0"  # 3.0.03 calls `p => p` false
_UNDECIDED = ("ResourceOut", "GaveUp")
_LONGEST_LIMIT = 10**9  # seconds; E keeps its limit in 32 bits
# `--auto` would select among the premises. E 2.6 and E 3 have no common option that turns that off
# and does not fork, so both are given a filter that lets every premise pass.
_EVERY_PREMISE = "--sine=Threshold(1000000000)"


class ProverError(GGRError):
    """The prover is missing, or it failed. That says nothing about the conjecture."""


class Attempt(NamedTuple):
    proved: bool | None
    """False if these premises do not entail the conjecture, and None if that is not known."""
    used: tuple[int, ...] = ()
    """The numbers of the premises in the proof."""


class Report(NamedTuple):
    attempt: Attempt
    status: str
    """E's SZS status, or `Timeout`."""


def is_installed() -> bool:
    return shutil.which("eprover") is not None


def attempt(
    conjecture: Statement, premises: Sequence[Statement], seconds: float, selects: bool = False
) -> Attempt:
    """With `selects`, E may itself leave premises out."""
    return consult(conjecture, premises, seconds, selects).attempt


def consult(
    conjecture: Statement,
    premises: Sequence[Statement],
    seconds: float,
    selects: bool = False,
    stop: Event | None = None,
) -> Report:
    """E is killed when the time is up, when `stop` is set, and when this process ends."""
    if not is_installed():
        raise ProverError(MISSING)
    if not hasattr(os, "killpg"):
        raise ProverError("running E needs POSIX process groups; on Windows, use WSL")
    statements = [*premises, *conjecture.assumed, conjecture]
    if fault := fault_in(statements):
        raise ProverError(fault)
    heads = [f"p{number}, axiom" for number in range(len(premises))]
    for number, each in enumerate(conjecture.assumed):
        heads.append(f"a{number}, {'axiom' if each.is_premise else each.role}")
    heads.append("goal, conjecture")
    formulas, axioms = in_plain_logic(statements)
    heads += [f"d{number}, axiom" for number in range(len(axioms))]
    lines = [f"fof({head}, {body})." for head, body in zip(heads, formulas + axioms, strict=True)]
    done = run_briefly(_command(seconds, selects), "\n".join(lines), seconds, stop)
    if done is None:
        return Report(Attempt(None), "Timeout")
    status = "".join(_STATUS.findall(done.stdout)[:1])
    if status in _PROVED:
        used = sorted(set(map(int, _PREMISE.findall(done.stdout))))
        return Report(Attempt(True, tuple(used)), status)
    if status in _DISPROVED and _version(shutil.which("eprover")).startswith(_UNSOUND):
        return Report(Attempt(None), "NotVerified")
    if status in _DISPROVED:
        return Report(Attempt(None if selects else False), status)
    if status in _UNDECIDED:
        return Report(Attempt(None), status)
    said = done.stderr.strip() or f"it ended with status {done.returncode}"
    said = _located(said, statements)
    raise ProverError(f"the E prover failed on {conjecture.name}: {said[:500]}")


@cache
def _version(program: str) -> str:
    done = run_briefly([program, "--version"], "", seconds=10)
    return done.stdout.strip() if done else ""


def _command(seconds: float, selects: bool) -> list[str]:
    limit = min(math.ceil(seconds) + 1, _LONGEST_LIMIT)
    command = ["eprover", "--auto", f"--cpu-limit={limit}", f"--memory-limit={MEGABYTES}"]
    if not selects:
        command.append(_EVERY_PREMISE)
    # Without --free-numbers, a numeral is an integer and no longer fits an untyped formula.
    return [*command, "--free-numbers", "--tstp-format", "--silent", "--proof-object"]


def _located(complaint: str, by_line: Sequence[Statement]) -> str:
    """E's complaint, about the user's file and formula in place of the text that E was given."""

    def place(found: re.Match[str]) -> str:
        statement = by_line[min(int(found[1]), len(by_line)) - 1]
        return f"{statement.place or 'the library'}, formula {statement.name}: "

    return _PLACE.sub(place, complaint)

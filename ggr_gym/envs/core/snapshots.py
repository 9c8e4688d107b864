"""Saved episodes, and the check that keeps one from being restored anywhere else.

Compiled code trusts the numbers in an episode, and indexes arrays with them. So a snapshot is
sealed with a checksum of its bytes, its problem and that problem's data.
"""

import json
import zlib
from collections.abc import Mapping, Set
from typing import Any, NamedTuple

import numpy as np

from ggr_gym.envs.core.dynamics import Dynamics


class Snapshot(NamedTuple):
    """What `get_state` returns. It can be pickled, and restored any number of times."""

    origin: str
    row: int
    problem: int
    stream: int
    run_left: int
    steps: int
    saved: tuple[bytes, ...]


def origin_of(env_id: str, arguments: Mapping[str, Any], dynamics: Dynamics) -> str:
    """The id and the split, and a checksum of the arguments that do not hold the problems."""
    left_out = "threads", *dynamics.source.digested
    settings = {name: value for name, value in arguments.items() if name not in left_out}
    as_text = json.dumps(settings, sort_keys=True, skipkeys=True, default=_plain)
    return f"{env_id} ({arguments['split']}, arguments {zlib.crc32(as_text.encode()):08x})"


def sealed_row(dynamics: Dynamics, row: int, problem: int, about: object) -> tuple[bytes, ...]:
    """What `save_row` gives, and then the seal. `about` is whatever else must stay the same."""
    saved = dynamics.save_row(row)
    return *saved, _seal(dynamics, problem, about, saved)


def is_intact(dynamics: Dynamics, problem: object, about: object, sealed: object) -> bool:
    """Whether `sealed_row` gave this for the same problem, here or in a like batch."""
    if not (isinstance(problem, int) and 0 <= problem < dynamics.problem_count):
        return False
    if not (isinstance(sealed, tuple) and {*map(type, sealed)} == {bytes}):
        return False
    return bool(sealed[-1] == _seal(dynamics, problem, about, sealed[:-1]))


def restore(dynamics: Dynamics, row: int, problem: int, sealed: tuple[bytes, ...]) -> None:
    """For what `is_intact` has passed."""
    if dynamics.source.assigned[row] != problem:
        dynamics.start(np.array([row]), np.array([problem]))
    dynamics.restore_row(row, sealed[:-1])


def _seal(dynamics: Dynamics, problem: int, about: object, saved: tuple[bytes, ...]) -> bytes:
    heading = problem, dynamics.source.digest(problem), about, [*map(len, saved)]
    return zlib.crc32(b"".join([repr(heading).encode(), *saved])).to_bytes(4)


def _plain(value: object) -> object:
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    if isinstance(value, Set):
        return sorted(value, key=repr)
    if isinstance(value, Mapping):
        return dict(value)
    return repr(value)  # an object that prints its address is like no other

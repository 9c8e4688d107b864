"""Lists of results that whoever keeps a board has vouched for.

Only the lists in the board's own folder are believed. A submission cannot vouch for itself, since
anyone can edit a result, or write such a list beside it.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from ggr_agents.benchmark.results import Result
from ggr_gym.files import read_text, write_whole

CHECKED = "checked.sha256"
"""Results on public data that have been replayed with it."""
VERIFIED = "verified.sha256"
"""Results that a board has replayed for its suite."""
RERUN = "rerun.sha256"
"""Results that `ggr rerun` gave."""


def digest(result: Result, context: str = "") -> str:
    """Of all that a replay checks. It stays the same when a board renames the agent."""
    stated = result.model_dump_json(exclude={"agent", "rerun", "suite", "expert"})
    return hashlib.sha256((stated + context).encode()).hexdigest()


def whole_digest(result: Result) -> str:
    """Any edit of a result changes it."""
    return hashlib.sha256(result.model_dump_json(exclude={"rerun"}).encode()).hexdigest()


def read(folder: Path, name: str) -> set[str]:
    return set(read_text(folder / name).split()) if (folder / name).is_file() else set()


def add(folder: Path, name: str, digests: Iterable[str]) -> None:
    if new := set(digests):
        lines = sorted(new | read(folder, name))
        write_whole(folder / name, "".join(f"{each}\n" for each in lines))

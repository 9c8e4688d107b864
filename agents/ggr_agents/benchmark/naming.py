"""Keeping each submission's results apart from the others', under a name of their own."""

import hashlib
import re
import unicodedata
from collections import defaultdict
from functools import cache
from pathlib import Path
from typing import Any

from ggr_agents.benchmark.results import Line, Result
from ggr_agents.benchmark.suite import read_suite_file
from ggr_gym.errors import notify

_BASELINES = Path("baselines")
_ALIKE = str.maketrans("I1|0_", "lllo-")

_Runs = dict[tuple[str, int], Result]


def is_baseline(line: Line) -> bool:
    """Whether it stands in a committed file of baselines."""
    file = line.submission
    return file.suffix == ".gz" and file.is_file() and _is_committed(file, file.stat().st_mtime_ns)


def by_submission(results: dict[Line, Result], rejected: dict[str, str]) -> list[Result]:
    """One result for each entry, task and seed. A submission that only copies another is none."""
    entries: dict[tuple[object, str, Path, int], _Runs] = defaultdict(dict)
    for line, result in sorted(results.items(), key=lambda item: not is_baseline(item[0])):
        owner = _BASELINES if is_baseline(line) else line.submission
        runs = entries[result.suite, result.agent, owner, result.draw]
        if not _is_same(runs.setdefault((result.task, result.seed), result), result):
            rejected[line.place] = "another result has this task, agent and seed; keep one of them"
    named: dict[object, dict[str, _Runs]] = defaultdict(dict)
    # Of two names that look alike, the one in plain letters is the original.
    for key in sorted(entries, key=lambda key: not key[1].isascii()):
        suite, agent, submission, draw = key
        runs, taken = entries[key], named[suite]
        name = f"{agent}, draw {draw}" if draw else agent
        held = taken.get(name, {})
        if all(job in held and _is_same(held[job], run) for job, run in runs.items()):
            continue
        if any(_look_alike(name, other) for other in taken):
            origin = submission.name.partition(".")[0]
            name += " (not ours)" if _look_alike(origin, _BASELINES.name) else f" ({origin})"
            while name in taken:
                name += "'"
            notify(f"another submission is called {agent}, so that of {submission} is {name}")
        taken[name] = runs
    return [
        run.model_copy(update={"agent": name})
        for taken in named.values()
        for name, runs in taken.items()
        for run in runs.values()
    ]


@cache
def _is_committed(file: Path, changed: int) -> bool:
    """The baselines are known by their content, and are all one submission."""
    committed: Any = read_suite_file("baselines.yaml")
    return hashlib.sha256(file.read_bytes()).hexdigest() in committed.values()


def _look_alike(name: str, other: str) -> bool:
    """Any letter beyond ASCII may pass for any within it."""
    ours, theirs = _skeleton(name), _skeleton(other)
    return len(ours) == len(theirs) and all(
        a == b or a.isascii() != b.isascii() for a, b in zip(ours, theirs, strict=True)
    )


def _skeleton(name: str) -> str:
    parts = unicodedata.normalize("NFKD", name)
    visible = "".join(c for c in parts if unicodedata.category(c)[0] not in "CM")
    return re.sub(r"\s+", " ", visible.strip()).translate(_ALIKE).casefold().replace("i", "l")


def _is_same(one: Result, other: Result) -> bool:
    return (one.rollout, one.search) == (other.rollout, other.search)

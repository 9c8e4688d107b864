"""Checking submitted results, and keeping each submission's apart from the others'."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ggr_agents.benchmark.real_data import MissingDataError
from ggr_agents.benchmark.replays import remembered_replay, replay
from ggr_agents.benchmark.results import Line, Result, carried_over, parse, read_lines
from ggr_agents.benchmark.suite import NUMBERS, Suite, SuiteName
from ggr_agents.benchmark.suite import suite as load_suite
from ggr_gym.errors import InputError, notify
from ggr_gym.files import PathLike

_BASELINES = "baselines.jsonl.gz"


class Verified(NamedTuple):
    accepted: list[Result]
    rejected: dict[str, str]
    """The reason, by place."""


def verify(
    paths: Iterable[PathLike],
    suite: SuiteName | None = None,
    *,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Verified:
    """Replay every result in these files and folders.

    Where two submissions use one name for an agent, the baselines keep it, or else the first.
    The other's results are renamed after their file or folder, so they change no one's standing.
    Results whose public data is missing are passed over, with a note.

    Args:
        paths: Result files, or folders of them.
        suite: 1, 2, 3 or a suite file. Results of other suites are then passed over. By default,
            each result is checked against the built-in suite that it names.
        on_progress: Is told how many results are done, and of how many.

    Returns:
        The accepted results, and the reason for each rejected line or file.

    Raises:
        InputError: If a path does not exist, or the paths hold no result.

    Example:
        ```python
        accepted, rejected = verify(["runs/benchmark"])
        ```
    """
    return Submitted(paths).verify(suite, on_progress)


class Submitted:
    """The results in some files and folders. They are read once, since a path may be a pipe."""

    def __init__(self, paths: Iterable[PathLike]) -> None:
        self._paths = list(paths)
        self._parsed: dict[Line, Result] = {}
        self._unreadable: dict[str, str] = {}
        for line in read_lines(self._paths, self._unreadable.__setitem__):
            try:
                self._parsed[line] = parse(line.text)
            except InputError as error:
                self._unreadable[line.place] = str(error)

    def earliest_suite(self) -> int | None:
        """The first built-in suite that there is a result of."""
        found = {result.suite for result in self._parsed.values()}
        numbers = [number for number in NUMBERS if number in found]
        if len(numbers) > 1:
            notify(
                f"these are the results of suite {numbers[0]}; add --suite {numbers[1]} for others"
            )
        return numbers[0] if numbers else None

    def verify(
        self,
        suite: SuiteName | None,
        on_progress: Callable[[int, int], None],
        remember: bool = False,
    ) -> Verified:
        """With `remember`, what this version has already verified for this user is not replayed."""
        wanted = None if suite is None else load_suite(suite)
        rejected = dict(self._unreadable)
        results = {
            line: counted
            for line, result in self._parsed.items()
            if (counted := carried_over(result, wanted) if wanted else result)
        }
        if not results and not rejected:
            of_suite = f" of suite {wanted.version}" if wanted else ""
            places = ", ".join(map(str, self._paths))
            raise InputError(f"no result{of_suite} in {places}; `ggr benchmark` writes them")
        check = remembered_replay if remember else replay
        unchecked = dict[str, str]()
        by_task = sorted(results.items(), key=lambda item: (str(item[1].suite), item[1].task))
        for done, (line, result) in enumerate(by_task, 1):
            try:
                check(result, wanted or _built_in(result))
            except InputError as error:
                reasons = unchecked if isinstance(error, MissingDataError) else rejected
                reasons[line.place] = str(error)
                del results[line]
            on_progress(done, len(by_task))
        if not results:
            rejected.update(unchecked)
        elif unchecked:
            fix = "set GGR_DATA to the public data's folder"
            notify(f"{len(unchecked)} results are not checked; {fix}")
        return Verified(_by_submission(results, rejected), rejected)


def _built_in(result: Result) -> Suite:
    if result.suite not in NUMBERS:
        fix = "give its file with --suite" if isinstance(result.suite, str) else "upgrade ggr-gym"
        raise InputError(f"it is of suite {result.suite!r}, and the suites are 1 to 3; {fix}")
    return load_suite(result.suite)


def _by_submission(results: dict[Line, Result], rejected: dict[str, str]) -> list[Result]:
    """One result for each entry, task and seed. A submission that only copies another is none."""
    entries: dict[tuple[object, str, Path, int], dict[tuple[str, int], Result]] = defaultdict(dict)
    baselines_first = sorted(
        results.items(), key=lambda item: item[0].submission.name != _BASELINES
    )
    for line, result in baselines_first:
        runs = entries[result.suite, result.agent, line.submission, result.draw]
        if not _is_same(runs.setdefault((result.task, result.seed), result), result):
            rejected[line.place] = "another result has this task, agent and seed; keep one of them"
    named: dict[tuple[object, str], dict[tuple[str, int], Result]] = {}
    for (suite, agent, submission, draw), runs in entries.items():
        name = f"{agent}, draw {draw}" if draw else agent
        if owner := named.get((suite, name)):
            if all(key in owner and _is_same(owner[key], run) for key, run in runs.items()):
                continue
            while (suite, name) in named:
                name += f" ({submission.name.partition('.')[0]})"
            notify(f"another submission is called {agent}, so that of {submission} is {name}")
        named[suite, name] = runs
    return [
        run.model_copy(update={"agent": name})
        for (_, name), runs in named.items()
        for run in runs.values()
    ]


def _is_same(one: Result, other: Result) -> bool:
    return (one.rollout, one.search) == (other.rollout, other.search)

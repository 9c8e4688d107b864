"""Checking submitted results."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple

from ggr_agents.benchmark import ledgers
from ggr_agents.benchmark.naming import by_submission, is_baseline
from ggr_agents.benchmark.real_data import FOLDERS, MissingDataError
from ggr_agents.benchmark.replays import check_rules, replay
from ggr_agents.benchmark.results import Line, Result, carried_over, parse, read_lines
from ggr_agents.benchmark.suite import CURRENT, NUMBERS, Suite, SuiteName
from ggr_agents.benchmark.suite import suite as load_suite
from ggr_agents.records.migration import current_agent
from ggr_gym.errors import InputError, notify
from ggr_gym.files import PathLike


class Verified(NamedTuple):
    accepted: list[Result]
    rejected: dict[str, str]
    """The reason, by place."""


def verify(
    paths: Iterable[PathLike],
    suite: SuiteName | None = None,
    *,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    board: PathLike | None = None,
) -> Verified:
    """Replay every result in these files and folders.

    Where two submissions use one name for an agent, the baselines keep it, or else the first.
    The other's results are renamed after their file or folder, so they change no one's standing.
    Results whose public data is missing are passed over, with a note.

    Args:
        paths: Result files, or folders of them.
        suite: A number from 1 to 5, or a suite file. Results of other suites are then passed over.
            By default, each result is checked against the built-in suite that it names.
        on_progress: Is told how many results are done, and of how many.
        board: The folder of your own board. What it lists as checked is not replayed again, and
            what it lists as rerun is marked so.

    Returns:
        The accepted results, and the reason for each rejected line or file.

    Raises:
        InputError: If a path does not exist, or the paths hold no result.

    Example:
        ```python
        accepted, rejected = verify(["runs/benchmark"])
        ```
    """
    return Submitted(paths).verify(suite, on_progress, Path(board) if board else None)


class Submitted:
    """The results in some files and folders. They are read once, since a path may be a pipe."""

    def __init__(self, paths: Iterable[PathLike]) -> None:
        self._paths = list(paths)
        self.unchecked: list[Result] = []
        """Those that `verify` passed over for want of public data."""
        self.replayed: dict[str, list[str]] = {ledgers.CHECKED: [], ledgers.VERIFIED: []}
        """What each ledger of a board should now list too."""
        self._parsed: dict[Line, Result] = {}
        self._unreadable: dict[str, str] = {}
        for line in read_lines(self._paths, self._unreadable.__setitem__):
            try:
                self._parsed[line] = parse(line.text)
            except InputError as error:
                self._unreadable[line.place] = str(error)

    def latest_suite(self) -> int | None:
        """The last built-in suite that there is a result of."""
        found = {result.suite for result in self._parsed.values()}
        numbers = [number for number in reversed(NUMBERS) if number in found]
        if len(numbers) > 1 and numbers[0] != CURRENT:
            notify(f"this board is of suite {numbers[0]}; add --suite {numbers[1]} for that one")
        return numbers[0] if numbers else None

    def verify(
        self,
        suite: SuiteName | None,
        on_progress: Callable[[int, int], None],
        board: Path | None = None,
    ) -> Verified:
        """For the folder of a `board`, earlier checks count too.

        Those are the committed baselines', and the ones that the ledgers in that folder list.
        """
        wanted = None if suite is None else load_suite(suite)
        rejected = dict(self._unreadable)
        results = self._counted(wanted)
        if not results and not rejected:
            of_suite = f" of suite {wanted.version}" if wanted else ""
            places = ", ".join(map(str, self._paths))
            raise InputError(f"no result{of_suite} in {places}; `ggr benchmark` writes them")
        unchecked = dict[str, str]()
        checked = ledgers.read(board, ledgers.CHECKED) if board else set()
        rerun = ledgers.read(board, ledgers.RERUN) if board else set()
        known = ledgers.read(board, ledgers.VERIFIED) if board else None
        by_task = sorted(results.items(), key=lambda item: (str(item[1].suite), item[1].task))
        for done, (line, result) in enumerate(by_task, 1):
            try:
                self._check(line, result, wanted or _built_in(result), known)
            except MissingDataError as error:
                if ledgers.digest(self._parsed[line]) not in checked:
                    unchecked[line.place] = str(error)
                    self.unchecked.append(results.pop(line))
            except InputError as error:
                rejected[line.place] = str(error)
                del results[line]
            on_progress(done, len(by_task))
        if not results:
            rejected.update(unchecked)
        elif unchecked:
            fix = "set GGR_DATA to the public data's folder"
            notify(f"{len(unchecked)} results are not checked; {fix}")
        marked = {}
        for line, result in results.items():
            was_rerun = bool(rerun) and ledgers.whole_digest(self._parsed[line]) in rerun
            marked[line] = result.model_copy(update={"rerun": was_rerun})
        return Verified(by_submission(marked, rejected), rejected)

    def _counted(self, wanted: Suite | None) -> dict[Line, Result]:
        """A baseline's result replaces one that is carried over from an earlier suite."""
        if wanted is None:
            return dict(self._parsed)
        results = {}
        baselines = set()
        for line, stated in sorted(
            self._parsed.items(), key=lambda item: str(item[1].suite), reverse=True
        ):
            job = current_agent(stated.agent), stated.task, stated.seed
            if (result := carried_over(stated, wanted)) is None:
                continue
            if is_baseline(line):
                if job in baselines:
                    continue
                baselines.add(job)
            results[line] = result
        return {line: results[line] for line in self._parsed if line in results}

    def _check(self, line: Line, result: Result, of: Suite, known: set[str] | None) -> None:
        """`known` are a board's earlier checks."""
        check_rules(result, of)
        stated = self._parsed[line]
        digest = ledgers.digest(stated, of.identity(result.task))
        if known is not None and (is_baseline(line) or digest in known):
            return
        replay(result, of)
        self.replayed[ledgers.VERIFIED].append(digest)
        if result.config.data in FOLDERS:
            self.replayed[ledgers.CHECKED].append(ledgers.digest(stated))


def _built_in(result: Result) -> Suite:
    if result.suite not in NUMBERS:
        fix = "give its file with --suite" if isinstance(result.suite, str) else "upgrade ggr-gym"
        raise InputError(
            f"it is of suite {result.suite!r}, and the suites are 1 to {CURRENT}; {fix}"
        )
    return load_suite(result.suite)

"""Result files: a line of JSON for each run of one agent on one task with one seed."""

import gzip
import json
import zlib
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Annotated, Final, Literal, NamedTuple

from pydantic import Field, JsonValue, NonNegativeFloat, NonNegativeInt, ValidationError

from ggr_agents.benchmark.contestants import LEARNERS
from ggr_agents.benchmark.suite import NUMBERS, Extended, Rules, Suite, suite
from ggr_agents.records.config import Section
from ggr_agents.records.migration import current_agent, was_taken_for_format_1
from ggr_gym.errors import InputError, notify
from ggr_gym.files import MAX_FILE_BYTES, PathLike, read_text

FORMATS = (1, 2, 3)
FORMAT: Final = 3
LONGEST_NAME = 200
LINK = r"^https?://[^\s<>()\"|]{1,300}$"
COLUMNS = ("rollout", "search")
_SUFFIXES = (".json", ".jsonl", ".gz")


class Column(Section):
    score: float
    reward: float
    episodes: list[list[Annotated[int, Field(ge=-(2**31), lt=2**31)]]]
    """The actions taken on each test problem."""


class Result(Extended):
    """docs/benchmark.md describes each key."""

    optional = (
        "options",
        "code",
        "draw",
        "simulated_steps",
        "pretrained_steps",
        "judged",
        "expert",
        "rerun",
        "acts_once",
        "test_seconds",
        "cpu_seconds",
        "training_envs",
        "fingerprint",
    )

    format: Literal[1, 2, 3] = 1
    suite: int | str
    task: str
    agent: Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
    seed: NonNegativeInt
    config: Rules
    settings: dict[str, JsonValue]
    versions: dict[str, str]
    hardware: str
    steps: NonNegativeInt
    seconds: NonNegativeFloat
    curve: list[tuple[NonNegativeInt, float]]
    rollout: Column
    search: Column | None
    """None where the task allows one query, so that a search is the rollout."""
    options: dict[str, JsonValue] = Field(default_factory=dict)
    code: Annotated[str, Field(pattern=LINK)] | None = None
    draw: NonNegativeInt = 0
    simulated_steps: NonNegativeInt = 0
    pretrained_steps: NonNegativeInt = 0
    judged: NonNegativeInt = 0
    """The solutions that a solver judged in its training, which took no steps."""
    expert: Literal["yes", "no"] | None = None
    acts_once: bool = False
    """Whether its rollout used no simulator, and none of the project's searches."""
    test_seconds: NonNegativeFloat = 0
    cpu_seconds: NonNegativeFloat = 0
    """For each problem, of the episode that is ranked. Only a task that limits them has any."""
    training_envs: list[dict[str, JsonValue]] = Field(default_factory=list)
    fingerprint: str | None = None
    rerun: bool = False
    """Verification sets it from a ledger, whatever a file says."""

    def as_played(self, of: Suite) -> Suite:
        """A suite file that states no format is read as the release of the result read it."""
        if of.format or self.format == FORMAT or self.task not in of.tasks:
            return of
        if self.format == 1 or was_taken_for_format_1(of.tasks[self.task].env_args):
            return of.model_copy(update={"format": 1})
        return of

    def column(self, name: str) -> Column:
        return self.search if name == "search" and self.search else self.rollout


def carried_over(result: Result, of: Suite) -> Result | None:
    """The result as one of this suite, if it is of that suite or of the same task in an earlier.

    The budgets may have changed since. Where the search has lost some, the rollout still stands.
    """
    changes: dict[str, object] = {}
    if result.suite in NUMBERS[:3]:  # their results state less
        changes["agent"] = current_agent(result.agent)
        changes["acts_once"] = result.acts_once or result.agent in ("random", "scripted", *LEARNERS)
    if result.suite == of.version:
        return result.model_copy(update=changes)
    if not of.carries_over or result.suite not in range(of.carries_over, int(of.version)):
        return None
    earlier = suite(int(result.suite))
    if not of.poses_alike(earlier, result.task):
        return None
    rules, before = (each.tasks[result.task].rules for each in (of, earlier))
    if result.config != before or result.steps > rules.steps:
        return None
    changes.update(suite=of.version, config=rules, expert=result.expert or _expert(result))
    if rules.queries < before.queries or rules.simulations < before.simulations:
        changes.update(search=None, simulated_steps=0)
    return result.model_copy(update=changes)


def _expert(result: Result) -> str | None:
    """For a result of suite 2, which does not state it."""
    imitation = result.settings.get("imitation")
    if isinstance(imitation, dict) and imitation.get("steps"):
        return "yes"
    is_untrained = not result.steps + result.pretrained_steps
    return "no" if imitation or is_untrained or result.agent in LEARNERS else None


class Line(NamedTuple):
    place: str
    text: str
    submission: Path
    """A file of many results is one submission, and so is a folder of single results."""


def read_lines(paths: Iterable[PathLike], on_fault: Callable[[str, str], None]) -> Iterator[Line]:
    """Each result in these files and folders. A file's fault is reported, and loses no other."""
    for path in map(Path, paths):
        if not path.exists():
            raise InputError(f"{path}: no such file or folder; check the path")
        inside = (file for file in path.rglob("*") if file.suffix in _SUFFIXES and file.is_file())
        for file in sorted(inside) if path.is_dir() else [path]:
            try:
                yield from _lines_of(file)
            except InputError as error:
                on_fault(str(file), str(error).removeprefix(f"{file}: "))


def records(paths: Iterable[PathLike]) -> Iterator[tuple[str, str]]:
    """The place and the text of each result. A file that cannot be read raises."""

    def fail(place: str, reason: str) -> None:
        raise InputError(f"{place}: {reason}")

    return (line[:2] for line in read_lines(paths, fail))


def _lines_of(file: Path) -> Iterator[Line]:
    if file.name.startswith("._"):
        notify(f"{file} holds macOS's notes on another file, and is skipped")
        return
    text, fault = _unpacked(file) if file.suffix == ".gz" else (read_text(file), None)
    lines = [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]
    is_indented = bool(lines) and lines[0][1].strip() == "{"
    if not is_indented and (len(lines) > 1 or file.suffix != ".json"):
        yield from (Line(f"{file}, line {n}", line, file.resolve()) for n, line in lines)
    else:
        yield Line(str(file), text, file.resolve().parent)
    if fault:
        raise InputError(f"cannot unpack all of it ({fault}); copy it again, or pack it with gzip")


def _unpacked(file: Path) -> tuple[str, Exception | None]:
    """The whole lines up to any damage, and what that was."""
    data = bytearray()
    fault = None
    try:
        with gzip.open(file) as packed:
            while len(data) <= MAX_FILE_BYTES and (piece := packed.read1(2**20)):
                data += piece
    except (OSError, EOFError, zlib.error) as error:
        data = data[: data.rfind(b"\n") + 1]
        fault = error
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"it unpacks to over {MAX_FILE_BYTES >> 20} MiB; split it")
    return data.decode(errors="replace"), fault


def parse(text: str) -> Result:
    try:
        record = json.loads(text)
        if isinstance(record, dict) and record.get("format", 1) not in FORMATS:
            raise InputError(
                f"it has format {record['format']!r}, not 1 to {FORMAT}; upgrade ggr-gym"
            )
        return Result.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (json.JSONDecodeError, RecursionError):
        problem = "it is not JSON, or was cut short"
    raise InputError(f"not a result that `ggr benchmark` wrote ({problem})")

"""Result files: a line of JSON for each run of one agent on one task with one seed."""

import gzip
import json
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field, JsonValue, NonNegativeFloat, NonNegativeInt, ValidationError

from ggr_agents.benchmark.suite import Rules
from ggr_agents.config import Section
from ggr_gym.errors import InputError
from ggr_gym.files import MAX_FILE_BYTES, PathLike, read_text

FORMAT = 1
COLUMNS = ("rollout", "search")
_SUFFIXES = (".json", ".jsonl", ".gz")


class Column(Section):
    score: float
    reward: float
    episodes: list[list[Annotated[int, Field(ge=-(2**31), lt=2**31)]]]
    """The actions taken on each test problem."""


class Result(Section):
    """docs/benchmark.md describes each key."""

    format: Literal[1] = 1
    suite: int
    task: str
    agent: Annotated[str, Field(min_length=1, max_length=200)]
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

    def column(self, name: str) -> Column:
        return self.search if name == "search" and self.search else self.rollout


def records(paths: Iterable[PathLike]) -> Iterator[tuple[str, str]]:
    """The place and the text of each result in these files and folders."""
    for path in map(Path, paths):
        inside = sorted(file for file in path.rglob("*") if file.suffix in _SUFFIXES)
        for file in inside if path.is_dir() else [path]:
            text = _unpacked(file) if file.suffix == ".gz" else read_text(file)
            lines = [(n, line) for n, line in enumerate(text.split("\n"), 1) if line.strip()]
            if len(lines) > 1 and lines[0][1].rstrip().endswith("}"):
                yield from ((f"{file}, line {number}", line) for number, line in lines)
            else:
                yield str(file), text


def _unpacked(file: Path) -> str:
    try:
        with gzip.open(file) as packed:
            data = packed.read(MAX_FILE_BYTES + 1)
        if len(data) <= MAX_FILE_BYTES:
            return data.decode()
    except (OSError, EOFError, ValueError, zlib.error) as error:
        raise InputError(f"{file}: cannot unpack it ({error}); pack it again with gzip") from None
    raise InputError(f"{file} unpacks to over {MAX_FILE_BYTES >> 20} MiB; split it")


def parse(text: str) -> Result:
    try:
        record = json.loads(text)
        if isinstance(record, dict) and record.get("format", FORMAT) != FORMAT:
            raise InputError(f"it has format {record['format']!r}, not {FORMAT}; upgrade ggr-gym")
        return Result.model_validate(record)
    except ValidationError as error:
        first = error.errors()[0]
        problem = f"{'.'.join(map(str, first['loc']))}: {first['msg']}"
    except (json.JSONDecodeError, RecursionError):
        problem = "it is not JSON"
    raise InputError(f"not a result that `ggr benchmark` wrote ({problem})")

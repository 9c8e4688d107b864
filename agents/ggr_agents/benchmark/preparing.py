"""Making the files of the public track from clones of their repositories."""

import hashlib
import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

from ggr_gym.errors import InputError
from ggr_gym.files import make_folder, read_text, write_whole

_KEYS = "cascade_length", "inputs", "outputs"


class Source(NamedTuple):
    upstream: str
    versions: Callable[[Path], Iterator[bytes]]
    """What the file may be, of which the hash tells the right one."""
    sha256: str


def _whole(file: Path) -> Iterator[bytes]:
    yield file.read_bytes().replace(b"\r\n", b"\n")  # git may have changed the line ends


def _every_second_task(file: Path) -> Iterator[bytes]:
    try:
        tasks = [json.loads(line) for line in read_text(file).splitlines() if line.strip()]
        lines = [json.dumps({key: task[key] for key in _KEYS}) + "\n" for task in tasks]
    except (KeyError, TypeError, ValueError):
        return
    for first in range(2):
        yield "".join(lines[first::2]).encode()


SOURCES = {
    "pbebench/lite.jsonl": Source(
        "data/pbebench/lite_tasks_full_og.jsonl",
        _every_second_task,
        "0db492ead91556892321ec7b27ea1dca71cde040ae84f69ed84e48fb9e9e8dc0",
    ),
    "pbebench/hard.jsonl": Source(
        "evals/solver_results/claude_code/Thu_Apr_23_807_PM/hard.jsonl",
        _every_second_task,
        "d7e78f67b4c82efdca15618f65027aba169b04d7cb56ba19f038d3eea67bc398",
    ),
    "mizar/00allformulas": Source(
        "00allformulas", _whole, "e1080d95246b64c5cc0523ae31655b3acd1c31fb7ee704379c5fd45a3f4a72c2"
    ),
    "mizar/FormulasInMMLOrder": Source(
        "FormulasInMMLOrder",
        _whole,
        "39fa5b15db5f819b01015e43fd63cbee57716261baad5a71b3579a695e7dcf7d",
    ),
    "mizar/atpproved": Source(
        "atpproved", _whole, "c8b7f757fb387a9fa3418c584d607527eacd0f6e4e9fa145c2c998ac452c5ecb"
    ),
}


def prepared(clone: Path, out: Path) -> list[Path]:
    """The files that were written. None is, unless all of this clone's have their hash."""
    contents = {}
    for name, source in SOURCES.items():
        if found := sorted(clone.glob(f"**/{source.upstream}")):
            versions = (each for file in found for each in source.versions(file))
            right = [v for v in versions if hashlib.sha256(v).hexdigest() == source.sha256]
            if not right:
                raise InputError(
                    f"{found[0]} is not the file that the board was measured on; docs/benchmark.md "
                    "names the commit to check out"
                )
            contents[out / name] = right[0]
    if not contents:
        raise InputError(
            f"{clone} is no clone of cmu-llab/ReaComp or JUrban/MPTP2078; check the path"
        )
    for file, content in contents.items():
        make_folder(file.parent)
        write_whole(file, content)
    return list(contents)

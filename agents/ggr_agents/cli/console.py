"""Results go to standard output, and everything else to standard error."""

import json
import sys
from typing import Annotated, Any, TextIO

import typer

from ggr_gym.text import printable

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="Fixes every random choice.")]
Agent = Annotated[
    str, typer.Option(help="policy, search, scripted, random, or the folder of a run.")
]
Columns = Annotated[
    tuple[int, int] | None, typer.Option(help="The two columns to read from a table, from 1.")
]


def say(text: str = "") -> None:
    _write(sys.stdout, printable(text) if sys.stdout.isatty() else text)


def say_json(value: Any) -> None:
    _write(sys.stdout, json.dumps(value))


def warn(text: str) -> None:
    _write(sys.stderr, printable(text))


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream)

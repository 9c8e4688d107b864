"""Results go to standard output, and everything else to standard error."""

import io
import json
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated, Any

import typer

from ggr_gym import InputError
from ggr_gym.text import printable

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="Fixes every random choice.")]
Agent = Annotated[
    str, typer.Option(help="policy, search, scripted, random, or the folder of a run.")
]
Columns = Annotated[
    tuple[str, int] | None,
    typer.Option(
        metavar="IN OUT",
        help=(
            "The columns of the input and the output, counted from 1. 1+2 joins two into the input."
        ),
    ),
]


def say(text: str = "") -> None:
    print(printable(text) if sys.stdout.isatty() else text)


def say_json(value: Any) -> None:
    print(json.dumps(value))


def warn(text: str) -> None:
    print(printable(text), file=sys.stderr or io.StringIO())


def refuse_idle(where: str, **flags: object) -> None:
    """Refuse any of these flags that was given, since it would have no effect."""
    for name, value in flags.items():
        if value is not None:
            raise InputError(f"--{name.replace('_', '-')} has no effect {where}; leave it out")


class _Notes(logging.Handler):
    """Shows what the library reports about an input, once each."""

    def __init__(self) -> None:
        super().__init__()
        self._shown: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        if (message := record.getMessage()) not in self._shown:
            self._shown.add(message)
            warn(f"note: {message}")


@contextmanager
def console() -> Iterator[None]:
    """For one command: UTF-8 wherever output is redirected, and no traceback if it fails."""
    if sys.stdout is None:
        raise InputError("standard output is closed; redirect it to a file")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            encoding = stream.encoding if stream.isatty() else "utf-8"
            stream.reconfigure(encoding=encoding, errors="backslashreplace")
    logger = logging.getLogger("ggr_gym")
    notes = _Notes()
    logger.addHandler(notes)
    try:
        try:
            with warnings.catch_warnings():
                warnings.showwarning = lambda message, *_: warn(f"warning: {message}")
                yield
        finally:
            logger.removeHandler(notes)
            sys.stdout.flush()
    except OSError as error:
        if error.filename:
            raise InputError(f"{error.filename}: {error.strerror}; check the path") from None
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the flush at exit
        if isinstance(error, BrokenPipeError):
            sys.exit(1)
        raise InputError(f"cannot write the output ({error.strerror}); send it elsewhere") from None


CaseColumn = Annotated[
    str | None,
    typer.Option("--case", metavar="COLUMN", help="The column of an event log that has the cases."),
]
ActivityColumn = Annotated[
    str | None,
    typer.Option(
        "--activity",
        metavar="COLUMN",
        help="The column of an event log that has the events' names.",
    ),
]
TimeColumn = Annotated[
    str | None,
    typer.Option(
        "--time",
        metavar="COLUMN",
        help="The column of an event log by which its events are sorted.",
    ),
]

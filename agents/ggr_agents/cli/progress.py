"""Progress bars, which become occasional lines where the output is a log file."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from rich.console import Console
from rich.progress import Progress, TextColumn

_SECONDS_BETWEEN_LINES = 2


@contextmanager
def counting_bar(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Yields a function that is told how many things are done, and of how many."""
    console = Console(stderr=True)
    logged = time.monotonic()
    with Progress(console=console, disable=not console.is_terminal, transient=True) as bar:
        task = bar.add_task(doing, total=None)

        def advance(done: int, total: int) -> None:
            nonlocal logged
            bar.update(task, completed=done, total=total)
            if bar.disable and time.monotonic() - logged > _SECONDS_BETWEEN_LINES:
                console.print(f"{doing}: {done:,} of {total:,}")
                logged = time.monotonic()

        yield advance


@contextmanager
def training_bar(steps: int) -> Iterator[Callable[[dict[str, Any]], None]]:
    """Yields the `on_progress` of `train`. A log file gets a line for each validation instead."""
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), TextColumn("{task.fields[scores]}")
    with Progress(*columns, console=console, disable=not console.is_terminal) as bar:
        task = bar.add_task("training", total=steps, scores="")
        logged = None

        def advance(results: dict[str, Any]) -> None:
            nonlocal logged
            latest = results["validation"][-1]
            outcome = f"success {latest['is_success']:.0%}"
            if "score" in latest:
                outcome = f"score {latest['score']:.3f}"
            speed = f"{results['steps_per_second']:,.0f} steps/s"
            scores = f"reward {latest['reward']:.3f}  {outcome}  {speed}"
            bar.update(task, completed=results["steps"], scores=scores)
            if bar.disable and latest != logged:
                console.print(f"{latest['steps']:,} of {steps:,} steps  {scores}")
                logged = latest

        yield advance

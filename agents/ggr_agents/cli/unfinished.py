"""What every command does when its search was cut short: it says so, and loses no better file."""

from collections.abc import Callable
from pathlib import Path

from ggr_agents.cli.console import warn
from ggr_gym import GGRError
from ggr_gym.errors import without_notes
from ggr_gym.files import unused_beside

FINISHED, TIME_LIMIT = "finished", "time limit"
"""Values of `stop` in a command's JSON."""


def warn_of_time_limit() -> None:
    warn("warning: the search stopped early, because --time-limit was reached")


def place_for(out: Path, is_better: Callable[[Path], bool], word: str = "unfinished") -> Path:
    """Where an unfinished result goes: to `out`, or beside it if what that holds is better."""
    if not (out.is_file() and out.stat().st_size):
        return out
    try:
        with without_notes():
            if not is_better(out):
                return out
    except GGRError:  # it cannot be compared, and so may be better
        pass
    beside = unused_beside(out, word)
    warn(f"{out} is left as it was, and the unfinished result is in {beside}")
    return beside

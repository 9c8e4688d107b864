"""Writing the leaderboard."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ggr_agents.benchmark.contestants import NAMES
from ggr_agents.benchmark.replays import shown_replay
from ggr_agents.benchmark.results import Result, carried_over
from ggr_agents.benchmark.suite import CURRENT, SuiteName, read_suite_file
from ggr_agents.benchmark.suite import suite as load_suite
from ggr_agents.leaderboard import charts
from ggr_agents.leaderboard.standings import FEWEST_SEEDS, Standings, counted_tasks
from ggr_agents.templates import templates
from ggr_gym.errors import InputError
from ggr_gym.files import Kind, PathLike, check_output, make_folder, read_text, write_whole

_BOARD = Kind(
    "a leaderboard", [".html", ".md"], lambda path: "eaderboard" in read_text(path)[:1000]
)


def build_leaderboard(
    results: Sequence[Result],
    out: PathLike,
    suite: SuiteName | None = None,
    unchecked: Sequence[Result] = (),
) -> list[Path]:
    """Write a page that needs no network, and a Markdown table.

    Args:
        results: Those that `verify` accepted.
        out: The folder to write in.
        suite: 1, 2, 3 or a suite file. The default is the latest built-in one among the results.
        unchecked: Results that could not be verified. They are named, and not ranked.

    Returns:
        The paths of `index.html` and `leaderboard.md`.

    Raises:
        InputError: If there is no result of that suite.

    Example:
        ```python
        build_leaderboard(verify(["runs/benchmark"]).accepted, "runs/board")
        ```
    """
    numbers = (result.suite for result in results if isinstance(result.suite, int))
    of = load_suite(suite or max(numbers, default=CURRENT))
    if not (results := [each for result in results if (each := carried_over(result, of))]):
        raise InputError("no result is verified; `ggr verify` says why")
    standings = Standings(results, of)
    context = {
        "standings": standings,
        "version": of.version,
        "published": read_suite_file("published.yaml") if of.version == 1 else [],
        "counted": {track: len(counted_tasks(track, of)) for track in standings.ranks},
        "unchecked": sorted({(result.agent, result.task) for result in unchecked}),
        "states_expert": of.version not in (1, 2),
        "fewest_seeds": FEWEST_SEEDS,
        "baselines": NAMES,
        "colours": charts.colours(standings),
        "profiles": {
            track: charts.performance_profile(standings, track) for track in standings.ranks
        },
        "details": {task: _details(standings, task) for task in standings.tasks},
    }
    environment = templates()
    environment.filters["text"] = _markdown_text
    pages = {
        Path(out) / name: environment.get_template(template).render(context)
        for name, template in [
            ("index.html", "leaderboard.html"),
            ("leaderboard.md", "leaderboard.md"),
        ]
    }
    make_folder(out)
    for file in pages:
        check_output(file, _BOARD)
    for file, text in pages.items():
        write_whole(file, text)
    return list(pages)


def _details(standings: Standings, task: str) -> dict[str, Any]:
    entries = standings.of_task(task).items()
    return {
        "curves": charts.learning_curves(standings, task),
        "groups": charts.success_by_group(standings, task),
        "episodes": {
            agent: shown_replay(entry.runs[0], standings.suite).sample for agent, entry in entries
        },
    }


def _markdown_text(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9 ,-]", lambda found: f"&#{ord(found.group())};", name)

"""Writing the leaderboard."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ggr_agents.benchmark.contestants import BASELINES, RETIRED
from ggr_agents.benchmark.real_data import FOLDERS
from ggr_agents.benchmark.replays import sample_episode
from ggr_agents.benchmark.results import Result, carried_over
from ggr_agents.benchmark.suite import CURRENT, SuiteName, read_suite_file
from ggr_agents.benchmark.suite import suite as load_suite
from ggr_agents.leaderboard import charts
from ggr_agents.leaderboard.standings import FEWEST_SEEDS, Costs, Standings
from ggr_agents.templates import templates
from ggr_gym.envs.registry import environment
from ggr_gym.errors import InputError
from ggr_gym.files import Kind, PathLike, check_output, make_folder, read_text, write_whole

_BOARD = Kind(
    "a leaderboard", [".html", ".md"], lambda path: "eaderboard" in read_text(path)[:1000]
)

_MOST_TASK_COLUMNS = 6
"""More do not fit beside a track's ranking on a screen, and so are listed below it."""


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
        suite: A number from 1 to 5, or a suite file. The default is the latest among the results.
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
    clone = _clone(Path(out))
    context = {
        "standings": standings,
        "suite": of,
        "current": CURRENT,
        "most_task_columns": _MOST_TASK_COLUMNS,
        "published": read_suite_file("published.yaml") if of.version == 1 else [],
        "unchecked": sorted({(result.agent, result.task) for result in unchecked}),
        "fewest_seeds": FEWEST_SEEDS,
        "baselines": {
            a: each for a, each in (BASELINES | RETIRED).items() if a in standings.agents
        },
        "clone": clone,
        "manual": clone is not None and f"{clone}docs/",
        "code_of": partial(_code_of, standings, clone),
        "page_of": lambda task: page_of(task.env),
        "costs_of": Costs.of,
        "colours": charts.colours(standings),
        "profile": partial(charts.performance_profile, standings),
        "details": {task: _details(standings, task) for task in standings.tasks},
    }
    renderer = templates()
    renderer.filters["text"] = _markdown_text
    renderer.filters["short"] = lambda task, track: task.removesuffix(f"-{track}")
    pages = {
        Path(out) / name: renderer.get_template(template).render(context)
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


def page_of(env_id: str) -> str | None:
    """The file of an id's page in the manual."""
    folder = environment(env_id).folder
    return folder and f"{folder.replace('_', '-')}.md"


def _code_of(standings: Standings, clone: str | None, agent: str) -> str | None:
    """A link to a baseline's source in the clone, or the one that an entry gave."""
    if agent in BASELINES and clone is not None:
        return f"{clone}agents/ggr_agents/{BASELINES[agent].source}"
    return standings.code(agent)


def _clone(out: Path) -> str | None:
    """The way from a board to the top of the clone that it lies in, if it does."""
    for levels, folder in enumerate([out.resolve(), *out.resolve().parents]):
        if (folder / "docs/submitting.md").exists():
            return "../" * levels
    return None


def _details(standings: Standings, task: str) -> dict[str, Any]:
    """Episodes of public data are not shown, so that a board is the same with it and without."""
    details: dict[str, Any] = {"curves": charts.learning_curves(standings, task), "episodes": {}}
    if standings.tasks[task].data not in FOLDERS:
        details["groups"] = charts.success_by_group(standings, task)
        for agent, entry in standings.of_task(task).items():
            details["episodes"][agent] = sample_episode(entry.runs[0], standings.suite)
    return details


def _markdown_text(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9 ,-]", lambda found: f"&#{ord(found.group())};", name)

"""Writing the leaderboard."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ggr_agents.benchmark.results import Result
from ggr_agents.benchmark.suite import held_out, read_suite_file, suite
from ggr_agents.leaderboard import charts
from ggr_agents.leaderboard.standings import Standings, counted_tasks
from ggr_agents.templating import templates
from ggr_gym.errors import InputError
from ggr_gym.files import PathLike, make_folder, write_whole


def build_leaderboard(results: Sequence[Result], out: PathLike) -> list[Path]:
    """Write `index.html` and `leaderboard.md` for the results that `verify` accepted."""
    if not results:
        raise InputError("no result is verified; `ggr verify` says why")
    standings = Standings(results)
    context = {
        "standings": standings,
        "version": suite().version,
        "published": read_suite_file("published.yaml"),
        "counted_tasks": counted_tasks,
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
    for file, text in pages.items():
        write_whole(file, text)
    return list(pages)


def _details(standings: Standings, task: str) -> dict[str, Any]:
    entries = standings.of_task(task).items()
    return {
        "curves": charts.learning_curves(standings, task),
        "groups": charts.success_by_group(standings, task),
        "episodes": {agent: _sample_episode(entry.runs[0]) for agent, entry in entries},
    }


def _sample_episode(result: Result) -> str:
    """The middle test problem, for every agent alike: each action in words, then the end state."""
    dynamics, problems = held_out(result.task)
    middle, lines, reward = len(problems) // 2, [], 0.0
    dynamics.done[:] = True
    dynamics.start(np.array([0]), problems[[middle]])
    for action in result.rollout.episodes[middle]:
        is_legal = 0 <= action < dynamics.mask.shape[1] and dynamics.mask[0, action]
        lines.append(dynamics.describe(0, action) if is_legal else f"masked action {action}")
        dynamics.step(np.full(dynamics.size, action))
        reward += dynamics.reward[0]
    return f"{'; '.join(lines)}\n\n{dynamics.show(0)}\n\nreward {reward:.3f}"


def _markdown_text(name: str) -> str:
    return re.sub(r"[^A-Za-z0-9 -]", lambda found: f"&#{ord(found.group())};", name)

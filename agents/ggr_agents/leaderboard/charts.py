"""The page's charts, each as a data URI, so that the page is one file."""

import base64
import io
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure

from ggr_agents.benchmark.suite import held_out
from ggr_agents.leaderboard.standings import Standings
from ggr_agents.leaderboard.statistics import profile

_Lines = Mapping[str, tuple[Any, Sequence[Any]]]
"""For each agent, the x values and a row of y values for each seed."""


def colours(standings: Standings) -> dict[str, str]:
    palette = [matplotlib.colors.to_hex(f"C{index}") for index in range(10)]
    return {agent: palette[index % 10] for index, agent in enumerate(standings.agents)}


def performance_profile(standings: Standings, track: str) -> str | None:
    thresholds = np.linspace(0, 0.999, 200)
    lines = {
        rank.agent: (
            thresholds,
            [profile(standings.sample(track, rank.agent, "rollout"), thresholds)],
        )
        for rank in standings.ranks[track]
    }
    return _chart(standings, lines, "score of one rollout", "share of runs above it")


def learning_curves(standings: Standings, task: str) -> str | None:
    lines = {}
    for agent, entry in standings.of_task(task).items():
        if curves := [np.array(run.curve).T for run in entry.runs if run.curve]:
            steps = curves[0][0]
            lines[agent] = steps / 1000, [np.interp(steps, x, y) for x, y in curves]
    return _chart(standings, lines, "thousand steps", "training reward")


def success_by_group(standings: Standings, task: str) -> str | None:
    """For an environment that reports success by a metric, such as the length of the proof."""
    dynamics, problems = held_out(task)
    if not dynamics.grouped_by:
        return None
    lines = {}
    for agent, entry in standings.of_task(task).items():
        rows = defaultdict(list)
        for run in entry.runs:
            dynamics.replay(problems, run.rollout.episodes)
            groups, success = (dynamics.metrics[k] for k in (dynamics.grouped_by, "is_success"))
            for group in np.unique(groups):
                rows[str(group)].append(success[groups == group].mean())
        lines[agent] = list(rows), list(zip(*rows.values(), strict=True))
    return _chart(standings, lines, dynamics.grouped_by.replace("_", " "), "accuracy")


def _chart(standings: Standings, lines: _Lines, x_label: str, y_label: str) -> str | None:
    """Each agent's mean, over the range of its seeds. The page holds the legend, as text."""
    if not lines:
        return None
    figure = Figure(figsize=(4.4, 2.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    for agent, (x, rows) in lines.items():
        colour = colours(standings)[agent]
        axes.fill_between(x, np.min(rows, 0), np.max(rows, 0), color=colour, alpha=0.15, lw=0)
        axes.plot(x, np.mean(rows, 0), color=colour)
    with matplotlib.rc_context({"svg.hashsalt": "fixed"}), io.BytesIO() as image:
        figure.savefig(image, format="svg", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()

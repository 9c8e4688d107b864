"""The page's charts, each as a data URI, so that the page is one file."""

import base64
import io
from collections.abc import Mapping, Sequence
from colorsys import hsv_to_rgb
from typing import Any

import matplotlib
import numpy as np
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ggr_agents.benchmark import replays
from ggr_agents.leaderboard.standings import Rank, Standings
from ggr_agents.leaderboard.statistics import profile

_Lines = Mapping[str, tuple[Any, Sequence[Any]]]
"""For each agent, the x values and a row of y values for each seed."""


def colours(standings: Standings) -> dict[str, str]:
    """Hues are spread evenly, and neighbours differ in brightness too."""
    count = len(standings.agents)
    return {
        agent: to_hex(hsv_to_rgb(index / count, 0.85, (0.9, 0.55)[index % 2]))
        for index, agent in enumerate(standings.agents)
    }


def performance_profile(standings: Standings, ranks: Sequence[Rank]) -> str | None:
    thresholds = np.linspace(0, 0.999, 200)
    lines = {rank.agent: (thresholds, [profile(rank.sample, thresholds)]) for rank in ranks}
    return _chart(standings, lines, "score", "share of runs above it")


def learning_curves(standings: Standings, task: str) -> str | None:
    lines = {}
    for agent, entry in standings.of_task(task).items():
        if curves := [np.array(run.curve).T for run in entry.runs if run.curve]:
            steps = curves[0][0]
            lines[agent] = steps / 1000, [np.interp(steps, x, y) for x, y in curves]
    return _chart(standings, lines, "thousand steps", "training reward")


def success_by_group(standings: Standings, task: str) -> str | None:
    """For an environment that reports success by a metric, such as the length of the proof."""
    lines = {}
    metric = None
    for agent, entry in standings.of_task(task).items():
        found = [replays.success_by_group(run, standings.suite) for run in entry.runs]
        if metric := found[0][0]:
            shared = [group for group in found[0][1] if all(group in own for _, own in found)]
            lines[agent] = shared, [[own[group] for group in shared] for _, own in found]
    return _chart(standings, lines, str(metric).replace("_", " "), "accuracy")


def _chart(standings: Standings, lines: _Lines, x_label: str, y_label: str) -> str | None:
    """Each agent's mean, over the range of its seeds."""
    if not lines:
        return None
    figure = Figure(figsize=(4.2, 3.2), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    for agent, (x, rows) in lines.items():
        colour = colours(standings)[agent]
        axes.fill_between(x, np.min(rows, 0), np.max(rows, 0), color=colour, alpha=0.15, lw=0)
        axes.plot(x, np.mean(rows, 0), color=colour, label=_label(agent))
    figure.legend(loc="outside upper center", ncols=3, frameon=False, fontsize="small")
    with (
        matplotlib.rc_context({"svg.hashsalt": "fixed", "svg.fonttype": "none"}),
        io.BytesIO() as image,
    ):
        figure.savefig(image, format="svg", metadata={"Date": None})
        return "data:image/svg+xml;base64," + base64.b64encode(image.getvalue()).decode()


def _label(agent: str) -> str:
    """Matplotlib would read `$` as mathematics, and hide a name that starts with `_`."""
    plain = "".join(each if each.isascii() and each.isprintable() else "?" for each in agent)
    return " " + (plain if len(plain) <= 16 else f"{plain[:15]}…").replace("$", r"\$")

"""The page's charts, as SVG inside the page itself, so that its filter reaches each line."""

import io
import re
from collections.abc import Mapping, Sequence
from colorsys import hsv_to_rgb
from typing import Any, NamedTuple

import matplotlib
import numpy as np
from markupsafe import Markup, escape
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

from ggr_agents.benchmark import replays
from ggr_agents.leaderboard.standings import Rank, Standings
from ggr_agents.leaderboard.statistics import profile

_Lines = Mapping[str, tuple[Any, Sequence[Any]]]
"""For each agent, the x values and a row of y values for each seed."""


class Chart(NamedTuple):
    svg: Markup
    agents: list[str]


def colours(standings: Standings) -> dict[str, str]:
    """Hues are spread evenly, and neighbours differ in brightness too."""
    count = len(standings.agents)
    return {
        agent: to_hex(hsv_to_rgb(index / count, 0.85, (0.9, 0.55)[index % 2]))
        for index, agent in enumerate(standings.agents)
    }


def performance_profile(standings: Standings, ranks: Sequence[Rank]) -> Chart | None:
    thresholds = np.linspace(0, 0.999, 200)
    lines = {rank.agent: (thresholds, [profile(rank.sample, thresholds)]) for rank in ranks}
    return _chart(standings, lines, "score", "share of runs above it")


def learning_curves(standings: Standings, task: str) -> Chart | None:
    lines = {}
    for agent, entry in standings.of_task(task).items():
        if curves := [np.array(run.curve).T for run in entry.runs if run.curve]:
            steps = curves[0][0]
            lines[agent] = steps / 1000, [np.interp(steps, x, y) for x, y in curves]
    return _chart(standings, lines, "thousand steps", "training reward")


def success_by_group(standings: Standings, task: str) -> Chart | None:
    """For an environment that reports success by a metric, such as the length of the proof."""
    lines = {}
    metric = None
    for agent, entry in standings.of_task(task).items():
        found = [replays.success_by_group(run, standings.suite) for run in entry.runs]
        if metric := found[0][0]:
            shared = [group for group in found[0][1] if all(group in own for _, own in found)]
            lines[agent] = shared, [[own[group] for group in shared] for _, own in found]
    return _chart(standings, lines, str(metric).replace("_", " "), "accuracy")


def _chart(standings: Standings, lines: _Lines, x_label: str, y_label: str) -> Chart | None:
    """Each agent's mean, over the range of its seeds."""
    if not lines:
        return None
    figure = Figure(figsize=(4.2, 2.8), layout="constrained")
    axes = figure.add_subplot(xlabel=x_label, ylabel=y_label)
    axes.spines[["top", "right"]].set_visible(False)
    for number, (agent, (x, rows)) in enumerate(lines.items()):
        style: dict[str, Any] = {"color": colours(standings)[agent], "gid": f"agent-{number}"}
        axes.fill_between(x, np.min(rows, 0), np.max(rows, 0), alpha=0.15, lw=0, **style)
        axes.plot(x, np.mean(rows, 0), **style)
    agents = list(lines)

    def named(group: re.Match[str]) -> str:
        return f'data-agent="{escape(agents[int(group[1])])}"'

    return Chart(Markup(re.sub(r'id="agent-(\d+)"', named, _svg(figure))), agents)


def _svg(figure: Figure) -> str:
    """The same text on every run, and without the prologue of a file."""
    no_metadata = dict.fromkeys(["Creator", "Date", "Format", "Type"])
    with (
        matplotlib.rc_context({"svg.hashsalt": "fixed", "svg.fonttype": "none"}),
        io.StringIO() as image,
    ):
        figure.savefig(image, format="svg", metadata=no_metadata)
        text = image.getvalue()
    return text[text.index("<svg") :]

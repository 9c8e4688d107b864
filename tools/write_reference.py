"""Write the parts of the manual that come from the code: `python tools/write_reference.py`.

A page has them between a line `<!-- generated: NAME -->` and the next `<!-- end -->`.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

import typer

from ggr_agents.benchmark.contestants import BASELINES
from ggr_agents.benchmark.suite import CURRENT, read_suite_file, suite
from ggr_agents.benchmark.verification import Submitted
from ggr_agents.cli import app
from ggr_agents.leaderboard.standings import SINGLE_PASS, UNRESTRICTED, Standings
from ggr_gym.envs import reference
from ggr_gym.envs.reference import table
from ggr_gym.envs.registry import env_ids, environment, make_dynamics
from headline import headline_table
from worked_episodes import worked_episode

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_ABOUT_SPANS = (
    "The actions above follow a cursor through the target example. With `cursor=False`, an agent "
    "instead writes any rule that the paper defines: it chooses the pattern A, and the strings Āᵢ "
    "and B̄ᵢ of the right side. These are the spaces with `scaled=False`."
)
_ABOUT_EXAMPLE = "This code makes the environment, and lets the expert play one episode."
_ABOUT_LEVELS = (
    "Each [level](gallery.md#difficulty-levels) is this environment with other arguments."
)
_ABOUT_SCORES = (
    f"These are from [the leaderboard](../results/suite-{CURRENT}/leaderboard.md), as the mean ± "
    "the standard deviation over three seeds. [The benchmark](benchmark.md#baselines) describes "
    "each agent, and the two [divisions](benchmark.md#divisions)."
)


def rewritten(text: str) -> str:
    def block(found: re.Match[str]) -> str:
        if found[2] == "commands":
            content = commands()
        elif found[2] == "headline":
            content = headline_table(_standings())
        elif found[2] in env_ids():
            content = family_page(found[2])
        else:
            content = _score_table(_standings().counted_tasks(found[2]))
        return f"{found[1]}\n{content}\n\n{found[3]}"

    return _BLOCK.sub(block, text)


def family_page(family: str) -> str:
    """A worked episode, the default id, and then the other levels."""
    dynamics = make_dynamics(family, 1)
    prose = reference.prose_of(family)
    tasks = [n for n, task in _standings().tasks.items() if environment(task.env).family == family]
    tasks.sort(key=lambda name: env_ids().index(suite().tasks[name].env))
    parts = [prose["Summary"], "## A worked episode", worked_episode(dynamics)]
    parts += [f"## {family}", _ABOUT_EXAMPLE, prose["Example"], reference.own_reward(family)]
    parts += [reference.spaces(family, dynamics), reference.episodes(family)]
    parts += [reference.arguments(family), "## Scores", _ABOUT_SCORES, _score_table(tasks)]
    if levels := [i for i in env_ids() if environment(i).family == family and i != family]:
        parts += ["## The other levels", _ABOUT_LEVELS]
    layout = reference.layout_of(family, dynamics)
    for env_id in levels:
        parts += [f"### {env_id}", reference.level(env_id, make_dynamics(env_id, 1), layout)]
    if "cursor" in environment(family).defaults():
        spans = make_dynamics(family, 1, cursor=False, scaled=False)
        parts += ["## The span actions", _ABOUT_SPANS, reference.spaces(family, spans, depth=3)]
    return "\n\n".join(filter(None, parts))


@cache
def _standings() -> Standings:
    committed: Any = read_suite_file("baselines.yaml")
    submitted = Submitted([ROOT / name for name in committed])
    return Standings(submitted.verify(CURRENT, lambda done, total: None, ROOT).accepted)


def _score_table(tasks: list[str]) -> str:
    """A row for each agent, and a column for each task."""
    entries = _standings().entries
    agents = [agent for agent in BASELINES if any((task, agent) in entries for task in tasks)]
    if any(suite().tasks[task].cpu_seconds for task in tasks):
        return _by_division(tasks, agents)

    def cell(task: str, agent: str) -> str:
        return str(entries[task, agent].score(SINGLE_PASS)) if (task, agent) in entries else ""

    agents = [agent for agent in agents if agent != "planner"]  # whose one episode is scripted's
    rows = [[f"`{agent}`", *(cell(task, agent) for task in tasks)] for agent in agents]
    return table(["Agent, in one episode", *(f"`{task}`" for task in tasks)], rows)


def _by_division(tasks: list[str], agents: list[str]) -> str:
    """A row for each task in each division, and a column for each agent."""

    def cell(task: str, division: str, agent: str) -> str:
        entry = _standings().entries.get((task, agent))
        if entry is None or (division == SINGLE_PASS and not entry.acts_once):
            return ""
        return str(entry.score(division))

    rows = [
        [f"`{task}`", division, *(cell(task, division, agent) for agent in agents)]
        for task in tasks
        for division in (SINGLE_PASS, UNRESTRICTED)
    ]
    return table(["Task", "Division", *(f"`{agent}`" for agent in agents)], rows)


def commands() -> str:
    group: Any = typer.main.get_command(app)
    parts = []
    for name, command in group.commands.items():
        given = (p.name.upper() for p in command.params if p.param_type_name == "argument")
        rows = [_parameter(each) for each in command.params]
        parts += [f"## {name}", f"`{' '.join(['ggr', name, *given])}`", command.help]
        parts.append(table(["Argument", "Default", "Meaning"], rows))
    return "\n\n".join(parts)


def _parameter(parameter: Any) -> list[str]:
    is_argument = parameter.param_type_name == "argument"
    name = parameter.name.upper() if is_argument else ", ".join(parameter.opts)
    meaning, _, stated = (parameter.help or "").partition(" [default: ")
    is_unset = parameter.default is None or parameter.default is False or parameter.required
    default = stated.removesuffix("]") or ("" if is_unset else f"`{parameter.default}`")
    return [f"`{name}`", default, meaning.replace("|", r"\|")]


if __name__ == "__main__":
    for page in [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]:
        page.write_text(rewritten(page.read_text("utf-8")), "utf-8")

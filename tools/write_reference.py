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

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_ABOUT_SPANS = (
    "With `cursor=False`, an agent chooses the pattern A and the strings Āᵢ and B̄ᵢ of the right "
    "side freely, as the paper defines a rule. These are the spaces with `scaled=False`."
)
_ABOUT_SCORES = (
    "These are from [the leaderboard](../results/suite-4/leaderboard.md), as the mean ± the "
    "standard deviation over three seeds. [The benchmark](benchmark.md#baselines) describes each "
    "agent."
)


def rewritten(text: str) -> str:
    def block(found: re.Match[str]) -> str:
        if found[2] == "commands":
            content = commands()
        elif found[2] in env_ids():
            content = family_page(found[2])
        else:
            content = track(found[2])
        return f"{found[1]}\n{content}\n\n{found[3]}"

    return _BLOCK.sub(block, text)


def family_page(family: str) -> str:
    batches = {i: make_dynamics(i, 1) for i in env_ids() if environment(i).family == family}
    start = f'```python\nimport gymnasium as gym\n\nenv = gym.make("ggr_gym:{family}")\n```'
    parts = [start, reference.prose_of(family)["Summary"], "## Scores", scores(family)]
    for env_id, dynamics in batches.items():
        parts += [f"## {env_id}", reference.in_brief(env_id, dynamics)]
    parts.append(reference.spaces(batches))
    if "cursor" in environment(family).defaults():
        spans = {family: make_dynamics(family, 1, cursor=False, scaled=False)}
        parts += ["## The span actions", _ABOUT_SPANS, reference.spaces(spans, depth=3)]
    return "\n\n".join([*parts, reference.episodes(family), reference.arguments([family])])


@cache
def _standings() -> Standings:
    committed: Any = read_suite_file("baselines.yaml")
    submitted = Submitted([ROOT / name for name in committed])
    return Standings(submitted.verify(CURRENT, lambda done, total: None, ROOT).accepted)


def scores(family: str) -> str:
    """The board's figures for the tasks of one family."""
    tasks = _standings().tasks.items()
    names = [name for name, task in tasks if environment(task.env).family == family]
    return f"{_ABOUT_SCORES}\n\n{_score_table(names)}"


def track(name: str) -> str:
    return _score_table(_standings().counted_tasks(name))


def _score_table(tasks: list[str]) -> str:
    entries = _standings().entries
    are_searched = any(suite().tasks[task].seconds for task in tasks)
    shown = (agent for agent in BASELINES if are_searched or agent != "planner")
    agents = [agent for agent in shown if any((task, agent) in entries for task in tasks)]

    def cell(task: str, agent: str) -> str:
        if (entry := entries.get((task, agent))) is None:
            return ""
        return str(entry.score(UNRESTRICTED if are_searched else SINGLE_PASS))

    def row(task: str) -> list[str]:
        return [f"`{task}`", *(cell(task, agent) for agent in agents)]

    return table(["Task", *agents], map(row, tasks))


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
    for page in sorted((ROOT / "docs").rglob("*.md")):
        page.write_text(rewritten(page.read_text("utf-8")), "utf-8")

"""Write the parts of the manual that come from the code: `python tools/write_reference.py`.

A page has them between a line `<!-- generated: NAME -->` and the next `<!-- end -->`.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

import typer

from ggr_agents.benchmark.results import parse, records
from ggr_agents.benchmark.suite import suite
from ggr_agents.cli import app
from ggr_agents.leaderboard.standings import Standings
from ggr_gym.envs import reference
from ggr_gym.envs.reference import table
from ggr_gym.envs.registry import env_ids, make_dynamics, rung_of

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_AGENTS = "random", "maskable-ppo", "scripted", "classical", "policy"


def rewritten(text: str) -> str:
    def block(found: re.Match[str]) -> str:
        content = commands() if found[2] == "commands" else environment(found[2])
        return f"{found[1]}\n{content}\n\n{found[3]}"

    return _BLOCK.sub(block, text)


def environment(family: str) -> str:
    ids = [env_id for env_id in env_ids() if rung_of(env_id).family == family]
    own, *rungs = ({env_id: make_dynamics(env_id, 1)} for env_id in ids)
    parts = [reference.family_of(family).summary, _scores(ids)]
    if rungs:
        ladder = {env_id: dynamics for each in rungs for env_id, dynamics in each.items()}
        parts += ["## Spaces on the ladder", reference.spaces(ladder, depth=3)]
        parts += [f"## Spaces of {family}", reference.spaces(own, depth=3)]
    else:
        parts.append(reference.spaces(own))
    return "\n\n".join([*parts, reference.episodes(family), reference.arguments(ids)])


def _scores(ids: list[str]) -> str:
    standings = _standings()
    rows = []
    for name, task in standings.suite.tasks.items():
        if task.env in ids:
            entries = {agent: str(e.rollout) for agent, e in standings.of_task(name).items()}
            rows.append([f"`{task.env}`", name, *(entries.get(agent, "") for agent in _AGENTS)])
    about = (
        "The scores of one rollout in [suite 2](benchmark.md), from 0 to 1, as the mean ± the "
        "standard deviation over seeds."
    )
    listed = ", ".join(f"`{env_id}`" for env_id in ids)
    scores = table(["Id", "Task", *_AGENTS], rows)
    return f"## Ids and baselines\n\n{listed}.\n\n{about}\n\n{scores}"


@cache
def _standings() -> Standings:
    stored = records([ROOT / "results/suite-2/baselines.jsonl.gz"])
    return Standings((parse(text) for _, text in stored), suite(2))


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

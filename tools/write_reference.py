"""Write the parts of the manual that come from the code: `python tools/write_reference.py`.

A page has them between a line `<!-- generated: NAME -->` and the next `<!-- end -->`.
"""

import re
from pathlib import Path
from typing import Any

import typer

from ggr_agents.benchmark.results import carried_over, parse, records
from ggr_agents.benchmark.suite import suite
from ggr_agents.cli import app
from ggr_agents.leaderboard.standings import Standings
from ggr_gym.envs import reference
from ggr_gym.envs.reference import table
from ggr_gym.envs.registry import env_ids, environment, make_dynamics

ROOT = Path(__file__).parents[1]
_BLOCK = re.compile(r"(<!-- generated: (\S+) -->\n).*?(<!-- end -->)", re.DOTALL)
_ABOUT_SPANS = (
    "With `cursor=False`, an agent chooses the pattern A and the strings Āᵢ and B̄ᵢ of the right "
    "side freely, as the paper defines a rule. These are the spaces with `scaled=False`."
)
_AGENTS = "random", "scripted", "classical", "posterior", "self-imitation", "policy"


def rewritten(text: str) -> str:
    def block(found: re.Match[str]) -> str:
        pages = {"commands": commands, "levels": levels}
        content = pages[found[2]]() if found[2] in pages else family_page(found[2])
        return f"{found[1]}\n{content}\n\n{found[3]}"

    return _BLOCK.sub(block, text)


def family_page(family: str) -> str:
    batches = {i: make_dynamics(i, 1) for i in env_ids() if environment(i).family == family}
    parts = [reference.family_of(family).summary]
    for env_id, dynamics in batches.items():
        parts += [f"## {env_id}", reference.in_brief(env_id, dynamics)]
    parts.append(reference.spaces(batches))
    if "cursor" in environment(family).defaults():
        spans = {family: make_dynamics(family, 1, cursor=False, scaled=False)}
        parts += ["## The span actions", _ABOUT_SPANS, reference.spaces(spans, depth=3)]
    return "\n\n".join([*parts, reference.episodes(family), reference.arguments([family])])


def levels() -> str:
    """The board's figures, by level."""
    of = suite(3)
    files = (ROOT / f"results/suite-{number}/baselines.jsonl.gz" for number in (2, 3))
    results = (carried_over(parse(text), of) for _, text in records(files))
    standings = Standings(filter(None, results), of)
    tables = []
    for level in ("Easy", "Medium", "Hard"):
        names = [name for name, task in of.tasks.items() if task.track == level.lower()]
        agents = [agent for agent in _AGENTS if agent in standings.of_task(names[0])]
        rows = [
            [
                of.tasks[name].env.removeprefix("GGR").partition("-")[0],
                *(str(standings.entries[name, agent].rollout) for agent in agents),
            ]
            for name in names
        ]
        tables.append(table([level, *agents], rows))
    return "\n\n".join(tables)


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

"""Each environment's reference page: what every action, column and argument means.

The prose is the docstring of the environment's class, and the tables are in the page.py beside it.
Sizes, indices and defaults are read from the environment itself. `help(env.unwrapped)` and the
manual show the same text.
"""

import inspect
import pkgutil
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Layout, Tables
from ggr_gym.envs.core.sources.own import Generated
from ggr_gym.envs.registry import environment

_SHARED_ARGUMENTS = {
    "split": "`train`, `validation` or `test`.",
    "hints": "Whether the observation has the key `hints`: computed evidence about the actions.",
}
_SCALED = (
    " With `scaled=True`, as on the default id and Easy,"
    " every key but `hints` and `status` is divided by its bound."
)


def tables_of(env_id: str) -> Tables:
    tables: Tables = pkgutil.resolve_name(f"ggr_gym.envs.{environment(env_id).folder}.page:TABLES")
    return tables


def prose_of(env_id: str) -> dict[str, str]:
    """The sections of the class's docstring, by their headings. The first is the `Summary`."""
    docstring = inspect.getdoc(environment(env_id).resolved())
    _, *parts = re.split(r"^## (.+)$", f"## Summary\n{docstring}", flags=re.MULTILINE)
    return {heading: text.strip() for heading, text in zip(parts[::2], parts[1::2], strict=True)}


def layout_of(env_id: str, dynamics: Dynamics) -> Layout:
    inner = dynamics.rows[0] if isinstance(dynamics, Generated) else dynamics
    return tables_of(env_id).layout(inner)


def columns_of(env_id: str, dynamics: Dynamics) -> dict[str, tuple[str, ...]]:
    if not environment(env_id).folder:
        return {}
    keys = layout_of(env_id, dynamics).keys
    named = {key: keys[key].columns for key in dynamics.observation if keys[key].columns}
    return {key: tuple(each[n][0] for n in range(len(each))) for key, each in named.items()}


def page(env_id: str, dynamics: Dynamics) -> str:
    """The whole page of one environment, as Markdown."""
    if not (record := environment(env_id)).folder:
        return f"# {env_id}\n\n{inspect.getdoc(record.resolved())}"
    summary = prose_of(env_id)["Summary"]
    parts = f"# {env_id}", summary, own_reward(env_id), spaces({env_id: dynamics})
    return "\n\n".join(filter(None, [*parts, episodes(env_id), arguments([env_id])]))


def own_reward(env_id: str) -> str:
    """Where a family's ids differ in what they pay."""
    reward = tables_of(env_id).rewards.get(environment(env_id).level)
    return f"**Reward.** {reward}" if reward else ""


def in_brief(env_id: str, dynamics: Dynamics) -> str:
    """The numbers of one id's actions, its reward, and the arguments that it sets."""
    runs = _indices(layout_of(env_id, dynamics))
    actions = "; ".join(f"{indices} {name}" for name, indices in runs.items())
    parts = [f"**Actions.** `Discrete({dynamics.action_space.n})`: {actions}.", own_reward(env_id)]
    if given := environment(env_id).arguments:
        parts.append(f"**It sets** {', '.join(f'`{k}={v!r}`' for k, v in given.items())}.")
    return "\n\n".join(filter(None, parts))


def spaces(batches: Mapping[str, Dynamics], depth: int = 2) -> str:
    """The actions and the observation, with a column for each of some ids that share a layout."""
    layouts = [layout_of(env_id, dynamics) for env_id, dynamics in batches.items()]
    prose = prose_of(next(iter(batches)))
    heading = "#" * depth
    actions = {action.name: action.meaning for each in layouts for action in each.actions}
    indices = [_indices(each) for each in layouts]
    rows = [[*(at.get(name, "") for at in indices), name, text] for name, text in actions.items()]
    sizes = ", ".join(f"`Discrete({each.action_space.n})`" for each in batches.values())
    parts = [f"{heading} Actions", prose["Actions"], f"{sizes}. {layouts[0].about_actions}".strip()]
    parts += [
        table([*_headings(batches, "Index"), "Action", "Effect"], rows),
        f"{heading} Observation",
        prose["Observation"],
    ]

    shown = zip(layouts, batches.values(), strict=True)
    keys = {key: each.keys[key] for each, dynamics in shown for key in dynamics.observation}
    rows = [
        [f"`{name}`", *(_shape(each, name) for each in batches.values()), key.meaning]
        for name, key in keys.items()
    ]
    is_scaled = any(each.conventions.scaled for each in batches.values())
    parts.append(layouts[0].about_observation + (_SCALED if is_scaled else ""))
    parts.append(table(["Key", *_headings(batches, "Shape"), "Content"], rows))
    for name, key in keys.items():
        rows = [[str(n), f"`{column}`", text] for n, (column, text) in sorted(key.columns.items())]
        if rows:
            parts.append(table([f"Column of `{name}`", "Name", "Meaning"], rows))
    return "\n\n".join(filter(None, parts))


def episodes(env_id: str) -> str:
    prose = prose_of(env_id)
    metrics = table(["Key of the last `info`", "Meaning"], _quoted(tables_of(env_id).metrics))
    parts = ["## Reward", prose["Reward"], "## Episode end", prose["Episode end"], metrics]
    return "\n\n".join([*parts, "## Example", prose["Example"]])


def arguments(env_ids: Sequence[str]) -> str:
    """The family's arguments and defaults, and then those that each of these ids sets."""
    meanings = {**_SHARED_ARGUMENTS, **tables_of(env_ids[0]).arguments}
    dynamics_class = environment(env_ids[0]).resolved()
    _, *parameters = inspect.signature(dynamics_class).parameters.values()
    rows = [[f"`{each.name}`", f"`{each.default!r}`", meanings[each.name]] for each in parameters]
    parts = ["## Arguments", table(["Argument", "Default", "Meaning"], rows)]
    for env_id in env_ids:
        if given := environment(env_id).arguments:
            parts.append(f"`{env_id}` sets {', '.join(f'`{k}={v!r}`' for k, v in given.items())}.")
    return "\n\n".join(parts)


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    lines = [f"| {' | '.join(row)} |" for row in [headings, *rows]]
    return "\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:]])


def _indices(layout: Layout) -> dict[str, str]:
    ends = accumulate(action.size for action in layout.actions)
    return {
        action.name: f"{end - action.size}–{end - 1}" if action.size > 1 else str(end - 1)
        for action, end in zip(layout.actions, ends, strict=True)
        if action.size
    }


def _shape(dynamics: Dynamics, key: str) -> str:
    box: Any = dynamics.observation_space.spaces.get(key)
    return "" if box is None else f"{'×'.join(map(str, box.shape))} {box.dtype}"


def _headings(env_ids: Collection[str], alone: str) -> list[str]:
    return (
        [environment(env_id).level.title() for env_id in env_ids] if len(env_ids) > 1 else [alone]
    )


def _quoted(meanings: Mapping[str, str]) -> list[list[str]]:
    return [[f"`{name}`", meaning] for name, meaning in meanings.items()]

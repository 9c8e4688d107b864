"""Each environment's reference page: what every action, column and argument means.

The prose is the docstring of the environment's class, and the tables are in the page.py beside it.
Sizes, indices and defaults are read from the environment itself. `help(env.unwrapped)` and the
manual show the same text.
"""

import inspect
import pkgutil
import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Any

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.page_layout import Key, Layout, Tables
from ggr_gym.envs.core.sources.own import Generated
from ggr_gym.envs.registry import environment

_SHARED_ARGUMENTS = {
    "split": "`train`, `validation` or `test`.",
    "hints": "Whether the observation has the key `hints`: computed evidence about the actions.",
}
_SCALED = (
    " With `scaled=True`, which this id sets, every key but `hints` and `status` is divided by its"
    " bound."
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
    parts = f"# {env_id}", summary, own_reward(env_id), spaces(env_id, dynamics)
    example = f"## Example\n\n{prose_of(env_id)['Example']}"
    return "\n\n".join(filter(None, [*parts, episodes(env_id), example, arguments(env_id)]))


def own_reward(env_id: str) -> str:
    """Where a family's ids differ in what they pay."""
    reward = tables_of(env_id).rewards.get(environment(env_id).level)
    return f"**Reward.** {reward}" if reward else ""


def level(env_id: str, dynamics: Dynamics, default: Layout) -> str:
    """How a level differs from its family's default id, which has this layout."""
    layout = layout_of(env_id, dynamics)
    numbered = (f"{name} ({indices})" for name, indices in _indices(layout).items())
    shapes = (f"`{name}` ({_shape(dynamics, name)})" for name in dynamics.observation)
    parts = [
        _settings(env_id),
        own_reward(env_id),
        f"Its {dynamics.action_space.n} actions are {', '.join(numbered)}.",
        f"Its observation has {', '.join(shapes)}.",
    ]
    known = _indices(default)
    rows = [[a.name, a.meaning] for a in layout.actions if a.size and a.name not in known]
    if rows:
        parts.append(table(["Further action", "Effect"], rows))
    own = {name: layout.keys[name] for name in dynamics.observation}
    if keys := {name: key for name, key in own.items() if key != default.keys.get(name)}:
        rows = [[f"`{name}`", key.meaning] for name, key in keys.items()]
        parts += [table(["Further key", "Content"], rows), *_column_tables(keys)]
    return "\n\n".join(filter(None, parts))


def spaces(env_id: str, dynamics: Dynamics, depth: int = 2) -> str:
    """The sections on the actions and the observation."""
    layout = layout_of(env_id, dynamics)
    prose = prose_of(env_id)
    heading = "#" * depth
    indices = _indices(layout)
    actions = [[indices[a.name], a.name, a.meaning] for a in layout.actions if a.size]
    keys = {name: layout.keys[name] for name in dynamics.observation}
    contents = [[f"`{name}`", _shape(dynamics, name), key.meaning] for name, key in keys.items()]
    parts = [
        f"{heading} Actions",
        prose["Actions"],
        f"The space is `Discrete({dynamics.action_space.n})`. {layout.about_actions}".strip(),
        table(["Index", "Action", "Effect"], actions),
        f"{heading} Observation",
        prose["Observation"],
        layout.about_observation + (_SCALED if dynamics.conventions.scaled else ""),
        table(["Key", "Shape", "Content"], contents),
        *_column_tables(keys),
    ]
    return "\n\n".join(filter(None, parts))


def episodes(env_id: str) -> str:
    """The sections on the reward and the end."""
    prose = prose_of(env_id)
    metrics = table(["Key of the last `info`", "Meaning"], _quoted(tables_of(env_id).metrics))
    parts = ["## Reward", prose["Reward"], "## Episode end", prose["Episode end"], metrics]
    return "\n\n".join(parts)


def arguments(env_id: str) -> str:
    """The family's arguments and defaults, and then those that this id sets."""
    meanings = {**_SHARED_ARGUMENTS, **tables_of(env_id).arguments}
    _, *parameters = inspect.signature(environment(env_id).resolved()).parameters.values()
    rows = [[f"`{each.name}`", f"`{each.default!r}`", meanings[each.name]] for each in parameters]
    parts = ["## Arguments", table(["Argument", "Default", "Meaning"], rows), _settings(env_id)]
    return "\n\n".join(filter(None, parts))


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
    box: Any = dynamics.observation_space[key]
    return f"{'×'.join(map(str, box.shape))} {box.dtype}"


def _settings(env_id: str) -> str:
    given = [f"`{name}={value!r}`" for name, value in environment(env_id).arguments.items()]
    return f"`{env_id}` sets {', '.join(given)}." if given else ""


def _column_tables(keys: Mapping[str, Key]) -> list[str]:
    tables = []
    for name, key in keys.items():
        rows = [[str(n), f"`{column}`", text] for n, (column, text) in sorted(key.columns.items())]
        if rows:
            tables.append(table([f"Column of `{name}`", "Name", "Meaning"], rows))
    return tables


def _quoted(meanings: Mapping[str, str]) -> list[list[str]]:
    return [[f"`{name}`", meaning] for name, meaning in meanings.items()]

"""Training configs: YAML, checked against one schema."""

import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from importlib import resources
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import gymnasium
import yaml
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    JsonValue,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from ggr_agents.records.migration import FORMAT, current_config
from ggr_gym.envs.ids import DEFAULT_ENV, TEXT_ENVS
from ggr_gym.envs.registry import env_ids, environment
from ggr_gym.errors import InputError, require_choice, suggest
from ggr_gym.files import PathLike, read_text

Device = Literal["auto", "cpu", "cuda"]
Share = Annotated[float, Field(ge=0, le=1)]
Rows = Annotated[int, Field(gt=0, le=2**16)]
_MAX_ROLLOUT = 2**24
_SWITCHES = [("algorithm",), ("imitation", "steps"), ("collapse", "floors")]
_LATER_KEYS = {
    "start",
    "imitation",
    "algorithm",
    "self_imitation",
    "solver_imitation",
    "curriculum",
    "search",
}
_SECTIONS = {
    "ppo": "ppo",
    "self-imitation": "self_imitation",
    "beam-imitation": "self_imitation",
    "solver-imitation": "solver_imitation",
}
"""By algorithm."""
CONFIG_FILE = "config.yaml"
WEIGHTS_FILE = "weights.safetensors"
STORED = "stored"
"""The context of validation for the config of weights or of a run, which must never run code."""


class Section(BaseModel):
    """A part of a stored file. An unknown key is an error."""

    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


class PPO(Section):
    envs: Rows = 128
    rollout_steps: Annotated[int, Field(ge=2)] = 32
    batch_size: Annotated[int, Field(ge=2)] = 512
    epochs: PositiveInt = 2
    learning_rate: PositiveFloat = 0.003
    gamma: Share = 1.0
    gae_lambda: Share = 0.95
    entropy: NonNegativeFloat = 0.01
    clip: PositiveFloat = 0.2

    @model_validator(mode="after")
    def _check_rollout(self) -> Self:
        if self.envs * self.rollout_steps > _MAX_ROLLOUT:
            raise InputError(f"envs × rollout_steps passes {_MAX_ROLLOUT:,}; lower one of them")
        return self


class Imitation(Section):
    steps: NonNegativeInt = 0
    envs: Rows = 256
    batch_size: PositiveInt = 256
    learning_rate: PositiveFloat = 0.003
    own_actions: Share = 0.0


class SelfImitation(Section):
    envs: Annotated[int, Field(ge=2, le=2**16)] = 256
    tries: Annotated[int, Field(ge=2)] = 16
    batch_size: PositiveInt = 8
    learning_rate: PositiveFloat = 0.003
    entropy: NonNegativeFloat = 0.02
    exploration: Share | None = None
    weighting: Literal["best", "advantage"] = "best"
    share: Share = 0.5
    interval: PositiveInt = 1
    noise: NonNegativeFloat = 0.0


class SolverImitation(Section):
    envs: Annotated[int, Field(ge=2, le=2**16)] = 16
    effort: PositiveInt = 10_000
    batch_size: PositiveInt | None = None
    replays: PositiveFloat = 8.0
    learning_rate: PositiveFloat = 0.003


class Search(Section):
    """How the trained policy guides a beam, as in `Scoring`."""

    noise: NonNegativeFloat = 0.0
    interval: PositiveInt = 1


class Lesson(Section):
    """A part of a curriculum. It ends at a mean reward of `until`, or after its `steps`."""

    env: str | None = None
    env_args: dict[str, JsonValue] = {}
    until: float | None = None
    steps: PositiveInt


class Validation(Section):
    every: PositiveInt = 100_000
    episodes: PositiveInt = 512


class Collapse(Section):
    floors: dict[str, float] = {}
    after: PositiveInt = 100_000


class Config(Section):
    """docs/training.md describes each key."""

    format: Literal[2] = 2
    env: str = DEFAULT_ENV
    env_args: dict[str, JsonValue] = {}
    network: dict[str, NonNegativeInt | str] = {}
    steps: PositiveInt = 500_000
    seed: Annotated[int, Field(ge=0, lt=2**32)] = 0
    device: Device = "auto"
    threads: PositiveInt = 1
    start: str | None = None
    imitation: Imitation = Imitation()
    algorithm: Literal["ppo", "self-imitation", "beam-imitation", "solver-imitation"] = "ppo"
    ppo: PPO = PPO()
    self_imitation: SelfImitation = SelfImitation()
    solver_imitation: SolverImitation = SolverImitation()
    curriculum: list[Lesson] = []
    search: Search = Search()
    validation: Validation = Validation()
    collapse: Collapse = Collapse()
    _of_another_task: frozenset[str] = frozenset()

    @model_validator(mode="after")
    def _check_environment(self, info: ValidationInfo) -> Self:
        taught: list[Config | Lesson] = [self, *self.curriculum]
        for lesson in taught:
            if lesson.env is not None:
                _require_env(lesson.env, may_import=info.context != STORED)
            if "split" in lesson.env_args:
                raise InputError("training chooses the splits itself; remove env_args.split")
        if self.curriculum and self.algorithm == "ppo":
            raise InputError("a curriculum is for self-imitation; add 'algorithm: self-imitation'")
        if self.imitation.steps and self.algorithm == "solver-imitation":
            raise InputError("a solver's guide imitates no expert; remove imitation.steps")
        return self

    @property
    def arguments(self) -> dict[str, Any]:
        """All those of the environment."""
        return environment(self.env).with_defaults(self.env_args)

    @property
    def algorithm_key(self) -> str:
        """The section with the algorithm's settings."""
        return _SECTIONS[self.algorithm]

    @property
    def rows(self) -> int:
        """Of the batch that the algorithm trains on."""
        return int(getattr(self, self.algorithm_key).envs)

    @property
    def inherited_arguments(self) -> frozenset[str]:
        """Those that a built-in config sets for its own task, where the user has named another."""
        return self._of_another_task

    @property
    def used_expert(self) -> bool:
        """Weights that it starts from are taken to, unless they are shipped ones that do not."""
        if self.imitation.steps or self.start is None:
            return bool(self.imitation.steps)
        if self.start in built_in_configs():
            return load_config(self.start).used_expert
        return self.start != "self-imitation"

    def to_yaml(self) -> str:
        return yaml.safe_dump(self.model_dump(), sort_keys=False, allow_unicode=True)


def _require_env(env_id: str, may_import: bool) -> None:
    module, is_users, _ = env_id.partition(":")
    is_ours = module == "ggr_gym.envs.legacy"
    if is_users and not (may_import or is_ours or module in sys.modules):
        raise InputError(
            f"it was trained on {env_id}, and opening it imports nothing; if you trust {module}, "
            f"import that first, or add --env {env_id} (to `ggr train`, --set env={env_id})"
        )
    if not is_users and (env_id not in gymnasium.registry or env_id in TEXT_ENVS):
        require_choice("env", env_id, env_ids())
    environment(env_id)


def about_config(name: str) -> str:
    """A built-in config's first line, which is a comment."""
    return _built_in_text(name).partition("\n")[0].removeprefix("# ")


def _built_in_text(name: PathLike) -> str:
    return resources.files("ggr_configs").joinpath(f"{name}.yaml").read_text("utf-8")


def built_in_configs() -> list[str]:
    names = (file.name for file in resources.files("ggr_configs").iterdir())
    return sorted(name.removesuffix(".yaml") for name in names if name.endswith(".yaml"))


def load_config(source: PathLike, overrides: Iterable[str] = ()) -> Config:
    """Read a training config.

    Args:
        source: The name of a built-in config, or a YAML file.
        overrides: Changes such as `ppo.learning_rate=0.001`.

    Returns:
        The checked config.

    Raises:
        InputError: For an unknown key or a bad value. The message names the line.

    Examples:
        >>> load_config("quotient-easy", ["ppo.epochs=4"]).ppo.epochs
        4
    """
    overrides = list(overrides)
    if source in built_in_configs():
        return _built_in(str(source), overrides)
    file = Path(source)
    if not file.exists():
        choices = suggest(str(source), built_in_configs())
        raise InputError(f"{source}: no such file or config; check the path, or {choices}")
    if file.name == CONFIG_FILE and any(file.parent.glob("*.safetensors")):
        return load_stored_config(file, overrides)
    text = read_text(source)
    return with_overrides(_settings_in(text, source), overrides, str(source), text)


def load_stored_config(file: Path, overrides: Sequence[str] = ()) -> Config:
    """The config in a run's folder, which may be a stranger's."""
    import_named_envs(overrides)
    text = read_text(file)
    return with_overrides(_settings_in(text, file), overrides, str(file), text, is_stored=True)


def _built_in(name: str, overrides: Sequence[str]) -> Config:
    text = _built_in_text(name)
    config = with_overrides({"format": FORMAT, **_settings_in(text, name)}, overrides, name, text)
    given = parse_settings(overrides).get("env_args") or {}
    if "task" in given:
        config._of_another_task = frozenset(config.env_args.keys() - given.keys())
    return config


def _settings_in(text: str, source: PathLike) -> dict[str, Any]:
    settings = parse_yaml(text, str(source))
    if not isinstance(settings, dict):
        raise InputError(f"{source}: a config is 'key: value' lines, such as 'steps: 100000'")
    return settings


def with_overrides(
    settings: dict[str, Any],
    overrides: Iterable[str],
    source: str,
    text: str = "",
    *,
    is_stored: bool = False,
) -> Config:
    """`text` is what the settings were read from, for the lines in a message.

    Settings that a run has stored import no module.
    """
    sections = (
        name
        for name, field in Config.model_fields.items()
        if isinstance(field.default, dict | Section)
    )
    settings = current_config(settings)
    settings = settings | {name: {} for name in sections if settings.get(name, {}) is None}
    places = {}
    for override in overrides:
        places[_override(settings, override)] = f"--set {override}"
    try:
        config = Config.model_validate(settings, context=STORED if is_stored else None)
    except ValidationError as error:
        problems = [_explain(each, text, source, places) for each in error.errors()]
        raise InputError("\n".join(problems)) from None
    for path, fix in _idle_keys(config):
        is_switched_off = any(key in places for key in _SWITCHES)
        is_a_runs_own = settings.keys() >= Config.model_fields.keys() - _LATER_KEYS
        if path in places or not (is_switched_off or is_a_runs_own):
            place = places.get(path) or f"{source}{line_of(path, text)}"
            raise InputError(f"{place}: {'.'.join(path)} would have no effect; {fix}")
    return config


def import_named_envs(overrides: Iterable[str]) -> None:
    """Register the environments that the user names, so that a stored run may use them."""
    given = parse_settings(overrides)
    lessons = given.get("curriculum")
    for section in [given, *(lessons if isinstance(lessons, list) else [])]:
        env_id = section.get("env") if isinstance(section, dict) else None
        if isinstance(env_id, str) and ":" in env_id:
            environment(env_id)


def _idle_keys(config: Config) -> Iterator[tuple[tuple[str, ...], str]]:
    """Those that differ from their defaults in a section that the run never reads."""
    unused = {
        section: f"remove it, or write 'algorithm: {section.replace('_', '-')}'"
        for section in _SECTIONS.values()
        if section != config.algorithm_key
    }
    if not config.imitation.steps:
        unused["imitation"] = "set imitation.steps"
    if not config.collapse.floors:
        unused["collapse"] = "set collapse.floors"
    if config.algorithm_key == "self_imitation":
        is_of_beams = config.algorithm == "beam-imitation"
        idle = (
            {"entropy", "exploration", "weighting"}
            if is_of_beams
            else {"share", "interval", "noise"}
        )
        for key in idle & config.self_imitation.model_dump(exclude_defaults=True).keys():
            yield ("self_imitation", key), f"{config.algorithm} has no use for it"
    for name, fix in unused.items():
        for key in getattr(config, name).model_dump(exclude_defaults=True):
            is_read_by_imitation = key == "gamma" and config.imitation.steps
            if not is_read_by_imitation:
                yield (name, key), fix


def parse_settings(overrides: Iterable[str]) -> dict[str, Any]:
    """`key=value` overrides on their own, as a mapping."""
    settings: dict[str, Any] = {}
    for override in overrides:
        _override(settings, override)
    return settings


class _Loader(yaml.SafeLoader):
    """YAML keeps the last of two equal keys without a word. This refuses them."""

    def __init__(self, text: str) -> None:
        super().__init__(text.replace(":\N{NO-BREAK SPACE}", ": "))  # as pasted from a web page

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        keys = [key.value for key, _ in node.value]
        for index, (key, _) in enumerate(node.value):
            if key.value in keys[:index]:
                problem = f"the key {key.value!r} is given twice"
                raise yaml.MarkedYAMLError(problem=problem, problem_mark=key.start_mark)
        return super().construct_mapping(node, deep)


def _scientific(loader: yaml.SafeLoader, node: yaml.ScalarNode) -> float:
    value = float(node.value)
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


# YAML 1.1 takes `1e-2` for text.
_Loader.add_implicit_resolver(
    "!e", re.compile(r"[-+]?(\d+\.?\d*|\.\d+)[eE][-+]?\d+$"), list("-+.0123456789")
)
_Loader.add_constructor("!e", _scientific)


def parse_yaml(text: str, source: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        line = error.problem_mark.line + 1 if error.problem_mark else 1
        raise InputError(
            f"{source}, line {line}: {error.problem}; write each 'key: value' once, "
            "indented with spaces"
        ) from None
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise InputError(f"{source}: not plain YAML ({error})") from None


def _override(settings: dict[str, Any], override: str) -> tuple[str, ...]:
    key, equals, value = override.partition("=")
    path = tuple(key.strip().split("."))
    for name in path[:-1]:
        settings = settings.setdefault(name, {})
        if not isinstance(settings, dict):
            raise InputError(f"--set {override}: {name} has no keys under it; set {name} itself")
    if not equals:
        raise InputError(f"--set {override}: write key=value, as in --set ppo.epochs=4")
    settings[path[-1]] = parse_yaml(value, f"--set {override}")
    return path


def _explain(error: Any, text: str, source: str, places: dict[tuple[str, ...], str]) -> str:
    path = tuple(map(str, error["loc"]))
    place = next((places[key] for key in places if path and key[: len(path)] == path), None)
    place = place or f"{source}{line_of(path, text)}"
    if error["type"] == "extra_forbidden":
        section: Any = Config
        for name in path[:-1]:
            section = Lesson if name.isdigit() else section.model_fields[name].annotation
        return f"{place}: unknown key {'.'.join(path)}; {suggest(path[-1], section.model_fields)}"
    if not path:
        return f"{place}: {error['ctx']['error']}"
    return f"{place}: {'.'.join(path)} is {error['input']!r}. {error['msg']}"


def line_of(path: tuple[str, ...], text: str) -> str:
    """`, line 7` for the key at this path of a YAML text, or nothing if it is not there."""
    node = yaml.compose(text, _Loader)
    line = ""
    for name in path:
        if isinstance(node, yaml.MappingNode):
            for key, value in node.value:
                if key.value == name:
                    node = value
                    line = f", line {key.start_mark.line + 1}"
    return line

"""Commands about agents: train one, score one, or be one."""

import json
import shlex
import time
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from ggr_agents.cli.console import AsJson, Seed, say, say_json, warn
from ggr_agents.records.config import (
    Config,
    Device,
    about_config,
    built_in_configs,
    import_named_envs,
    load_config,
    parse_settings,
    with_overrides,
)
from ggr_gym import InputError
from ggr_gym.envs.ids import DEFAULT_ENV, TEXT_ENVS
from ggr_gym.envs.registry import env_ids, environment, refusing_idle_arguments

EnvArguments = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="An argument of the environment."),
]
Task = Annotated[str | None, typer.Option(help="A built-in task or a file.")]
Split = Annotated[str, typer.Option(help="train, validation or test; on Open grammars also novel.")]


def train(
    config: Annotated[
        str, typer.Argument(help="A built-in config, a YAML file, or a run's folder.")
    ] = "rule-search",
    out: Annotated[
        Path | None, typer.Option(help="The run's folder. [default: runs/CONFIG-SEED]")
    ] = None,
    steps: Annotated[int | None, typer.Option(help="Steps to train for, in all.")] = None,
    seed: Annotated[int | None, typer.Option(help="Fixes every random choice.")] = None,
    device: Annotated[
        Device | None,
        typer.Option(help="Where to train. auto takes a GPU where that is likely to be faster."),
    ] = None,
    settings: Annotated[
        list[str] | None,
        typer.Option(
            "--set", metavar="KEY=VALUE", help="Override a key of the config, as in ppo.epochs=4."
        ),
    ] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Continue a stopped run.")] = False,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace an earlier run.")] = False,
    as_json: AsJson = False,
    task: Task = None,
    start: Annotated[
        str | None,
        typer.Option(help="policy, self-imitation, a config, or a run. [default: fresh weights]"),
    ] = None,
) -> None:
    """Train a policy: from reward alone, or by imitation and with MaskablePPO."""
    flags = {"steps": steps, "seed": seed, "device": device, "env_args.task": task, "start": start}
    given = {
        key: json.dumps(value, ensure_ascii=False)
        for key, value in flags.items()
        if value is not None
    }
    overrides = [*(settings or []), *(f"{key}={value}" for key, value in given.items())]
    if Path(config).is_dir():
        out = out or Path(config)
        chosen = _config_of_run(Path(config), overrides)
    else:
        chosen = load_config(config, overrides)
        out = out or Path("runs") / f"{Path(config).stem}-{chosen.seed}"
        is_built_in = config in built_in_configs()
        if resume and is_built_in and (out / "checkpoint.safetensors").exists():
            chosen = _config_of_run(out, overrides)  # the name only says where the run is

    from ggr_agents import training
    from ggr_agents.cli.progress import training_bar

    try:
        with training_bar(chosen.steps) as advance:
            results = training.train(
                chosen, out, resume=resume, overwrite=overwrite, on_progress=advance
            )
    except KeyboardInterrupt:
        warn(f"stopped; continue with: ggr train {shlex.quote(str(out))} --resume")
        raise typer.Exit(130) from None
    for restart in results["restarts"]:
        warn(f"the policy had collapsed at step {restart:,}, and restarted from fresh weights")
    for name in results["collapsed"]:
        floor = chosen.collapse.floors[name]
        warn(f"warning: the policy has collapsed: {name} is below {floor}; try more --steps")
    if as_json:
        say_json({"run": str(out), **results})
    else:
        say(f"{out}: {results['steps']:,} steps in {results['seconds']:.0f} s")
        _print_outcome(out, _config_of_run(out, []), results["validation"][-1])


def _print_outcome(run: Path, config: Config, validation: dict[str, float]) -> None:
    """The test score, beside that of random actions, and what to do next."""
    from ggr_agents.acting import evaluation

    episodes = config.validation.episodes
    name = "score" if "score" in validation else "is_success"
    own = evaluation.evaluate(run, episodes=episodes)
    chance = evaluation.evaluate("random", config.env, episodes=episodes, env_args=config.env_args)
    say(
        f"test {name.removeprefix('is_')} {own[name]:.3f} on {own['episodes']:,} problems of "
        f"{config.env}; random actions get {chance[name]:.3f}"
    )
    folder = shlex.quote(str(run))
    steps = {f"ggr evaluate {folder}": "every metric, on more problems"}
    if environment(config.env).family == DEFAULT_ENV:
        steps[f"ggr discover scan-length --agent {folder}"] = "let it write rules for SCAN"
    steps["ggr configs"] = "what else there is to train"
    say("\nNext:")
    _print_table(steps)


def envs(as_json: AsJson = False) -> None:
    """List the ids of the environments."""
    about = {env_id: environment(env_id).about for env_id in env_ids()}
    about |= {env_id: text.about for env_id, text in TEXT_ENVS.items()}
    if as_json:
        say_json(about)
    else:
        _print_table(about)


def configs(as_json: AsJson = False) -> None:
    """List the built-in configs of `ggr train`."""
    about = {name: about_config(name) for name in built_in_configs()}
    if as_json:
        say_json(about)
    else:
        _print_table(about)


def _config_of_run(folder: Path, overrides: list[str]) -> Config:
    """Its config.yaml, unless that no longer describes the checkpoint."""
    from ggr_agents.training.run_folder import RunFolder

    import_named_envs(overrides)
    run = RunFolder(folder)
    return with_overrides(run.settings(), overrides, str(run.config), is_stored=True)


def evaluate(
    run: Annotated[str | None, typer.Argument(help="A run's folder; short for --agent.")] = None,
    agent: Annotated[
        str,
        typer.Option(
            help="policy, self-imitation, scripted, search, posterior, random, expert or a run."
        ),
    ] = "policy",
    env: Annotated[
        str | None, typer.Option(help="An environment's id. [default: the run's, or rule search]")
    ] = None,
    task: Task = None,
    split: Split = "test",
    episodes: Annotated[int, typer.Option(min=1, help="The most problems to play.")] = 1000,
    seed: Seed = 0,
    settings: EnvArguments = None,
    as_json: AsJson = False,
    search: Annotated[
        int,
        typer.Option(
            min=0,
            metavar="STEPS",
            help="Run a beam search of so many simulated steps on each problem.",
        ),
    ] = 0,
    seconds: Annotated[
        float | None, typer.Option(help="Search each problem for up to so many CPU seconds.")
    ] = None,
    device: Annotated[
        Literal["cpu", "cuda", "auto"], typer.Option(help="Where a network runs.")
    ] = "cpu",
) -> None:
    """Score an agent on the problems of a split."""
    from ggr_agents.acting import evaluation

    arguments = _env_arguments(task, settings)
    if run and agent != "policy":
        raise InputError("RUN is short for --agent; give only one of them")
    with nullcontext() if run or Path(agent).exists() else refusing_idle_arguments():
        scores = evaluation.evaluate(
            run or agent, env, split, episodes, seed, arguments, search, seconds, device
        )
    if as_json:
        say_json(scores)
    else:
        _print_scores(scores)


def play(
    env: Annotated[str, typer.Argument(help="An environment's id.")] = DEFAULT_ENV,
    task: Task = None,
    split: Split = "train",
    problem: Annotated[
        int | None, typer.Option(help="The number of the problem. [default: a random one]")
    ] = None,
    seed: Annotated[int | None, typer.Option(min=0, help="Fixes the random problem.")] = None,
    settings: EnvArguments = None,
) -> None:
    """Step through an episode yourself."""
    from ggr_agents.acting import manual
    from ggr_gym.envs.views import SingleEnv

    with refusing_idle_arguments():
        single = SingleEnv(env, "ansi", **{"split": split, **_env_arguments(task, settings)})
    manual.play(single, seed, problem, say=say)


def record(
    env: Annotated[str, typer.Argument(help="An environment's id.")],
    dataset: Annotated[str, typer.Argument(help="The data set's id, such as mine/expert-v0.")],
    agent: Annotated[str, typer.Option(help="expert, or an agent as in evaluate.")] = "expert",
    task: Task = None,
    split: Split = "train",
    episodes: Annotated[int, typer.Option(min=1, help="Episodes to record.")] = 1000,
    seed: Seed = 0,
    settings: EnvArguments = None,
) -> None:
    """Record demonstrations as a Minari data set."""
    from ggr_agents.acting import demonstrations

    arguments = {"split": split, **_env_arguments(task, settings)}
    with refusing_idle_arguments():
        made = demonstrations.record(env, dataset, agent, episodes, seed, arguments)
    say(f"{dataset}: {made.total_episodes:,} episodes, {made.total_steps:,} steps")
    say(f"in {made.spec.data_path}")


def compile_all(
    workers: Annotated[
        int | None, typer.Option(min=1, help="The processes to compile in. [default: every core]")
    ] = None,
) -> None:
    """Compile every environment and command now, so that none waits on its first use."""
    from ggr_agents.cli.progress import counting_bar
    from ggr_agents.compiling import fill_cache

    started = time.monotonic()
    with counting_bar("compiling") as advance:
        fill_cache(workers, advance)
    say(f"compiled in {time.monotonic() - started:.0f} s")


def _env_arguments(task: str | None, settings: list[str] | None) -> dict[str, Any]:
    return {**parse_settings(settings or []), **({"task": task} if task else {})}


def _print_scores(scores: dict[str, float]) -> None:
    forms = {name: ",.4g" if isinstance(value, float) else "," for name, value in scores.items()}
    _print_table({name: format(scores[name], form) for name, form in forms.items()})


def _print_table(rows: dict[str, str]) -> None:
    width = max(map(len, rows))
    for name, text in rows.items():
        say(f"  {name:{width}}  {text}")

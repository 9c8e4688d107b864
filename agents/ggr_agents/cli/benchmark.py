"""Commands about the benchmark."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ggr_agents.cli.console import AsJson, say, say_json, warn
from ggr_agents.records.config import Device, parse_settings

if TYPE_CHECKING:
    from ggr_agents.benchmark.jobs import Job
    from ggr_agents.benchmark.workers import Outcome

Results = Annotated[list[Path], typer.Argument(help="Result files, or folders of them.")]
Tasks = Annotated[
    list[str] | None, typer.Option(help="A task or a track. Repeatable. [default: all]")
]
Settings = Annotated[
    list[str] | None,
    typer.Option("--set", metavar="KEY=VALUE", help="A setting of the agent. Repeatable."),
]
Name = Annotated[str | None, typer.Option(help="What the board calls the agent.")]
Code = Annotated[str | None, typer.Option(metavar="URL", help="A link to its code.")]
_SUITE = "The number of a suite, or a suite file of your own."
SuiteOption = Annotated[str | None, typer.Option(help=f"{_SUITE} [default: the current one]")]


def benchmark(
    out: Annotated[Path, typer.Option(help="The folder for results.")] = Path("runs/benchmark"),
    task: Tasks = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="random, hint, scripted, planner, search, posterior, policy, "
            "self-imitation, maskable-ppo, ppo, dqn, module:factory or the folder of a run. "
            "Repeatable. [default: the baselines]"
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Run seeds 0 to N − 1.")] = 5,
    workers: Annotated[int, typer.Option(min=1, help="The number of local processes.")] = 2,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Ray cluster.")
    ] = None,
    device: Annotated[Device, typer.Option(help="Where built-in agents train.")] = "auto",
    as_json: AsJson = False,
    suite: SuiteOption = None,
    name: Name = None,
    settings: Settings = None,
    code: Code = None,
    draw: Annotated[
        int, typer.Option(min=0, help="Any number but 0 gives another set of test problems.")
    ] = 0,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Redo finished jobs.")] = False,
) -> None:
    """Train and test agents on a suite. Run it again to resume."""
    from ggr_agents.benchmark import run_benchmark
    from ggr_agents.benchmark.suite import CURRENT

    try:
        with redirect_stdout(sys.stderr):  # Ray prints its warnings
            options: dict[str, Any] = {"workers": workers, "ray": ray, "device": device}
            options.update(suite=suite or CURRENT, draw=draw, overwrite=overwrite)
            options.update(name=name, settings=parse_settings(settings or ()), code=code)
            outcomes = run_benchmark(
                out, task or (), agent or (), seeds, on_outcome=_log, **options
            )
    except KeyboardInterrupt:
        warn("stopped; the same command resumes")
        raise typer.Exit(130) from None
    failed = {job.file_name: why for job, why in outcomes.items() if isinstance(why, str)}
    if as_json:
        scores = [
            {
                "task": r.task,
                "agent": r.agent,
                "seed": r.seed,
                "rollout": r.rollout.score,
                "search": r.column("search").score,
            }
            for r in outcomes.values()
            if not isinstance(r, str)
        ]
        say_json({"results": scores, "failed": failed})
    else:
        say(f"{len(outcomes) - len(failed)} of {len(outcomes)} results are in {out}")
    raise typer.Exit(bool(failed))


def rerun(
    agent: Annotated[str, typer.Argument(help="module:factory, or a baseline.")],
    out: Annotated[Path, typer.Option(help="The folder for results.")] = Path("runs/rerun"),
    suite: SuiteOption = None,
    task: Tasks = None,
    seeds: Annotated[int, typer.Option(min=1, help="Run seeds 0 to N − 1.")] = 3,
    name: Name = None,
    settings: Settings = None,
    code: Code = None,
) -> None:
    """Run an entry in a child process, on a random draw. This does not contain hostile code."""
    from ggr_agents.benchmark import rerunning
    from ggr_agents.benchmark.suite import CURRENT

    given = parse_settings(settings or ())
    draw, outcomes = rerunning.rerun(
        agent, out, suite or CURRENT, task or (), seeds, name, given, code, _log
    )
    failed = sum(isinstance(each, str) for each in outcomes.values())
    say(f"{len(outcomes) - failed} of {len(outcomes)} results are in {out}; the draw was {draw}")
    raise typer.Exit(bool(failed))


def _log(job: "Job", outcome: "Outcome") -> None:
    which = f"{job.task}, {job.name or job.agent}, seed {job.seed}"
    if isinstance(outcome, str):
        warn(f"{which}: failed: {outcome}")
    else:
        scores = f"rollout {outcome.rollout.score:.3f}"
        if outcome.search:
            scores += f", best found {outcome.search.score:.3f}"
        warn(f"{which}: {scores}, {outcome.seconds:.0f} s")


def verify(
    results: Results,
    as_json: AsJson = False,
    suite: Annotated[
        str | None, typer.Option(help=f"{_SUITE} [default: each result's own]")
    ] = None,
) -> None:
    """Replay the episodes of results, and recompute their scores."""
    from ggr_agents import benchmark
    from ggr_agents.cli.progress import counting_bar

    with counting_bar("replaying") as advance:
        accepted, rejected = benchmark.verify(results, suite, on_progress=advance)
    for place, reason in rejected.items():
        warn(f"rejected: {place}: {reason}")
    if as_json:
        say_json({"verified": len(accepted), "rejected": rejected})
    else:
        say(f"{len(accepted)} verified, {len(rejected)} rejected")
    raise typer.Exit(2 if rejected else 0)


def leaderboard(
    results: Results,
    out: Annotated[Path, typer.Option(help="The folder to write.")] = Path("runs/leaderboard"),
    suite: Annotated[
        str | None, typer.Option(help=f"{_SUITE} [default: the latest that has results]")
    ] = None,
) -> None:
    """Build a page and a Markdown table from the results that verify."""
    from ggr_agents.benchmark import ledgers
    from ggr_agents.benchmark.verification import Submitted
    from ggr_agents.cli.progress import counting_bar
    from ggr_agents.leaderboard import build_leaderboard

    submitted = Submitted(results)
    chosen = suite or submitted.latest_suite()
    with counting_bar("replaying") as advance:
        accepted, rejected = submitted.verify(chosen, advance, board=out)
    for place, reason in rejected.items():
        warn(f"left out: {place}: {reason}")
    for file in build_leaderboard(accepted, out, chosen, submitted.unchecked):
        say(str(file))
    for ledger, digests in submitted.replayed.items():
        ledgers.add(out, ledger, digests)


def prepare(
    clones: Annotated[list[Path], typer.Argument(help="Clones of ReaComp, MPTP2078 or both.")],
    out: Annotated[Path, typer.Option(help="The folder for GGR_DATA.")] = Path("data"),
) -> None:
    """Copy the files of the public track out of their repositories, and check their hashes."""
    from ggr_agents.benchmark.preparing import prepared

    for clone in clones:
        for file in prepared(clone, out):
            say(str(file))
    warn(f"now set GGR_DATA={out.resolve()}")

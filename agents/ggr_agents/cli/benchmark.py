"""Commands about the benchmark."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from ggr_agents.cli.console import AsJson, say, say_json, warn
from ggr_agents.config import Device

if TYPE_CHECKING:
    from ggr_agents.benchmark.jobs import Job
    from ggr_agents.benchmark.workers import Outcome

Results = Annotated[list[Path], typer.Argument(help="Result files, or folders of them.")]


def benchmark(
    out: Annotated[Path, typer.Option(help="The folder for results.")] = Path("runs/benchmark"),
    task: Annotated[list[str] | None, typer.Option(help="Repeatable. [default: all]")] = None,
    agent: Annotated[
        list[str] | None,
        typer.Option(
            help="random, classical, policy, maskable-ppo, ppo, dqn or module:factory. "
            "Repeatable. [default: those six]"
        ),
    ] = None,
    seeds: Annotated[int, typer.Option(min=1, help="Run seeds 0 to N − 1.")] = 5,
    workers: Annotated[int, typer.Option(min=1, help="Local processes.")] = 2,
    ray: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on a Ray cluster.")
    ] = None,
    device: Annotated[Device, typer.Option(help="Where built-in agents train.")] = "auto",
    as_json: AsJson = False,
) -> None:
    """Train and test agents on the suite. Run it again to resume."""
    from ggr_agents.benchmark import run_benchmark

    try:
        with redirect_stdout(sys.stderr):  # Ray prints its warnings
            where: dict[str, Any] = {"workers": workers, "ray": ray, "device": device}
            outcomes = run_benchmark(out, task or (), agent or (), seeds, on_outcome=_log, **where)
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


def _log(job: "Job", outcome: "Outcome") -> None:
    if not isinstance(outcome, str):
        scores = f"rollout {outcome.rollout.score:.3f}, search {outcome.column('search').score:.3f}"
        warn(f"{job.task}, {job.agent}, seed {job.seed}: {scores}, {outcome.seconds:.0f} s")
    else:
        warn(f"{job.task}, {job.agent}, seed {job.seed}: failed: {outcome}")


def verify(results: Results, as_json: AsJson = False) -> None:
    """Replay the episodes of results, and recompute their scores."""
    from ggr_agents import benchmark

    accepted, rejected = benchmark.verify(results)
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
) -> None:
    """Build a page and a Markdown table from the results that verify."""
    from ggr_agents.benchmark import verify
    from ggr_agents.leaderboard import build_leaderboard

    accepted, rejected = verify(results)
    for place, reason in rejected.items():
        warn(f"left out: {place}: {reason}")
    for file in build_leaderboard(accepted, out):
        say(str(file))

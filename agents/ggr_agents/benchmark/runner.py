"""Tasks × agents × seeds, into a folder of result files."""

from collections.abc import Callable, Sequence
from pathlib import Path

from ggr_agents.benchmark.contestants import BUILT_IN, can_enter
from ggr_agents.benchmark.jobs import Job
from ggr_agents.benchmark.results import Result, parse
from ggr_agents.benchmark.suite import suite
from ggr_agents.benchmark.workers import Outcome, run_locally, run_on_ray
from ggr_agents.config import Device
from ggr_agents.user_code import import_function
from ggr_gym.errors import InputError, require_choice, require_count
from ggr_gym.files import PathLike, make_folder, read_text, write_whole


def run_benchmark(
    out: PathLike,
    tasks: Sequence[str] = (),
    agents: Sequence[str] = (),
    seeds: int = 5,
    *,
    workers: int = 1,
    ray: str | None = None,
    device: Device = "auto",
    on_outcome: Callable[[Job, Outcome], None] = lambda job, outcome: None,
) -> dict[Job, Outcome]:
    """Run what the folder `out` does not hold yet. With no names, run all that are built in.

    An agent is a built-in name or `module:factory`. Returns every job's result, or its failure.
    """
    require_count("seeds", seeds)
    require_count("workers", workers)
    for task in tasks:
        require_choice("task", task, suite().tasks)
    for agent in agents:
        if ":" in agent:
            import_function(agent)
        else:
            require_choice("agent", agent, [*BUILT_IN, "module:factory"])
    if device == "cuda" and not ray:
        from ggr_agents.policy import choose_device

        choose_device(device)
    jobs = [
        Job(task, agent, seed, device)
        for task in dict.fromkeys(tasks or suite().tasks)
        for agent in dict.fromkeys(agents or BUILT_IN)
        for seed in range(seeds)
        if can_enter(agent, suite().tasks[task])
    ]
    folder = Path(out)
    outcomes: dict[Job, Outcome] = {
        job: _earlier(folder / job.file_name) for job in jobs if (folder / job.file_name).exists()
    }
    make_folder(folder)
    left = [job for job in jobs if job not in outcomes]
    for job, outcome in run_on_ray(left, ray) if ray else run_locally(left, workers):
        if isinstance(outcome, Result):
            write_whole(folder / job.file_name, outcome.model_dump_json() + "\n")
        outcomes[job] = outcome
        on_outcome(job, outcome)
    return {job: outcomes[job] for job in jobs}


def _earlier(file: Path) -> Result:
    try:
        result = parse(read_text(file))
        if result.suite != suite().version:
            raise InputError(f"it is of suite version {result.suite}")
    except InputError as error:
        raise InputError(f"{file}: {error}; remove it, or choose another --out") from None
    return result

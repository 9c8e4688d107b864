"""Tasks × agents × seeds, into a folder of result files."""

import json
import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ggr_agents.benchmark.contestants import (
    BASELINES,
    RETIRED,
    can_enter,
    check_agent,
    fingerprint,
    is_run,
)
from ggr_agents.benchmark.jobs import Job
from ggr_agents.benchmark.real_data import MissingDataError, require_data
from ggr_agents.benchmark.results import LINK, LONGEST_NAME, Result, parse
from ggr_agents.benchmark.suite import CURRENT, Suite, SuiteName, Task
from ggr_agents.benchmark.suite import suite as load_suite
from ggr_agents.benchmark.workers import Outcome, run_locally, run_on_ray
from ggr_agents.records.catalogue import agents_of
from ggr_agents.records.config import Device
from ggr_agents.records.migration import current_agent
from ggr_gym.errors import InputError, notify, require_choice, require_count
from ggr_gym.files import PathLike, make_folder, read_text, refuse_unwritable, write_whole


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
    suite: SuiteName = CURRENT,
    name: str | None = None,
    settings: Mapping[str, Any] | None = None,
    code: str | None = None,
    draw: int = 0,
    overwrite: bool = False,
) -> dict[Job, Outcome]:
    """Train and test agents on a suite. Only what the folder does not hold yet is run.

    Args:
        out: The folder for result files.
        tasks: Names of tasks or of tracks. The default is all.
        agents: Built-in names, `module:factory`, or folders of runs. The default is the baselines.
        seeds: Seeds 0 to `seeds` − 1 are run.
        workers: Local processes.
        ray: The address of a Ray cluster to run on instead.
        device: Where the built-in learners train.
        on_outcome: Is told of each job as it ends.
        suite: 5, a retired one from 2 on, or the path of a suite file.
        name: What the board calls the one agent.
        settings: Keyword arguments of a factory, or changes to a built-in learner's settings.
        code: A link to the agent's code.
        draw: Any number but 0 gives fresh test problems.
        overwrite: Run finished jobs again.

    Returns:
        Each job's result, or as text the reason why it failed.

    Raises:
        InputError: For an unknown name, or a result in `out` that was made in another way.

    Example:
        ```python
        run_benchmark("runs/mine", ["quotient"], ["scripted"], seeds=3)
        ```
    """
    require_count("seeds", seeds)
    require_count("workers", workers)
    require_count("draw", draw, 0)
    of = load_suite(suite)
    folder = Path(out)
    settings = dict(settings or {})
    if of.version == 1:
        raise InputError("suite 1 is retired, and can only be verified; leave out --suite")
    check_names(agents, name, settings, code)
    if device == "cuda" and not ray:
        from ggr_agents.networks.policy import choose_device

        choose_device(device)
    where = of.folder / Path(str(suite)).name if of.folder else int(of.version)
    pairs = [
        (task, agent)
        for task in chosen_tasks(of, tasks)
        for agent in dict.fromkeys(agents or _baselines(of, of.tasks[task]))
        if can_enter(agent, of.tasks[task], of.env(task))
    ]
    for agent in set(agents) - {agent for _, agent in pairs}:
        notify(f"{agent} can play none of these tasks; a run needs one of its own environment")
    entry = json.dumps(settings), code, draw, None if ray else folder
    jobs = [
        Job(task, agent, seed, device, where, _name(agent, name), *entry, fingerprint(agent))
        for task, agent in pairs
        for seed in range(seeds)
    ]
    if len({job.file_name for job in jobs}) < len(jobs):
        raise InputError("two runs have one name; enter them one at a time, with --name")
    finished = [job for job in jobs if (folder / job.file_name).exists() and not overwrite]
    outcomes: dict[Job, Outcome] = {job: _earlier(folder, job, of) for job in finished}
    if finished:
        notify(f"skipped {len(finished)} finished jobs in {folder}; --overwrite runs them again")
    _refuse_mixed_seeds(folder, jobs, of)
    left = [job for job in jobs if job not in outcomes]
    if left:
        make_folder(folder)
    for job in left:
        refuse_unwritable(folder / job.file_name)
    for job, outcome in run_on_ray(left, ray) if ray else run_locally(left, workers):
        if isinstance(outcome, Result):
            write_whole(folder / job.file_name, outcome.model_dump_json() + "\n")
        outcomes[job] = outcome
        on_outcome(job, outcome)
    return {job: outcomes[job] for job in jobs}


def check_names(
    agents: Sequence[str], name: str | None, settings: Mapping[str, Any], code: str | None
) -> None:
    for agent in agents:
        check_agent(agent, settings)
    if (name or settings) and len(set(agents)) != 1:
        raise InputError("--name and --set are about one agent; give exactly one --agent")
    is_taken = current_agent(name or "") in BASELINES | RETIRED
    if name is not None and (is_taken or not 0 < len(name.strip()) <= LONGEST_NAME):
        raise InputError(f"--name takes 1 to {LONGEST_NAME} characters, and no baseline's name")
    if code is not None and not re.match(LINK, code):
        raise InputError(f"--code {code}: give a link that starts with https://")


def _name(agent: str, name: str | None) -> str | None:
    """A run is called after its folder, so that no path of the user's is published."""
    return name or (f"run {Path(agent).resolve().name}" if is_run(agent) else None)


def _baselines(of: Suite, task: Task) -> Sequence[str]:
    """Those that the suite lists for the task's track, or else those that differ on this task."""
    if task.track in of.baselines:
        return of.baselines[task.track]
    agents = ["random", "scripted", "posterior", "policy"]
    if task.simulations:
        agents.append("planner")
    if not agents_of(task.env).by_reward:
        agents.append("self-imitation")
    return [*agents, "search"]


def chosen_tasks(of: Suite, names: Sequence[str]) -> list[str]:
    tracks = dict.fromkeys(task.track for task in of.tasks.values())
    chosen = [] if names else list(of.tasks)
    for name in names:
        require_choice("task", name, [*of.tasks, *tracks])
        in_track = (each for each, task in of.tasks.items() if task.track == name)
        chosen += [name] if name in of.tasks else in_track
    return [task for task in dict.fromkeys(chosen) if _has_data(of, task, task in names)]


def _has_data(of: Suite, task: str, is_required: bool) -> bool:
    try:
        require_data(of.tasks[task].data)
    except MissingDataError as error:
        if is_required:
            raise InputError(f"{task}: {error}") from None
        notify(f"{task} is left out: {error}")
        return False
    return True


def _refuse_mixed_seeds(folder: Path, jobs: Sequence[Job], of: Suite) -> None:
    """The folder's further seeds of an entry stay, so they too must be of this very agent."""
    planned = {job.file_name for job in jobs}
    for first in (job for job in jobs if job.seed == 0):
        for file in folder.glob(f"{first.task}.*.json"):
            seed = file.name.split(".")[2]
            if seed.isdecimal() and file.name not in planned:
                job = first._replace(seed=int(seed))
                if job.file_name == file.name:
                    _earlier(folder, job, of, "delete it")


def _is_same_agent(result: Result, job: Job) -> bool:
    if result.code != job.code:
        return False
    if result.fingerprint:
        return result.fingerprint == job.fingerprint
    # Before format 3, a result names only its factory.
    is_factory = ":" in job.agent and not is_run(job.agent)
    return result.settings.get("factory") == (job.agent if is_factory else None)


def _earlier(folder: Path, job: Job, of: Suite, fix: str = "add --overwrite") -> Result:
    file = folder / job.file_name
    try:
        result = parse(read_text(file))
        if result.suite != of.version:
            raise InputError(f"it is of suite {result.suite}")
        is_same_mdp = result.as_played(of).identity(job.task) == of.identity(job.task)
        if not is_same_mdp:
            raise InputError("it was played on an id of version 0.1")
        if (result.config, result.options) != (of.tasks[job.task].rules, json.loads(job.options)):
            raise InputError("it was made with other settings, or for another task of this name")
        if not _is_same_agent(result, job):
            raise InputError("it was made by another agent of this name, or with other code")
    except InputError as error:
        raise InputError(f"{file}: {error}; {fix}, or choose another --out") from None
    return result

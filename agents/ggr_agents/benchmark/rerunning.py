"""Running an entry's code again, on test problems that nobody could know before."""

import json
import secrets
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from ggr_agents.benchmark import ledgers
from ggr_agents.benchmark.contestants import fingerprint
from ggr_agents.benchmark.jobs import Job, run_job
from ggr_agents.benchmark.runner import check_names, chosen_tasks
from ggr_agents.benchmark.suite import Suite, SuiteName
from ggr_agents.benchmark.suite import suite as load_suite
from ggr_agents.benchmark.workers import Outcome
from ggr_gym.envs.core.rng import ENDLESS
from ggr_gym.envs.registry import make_dynamics
from ggr_gym.errors import GGRError, InputError, notify
from ggr_gym.files import make_folder, refuse_unwritable, write_whole

_DRAWS = 10**12


def rerun(
    agent: str,
    out: Path,
    suite: SuiteName,
    tasks: Sequence[str],
    seeds: int,
    name: str | None,
    settings: Mapping[str, Any],
    code: str | None,
    on_outcome: Callable[[Job, Outcome], None],
) -> tuple[int, dict[Job, Outcome]]:
    """Returns the draw. Nothing is written before the last job, so that no child can read it."""
    of = load_suite(suite)
    if of.version == 1:
        raise InputError("suite 1 has one set of test problems; leave out --suite")
    check_names([agent], name, settings, code)
    generated = [task for task in chosen_tasks(of, tasks) if _is_generated(of, task)]
    if not generated:
        raise InputError("only generated tasks can be rerun; choose a level, or a track of them")
    make_folder(out)
    refuse_unwritable(out / ledgers.RERUN)
    draw = 1 + secrets.randbelow(_DRAWS)
    outcomes: dict[Job, Outcome] = {}
    for task in generated:
        for seed in range(seeds):
            job = Job(task, agent, seed, "auto", suite, name, json.dumps(settings), code, draw)
            job = job._replace(fingerprint=fingerprint(agent))
            try:
                outcomes[job] = run_job(job, is_isolated=True)
            except GGRError as error:
                outcomes[job] = str(error)
            on_outcome(job, outcomes[job])
    results = {job: each for job, each in outcomes.items() if not isinstance(each, str)}
    for job, result in results.items():
        write_whole(out / job.file_name, result.model_dump_json() + "\n")
    ledgers.add(out, ledgers.RERUN, map(ledgers.whole_digest, results.values()))
    return draw, outcomes


def _is_generated(of: Suite, name: str) -> bool:
    task = of.tasks[name]
    if not task.data:
        batch = make_dynamics(of.env(name), 1, **of.arguments(name, "test"))
        if batch.problem_count == ENDLESS:
            return True
    notify(f"{name} is left out, since its test problems are fixed")
    return False

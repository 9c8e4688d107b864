"""Running jobs in local processes or on Ray. Either way, a job's failure is its own."""

import os
import sys
import traceback
from collections.abc import Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import redirect_stdout

from ggr_agents.benchmark.jobs import Job, run_job
from ggr_agents.benchmark.results import Result
from ggr_agents.processes import Workers
from ggr_gym.errors import GGRError, InputError
from ggr_gym.variants import accepting_variants

Outcome = Result | str
"""A result, or why there is none."""
_DIED = "its worker process died"


def attempt(job: Job) -> Outcome:
    try:
        with redirect_stdout(sys.stderr), accepting_variants():  # what an agent prints is no result
            return run_job(job)
    except GGRError as error:
        return str(error)
    except (Exception, SystemExit):
        return traceback.format_exc(limit=-3).rstrip()


def run_locally(jobs: Sequence[Job], workers: int) -> Iterator[tuple[Job, Outcome]]:
    """Each worker is a pool of one process, because a death breaks a whole pool."""

    waiting = list(reversed(jobs))
    idle = [Workers(1) for _ in range(workers)]
    running: dict[Future[Outcome], tuple[Job, Workers]] = {}
    try:
        while waiting or running:
            while waiting and idle:
                job = waiting.pop()
                worker = idle.pop()
                running[worker.submit(attempt, job)] = job, worker
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                job, worker = running.pop(future)
                has_died = isinstance(future.exception(), BrokenProcessPool)
                idle.append(Workers(1) if has_died else worker)
                yield job, _DIED if has_died else future.result()
    finally:
        for worker in [*idle, *(worker for _, worker in running.values())]:
            worker.stop()


def run_on_ray(jobs: Sequence[Job], address: str) -> Iterator[tuple[Job, Outcome]]:
    """Ray gives a job whose worker died two more tries. Only the caller's machine writes files."""
    try:
        import ray
    except ImportError:
        raise InputError("--ray needs Ray; in a clone, run: pip install '.[ray]'") from None
    is_ours = not ray.is_initialized()
    try:
        ray.init(address, ignore_reinit_error=True, log_to_driver=False, runtime_env=_environment())
    except (ConnectionError, ValueError) as error:
        raise InputError(
            f"--ray {address}: {error}; start a cluster with: ray start --head"
        ) from None
    try:
        # A worker that Ray kept for another job would keep its GPU memory too.
        remote = ray.remote(max_retries=2, max_calls=1)(attempt)
        nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
        requests = resource_requests(jobs, nodes)
        pending = {remote.options(num_gpus=requests[job]).remote(job): job for job in jobs}
        while pending:
            (ready,), _ = ray.wait(list(pending))
            try:
                outcome: Outcome = ray.get(ready)
            except ray.exceptions.RayError as error:
                outcome = f"{_DIED}: {error}"
            yield pending.pop(ready), outcome
    finally:
        if is_ours:
            ray.shutdown()


def resource_requests(jobs: Sequence[Job], nodes: Sequence[Mapping[str, float]]) -> dict[Job, int]:
    """The GPUs that each job asks for. Ray would wait for ever on a request that no node meets."""
    usable = [node for node in nodes if node.get("CPU", 0) >= 1]
    if jobs and not usable:
        raise InputError("the Ray cluster has no node with a CPU; add one with: ray start")
    has_gpu = any(node.get("GPU", 0) >= 1 for node in usable)
    requests = {job: int(job.needs_gpu(has_gpu)) for job in jobs}
    if any(requests.values()) and not has_gpu:
        raise InputError("--device cuda: the Ray cluster has no GPU; add one, or use --device cpu")
    return requests


def _environment() -> dict[str, dict[str, str]]:
    """Lets workers on a shared file system find a user's agent and data where the caller does."""
    folders = filter(None, [os.getcwd(), os.environ.get("PYTHONPATH")])
    data = {"GGR_DATA": os.path.abspath(os.environ["GGR_DATA"])} if "GGR_DATA" in os.environ else {}
    return {"env_vars": {"PYTHONPATH": os.pathsep.join(folders), **data}}

"""Filling the cache of compiled code, by using each part of the product once."""

from collections.abc import Callable, Sequence
from concurrent.futures import as_completed
from functools import partial

import numpy as np

from ggr_agents.acting.actors import load
from ggr_agents.processes import Workers
from ggr_gym.envs.registry import env_ids, environment, make_dynamics
from ggr_gym.envs.views import BatchEnv, SingleEnv
from ggr_gym.errors import without_notes


def fill_cache(workers: int | None, on_progress: Callable[[int, int], None]) -> None:
    """Ids that share their code go to one process, so that none is compiled twice."""
    jobs: list[Callable[[], None]] = [
        partial(_play, [each for each in env_ids() if environment(each).family == family])
        for family in env_ids("default", "Open")
    ]
    jobs.append(_run_commands)
    pool = Workers(workers)
    try:
        on_progress(0, len(jobs))
        running = [pool.submit(_quietly, job) for job in jobs]
        for done, finished in enumerate(as_completed(running), 1):
            finished.result()
            on_progress(done, len(jobs))
    finally:
        pool.stop()


def _quietly(job: Callable[[], None]) -> None:
    with without_notes():
        job()


def _play(ids: Sequence[str]) -> None:
    for env_id in ids:
        SingleEnv(env_id).reset(seed=0)
        dynamics = make_dynamics(env_id, 2, scored=True)
        agents = [load(name, env_id, 0) for name in ("expert", "random", "search")]
        for agent in agents:
            agent.play(dynamics, np.arange(2))
        _try_in_groups(env_id)


def _try_in_groups(env_id: str) -> None:
    """As SelfImitation does."""
    from ggr_agents.training.tries import Tries

    batch = BatchEnv(env_id, 4)
    batch.reset(seed=0)
    tries = Tries(batch.episodes, [], 2, 0.0, np.random.default_rng(0))
    tries.begin()
    actions = batch.dynamics.mask.shape[1]
    for _ in tries.play_stage(lambda seen, groups: np.zeros((len(groups), actions))):
        pass


def _run_commands() -> None:
    from ggr_agents.cascades import find_cascade
    from ggr_agents.discovery import discover
    from ggr_agents.merging.labels import of_labels
    from ggr_gym import check
    from ggr_gym.tasks import language

    of_labels([(("a",), True), (("a", "a"), False)], 0, lambda done, total: None, time_limit=0.01)
    of_labels([(("a",), True), (("a", "a"), True)], 0, lambda done, total: None)
    find_cascade([("a", "b")])
    pairs = language("miniscan").train
    check(discover(pairs, time_limit=60).grammar, pairs)

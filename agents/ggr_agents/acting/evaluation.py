"""Scoring an agent on the problems of a split."""

import os
import time
from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from ggr_agents.acting.actors import AGENTS, load, load_policy
from ggr_agents.acting.agent import Privileged
from ggr_agents.acting.timed import play_within, warm_up
from ggr_agents.planning import require_searchable
from ggr_agents.planning.search import in_batches
from ggr_agents.records.config import Device
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.core.rng import ENDLESS
from ggr_gym.envs.ids import DEFAULT_ENV
from ggr_gym.envs.registry import environment, make_dynamics
from ggr_gym.errors import InputError, require_count, require_positive
from ggr_gym.files import PathLike

BATCH = 256
_MOST_THREADS = 8
Player = Callable[[Array], Array]
"""Plays these problems in the first rows of a batch, and returns their total rewards."""


def evaluate(
    agent: PathLike = "policy",
    env: str | None = None,
    split: str = "test",
    episodes: int = 1000,
    seed: int = 0,
    env_args: Mapping[str, Any] | None = None,
    search: int = 0,
    seconds: float | None = None,
    device: Device = "cpu",
) -> dict[str, float]:
    """Score an agent by one episode on each of some problems.

    Args:
        agent: As for `load_agent`, or `expert`.
        env: The environment's id. A run defaults to the one that it trained on.
        split: Whose problems to play.
        episodes: The most problems. Every agent gets the same ones.
        seed: Fixes a random agent's choices.
        env_args: Arguments of the environment, over those of a run.
        search: The most steps that a beam search may simulate on each problem. The episode that
            earned most is scored.
        seconds: In place of `search`, the CPU seconds that each problem may take, without
            compiling. On an Open id, `policy` and `search` spend them in their solver, which stops
            early at a solution. Any other agent spends them in the beam search.
        device: Where a network runs, in a search too: `cpu`, `cuda` or `auto`.

    Returns:
        The mean reward, and the mean of each metric. With `seconds`, also the mean that a
            problem took.

    Raises:
        InputError: If the agent, the id or an argument is unknown, or the environment may not be
            searched.

    Examples:
        >>> evaluate("expert", "GGRQuotient-Easy-v0", episodes=20)["score"]
        1.0
    """
    require_count("episodes", episodes)
    require_count("seed", seed, 0)
    require_count("search", search, 0)
    if seconds is not None:
        require_positive("seconds", seconds)
        if search:
            raise InputError("search and seconds each set the budget; give only one of them")
    arguments = {"split": split, **(env_args or {})}
    if agent not in (*AGENTS, "expert"):
        environment(env or DEFAULT_ENV)  # a run of the user's own environment needs it registered
        config = load_policy(agent, env or DEFAULT_ENV).config
        env = env or config.env
        arguments = {**config.env_args, **arguments}
    env = env or DEFAULT_ENV
    dynamics = make_dynamics(env, BATCH, **arguments)
    player = load(agent, env, seed, arguments, device)
    if not (search or seconds):
        return measure(dynamics, partial(player.play, dynamics), episodes)
    require_searchable(env, dynamics)
    if isinstance(player, Privileged):
        raise InputError("the expert needs no search; leave it out")
    player.seed = seed
    if seconds:
        batch_of = partial(make_dynamics, env, **{**arguments, "threads": 1})
        warm_up(player, batch_of)
        started = time.process_time()
        within = partial(play_within, player, dynamics, batch_of, seconds=seconds)
        scores = measure(dynamics, lambda problems: within(problems)[0], episodes)
        return {**scores, "seconds": (time.process_time() - started) / scores["episodes"]}
    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    batch_of = partial(make_dynamics, env, **{"threads": threads, **arguments})
    simulated = []

    def play_plans(problems: Array) -> Array:
        player.play(dynamics, problems)
        plans, steps = in_batches(player.plan_batch, batch_of, problems, search, dynamics.played)
        simulated.append(steps)
        return dynamics.replay(problems, plans)

    scores = measure(dynamics, play_plans, episodes)
    return {**scores, "simulated_steps": sum(simulated) / scores["episodes"]}


def measure(dynamics: Dynamics, play: Player, episodes: int) -> dict[str, float]:
    """Means over up to `episodes` distinct problems, the same ones for every agent."""
    if dynamics.problem_count == ENDLESS:  # one from each run, so that no two share their data
        problems = np.arange(episodes) * dynamics.run_length
    else:
        problems = np.random.default_rng(0).permutation(dynamics.problem_count)[:episodes]
    columns: dict[str, list[float]] = defaultdict(list)
    for start in range(0, len(problems), dynamics.size):
        batch = problems[start : start + dynamics.size]
        columns["reward"] += play(batch).tolist()
        for name, values in dynamics.metrics.items():
            columns[name] += values[: len(batch)].tolist()
    scores = {"episodes": len(problems), **{k: float(np.mean(v)) for k, v in columns.items()}}
    if metric := dynamics.grouped_by:
        groups, success = np.array(columns[metric]), np.array(columns["is_success"])
        for group in np.unique(groups):
            scores[f"is_success/{metric}={group}"] = float(success[groups == group].mean())
    return scores

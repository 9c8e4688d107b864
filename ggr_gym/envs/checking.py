"""The contract that every environment keeps, as a check that can be run on one of your own."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from gymnasium.utils.env_checker import check_env, data_equivalence

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.registry import environment, make_dynamics
from ggr_gym.envs.views import SingleEnv
from ggr_gym.errors import InputError

_ROWS = 8
_LONGEST_EPISODE = 100_000
_Step = dict[str, Any]
"""All that an agent learns of one step: its action, and what came of it."""


def check_environment(env_id: str, **arguments: Any) -> None:
    """Play an environment at random, and check what training, search and the benchmark rely on.

    It must pass Gymnasium's checker. An episode must depend only on its problem and its actions,
    stay within its spaces, end by itself, and then ignore further actions. An expert must choose
    legal actions. A snapshot or a copied row must go on just as its source does, which fails if
    `episode_arrays` leaves out an array.

    Args:
        env_id: A built-in id, or one that was given to `register`.
        arguments: Those of the environment.

    Raises:
        InputError: At the first fault. The message says what to mend.

    Examples:
        >>> check_environment("GGRQuotient-Easy-v0")
    """
    with warnings.catch_warnings(action="ignore"):
        try:
            check_env(SingleEnv(env_id, **arguments), skip_render_check=True)
        except AssertionError as error:
            raise InputError(f"{env_id} fails Gymnasium's checker: {error}") from None

    def new_batch() -> Dynamics:
        return make_dynamics(env_id, _ROWS, **arguments)

    batch = new_batch()
    problems = np.random.default_rng(0).integers(batch.problem_count, size=_ROWS)
    try:
        episodes = _random_episodes(batch, problems)
        _check_replay(new_batch(), problems, episodes)
        if _overrides(batch, "episode_arrays") or environment(env_id).searchable:
            for carry_over in (_by_copying, _by_snapshot):
                _check_branches(batch, problems, episodes, carry_over)
    except InputError as error:
        raise InputError(f"{env_id}: {error}") from None


def _random_episodes(batch: Dynamics, problems: Array) -> list[list[_Step]]:
    """An episode for each row. Where there is an expert, it plays most of every second one."""
    rng = np.random.default_rng(0)
    batch.start(np.arange(_ROWS), problems)
    if batch.done.any():
        raise InputError("a row is done just after its start; set done[rows] = False in `start`")
    episodes: list[list[_Step]] = [[] for _ in range(_ROWS)]
    for _ in range(_LONGEST_EPISODE):
        running = np.flatnonzero(~batch.done)
        if not len(running):
            return episodes
        if not batch.mask[running].any(axis=1).all():
            raise InputError("a running episode has no legal action; end it, or unmask one")
        actions = np.where(batch.mask, rng.random(batch.mask.shape), -1).argmax(axis=1)
        if _overrides(batch, "expert_actions"):
            advised = batch.expert_actions()
            if not batch.mask[running, advised[running]].all():
                raise InputError("`expert_actions` chose a masked action; choose a legal one")
            follows = (np.arange(_ROWS) % 2 == 0) & (rng.random(_ROWS) < 0.9)
            actions[follows] = advised[follows]
        ended = np.flatnonzero(batch.done)
        batch.advance(actions.copy())
        if not batch.done[ended].all() or batch.reward[ended].any():
            raise InputError("a row that has ended must stay done and earn 0; pass it by in `step`")
        for row in running.tolist():
            episodes[row].append(_checked_step(batch, row, int(actions[row])))
    raise InputError(f"an episode ran for {_LONGEST_EPISODE:,} steps; each must end by itself")


def _checked_step(batch: Dynamics, row: int, action: int) -> _Step:
    step = _step_of(batch, row, action)
    if step["observation"] not in batch.observation_space:
        raise InputError("an observation lies outside its space; widen the boxes")
    if not np.isfinite(step["reward"]):
        raise InputError(f"a step earned {step['reward']}; keep rewards finite")
    if step["done"] and "is_success" not in step["metrics"]:
        raise InputError("`metrics` has no is_success; add it")
    if step["done"] and not 0 <= step["metrics"].get("score", 0) <= 1:
        raise InputError(f"an episode scored {step['metrics']['score']}; keep it from 0 to 1")
    return step


def _step_of(batch: Dynamics, row: int, action: int) -> _Step:
    is_done = bool(batch.done[row])
    return {
        "action": action,
        "observation": batch.observe(batch.observation, row),
        "mask": None if is_done else batch.mask[row].copy(),
        "reward": float(batch.reward[row]),
        "done": is_done,
        "metrics": {key: array[row].item() for key, array in batch.metrics.items() if is_done},
    }


def _first_difference(batch: Dynamics, row: int, steps: list[_Step]) -> str | None:
    """Take these steps' actions in one row, and name what comes out otherwise than it did."""
    for expected in steps:
        batch.advance(np.full(_ROWS, expected["action"]))
        found = _step_of(batch, row, expected["action"])
        for name in expected:
            if not data_equivalence(found[name], expected[name], exact=True):
                return name
    return None


def _check_replay(batch: Dynamics, problems: Array, episodes: list[list[_Step]]) -> None:
    """Each episode is played again, alone and in a row that has played others."""
    for problem, steps in zip(problems, episodes, strict=True):
        _start_alone(batch, 0, problem)
        if name := _first_difference(batch, 0, steps):
            raise InputError(
                f"problem {problem} and the same actions gave another {name}; make `start` set "
                "all that a row holds, from the problem alone"
            )


def _check_branches(
    batch: Dynamics,
    problems: Array,
    episodes: list[list[_Step]],
    carry_over: Callable[[Dynamics, int, list[_Step]], int],
) -> None:
    """Each episode is broken off early and late, and must go on as before from a copy."""
    for index, steps in enumerate(episodes):
        for taken in sorted({0, len(steps) // 2, len(steps) - 1}):
            # What a forgotten array holds in the target then comes from some other episode.
            _start_alone(batch, 1, problems[index - 1])
            _first_difference(batch, 1, episodes[index - 1])
            _start_alone(batch, 0, problems[index])
            _first_difference(batch, 0, steps[:taken])
            row = carry_over(batch, 0, steps[taken:])
            if name := _first_difference(batch, row, steps[taken:]):
                raise InputError(
                    f"a copy of an episode of problem {problems[index]} went on with another "
                    f"{name}; `episode_arrays` must list every array that an episode changes"
                )


def _by_copying(batch: Dynamics, row: int, rest: list[_Step]) -> int:
    batch.copy_rows(np.array([row]), np.array([row + 1]))
    batch.done[row] = True
    return row + 1


def _by_snapshot(batch: Dynamics, row: int, rest: list[_Step]) -> int:
    saved = batch.save_row(row)
    _first_difference(batch, row, rest)
    batch.restore_row(row, saved)
    return row


def _start_alone(batch: Dynamics, row: int, problem: int) -> None:
    batch.done[:] = True
    batch.start(np.array([row]), np.array([problem]))


def _overrides(batch: Dynamics, method: str) -> bool:
    return getattr(type(batch), method) is not getattr(Dynamics, method)

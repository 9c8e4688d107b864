"""The `make_env` that an agent is given: it counts every step, in any process of this machine."""

import json
import math
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from ggr_agents.benchmark.suite import Rules
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.registry import environment
from ggr_gym.errors import InputError, require_choice

_POINTS = 12
_EXPERT = "expert"  # an empty file, which is there once the expert has been asked
_ARGUMENTS = "arguments"  # a line of JSON for each environment that differs from the task's
_OF_NO_EFFECT = ("threads", "scored")  # on the problems and the rewards
_STEPS, _EPISODES, _REWARD = range(3)


class MakeEnv:
    """Each environment keeps its counts in a file of its own, so subprocesses need no channel."""

    def __init__(
        self, rules: Rules, folder: str, arguments: Callable[[Any], dict[str, Any]], env_id: str
    ) -> None:
        """`arguments` gives the environment's, for a split."""
        self.rules = rules
        self.env_id = env_id
        self._folder = Path(folder)
        self._arguments = arguments

    def __call__(
        self,
        num_envs: int | None = None,
        split: str = "train",
        env_id: str | None = None,
        **changes: Any,
    ) -> Any:
        """One environment, or a Gymnasium `VectorEnv` of `num_envs`.

        A curriculum may change the task's arguments, or name another id, which has none of them.
        """
        require_choice("split for training", split, ["train", "validation"])
        own = self.arguments(split) if env_id in (None, self.env_id) else {"split": split}
        made = env_id or self.env_id
        env: Any = (
            gymnasium.make(made, **own | changes)
            if num_envs is None
            else gymnasium.make_vec(made, num_envs, **own | changes)
        )
        self.note_arguments(made, changes)
        dynamics = env.unwrapped.dynamics
        dynamics.step = _Meter(dynamics, self._folder, self.rules.steps)
        dynamics.expert_actions = _WatchedExpert(dynamics, self._folder / _EXPERT)
        return env

    def arguments(self, split: str = "train") -> dict[str, Any]:
        return self._arguments(split)

    def note_arguments(self, env_id: str, arguments: Mapping[str, Any]) -> None:
        """Write down how an environment of the agent's training differs from the task's."""
        is_own = env_id == self.env_id
        usual = environment(env_id).with_defaults(self.rules.env_args if is_own else {})
        changes = {
            name: _published(value)
            for name, value in sorted(arguments.items())
            if name not in _OF_NO_EFFECT and _published(value) != _published(usual.get(name))
        }
        if changes or not is_own:
            with open(self._folder / _ARGUMENTS, "a", encoding="utf-8") as file:
                file.write(json.dumps({"env": env_id, **changes}) + "\n")

    def training_envs(self) -> list[dict[str, Any]]:
        """Each distinct one that `note_arguments` wrote down."""
        file = self._folder / _ARGUMENTS
        lines = file.read_text("utf-8").splitlines() if file.exists() else []
        return [json.loads(line) for line in dict.fromkeys(lines)]

    def steps(self) -> int:
        return int(self._totals()[:, _STEPS].sum())

    def used_expert(self) -> bool:
        return (self._folder / _EXPERT).exists()

    def curve(self) -> list[tuple[int, float]]:
        """The mean reward of the training episodes that ended in each stretch of steps."""
        totals = self._totals()
        cumulative = totals.cumsum(axis=0)
        stretch = np.ceil(cumulative[:, _STEPS] * _POINTS / max(1, cumulative[-1, _STEPS]))
        points = []
        for each in np.unique(stretch):
            _, episodes, reward = totals[stretch == each].sum(axis=0)
            if episodes:
                points.append(
                    (int(cumulative[stretch == each][-1, _STEPS]), round(reward / episodes, 4))
                )
        return points

    def _totals(self) -> Array:
        files = (file for file in self._folder.iterdir() if file.name not in (_EXPERT, _ARGUMENTS))
        counts = (np.fromfile(file).reshape(-1, 3) for file in files)
        return sum(counts, np.zeros((_Meter.STRETCHES, 3)))


class _Meter:
    """Stands in for `Dynamics.step`, which every view, replay and snapshot search ends up in."""

    STRETCHES = 64 * _POINTS  # fine enough when 64 environments share the steps

    def __init__(self, dynamics: Dynamics, folder: Path, budget: int) -> None:
        self._dynamics = dynamics
        self._folder = folder
        self._budget = budget
        self._steps = 0
        self._counts = np.zeros((self.STRETCHES, 3))
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            file.write(self._counts.tobytes())
        self._file = file.name
        self._returns: Array | float = 0.0

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy of an environment counts too."""
        return _Meter, (self._dynamics, self._folder, self._budget)

    def __call__(self, actions: Array) -> None:
        dynamics = self._dynamics
        was_running = ~self._dynamics.done
        stretch = min(self._steps * self.STRETCHES // self._budget, self.STRETCHES - 1)
        counts = self._counts[stretch]
        steps = int(was_running.sum())
        self._steps += steps
        require_within_budget(self._steps, self._budget)
        type(dynamics).step(dynamics, actions)
        returns = self._returns + dynamics.reward
        has_ended = dynamics.done & was_running
        counts += steps, has_ended.sum(), returns @ has_ended
        self._returns = returns * ~dynamics.done
        # It is neither mapped nor held open, since Windows could then not delete the folder.
        with open(self._file, "r+b", buffering=0) as file:
            file.seek(stretch * counts.nbytes)
            file.write(counts.tobytes())


class _WatchedExpert:
    """Stands in for `Dynamics.expert_actions`."""

    def __init__(self, dynamics: Dynamics, file: Path) -> None:
        self._dynamics = dynamics
        self._file = file
        self._has_told = False

    def __call__(self) -> Array:
        if not self._has_told:
            self._file.touch()
            self._has_told = True
        return type(self._dynamics).expert_actions(self._dynamics)


def _published(value: object) -> object:
    """As JSON. A result is public, so a file is given by its name, and an object by its class."""
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_published(each) for each in value]
    if isinstance(value, str | os.PathLike):
        return Path(value).name
    if isinstance(value, float) and not math.isfinite(value):
        return str(value)
    if value is None or isinstance(value, int | float):
        return value
    return type(value).__name__


def require_within_budget(steps: int, budget: int) -> None:
    if steps > budget:
        raise InputError(f"the agent took over {budget:,} steps; stop at the `steps` it is given")

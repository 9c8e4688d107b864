"""Any dynamics, seen as a Gymnasium `Env` or `VectorEnv`."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics, Observation
from ggr_gym.envs.core.episodes import Episodes, NotStartedError, Seeds
from ggr_gym.envs.core.rows import Row
from ggr_gym.envs.core.snapshots import Snapshot, origin_of
from ggr_gym.envs.registry import environment, make_dynamics
from ggr_gym.errors import InputError, require_choice

RENDER_MODES = ["ansi", "rgb_array"]
Info = dict[str, Any]


class _Page:
    """A `__doc__` that gives each environment its own reference page, for `help`."""

    def __init__(self, of_class: str) -> None:
        self._of_class = of_class

    def __get__(self, view: "_View | None", owner: type) -> str:
        if view is None:
            return self._of_class
        from ggr_gym.envs import reference  # which only help needs

        return reference.page(view.env_id, view.dynamics)


class _View:
    """What one environment and a batch have in common."""

    dynamics: Dynamics
    episodes: Episodes
    _np_random: np.random.Generator | None
    _np_random_seed: int | None

    def _open(
        self,
        env_id: str,
        size: int,
        render_mode: str | None,
        arguments: dict[str, Any],
        max_steps: int | None = None,
    ) -> None:
        if render_mode is not None:
            require_choice("render_mode", render_mode, RENDER_MODES)
        self.env_id = env_id
        self.render_mode = render_mode
        self.dynamics = make_dynamics(env_id, size, **arguments)
        given = {"split": "train", **environment(env_id).arguments, **arguments}
        self.episodes = Episodes(self.dynamics, max_steps, origin_of(env_id, given, self.dynamics))

    @property
    def problem_count(self) -> int:
        """`reset(options={"problem": i})` takes 0 ≤ i < problem_count."""
        return self.dynamics.problem_count

    @property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The names along the last axis of each key of the observation that has named columns."""
        from ggr_gym.envs import reference

        return reference.columns_of(self.env_id, self.dynamics)

    @property
    def np_random(self) -> np.random.Generator:
        """Assigning a generator fixes the problems of later resets, as a seed does."""
        generator: np.random.Generator = super().np_random  # type: ignore[misc]
        return generator

    @np_random.setter
    def np_random(self, generator: np.random.Generator) -> None:
        self._np_random = generator
        self._np_random_seed = -1
        self.episodes.reseed(generator)

    def render_row(self, row: int) -> str | Array | None:
        if self.render_mode is None:
            return None
        self.episodes.require_started()
        return self.dynamics.show(row) if self.render_mode == "ansi" else self.dynamics.draw(row)


class SingleEnv(_View, gymnasium.Env[Observation, int]):
    __doc__ = _Page("One episode at a time. `help(env.unwrapped)` describes an environment.")

    metadata = {"render_modes": RENDER_MODES, "render_fps": 2}  # noqa: RUF012

    def __init__(self, env_id: str, render_mode: str | None = None, **arguments: Any) -> None:
        self._open(env_id, 1, render_mode, arguments)
        self.observation_space = self.dynamics.observation_space  # type: ignore[assignment]
        self.action_space = self.dynamics.action_space
        self._action = np.zeros(1, dtype=np.int64)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start an episode, on a drawn problem or on that of `options={"problem": i}`."""
        super().reset(seed=seed)
        self.episodes.reset(seed, options)
        return self.episodes.observe(0), self._info()

    def step(self, action: int) -> tuple[Observation, float, bool, bool, Info]:
        """As in Gymnasium. Every `info` has `action_mask`, and the last one has the metrics."""
        dynamics, episodes = self.dynamics, self.episodes
        is_whole = isinstance(action, int | np.integer)
        self._action[0] = action if is_whole else episodes.checked_actions(action)[0]
        episodes.advance(self._action)
        done = dynamics.done.item()
        info = self._info()
        if done:
            for key, array in dynamics.metrics.items():
                info[key] = array.item()
        return episodes.observe(0), dynamics.reward.item(), done, False, info

    def action_masks(self) -> Array:
        """Which actions are legal now, as MaskablePPO asks for it."""
        return np.array(self.dynamics.mask[0], dtype=np.bool_)

    def expert_action(self) -> int:
        """A good legal action. The expert may read what the observation hides."""
        return int(self.episodes.expert_actions()[0])

    def get_state(self) -> Snapshot:
        """The episode as it stands, and the stream that later resets draw from."""
        return self.episodes.get_state(0)

    def set_state(self, state: Snapshot) -> None:
        """Go back to a state of this environment, or of one made with the same arguments."""
        self.episodes.set_state(0, state)

    def render(self) -> Any:
        return self.render_row(0)

    def _info(self) -> Info:
        mask = self.dynamics.mask[0].copy()
        return {"action_mask": mask, "problem": self.episodes.problems.item()}


class BatchEnv(_View, VectorEnv[Observation, Array, Array]):
    __doc__ = _Page("Many episodes in one process. By default each restarts as it ends.")

    metadata = {**SingleEnv.metadata, "autoreset_mode": AutoresetMode.SAME_STEP}  # noqa: RUF012

    def __init__(
        self,
        env_id: str,
        num_envs: int,
        render_mode: str | None = None,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.SAME_STEP,
        max_episode_steps: int | None = None,
        **arguments: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            require_choice("autoreset_mode", autoreset_mode, [mode.value for mode in AutoresetMode])
        self.autoreset_mode = AutoresetMode(autoreset_mode)
        self.metadata = {**self.metadata, "autoreset_mode": self.autoreset_mode}
        self._open(env_id, num_envs, render_mode, arguments, max_episode_steps)
        self.num_envs = num_envs
        self.single_observation_space = self.dynamics.observation_space
        self.single_action_space = self.dynamics.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._is_waiting = np.zeros(num_envs, dtype=np.bool_)  # ended, and not yet restarted
        self.rows = [Row(self, row) for row in range(num_envs)]

    def reset(
        self, *, seed: Seeds = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, Info]:
        """Start every row, or those of the option `reset_mask`. `seed` may be a list by row."""
        rows = self.episodes.reset(seed, options)
        super().reset(seed=seed if isinstance(seed, int) else None)
        self._is_waiting[rows] = False
        values = {"action_mask": self.dynamics.mask[rows], "problem": self.episodes.problems[rows]}
        return self.episodes.observe(), self._spread(rows, values)

    def step(self, actions: Array) -> tuple[Observation, Array, Array, Array, Info]:
        is_same_step = self.autoreset_mode is AutoresetMode.SAME_STEP
        reward, done, info = (self._step_and_restart if is_same_step else self._step)(actions)
        everywhere = np.ones(self.num_envs, dtype=np.bool_)
        info.update(action_mask=self.dynamics.mask.copy(), _action_mask=everywhere)
        info.update(problem=self.episodes.problems.copy(), _problem=everywhere.copy())
        return self.episodes.observe(), reward, done, self.episodes.truncated.copy(), info

    def action_masks(self) -> Array:
        """Which actions are legal now, in each row."""
        return self.dynamics.mask.astype(np.bool_)

    def info(self) -> Info:
        """Each row's `action_mask` and `problem` as they stand, as after `copy_rows`."""
        self.episodes.require_started()
        values = {"action_mask": self.dynamics.mask, "problem": self.episodes.problems}
        return self._spread(np.arange(self.num_envs), values)

    def expert_action(self) -> Array:
        """A good legal action for each row. The expert may read what the observation hides."""
        return self.episodes.expert_actions()

    def set_next_problems(self, problems: int | Sequence[int] | Array) -> None:
        """Name the problem that each row plays when it next restarts. −1 leaves it to chance."""
        self.episodes.set_next(problems)

    def get_state(self) -> list[tuple[Snapshot, bool]]:
        """Every row's episode as it stands, and the streams that later resets draw from."""
        states = map(self.episodes.get_state, range(self.num_envs))
        return list(zip(states, self._is_waiting.tolist(), strict=True))

    def set_state(self, state: list[tuple[Snapshot, bool]]) -> None:
        """Go back to what `get_state` gave, in this batch or in a like one."""
        is_whole = isinstance(state, list) and len(state) == self.num_envs
        if not (is_whole and all(isinstance(row, tuple) and len(row) == 2 for row in state)):
            raise InputError(f"set_state takes what get_state gave in a batch of {self.num_envs}")
        for row, (snapshot, _) in enumerate(state):
            self.episodes.check_state(row, snapshot)
        for row, (snapshot, is_waiting) in enumerate(state):
            self.episodes.restore(row, snapshot)
            self._is_waiting[row] = is_waiting

    def copy_rows(
        self, sources: int | Sequence[int] | Array, targets: int | Sequence[int] | Array
    ) -> Observation:
        """Make each target row go on as its source would, through later resets too.

        Args:
            sources: A row for each target, or one for all. Every source is read as it stood before
                the call, so a row may be both a source and a target.
            targets: Distinct rows.

        Returns:
            The observation of the whole batch. `info` gives the masks that go with it.

        Raises:
            InputError: If a row does not exist, or is a target twice.

        Examples:
            >>> envs = gymnasium.make_vec("GGRQuotient-Easy-v0", 3)
            >>> _ = envs.reset(seed=0)
            >>> seen = envs.unwrapped.copy_rows(0, [1, 2])
            >>> bool((seen["votes"] == seen["votes"][0]).all())
            True
        """
        sources, targets = self.episodes.copy_rows(sources, targets)
        self._is_waiting[targets] = self._is_waiting[sources]
        return self.episodes.observe()

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """As in `SyncVectorEnv`: for each row, what its method returns, or else its attribute."""
        if name in ("step", "close"):
            raise InputError(f"the rows of a batch {name} together; call the batch's own {name}")
        found = (getattr(row, name) for row in self.rows)
        return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        """The same as `call`, with no arguments."""
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Set an attribute of each row, to its item of a list or a tuple, or else to one value."""
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise InputError(f"give one value, or {self.num_envs} of them, not {len(values)}")
        for row, value in zip(self.rows, values, strict=True):
            setattr(row, name, value)

    def render(self) -> Any:
        return tuple(map(self.render_row, range(self.num_envs)))

    def _step_and_restart(self, actions: Array) -> tuple[Array, Array, Info]:
        reward, done, ended = self.episodes.step(actions)
        if not len(ended.rows):
            return reward, done, {}
        last = np.full(self.num_envs, None, dtype=object)
        last[ended.rows] = np.fromiter(ended.observations(), object)
        final = self._spread(ended.rows, {"action_mask": ended.mask, "problem": ended.problems})
        rows, metrics = ended.rows, ended.metrics
        if ended.is_truncated.any():  # an episode that was cut short has no metrics
            metrics = {k: v[done[rows]] for k, v in metrics.items()}
            rows = rows[done[rows]]
        final.update(self._spread(rows, metrics))
        has_ended = final["_problem"]
        info = {"final_obs": last, "_final_obs": has_ended.copy()}
        return reward, done, {**info, "final_info": final, "_final_info": has_ended.copy()}

    def _step(self, actions: Array) -> tuple[Array, Array, Info]:
        dynamics, episodes = self.dynamics, self.episodes
        actions = episodes.checked_actions(actions)
        waiting = self._is_waiting.nonzero()[0]
        if len(waiting) and self.autoreset_mode is AutoresetMode.DISABLED:
            raise NotStartedError(
                f"row {waiting[0]} has ended and autoreset is disabled; call "
                "reset(options={'reset_mask': terminated | truncated}) first"
            )
        dynamics.done[waiting] = True  # so that a truncated row ignores its action too
        episodes.advance(actions)
        if len(waiting):
            episodes.restart(waiting)
            episodes.truncated[waiting] = False
        self._is_waiting = dynamics.done | episodes.truncated
        rows = dynamics.done.nonzero()[0]
        info = self._spread(rows, {key: array[rows] for key, array in dynamics.metrics.items()})
        return dynamics.reward.copy(), dynamics.done.copy(), info

    def _spread(self, rows: Array, values: dict[str, Array]) -> Info:
        """Gymnasium's form for what only some rows report: zeros elsewhere, and a mask."""
        info: Info = {}
        if not len(rows):
            return info
        reports = np.zeros(self.num_envs, dtype=np.bool_)
        reports[rows] = True
        for key, array in values.items():
            info[key] = np.zeros((self.num_envs, *array.shape[1:]), array.dtype)
            info[key][rows] = array
            info[f"_{key}"] = reports.copy()
        return info

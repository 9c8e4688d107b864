"""What each environment implements: its rules, once, over a batch of episodes."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import MappingProxyType
from typing import Any, NamedTuple

import numpy as np
from gymnasium import spaces

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.envs.core.drawing import draw_text
from ggr_gym.envs.core.sources import Source
from ggr_gym.errors import GGRError, require_count

Observation = dict[str, Array]
ObservationBatch = Mapping[str, Array]
_NEVER_SCALED = ("hints", "status")
_USUAL_WEIGHT = 32  # scales the weights of a machine, which have no bound


class Conventions(NamedTuple):
    """The arguments that every environment takes, and that mean the same in each."""

    forgiving: bool = False
    """A masked action plays the first legal one, where otherwise it forfeits the episode."""
    scaled: bool = False
    """The raw problem is shown as small floats, which do not saturate a stock network."""
    scored: bool = False
    """The metrics include `score`."""
    first_problem: int = 0
    num_problems: int | None = None
    """A reset draws from this many problems, starting at `first_problem`. None is all the rest."""
    threads: int = 1
    """The most that a batch may use. Only the Open ids, whose steps are long, use several."""


class Dynamics(ABC):
    """A batch of episodes, one in each row of the arrays below, which are updated in place.

    An episode depends only on its problem and its actions, and always ends by itself. A row whose
    episode has ended ignores its actions until it is started again.

    Args:
        size: The number of rows.
        problem_count: The number of problems, or the source that they come from.
        boxes: The space of each key of one row's observation.
        actions: The number of actions.

    Attributes:
        observation: An array for each key.
        mask: Which actions are legal.
        reward: What the last step earned. It is 0 in a row that had ended before.
        done: Whether the episode has ended.
    """

    observation: Observation
    mask: Array
    reward: Array
    done: Array
    grouped_by: str | None = None
    """The metric, if any, for each of whose values success should be reported apart."""
    run_length = 1
    """As in its source."""
    reveals: str | None = None
    """What a step or a reward tells that the observation hides. No search may use such a batch."""
    ignored: Mapping[str, str] = MappingProxyType({})
    """The arguments that have no effect beside the others, each with the reason."""
    conventions = Conventions()

    def __init__(
        self, size: int, problem_count: int | Source, boxes: dict[str, spaces.Box], actions: int
    ) -> None:
        self.size = size
        self.source = (
            problem_count if isinstance(problem_count, Source) else Source(size, problem_count)
        )
        self.problem_count = self.source.count
        self.run_length = max(self.run_length, self.source.run_length)
        self.observation_space = spaces.Dict(dict(boxes))
        self.action_space: spaces.Discrete[Any] = spaces.Discrete(actions)
        self.observation = {k: np.zeros((size, *b.shape), b.dtype) for k, b in boxes.items()}
        self.mask = np.ones((size, actions), dtype=np.int8)
        self.reward = np.zeros(size, dtype=np.float64)
        self.done = np.ones(size, dtype=np.bool_)
        self.played: list[list[int]] = []
        """The actions of each episode of the last `play`."""
        self._scales: dict[str, Array] = {}
        self._state_bytes: list[Array] = []
        self._metric_views: dict[str, Array] = {}

    def __getstate__(self) -> dict[str, Any]:
        # A copy of a view would be a view no more, so these are made again when needed.
        return {**vars(self), "_state_bytes": [], "_metric_views": {}}

    @staticmethod
    def implied_sizes(arguments: Mapping[str, Any]) -> dict[str, Any]:
        """For each size, a value that fits the other arguments. It is used where none is given."""
        return {}

    @property
    @abstractmethod
    def metrics(self) -> dict[str, Array]:
        """Figures about ended episodes, `is_success` among them."""

    @abstractmethod
    def start(self, rows: Array, problems: Array) -> None:
        """Begin an episode in each of these rows. Both arrays are int64."""

    @abstractmethod
    def step(self, actions: Array) -> None:
        """Take an int64 action in every row."""

    def describe(self, row: int, action: int) -> str:
        """What a legal action would do, for a person."""
        return f"action {action}"

    def show(self, row: int) -> str:
        """The episode so far, as text."""
        return "\n".join(f"{key} {array[row]}" for key, array in self.observation.items())

    def draw(self, row: int) -> Array:
        """The episode so far, as an RGB picture."""
        return draw_text(self.show(row))

    @property
    def drawn_problems(self) -> range:
        """The problems that a reset draws from."""
        first, count = self.conventions.first_problem, self.conventions.num_problems
        return range(first, first + count if count else self.problem_count)

    def checked_problems(self, problems: Any, least: int = 0) -> Array:
        """As int64. Compiled code would take a fraction or a negative number for some other one."""
        listed = np.ravel(problems).tolist()
        for problem in listed:
            require_count("problem", problem, least, self.problem_count - 1)
        return np.array(listed, np.int64)

    def stages(self) -> Array | None:
        """Where an episode falls into stages that each earn their own reward: those ended, by row.

        A learner or a search may then compare its tries after each stage.
        """
        return None

    def expert_actions(self) -> Array:
        """A good legal action for every row. It may depend on what the observation hides."""
        raise GGRError(f"{type(self).__name__} has no expert; give it a method expert_actions")

    def episode_arrays(self) -> list[Array]:
        """All that an episode holds besides its observation, mask, reward and end, by row."""
        raise GGRError(f"{type(self).__name__} has no snapshots; give it a method episode_arrays")

    def outcomes(self, rows: Array) -> Array:
        """An int64 for each row and action. Equal ones lead to the same state, so that a search
        need try only one of them. By default they are those of one action in equal states."""
        states = [hash(self.save_row(row)) >> 1 for row in rows.tolist()]
        return np.add.outer(states, np.arange(self.mask.shape[1]))

    def set_conventions(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self._metric_views = {}
        if conventions.scaled:
            for key in self.observation:
                if key not in _NEVER_SCALED:
                    self._scale(key)

    def observe(self, keys: Iterable[str], rows: Array | slice | int) -> Observation:
        """A copy of some rows of the observation, as an agent gets them."""
        seen = {}
        is_list = isinstance(rows, np.ndarray)
        for key in keys:
            whole: Any = self.observation[key]
            part = whole.take(rows, 0) if is_list else whole[rows]  # `take` copies, and is quicker
            if key not in self._scales:
                seen[key] = part if is_list else part.copy()
            elif part.dtype == np.float32:
                seen[key] = part * self._scales[key]
            else:
                seen[key] = scaled = part.astype(np.float32)
                scaled *= self._scales[key]
        return seen

    def unscaled(self, observation: ObservationBatch) -> Observation:
        """What `observe` gave, in the units and types that it has without `scaled`."""
        raw = dict(observation)
        for key, scale in self._scales.items():
            dtype = self.observation[key].dtype
            values = raw[key] / scale
            raw[key] = values if dtype.kind == "f" else values.round().astype(dtype)
        return raw

    def advance(self, actions: Array) -> None:
        """`step`, under the conventions. It may overwrite `actions`."""
        if self.conventions.forgiving:
            _forgive(self.mask, actions)
        self.step(actions)

    @contextmanager
    def paused(self, rows: Array) -> Iterator[None]:
        """These running rows stand still for a while, by passing for ended."""
        masks = self.mask[rows]
        self.done[rows] = True
        yield
        self.done[rows] = False
        self.mask[rows] = masks

    def save_row(self, row: int) -> tuple[bytes, ...]:
        return tuple([array[row].tobytes() for array in self._bytes()])

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        """Undo whatever has happened since `save_row`. The row must be on the same problem."""
        for array, content in zip(self._bytes(), saved, strict=True):
            array[row].data[:] = content

    def copy_rows(self, sources: Array, targets: Array) -> None:
        """Make each target row what its source is now. Both arrays are int64."""
        for array in self._bytes():
            array[targets] = array[sources]
        self.source.copy_rows(sources, targets)

    def _scale(self, key: str) -> None:
        box: Any = self.observation_space[key]
        largest = max(box.high.max(), -box.low.min())
        is_open = largest == np.finfo(np.float32).max
        scale = np.array(1 / (_USUAL_WEIGHT if is_open else largest), np.float32)
        self._scales[key] = scale
        low, high = (bound.astype(np.float32) * scale for bound in (box.low, box.high))
        self.observation_space[key] = spaces.Box(low, high)

    def _metrics_in(self, episodes: Array, *names: str, **renamed: str) -> dict[str, Array]:
        """Metrics that are fields of records, with `score` where the conventions ask for it."""
        if not self._metric_views:
            if self.conventions.scored:
                names += ("score",)
            fields = {**{name: name for name in names}, **renamed}
            self._metric_views = {key: np.asarray(episodes[name]) for key, name in fields.items()}
        return self._metric_views

    def _bytes(self) -> list[Array]:
        if not self._state_bytes:
            shared = *self.observation.values(), self.mask, self.reward, self.done
            arrays = (array for array in (*shared, *self.episode_arrays()) if array.size)
            self._state_bytes = [array.reshape(self.size, -1).view(np.uint8) for array in arrays]
        return self._state_bytes

    def play(self, problems: Sequence[int] | Array, actor: "Actor") -> Array:
        """Play a problem in each of the first rows to its end. Returns each one's total reward."""
        count = len(problems)
        require_count("the number of problems", count, 0, self.size)
        self.done[:] = True
        self.start(np.arange(count), self.checked_problems(problems))
        total = np.zeros(self.size)
        self.played = [[] for _ in range(count)]
        while not self.done.all():
            rows = np.flatnonzero(~self.done)
            actions = np.zeros(self.size, dtype=np.int64)
            actions[rows] = actor(_Rows(self, rows), self.mask[rows])
            for row, action in zip(rows.tolist(), actions[rows].tolist(), strict=True):
                self.played[row].append(action)
            self.advance(actions)
            total += self.reward
        return total[:count]

    def replay(self, problems: Sequence[int] | Array, plans: Sequence[Sequence[int]]) -> Array:
        """Like `play`, with each episode's actions given in advance. Too few forfeit it."""
        remaining = [iter(plan) for plan in plans]

        def follow(observation: ObservationBatch, mask: Array) -> Array:
            return np.array([next(remaining[row], -1) for row in np.flatnonzero(~self.done)])

        return self.play(problems, follow)


class ObservationPart(ABC):
    """Some keys of an observation, and the code that keeps them up to date."""

    boxes: dict[str, spaces.Box]

    @abstractmethod
    def attach(self, dynamics: Any) -> Callable[[], object]:
        """A function that shows anew the rows that the last start or step changed."""


def ignoring(names: str, task: object) -> dict[str, str]:
    """Entries of `Dynamics.ignored`, for the space-separated arguments that a task does not use."""
    reason = f"with task={task!r}" if isinstance(task, str) else "on a task of your own"
    return dict.fromkeys(names.split(), reason)


def boxes_of(parts: Iterable[ObservationPart], **own: spaces.Box) -> dict[str, spaces.Box]:
    """Those of some parts and of the MDP itself. The hints come last."""
    boxes = {key: box for part in parts for key, box in part.boxes.items()} | own
    return dict(sorted(boxes.items(), key=lambda item: item[0] == "hints"))


class _Rows(ObservationBatch):
    """Some rows of a batch's observation. An array is copied only if it is read."""

    def __init__(self, dynamics: Dynamics, rows: Array) -> None:
        self._dynamics = dynamics
        self._rows = rows

    def __getitem__(self, key: str) -> Array:
        return self._dynamics.observe([key], self._rows)[key]

    def __iter__(self) -> Iterator[str]:
        return iter(self._dynamics.observation)

    def __len__(self) -> int:
        return len(self._dynamics.observation)


Actor = Callable[[ObservationBatch, Array], Array]
"""Chooses an action for each row of a batch, from its observations and its masks."""


@kernel
def _forgive(masks: Array, actions: Array) -> None:
    for row in range(len(actions)):
        if 0 <= actions[row] < masks.shape[1] and not masks[row, actions[row]]:
            action = 0
            while action < masks.shape[1] and not masks[row, action]:
                action += 1
            actions[row] = action

"""How a rule is written: the actions, the observation, and the moves between them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.rule_writing import cursor, expert, viewer
from ggr_gym.envs.rule_writing.problems import Pool
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.envs.rule_writing.state import new_episodes, used_by_cursor
from ggr_gym.errors import require_amount, require_share
from ggr_gym.rules.engine.encoding import membership
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.symbols import TokenClass


class Bonuses(NamedTuple):
    """The shaping rewards of an action, on the way to a rule."""

    hint: float
    """Times its `share` hint."""
    progress: float
    """The advance for each share of the target's output that it explains by a variable."""
    deposit: float = 0.0
    """What a rule's first action pays, where there are hints."""


class ActionSet(ABC):
    """It writes a rule in each row of a batch. A row is `done` when its rule is finished."""

    actions: Array
    """The verb and the index of each action."""
    boxes: dict[str, Box]
    hidden_pairs = 0
    """The pairs that the expert may call, where it is not held to those that are shown."""

    def __init__(self, sizes: Sizes, classes: Sequence[TokenClass], equal_length: bool) -> None:
        self.sizes = sizes
        self.classes = classes
        self.equal_length = equal_length

    def attach(self, dynamics: Dynamics, table: Table, pool: Pool) -> None:
        """From now on, write into the arrays of this batch."""
        self.table = table
        self.pool = pool
        self.episodes = new_episodes(dynamics.size, self.sizes, self.equal_length)
        self.members = membership(self.classes, table)
        self.chosen = np.zeros(dynamics.size, np.int64)
        """The actions that `move` takes."""
        self._names = np.zeros(len(table.vocabulary) + 1, dtype=np.int16)

    @abstractmethod
    def begin(self, rows: Array, targets: Array) -> None:
        """Start a rule in each row. `targets` are places in the pool."""

    @abstractmethod
    def move(self) -> bool:
        """Returns whether any row has finished its rule."""

    def show_choices(self) -> None:  # noqa: B027
        """Bring the masks and the observation up to date, if `begin` and `move` do not."""

    @abstractmethod
    def choose_actions(self, *arguments: Any) -> None:
        """As `expert.choose_actions`, for these actions."""

    @abstractmethod
    def describe(self, row: int, action: int) -> str: ...

    @abstractmethod
    def shown_examples(self, row: int) -> list[int]:
        """Those that the observation shows beside the target."""

    def listing(self, row: int) -> list[str]:
        """Lines about what the actions refer to."""
        return []

    def sources(self, row: int) -> list[int]:
        """What wrote each token of the target's output, where that is kept."""
        return []

    def episode_arrays(self) -> list[Array]:
        return [self.episodes]


class CursorActionSet(ActionSet):
    """Few actions, which move over one token or item at a time."""

    def __init__(
        self,
        sizes: Sizes,
        classes: Sequence[TokenClass],
        equal_length: bool,
        hints: bool,
        withheld: float,
        bonuses: Bonuses,
    ) -> None:
        require_share("withheld", withheld, "the target's sub-phrases")
        require_share("hint_reward", bonuses.hint, "the best reward")
        require_amount("progress_reward", bonuses.progress)
        super().__init__(sizes, classes, equal_length)
        self.actions = cursor.action_table(sizes, len(classes))
        self.boxes = cursor.boxes(sizes, len(classes), hints)
        self._withheld = float(withheld)
        self._bonuses = bonuses

    def attach(self, dynamics: Dynamics, table: Table, pool: Pool) -> None:
        super().attach(dynamics, table, pool)
        shown = {"hints": np.zeros((dynamics.size, 0, cursor.HINTS), np.float32)}
        shown.update({key: dynamics.observation[key] for key in self.boxes})
        self.batch = cursor.CursorBatch(
            self.episodes,
            self.actions,
            self.members,
            table.shares_tokens(),
            self._withheld,
            float(self._bonuses.hint),
            float(self._bonuses.progress),
            float(self._bonuses.deposit),
            self._names,
            dynamics.mask,
            dynamics.reward,
            dynamics.done,
            **shown,
        )
        self._step = Bound(cursor.step, table.examples, self.batch, self.chosen)

    def begin(self, rows: Array, targets: Array) -> None:
        tasks, examples = self.pool.task_of[targets], self.pool.targets[targets]
        cursor.begin_all(self.table.examples, self.table.tasks, self.batch, rows, tasks, examples)

    def move(self) -> bool:
        return bool(self._step())

    def choose_actions(self, *arguments: Any) -> None:
        expert.choose_actions(*arguments)

    def describe(self, row: int, action: int) -> str:
        return viewer.describe(self.episodes[row], self.table, self.classes, *self.actions[action])

    def shown_examples(self, row: int) -> list[int]:
        episode = self.episodes[row]
        return list(episode.shown[: episode.shown_count].tolist())

    def listing(self, row: int) -> list[str]:
        return viewer.show_pairs([self.table.pairs[each] for each in self.shown_examples(row)])

    def sources(self, row: int) -> list[int]:
        return list(self.batch.sources[row].tolist())

    def episode_arrays(self) -> list[Array]:
        arrays = used_by_cursor(self.episodes, self.sizes)
        if "hints" in self.boxes:
            arrays.append(self.episodes["shares"][:, : self.sizes.max_input])
        return arrays

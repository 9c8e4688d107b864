"""Writing one rule about a focus: the spaces and moves that grammar induction shares."""

from collections.abc import Iterable, Mapping

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, Record
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.rule_search import moves, viewer
from ggr_gym.envs.rule_search.actions import Sizes, action_table
from ggr_gym.envs.rule_search.evidence import study
from ggr_gym.envs.rule_search.hints import HINTS, show_hints
from ggr_gym.envs.rule_search.observing import STATUS, show_choices, show_problem
from ggr_gym.envs.rule_search.problems import Pool
from ggr_gym.envs.rule_search.state import code_of, new_episodes
from ggr_gym.rules.encoding import decode, flip, membership
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD
from ggr_gym.rules.syntax import declare_classes
from ggr_gym.rules.table import Table


class RuleWriting(Dynamics):
    """A subclass says which focus comes next, and what a finished rule earns."""

    def __init__(
        self,
        size: int,
        problem_count: int,
        table: Table,
        pool: Pool,
        sizes: Sizes,
        hints: bool,
        classes: Mapping[str, Iterable[str]] | None,
        equal_length: bool = False,
        **other_boxes: Box,
    ) -> None:
        self.table, self.pool, self.sizes = table, pool, sizes
        self.classes = [WORD, *declare_classes(classes).values()]
        self.actions = action_table(sizes, len(self.classes))
        boxes = {**_boxes(sizes, len(self.actions), hints), **other_boxes}
        super().__init__(size, problem_count, boxes, len(self.actions))
        self._members = membership(self.classes, table)
        self._episodes = new_episodes(size, sizes, equal_length)
        self._names = np.zeros(len(table.vocabulary) + 1, dtype=np.int16)

    def rule(self, row: int = 0) -> Rule:
        """The rule that is being written, as far as it goes."""
        return self._decode(self._episodes[row])

    def describe(self, row: int, action: int) -> str:
        verb, index = self.actions[action]
        return viewer.describe(self._episodes[row], self.table, self.classes, verb, index)

    def show(self, row: int) -> str:
        return viewer.show(self._episodes[row], self.table, self.rule(row))

    def _decode(self, written: Record) -> Rule:
        return decode(code_of(written, self._members), self.table, self.classes)

    def _begin(self, rows: Array, foci: Array) -> None:
        """Start a rule in each row. `foci` are places in the pool."""
        examples, tasks, episodes = self.table.examples, self.table.tasks, self._episodes
        seen = self.observation
        moves.start(examples, self.pool, episodes, rows, foci)
        self.done[rows], seen["rule"][rows] = False, 0
        shown = seen["inputs"], seen["outputs"], seen["actions"]
        show_problem(examples, tasks, self.actions, episodes, rows, self._names, shown)
        if "hints" in seen:
            study(examples, tasks, episodes, rows)

    def _move(self, actions: Array) -> bool:
        """Returns whether any row has finished its rule. Such a row is `done`."""
        examples, episodes, seen = self.table.examples, self._episodes, self.observation
        self.reward.fill(0)
        shown = seen["inputs"], seen["actions"], seen["rule"]
        return moves.step(examples, self.actions, episodes, actions, self.mask, self.done, shown)

    def _show_choices(self) -> None:
        episodes, seen = self._episodes, self.observation
        show_choices(self.actions, self._members, episodes, self.done, self.mask, seen["status"])
        if "hints" in seen:
            show_hints(self.table.examples, self.actions, episodes, self.mask, seen["hints"])


def _boxes(sizes: Sizes, actions: int, hints: bool) -> dict[str, Box]:
    lines = 1 + sizes.pairs
    names = max(actions, lines * (sizes.max_input + sizes.max_output) + sizes.max_words)
    last_variable = flip(sizes.max_variables - 1)
    most = max(sizes.max_input, sizes.max_symbols)
    boxes: dict[str, Box] = {
        "inputs": Box(0, names, (lines, sizes.max_input), np.int16),
        "outputs": Box(0, names, (lines, sizes.max_output), np.int16),
        "rule": Box(last_variable, names, (sizes.max_input + 3 * sizes.max_symbols,), np.int16),
        "actions": Box(last_variable, names, (actions, 2), np.int16),
        "status": Box(0, most, (STATUS,), np.int16),
    }
    if hints:
        boxes["hints"] = Box(0, 1, (actions, HINTS), np.float32)
    return boxes

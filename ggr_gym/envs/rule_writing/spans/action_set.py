"""The span actions, as an action set."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import Bound
from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.rule_writing.action_sets import ActionSet
from ggr_gym.envs.rule_writing.problems import Pool
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.envs.rule_writing.spans import expert, moves
from ggr_gym.envs.rule_writing.spans.actions import (
    CALL,
    END,
    EXTEND,
    KEEP,
    NARROW,
    NEST,
    PHRASE,
    SHUT,
    WORD,
    action_table,
)
from ggr_gym.envs.rule_writing.spans.hints import HINTS, show_hints, study
from ggr_gym.envs.rule_writing.spans.observation import STATUS, STRIDE, show_choices, show_problem
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.envs.rule_writing.viewer import spell
from ggr_gym.rules.engine.encoding import flip
from ggr_gym.rules.engine.table import Table
from ggr_gym.rules.symbols import TokenClass, variable_name
from ggr_gym.rules.syntax import write_token


class SpanActionSet(ActionSet):
    """With `nested`, a call may hold another."""

    hidden_pairs = 8

    def __init__(
        self,
        sizes: Sizes,
        classes: Sequence[TokenClass],
        equal_length: bool,
        hints: bool,
        nested: bool,
    ) -> None:
        super().__init__(sizes, classes, equal_length)
        self.actions = action_table(sizes, len(classes), nested)
        self.boxes = _boxes(sizes, len(self.actions), hints)

    def attach(self, dynamics: Dynamics, table: Table, pool: Pool) -> None:
        super().attach(dynamics, table, pool)
        self._seen = seen = dynamics.observation
        self._done = done = dynamics.done
        self._reward = dynamics.reward
        examples = table.examples
        episodes = self.episodes
        mask = dynamics.mask
        shown = seen["inputs"], seen["actions"], seen["rule"]
        moved = episodes, self.chosen, mask, done, shown
        self._step = Bound(moves.step, examples, self.actions, *moved)
        choices = self.actions, self.members, episodes, done, mask, seen["status"]
        self._shows = [Bound(show_choices, *choices)]
        if "hints" in seen:
            hinted = self.actions, episodes, mask, seen["hints"]
            self._shows.append(Bound(show_hints, examples, *hinted))

    def begin(self, rows: Array, targets: Array) -> None:
        examples = self.table.examples
        tasks = self.table.tasks
        seen = self._seen
        moves.start(examples, self.pool, self.episodes, rows, targets)
        self._done[rows] = False
        seen["rule"][rows] = 0
        shown = seen["inputs"], seen["outputs"], seen["actions"]
        show_problem(examples, tasks, self.actions, self.episodes, rows, self._names, shown)
        if "hints" in seen:
            study(examples, tasks, self.episodes, rows)

    def move(self) -> bool:
        self._reward.fill(0)
        return bool(self._step())

    def show_choices(self) -> None:
        for show in self._shows:
            show()

    def choose_actions(self, *arguments: Any) -> None:
        expert.choose_actions(*arguments)

    def describe(self, row: int, action: int) -> str:
        return _describe(self.episodes[row], self.table, self.classes, *self.actions[action])

    def shown_examples(self, row: int) -> list[int]:
        episode = self.episodes[row]
        task = self.table.tasks[episode.task]
        offsets = episode.target - task.first + STRIDE * np.arange(1, 1 + self.sizes.pairs)
        return list((task.first + offsets % (task.last - task.first)).tolist())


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


def _describe(
    episode: Episode, table: Table, classes: Sequence[TokenClass], verb: int, index: int
) -> str:
    if verb == END:
        return "finish the rule"
    if verb == NARROW:
        return f"keep ${variable_name(episode.variable_count - 1)} to {classes[index].name}"
    if verb in (NEST, SHUT):
        return f"write T(${variable_name(index)}) in a call" if verb == NEST else "close the call"
    if verb <= PHRASE:
        unread = table.pairs[episode.target][0][episode.read :]
        span = spell(unread[: index if verb == PHRASE else 1])
        of_class = f":{classes[index].name}" if verb == WORD else ""
        variable = f"${variable_name(episode.variable_count)}{of_class}"
        return f"keep {span}" if verb == KEEP else f"make {variable} of {span}"
    code = episode.slots[index]
    symbol = write_token(table.vocabulary[code]) if code >= 0 else f"${variable_name(flip(code))}"
    if verb in (CALL, EXTEND):
        return (
            f"write {'… ' if episode.call_symbols else 'T('}{symbol}{')' if verb == CALL else ' …'}"
        )
    return f"write {symbol}"

"""Rule search: its arguments and spaces, around the compiled moves."""

from collections.abc import Iterable, Mapping

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.rule_search import moves, problems, viewer
from ggr_gym.envs.rule_search.actions import LARGEST, Sizes, action_table
from ggr_gym.envs.rule_search.evidence import study
from ggr_gym.envs.rule_search.hints import HINTS, show_hints
from ggr_gym.envs.rule_search.observing import STATUS, show_choices, show_problem
from ggr_gym.envs.rule_search.reward import choose_reward, score
from ggr_gym.envs.rule_search.state import new_episodes
from ggr_gym.errors import require_count
from ggr_gym.rules.encoding import RuleCode, decode, flip, membership
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD
from ggr_gym.rules.syntax import declare_classes
from ggr_gym.rules.trial import new_trial
from ggr_gym.tasks.task import Split


class RuleSearch(Dynamics):
    """docs/rule-search.md describes the arguments, actions, observations and rewards."""

    def __init__(
        self,
        size: int,
        task: problems.Task = "random",
        split: Split | None = "train",
        *,
        reward: str = "relative",
        beta: float = 1.0,
        hints: bool = True,
        classes: Mapping[str, Iterable[str]] | None = None,
        equal_length: bool = False,
        grammars: int = 16,
        noise: float = 0.0,
        max_input: int = 12,
        max_output: int = 48,
        max_variables: int = 4,
        max_symbols: int = 20,
        max_words: int = 16,
        max_literals: int = 10,
        pairs: int = 4,
    ) -> None:
        self.sizes = sizes = Sizes(
            max_input, max_output, max_variables, max_symbols, max_words, max_literals, pairs
        )
        for name, value, most in zip(Sizes._fields, sizes, LARGEST, strict=True):
            require_count(name, value, 0 if name == "pairs" else 1, most)
        self.classes = [WORD, *declare_classes(classes).values()]
        source = problems.load(task, split, grammars, noise)
        self.table = source.table
        self.pool = source.pool(sizes, split)
        self.actions = action_table(sizes, len(self.classes))
        boxes = _boxes(sizes, len(self.actions), hints)
        super().__init__(size, len(self.pool.foci), boxes, len(self.actions))
        self._metrics = {
            "is_success": np.zeros(size, dtype=np.bool_),
            "relative_err": np.zeros(size),
            "confirmed": np.zeros(size, dtype=np.int64),
        }
        self._reward = choose_reward(reward, beta, sizes, self.table.longest)
        self._members = membership(self.classes, self.table)
        self._episodes = new_episodes(size, sizes, equal_length)
        self._trial = new_trial(self.table, max_input, max_symbols)
        self._names = np.zeros(len(self.table.vocabulary) + 1, dtype=np.int16)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics

    def start(self, rows: Array, problems: Array) -> None:
        examples, tasks, episodes = self.table.examples, self.table.tasks, self._episodes
        seen = self.observation
        moves.start(examples, self.pool, episodes, rows, problems)
        self.done[rows], seen["rule"][rows] = False, 0
        shown = seen["inputs"], seen["outputs"], seen["actions"]
        show_problem(examples, tasks, self.actions, episodes, rows, self._names, shown)
        if "hints" in seen:
            study(examples, tasks, episodes, rows)
        self._show_choices()

    def step(self, actions: Array) -> None:
        examples, episodes, seen = self.table.examples, self._episodes, self.observation
        self.reward.fill(0)
        shown = seen["inputs"], seen["actions"], seen["rule"]
        if moves.step(examples, self.actions, episodes, actions, self.mask, self.done, shown):
            success, relative_err, confirmed = self.metrics.values()
            score(
                examples,
                self.table.tasks,
                self.pool.alphabet_sizes,
                self._members,
                self._reward,
                episodes,
                self._trial,
                (self.reward, success, relative_err, confirmed),
            )
        self._show_choices()

    def rule(self, row: int = 0) -> Rule:
        """The rule that an episode has built so far."""
        episode = self._episodes[row]
        pattern, output = np.split(episode.codes[: episode.rule_end], [episode.pattern_end])
        code = RuleCode(pattern, output, episode.variables[: episode.variable_count], self._members)
        return decode(code, self.table, self.classes)

    def describe(self, row: int, action: int) -> str:
        verb, index = self.actions[action]
        return viewer.describe(self._episodes[row], self.table, self.classes, verb, index)

    def show(self, row: int) -> str:
        return viewer.show(self._episodes[row], self.table, self.rule(row))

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

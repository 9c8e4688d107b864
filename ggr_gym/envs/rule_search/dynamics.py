"""Rule search: its arguments, and the reward for a finished rule."""

from collections.abc import Iterable, Mapping

import numpy as np

from ggr_gym.compiled import Array
from ggr_gym.envs.rule_search import problems
from ggr_gym.envs.rule_search.actions import Sizes
from ggr_gym.envs.rule_search.reward import choose_reward, score
from ggr_gym.envs.rule_search.writing import RuleWriting
from ggr_gym.rules.trial import new_trial
from ggr_gym.tasks.task import Split


class RuleSearch(RuleWriting):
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
        sizes = Sizes(
            max_input, max_output, max_variables, max_symbols, max_words, max_literals, pairs
        ).checked()
        source = problems.load(task, split, grammars, noise)
        table, pool = source.table, source.pool(sizes, split)
        super().__init__(size, len(pool.foci), table, pool, sizes, hints, classes, equal_length)
        self._metrics = {
            "is_success": np.zeros(size, dtype=np.bool_),
            "relative_err": np.zeros(size),
            "confirmed": np.zeros(size, dtype=np.int64),
        }
        self._reward = choose_reward(reward, beta, sizes, table.longest)
        self._trial = new_trial(table, max_input, max_symbols)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics

    def start(self, rows: Array, problems: Array) -> None:
        self._begin(rows, problems)
        self._show_choices()

    def step(self, actions: Array) -> None:
        if self._move(actions):
            success, relative_err, confirmed = self.metrics.values()
            score(
                self.table.examples,
                self.table.tasks,
                self.pool.alphabet_sizes,
                self._members,
                self._reward,
                self._episodes,
                self._trial,
                (self.reward, success, relative_err, confirmed),
            )
        self._show_choices()

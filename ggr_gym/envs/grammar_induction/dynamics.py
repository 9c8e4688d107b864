"""Grammar induction: its arguments and spaces, around the compiled moves."""

from collections.abc import Iterable, Mapping

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array
from ggr_gym.envs.grammar_induction import growing, problems
from ggr_gym.envs.rule_search.actions import Sizes
from ggr_gym.envs.rule_search.problems import Task
from ggr_gym.envs.rule_search.writing import RuleWriting
from ggr_gym.errors import InputError, require_count
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.table import MISSING
from ggr_gym.tasks.task import Split

_METRICS = ("is_success", "relative_err", "train_accuracy", "held_out_accuracy", "rules")
_SHOWN_RULES = 24


class GrammarInduction(RuleWriting):
    """docs/grammar-induction.md describes the arguments, actions, observations and rewards."""

    def __init__(
        self,
        size: int,
        task: Task = "random",
        split: Split = "train",
        *,
        hints: bool = True,
        classes: Mapping[str, Iterable[str]] | None = None,
        attempts: int = 32,
        grammars: int = 16,
        examples: int = 200,
        sub_phrases: bool = True,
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
        require_count("attempts", attempts, 1, growing.MAX_ATTEMPTS)
        source = problems.load(task, split, grammars, examples, sub_phrases, noise)
        table, pool = source.table, source.pool(sizes, None)
        if not set(range(grammars)) <= set(pool.task_of.tolist()):
            raise InputError("a problem has no example that fits; raise max_input and max_output")
        progress = Box(0, 1, (2,), np.float32)
        super().__init__(size, grammars, table, pool, sizes, hints, classes, progress=progress)
        self._place_of = np.full(len(table.pairs), MISSING)
        self._place_of[pool.foci] = np.arange(len(pool.foci))
        most = max(table.tasks["last"] - table.tasks["first"])
        self._grammars = growing.new_grammars(size, attempts, most)
        self._judge = growing.new_judge(table, self._members, most)
        self._forfeit = growing.forfeit(attempts, sizes)
        self._rows, self._foci = np.zeros((2, size), dtype=np.int64)

    @property
    def metrics(self) -> dict[str, Array]:
        return {name: self._grammars.states[name] for name in _METRICS}

    def start(self, rows: Array, problems: Array) -> None:
        growing.start(self._grammars, rows, problems)
        self._go_on(rows.copy())
        self._show_choices()

    def step(self, actions: Array) -> None:
        if self._move(actions):
            judged = self._judge, self._grammars, self._episodes
            count = growing.add_rules(*judged, self._forfeit, self.reward, self._rows)
            self._go_on(self._rows[:count])
        self._show_choices()

    def grammar(self, row: int = 0) -> Grammar:
        """The rules that an episode has kept so far, in their order."""
        states, rules, order, *_ = self._grammars
        return Grammar(map(self._decode, rules[row, order[row, : states[row].rules]]))

    def focus(self, row: int = 0) -> int:
        """The place in `pool` of the example that the present rule is about."""
        return int(self._place_of[self._episodes[row].focus])

    def show(self, row: int) -> str:
        state, rules = self._grammars.states[row], list(map(str, self.grammar(row)))
        summary = f"error {state.relative_err:.3f}, attempts left {state.attempts}"
        return "\n".join([super().show(row), "", summary, *rules[-_SHOWN_RULES:]])

    def _go_on(self, rows: Array) -> None:
        progress = self.observation["progress"]
        count = growing.choose_foci(
            self._judge, self._grammars, self._place_of, rows, self._foci, progress
        )
        self._begin(rows[:count], self._foci[:count])

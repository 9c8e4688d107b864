"""Grammar induction: its arguments and spaces, around the compiled moves."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array
from ggr_gym.envs.chance import ENDLESS
from ggr_gym.envs.grammar_induction import growing, problems
from ggr_gym.envs.rule_search.actions import Sizes
from ggr_gym.envs.rule_search.endless import EndlessTable
from ggr_gym.envs.rule_search.problems import Task
from ggr_gym.envs.rule_search.random_rules import MAX_PRIMITIVES
from ggr_gym.envs.rule_search.writing import RuleWriting
from ggr_gym.errors import InputError, require_count
from ggr_gym.rules.engine.table import MISSING, Table
from ggr_gym.rules.grammar import Grammar
from ggr_gym.tasks.task import Split

_METRICS = ("is_success", "train_accuracy", "held_out_accuracy", "rules")
_SHOWN_RULES, _DRAWN_RULES = 24, 13


class GrammarInduction(RuleWriting):
    """Builds a grammar, rule after rule. `envs/reference` has its page."""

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
        cursor: bool = False,
        withheld: float = 0.0,
        hint_reward: float = 0.0,
        primitives: int | Sequence[int] = (3, 4, 5),
        operators: int | Sequence[int] = (2, 3, 4),
        modifiers: float = 0.4,
        idioms: float = 0.15,
        words_given: bool = False,
        nested: bool = False,
    ) -> None:
        sizes = Sizes(
            max_input, max_output, max_variables, max_symbols, max_words, max_literals, pairs
        ).checked()
        require_count("attempts", attempts, 1, growing.MAX_ATTEMPTS)
        table: Table
        if isinstance(task, str) and task == "endless":
            if not sub_phrases:
                raise InputError(
                    "an endless language has all its sub-phrases; hide them with withheld"
                )
            table = EndlessTable(
                size,
                split,
                sizes,
                held_out=True,
                examples=examples,
                noise=noise,
                primitives=primitives,
                operators=operators,
                modifiers=modifiers,
                idioms=idioms,
                words_given=bool(words_given),
            )
            pool, count = table.pool, ENDLESS
        elif words_given:
            raise InputError("only task='endless' knows its words; leave out words_given")
        else:
            source = problems.load(task, split, grammars, examples, sub_phrases, noise)
            table, pool = source.table, source.pool(sizes, None)
            count = len(table.tasks) // 2
            if not set(range(count)) <= set(pool.task_of.tolist()):
                raise InputError(
                    "a problem has no example that fits; raise max_input and max_output"
                )
        progress = Box(0, 1, (2,), np.float32)
        super().__init__(
            size,
            count,
            table,
            pool,
            sizes,
            hints,
            classes,
            equal_length=bool(nested),
            has_cursor=cursor,
            nested=bool(nested),
            withheld=withheld,
            hint_reward=hint_reward,
            progress=progress,
        )
        self._place_of = np.full(len(table.pairs), MISSING)
        self._place_of[pool.foci] = np.arange(len(pool.foci))
        self._words_given, given = bool(words_given), MAX_PRIMITIVES * bool(words_given)
        self._grammars = growing.new_grammars(size, attempts, table.most_examples, given)
        self._judge = growing.new_judge(table, self._members, self._grammars)
        self._judge.memo.usage["may_grow"], self._format = nested, 2 if nested else 1
        self._prices = growing.prices(attempts, sizes, cursor)
        self._rows, self._foci = np.zeros((2, size), dtype=np.int64)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._grammars.states, *_METRICS, relative_err="edit_error")

    def start(self, rows: Array, problems: Array) -> None:
        if self._endless and self._board:
            self._endless.deal(self._board, rows, problems)
        growing.start(self._grammars, rows, rows if self._endless else problems)
        if self._endless and self._words_given:
            hidden = self._endless.languages
            growing.give_words(self._judge, self._grammars, hidden.rules, hidden.slots, rows)
        self._go_on(rows.copy())
        self._show_choices()

    def step(self, actions: Array) -> None:
        if self._move(actions):
            judged = self._judge, self._grammars, self._episodes
            count = growing.add_rules(*judged, self._prices, self.reward, self._rows)
            self._go_on(self._rows[:count])
        self._show_choices()

    def episode_arrays(self) -> list[Array]:
        states, _, order, tries, is_right, _ = self._grammars
        return [self._episodes, states, order, tries, is_right]

    def save_row(self, row: int) -> tuple[Any, ...]:
        """Of the room for rules, only the part in use is saved."""
        kept = self._grammars.rules[row, : self._grammars.states[row].rules]
        return *super().save_row(row), kept.tobytes()

    def restore_row(self, row: int, saved: tuple[Any, ...]) -> None:
        super().restore_row(row, saved[:-1])
        self._grammars.rules[row].view(np.uint8).data[: len(saved[-1])] = saved[-1]

    def grammar(self, row: int = 0) -> Grammar:
        """The rules that an episode has kept so far, in their order."""
        states, rules, order, *_ = self._grammars
        kept = rules[row, order[row, : states[row].rules]]
        return Grammar(map(self._decode, kept), format=self._format)

    def focus(self, row: int = 0) -> int:
        """The place in `pool` of the example that the present rule is about."""
        return int(self._place_of[self._episodes[row].focus])

    def show(self, row: int) -> str:
        return "\n".join([super().show(row), "", *self._summary(row, _SHOWN_RULES)])

    def _beside(self, row: int) -> Sequence[str]:
        return self._summary(row, _DRAWN_RULES)

    def _summary(self, row: int, most: int) -> list[str]:
        state, rules = self._grammars.states[row], list(map(str, self.grammar(row)))
        if self._words_given:  # the given words' rules are hidden from the agent
            words = set(map(str, self.hidden_grammar(row))).intersection(rules[: state.entries])
            rules = [rule for rule in rules if rule not in words]
        return [f"error {state.edit_error:.3f}, attempts left {state.attempts}", *rules[-most:]]

    def _go_on(self, rows: Array) -> None:
        progress = self.observation["progress"]
        count = growing.choose_foci(
            self._judge, self._grammars, self._place_of, rows, self._foci, progress
        )
        self._begin(rows[:count], self._foci[:count])

"""Grammar induction: an episode writes rule after rule, and earns by the fall in the error."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, Bound
from ggr_gym.envs.rules import growing
from ggr_gym.envs.rules.growing import Prices
from ggr_gym.envs.rules.pens import Pen
from ggr_gym.envs.rules.random_rules import MAX_PRIMITIVES
from ggr_gym.envs.rules.sources import PairSource
from ggr_gym.envs.rules.state import through_codes
from ggr_gym.envs.rules.writing import RuleWriting
from ggr_gym.rules.engine.table import MISSING
from ggr_gym.rules.grammar import Grammar

_METRICS = ("is_success", "train_accuracy", "held_out_accuracy", "rules")
_SHOWN_RULES, _DRAWN_RULES = 24, 13


class GrammarGrowing(RuleWriting):
    """Builds a grammar in so many `attempts`.

    Its rules are of this `format` of the rule language. With `words_given`, it starts with the
    words of the source's hidden grammar.
    """

    def __init__(
        self,
        size: int,
        source: PairSource,
        pen: Pen,
        attempts: int,
        prices: Prices,
        format: int = 1,
        words_given: bool = False,
    ) -> None:
        super().__init__(size, source, pen, progress=Box(0, 1, (2,), np.float32))
        self._place_of = np.full(len(self.table.pairs), MISSING)
        self._place_of[self.pool.foci] = np.arange(len(self.pool.foci))
        self._format = format
        self._words_given = words_given
        given = MAX_PRIMITIVES if words_given else 0
        self._grammars = growing.new_grammars(size, attempts, self.table.most_examples, given)
        self._judge = growing.new_judge(self.table, pen.members, self._grammars)
        self._judge.memo.usage["may_grow"] = format > 1
        self._rows, self._foci = np.zeros((2, size), dtype=np.int64)
        judged = self._judge, self._grammars, pen.episodes
        self._add_rules = Bound(growing.add_rules, *judged, prices, self.reward, self._rows)

    @property
    def metrics(self) -> dict[str, Array]:
        return self._metrics_in(self._grammars.states, *_METRICS, relative_err="edit_error")

    def start(self, rows: Array, problems: Array) -> None:
        growing.start(self._grammars, rows, self.source.deal(rows, problems))
        if self._words_given:
            table: Any = self.table
            hidden = table.languages
            growing.give_words(self._judge, self._grammars, hidden.rules, hidden.slots, rows)
        self._go_on(rows.copy())
        self.pen.show_choices()

    def step(self, actions: Array) -> None:
        self.pen.chosen[:] = actions
        if self.pen.move():
            finished = self._add_rules()
            self._go_on(self._rows[:finished])
        self.pen.show_choices()

    def stages(self) -> Array:
        return np.asarray(self._grammars.attempts - self._grammars.states["attempts"])

    def episode_arrays(self) -> list[Array]:
        states, _, order, tries, is_right, _ = self._grammars
        return [*super().episode_arrays(), states, order, tries, is_right]

    def save_row(self, row: int) -> tuple[bytes, ...]:
        """Of the room for rules, only the part in use is saved."""
        kept = self._grammars.rules[row, : self._grammars.states[row].rules]
        return *super().save_row(row), kept.tobytes()

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        super().restore_row(row, saved[:-1])
        self._grammars.states["task"][row] = self.source.slots[row]
        self._grammars.rules[row].view(np.uint8).data[: len(saved[-1])] = saved[-1]

    def copy_rows(self, sources: Array, targets: Array) -> None:
        kept = self._grammars.states["rules"][sources].max(initial=0)
        in_use = through_codes(self._grammars.rules, self.sizes)[:, :kept]
        in_use[targets] = in_use[sources]
        super().copy_rows(sources, targets)

    def grammar(self, row: int = 0) -> Grammar:
        """The rules that an episode has kept so far, in their order."""
        states, rules, order, *_ = self._grammars
        kept = rules[row, order[row, : states[row].rules]]
        return Grammar(map(self._decode, kept), format=self._format)

    def focus(self, row: int = 0) -> int:
        """The place in `pool` of the example that the present rule is about."""
        return int(self._place_of[self.pen.episodes[row].focus])

    def show(self, row: int) -> str:
        return "\n".join([super().show(row), "", *self._summary(row, _SHOWN_RULES)])

    def _beside(self, row: int) -> Sequence[str]:
        return self._summary(row, _DRAWN_RULES)

    def _summary(self, row: int, most: int) -> list[str]:
        state = self._grammars.states[row]
        rules = list(map(str, self.grammar(row)))
        if self._words_given:  # the given words' rules are hidden from the agent
            words = set(map(str, self.hidden_grammar(row))).intersection(rules[: state.entries])
            rules = [rule for rule in rules if rule not in words]
        return [f"error {state.edit_error:.3f}, attempts left {state.attempts}", *rules[-most:]]

    def _go_on(self, rows: Array) -> None:
        progress = self.observation["progress"]
        count = growing.choose_foci(
            self._judge, self._grammars, self._place_of, rows, self._foci, progress
        )
        self.pen.begin(rows[:count], self._foci[:count])

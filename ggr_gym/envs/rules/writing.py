"""Writing one rule about a focus: what rule search and grammar induction share."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compiled import Array, Record
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.envs.rules import expert, picture, viewer
from ggr_gym.envs.rules.pens import Pen
from ggr_gym.envs.rules.random_rules import MAX_ITEMS
from ggr_gym.envs.rules.sources import PairSource
from ggr_gym.envs.rules.state import code_of, new_episodes
from ggr_gym.rules.engine.encoding import decode
from ggr_gym.rules.error.trial import new_trial
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.text import Tokens


class RuleWriting(Dynamics):
    """A subclass says which focus comes next, and what a finished rule earns."""

    source: PairSource

    def __init__(
        self, size: int, source: PairSource, pen: Pen, beta: float = 1.0, **other_boxes: Box
    ) -> None:
        super().__init__(size, source, {**pen.boxes, **other_boxes}, len(pen.actions))
        pen.attach(self, source.table, source.pool)
        self.pen = source.pen = pen
        self.table = source.table
        self.pool = source.pool
        self.sizes = pen.sizes
        self.classes = pen.classes
        self.actions = pen.actions
        self.beta = float(beta)
        most_items = max(pen.sizes.max_symbols, MAX_ITEMS)  # of a written rule, or of a hidden one
        self.trial = new_trial(self.table, pen.sizes.max_input, most_items)

    @cached_property
    def search(self) -> expert.Search:
        """What the expert works with."""
        table, pen = self.table, self.pen
        data = table.examples, table.tasks, pen.members, table.shares_tokens()
        draft = new_episodes(1, pen.sizes, pen.equal_length)
        return expert.Search(
            *data, self.beta, pen.hidden_pairs, draft, self.trial, *expert.scratch()
        )

    def rule(self, row: int = 0) -> Rule:
        """The rule that is being written, as far as it goes."""
        return self._decode(self.pen.episodes[row])

    def focus_pair(self, row: int = 0) -> tuple[Tokens, Tokens]:
        return self.table.pairs[self.pen.episodes[row].focus]  # type: ignore[no-any-return]

    def data(self, row: int = 0) -> dict[Tokens, Tokens]:
        """All the pairs that the row's rule is judged on."""
        task = self.table.tasks[self.pen.episodes[row].task]
        return dict(self.table.pairs[task.first : task.last])

    def hidden_grammar(self, row: int = 0) -> Grammar:
        """The grammar behind a problem of the endless task."""
        return Grammar(map(self._decode, self.source.hidden_rules(row)))

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        pen = self.pen
        pen.advise(self.search, pen.episodes, pen.actions, self.mask, self.done, actions)
        return actions

    def episode_arrays(self) -> list[Array]:
        return self.pen.episode_arrays()

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        super().restore_row(row, saved)
        self.source.point_at_slot(row)

    def describe(self, row: int, action: int) -> str:
        return self.pen.describe(row, action)

    def show(self, row: int) -> str:
        focus = viewer.show(self.pen.episodes[row], self.table, self.rule(row))
        return "\n".join([focus, *self.pen.listing(row)])

    def draw(self, row: int) -> Array:
        episode = self.pen.episodes[row]
        pairs = [self.table.pairs[each] for each in (episode.focus, *self.pen.shown_examples(row))]
        rule = viewer.rule_so_far(episode, self.table, self.rule(row))
        return picture.draw(episode, pairs, self.pen.sources(row), rule, self._beside(row))

    def _beside(self, row: int) -> Sequence[str]:
        """Lines to draw beside the pairs."""
        return ()

    def _decode(self, written: Record) -> Rule:
        return decode(code_of(written, self.pen.members), self.table, self.classes)

"""Writing one rule about a target: what rule search and grammar induction share."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics, ignoring
from ggr_gym.envs.rule_writing import expert, picture, viewer
from ggr_gym.envs.rule_writing.action_sets import ActionSet, Bonuses, CursorActionSet
from ggr_gym.envs.rule_writing.problems import Task, is_file
from ggr_gym.envs.rule_writing.random_rules import MAX_ITEMS
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.envs.rule_writing.sources import PairSource
from ggr_gym.envs.rule_writing.spans.action_set import SpanActionSet
from ggr_gym.envs.rule_writing.state import WrittenRule, code_of, new_episodes
from ggr_gym.errors import InputError
from ggr_gym.rules.engine.encoding import decode
from ggr_gym.rules.error.trial import new_trial
from ggr_gym.rules.grammar import Grammar
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD
from ggr_gym.rules.syntax import declare_classes
from ggr_gym.text import Tokens


def choose_action_set(
    sizes: Sizes,
    classes: Mapping[str, Iterable[str]] | None,
    bonuses: Bonuses,
    *,
    cursor: bool,
    hints: bool,
    withheld: float,
    equal_length: bool,
    is_endless: bool,
    nested: bool = False,
) -> ActionSet:
    declared = [WORD, *declare_classes(classes).values()]
    if cursor and nested:
        raise InputError("the cursor cannot nest calls; add cursor=False, or leave out nested")
    if cursor:
        return CursorActionSet(sizes, declared, equal_length, hints, withheld, bonuses)
    if withheld or any(bonuses) or is_endless:
        raise InputError(
            "withheld, hint_reward, progress_reward and task='endless' need the cursor; leave "
            "out cursor=False"
        )
    return SpanActionSet(sizes, declared, equal_length, hints, nested)


class RuleWriting(Dynamics):
    """A subclass says which target comes next, and what a finished rule earns."""

    source: PairSource

    def __init__(
        self,
        size: int,
        source: PairSource,
        action_set: ActionSet,
        beta: float = 1.0,
        **other_boxes: Box,
    ) -> None:
        super().__init__(size, source, {**action_set.boxes, **other_boxes}, len(action_set.actions))
        action_set.attach(self, source.table, source.pool)
        self.action_set = source.action_set = action_set
        self.table = source.table
        self.pool = source.pool
        self.sizes = action_set.sizes
        self.classes = action_set.classes
        self.actions = action_set.actions
        self.beta = float(beta)
        most_items = max(
            action_set.sizes.max_symbols, MAX_ITEMS
        )  # of a written rule, or of a hidden one
        self.trial = new_trial(self.table, action_set.sizes.max_input, most_items)

    @cached_property
    def search(self) -> expert.Search:
        """What the expert works with."""
        table, action_set = self.table, self.action_set
        data = table.examples, table.tasks, action_set.members, table.shares_tokens()
        candidate = new_episodes(1, action_set.sizes, action_set.equal_length)
        return expert.Search(
            *data, self.beta, action_set.hidden_pairs, candidate, self.trial, *expert.scratch()
        )

    def rule(self, row: int = 0) -> Rule:
        """The rule that is being written, as far as it goes."""
        return self._decode(self.action_set.episodes[row])

    def target_pair(self, row: int = 0) -> tuple[Tokens, Tokens]:
        return self.table.pairs[self.action_set.episodes[row].target]

    def data(self, row: int = 0) -> dict[Tokens, Tokens]:
        """All the pairs that the row's rule is judged on."""
        task = self.table.tasks[self.action_set.episodes[row].task]
        return dict(self.table.pairs[task.first : task.last])

    def hidden_grammar(self, row: int = 0) -> Grammar:
        """The grammar behind a problem of the endless task."""
        return Grammar(map(self._decode, self.source.hidden_rules(row)))

    def expert_actions(self) -> Array:
        actions = np.zeros(self.size, dtype=np.int64)
        action_set = self.action_set
        action_set.choose_actions(
            self.search, action_set.episodes, action_set.actions, self.mask, self.done, actions
        )
        return actions

    def episode_arrays(self) -> list[Array]:
        return self.action_set.episode_arrays()

    def restore_row(self, row: int, saved: tuple[bytes, ...]) -> None:
        super().restore_row(row, saved)
        self.source.point_at_slot(row)

    def describe(self, row: int, action: int) -> str:
        return self.action_set.describe(row, action)

    def show(self, row: int) -> str:
        target = viewer.show(self.action_set.episodes[row], self.table, self.rule(row))
        return "\n".join([target, *self.action_set.listing(row)])

    def draw(self, row: int) -> Array:
        episode = self.action_set.episodes[row]
        pairs = [
            self.table.pairs[each]
            for each in (episode.target, *self.action_set.shown_examples(row))
        ]
        rule = viewer.rule_so_far(episode, self.table, self.rule(row))
        return picture.draw(episode, pairs, self.action_set.sources(row), rule, self._beside(row))

    def _note_effects(self, task: Task, hints: bool, withheld: float) -> None:
        """Say which arguments are idle, and whether a reward tells what is hidden."""
        if task == "endless":
            ignored = ignoring("grammars max_words max_literals", task)
        else:
            ignored = ignoring("primitives operators modifiers idioms", task)
        if not is_file(task):
            ignored["tokens"] = "unless the task is a file"
        if not hints:
            ignored["hint_reward"] = "with hints=False"
        self.ignored = ignored
        if withheld and task == "endless":
            self.reveals = "its reward tells of the sub-phrases that are withheld"

    def _beside(self, row: int) -> Sequence[str]:
        """Lines to draw beside the pairs."""
        return ()

    def _decode(self, written: WrittenRule) -> Rule:
        return decode(code_of(written, self.action_set.members), self.table, self.classes)

"""Where the pairs come from that rules are written for."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.sources import EndlessSource, Pooled, Source
from ggr_gym.envs.rule_writing.action_sets import ActionSet
from ggr_gym.envs.rule_writing.generator import EndlessTable
from ggr_gym.envs.rule_writing.problems import Pool
from ggr_gym.errors import InputError
from ggr_gym.rules.engine.table import MISSING, Table


class PairSource(Source):
    table: Table
    pool: Pool
    action_set: ActionSet
    """The batch's. A source that assigns a target begins the rule about it."""

    def hidden_rules(self, row: int) -> Array:
        raise InputError("only task='endless' has a hidden grammar")

    def point_at_slot(self, row: int) -> None:
        """Put right a restored episode, whose pairs may have lain in another slot."""


class ListedLanguages(Pooled, PairSource):
    """A problem is one of the table's first `count` tasks."""

    def __init__(self, size: int, count: int, table: Table, pool: Pool) -> None:
        super().__init__(size, count)
        self.table = table
        self.pool = pool

    def content(self) -> Iterable[object]:
        return self.table.pairs, self.table.tasks, *self.pool


class ListedTargets(ListedLanguages):
    """A problem is a target of the pool."""

    def __init__(self, size: int, table: Table, pool: Pool) -> None:
        super().__init__(size, len(pool.targets), table, pool)

    def assign(self, rows: Array, problems: Array) -> Array:
        self.action_set.begin(rows, problems)
        return super().assign(rows, problems)


class EndlessLanguages(EndlessSource, PairSource):
    """A problem is a random grammar's pairs, and a first target among them. It needs the cursor."""

    table: EndlessTable
    action_set: Any

    def __init__(self, size: int, table: EndlessTable) -> None:
        super().__init__(size)
        self.table = table
        self.pool = table.pool
        self.run_length = table.run_length

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        self.table.sample_problems(self.action_set.batch, rows, slots, problems)

    def hidden_rules(self, row: int) -> Array:
        languages = self.table.languages
        slot = self.slots[row]
        return np.asarray(languages.rules[slot, : languages.slots[slot].rules])

    def point_at_slot(self, row: int) -> None:
        episode, slot = self.action_set.episodes[row], self.slots[row]
        if episode.task != slot:
            shift = self.table.tasks[slot].first - self.table.tasks[episode.task].first
            episode.task = slot
            episode.target += shift
            episode.shown += shift
            episode.callees[episode.callees != MISSING] += shift

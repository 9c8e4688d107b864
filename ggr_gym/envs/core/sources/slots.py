"""What every source does: it assigns problems to rows, and says in which slot each row's lies."""

import zlib
from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.core.rng import ENDLESS


class Source:
    """Problems that are known by their numbers alone. A subclass holds their data, in slots."""

    run_length = 1
    """Problems come in runs of this many that share their data. Resets stay in a run that long."""
    digested: tuple[str, ...] = ()
    """The environment's arguments that `digest` stands for."""

    def __init__(self, size: int, count: int) -> None:
        self.count = count
        self.assigned = np.full(size, -1)
        """The problem of each row, or −1 before its first."""
        self.slots = np.zeros(size, np.int64)
        """Of each row. Rows on the same problem may share one."""

    def assign(self, rows: Array, problems: Array) -> Array:
        """Give these rows their problems, and return their slots."""
        self.assigned[rows] = self.slots[rows] = problems
        return problems

    def copy_rows(self, sources: Array, targets: Array) -> None:
        self.assigned[targets] = self.assigned[sources]
        self.slots[targets] = self.slots[sources]

    def digest(self, problem: int) -> int:
        """It differs between two sources for which this number is not the same problem."""
        return 0


class Pooled(Source, ABC):
    """Problems that are all made in advance. Problem i lies in slot i."""

    digested = ("task", "proofs")

    def digest(self, problem: int) -> int:
        return self._digest

    @abstractmethod
    def content(self) -> Iterable[object]:
        """Arrays and plain values, which are equal wherever the problems are."""

    @cached_property
    def _digest(self) -> int:
        digest = 0
        for part in self.content():
            plain = part.tolist() if isinstance(part, np.ndarray) else part
            digest = zlib.crc32(repr(plain).encode(errors="backslashreplace"), digest)
        return digest


class EndlessSource(Source, ABC):
    """Problems that are made when a row starts them. There are as many slots as rows."""

    def __init__(self, size: int) -> None:
        super().__init__(size, ENDLESS)
        self.slots[:] = range(size)
        self._are_shared = False

    @abstractmethod
    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        """Put each row's problem in its slot."""

    def assign(self, rows: Array, problems: Array) -> Array:
        if self._are_shared:
            self._separate(rows)
        slots = self.slots[rows]
        self.assigned[rows] = -1  # in case the generator gives up
        self.generate(rows, slots, problems)
        self.assigned[rows] = problems
        return slots

    def copy_rows(self, sources: Array, targets: Array) -> None:
        """A copy shares its source's slot, which is why copying costs so little."""
        super().copy_rows(sources, targets)
        self._are_shared = True

    def _separate(self, rows: Array) -> None:
        """Give each of these rows a slot that no other row reads."""
        users = np.bincount(self.slots, minlength=len(self.slots))
        moving = rows[users[self.slots[rows]] > 1]
        users -= np.bincount(self.slots[moving], minlength=len(users))
        self.slots[moving] = np.flatnonzero(users == 0)[: len(moving)]
        self._are_shared = bool(users.max() > 1)

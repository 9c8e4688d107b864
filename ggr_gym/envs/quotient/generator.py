"""Where the machines and the traces to merge come from."""

from collections.abc import Sequence

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.machines.generator import EndlessMachines
from ggr_gym.envs.quotient.problems import Goal, endless_pool
from ggr_gym.tasks.merging import Generator, Merging
from ggr_gym.tasks.task import Split


class EndlessMergings(EndlessMachines):
    """Machines whose states have been unfolded into copies, or with `copies=0` their traces."""

    problems: Sequence[Merging] = ()

    def __init__(self, size: int, split: Split, draw: Generator, copies: int) -> None:
        super().__init__(size, split, draw, copies, beta=0)
        self.pool = endless_pool(self.tables, is_sample=not copies)

    def generate(self, rows: Array, slots: Array, problems: Array) -> None:
        super().generate(rows, slots, problems)
        _set_goals(self.pool.goals, self.hidden.facts, slots)

    def problem(self, slot: int) -> Merging:
        goal = self.pool.goals[slot]
        return Merging(self.table(slot), bool(goal.is_sample), goal.max_error, goal.optimum)


@kernel
def _set_goals(goals: Records[Goal], facts: Array, slots: Array) -> None:
    for slot in slots:
        if goals[slot].is_sample:
            goals[slot].noise = facts[slot].noise
        else:
            goals[slot].optimum = facts[slot].states

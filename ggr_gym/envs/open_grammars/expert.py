"""The edits by hand that turn one grammar table into another."""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.envs.open_grammars.state import EMPTY, PROMOTE, RESHAPE, SELECT, STOP, TOGGLE, WAIT
from ggr_gym.rules.grammar_tables.table import (
    IN_CLASS,
    ITEMS,
    RANK,
    SHAPE,
    SIZE,
    operator_rows,
)


def action_toward(wanted: Array, grammar_table: Array, selected: int, may_stop: bool) -> int:
    differences = wanted != grammar_table
    differences[:, RANK] = False
    if len(differing := np.flatnonzero(differences.any(1))):
        if selected not in differing:
            return SELECT + int(differing[0])
        return _edit(wanted[selected], grammar_table[selected], len(grammar_table))
    if (misplaced := _last_misplaced(wanted, grammar_table)) is not None:
        return PROMOTE if selected == misplaced else SELECT + misplaced
    return STOP if may_stop else WAIT


def _edit(wanted: Array, rule: Array, rows: int) -> int:
    if wanted[SHAPE] != rule[SHAPE]:
        return RESHAPE + int(wanted[SHAPE])
    if wanted[IN_CLASS] != rule[IN_CLASS]:
        return TOGGLE
    written = slice(ITEMS, ITEMS + rule[SIZE])
    if rule[SIZE] > wanted[SIZE] or (rule[written] != wanted[written]).any():
        return EMPTY
    return SELECT + rows + int(wanted[written.stop])


def _last_misplaced(wanted: Array, grammar_table: Array) -> int | None:
    """The last operator that should come before some other, and does not."""
    rows = operator_rows(wanted)
    in_order = rows[np.argsort(wanted[rows, RANK])]
    falls = np.flatnonzero(np.diff(grammar_table[in_order, RANK]) < 0)
    return int(in_order[falls[-1]]) if len(falls) else None

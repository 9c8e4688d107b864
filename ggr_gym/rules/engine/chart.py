"""The memory in which a weighted grammar derives an input, and the beams that keep it small."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Int32, Record, Records, record_rows, records

BEAM = 4
"""The different ways that are kept of matching a pattern up to one symbol, over one span."""
WINDOW = 6.0
"""None is kept whose score is further than this below the best."""


class ChartUsage(Record):
    dots: int  # in use
    entries: int  # in use
    items: int  # in use
    work: int  # done on this input
    max_work: int
    max_output: int
    trouble: int  # as in a memo
    is_last_resort: bool  # whether far-fetched fillers are allowed
    root: int  # the best item for the whole input, or MISSING
    lead: float  # of its score, over that of the best item with another output


class Dot(Record):
    """A symbol in the pattern of a rule whose tokens the input holds."""

    rule: Int32
    position: Int32  # in the pattern
    remaining: Int32  # the symbols after it
    slot: Int32  # its row of the fillers' scores, or MISSING if T is not called on it
    token: Int32  # that it is, or a negative number for a variable
    before: Int32  # the same for the symbol before it
    after: Int32  # and for the one after it
    shortest: Int32  # of the spans that it can cover
    longest: Int32
    token_class: Int32  # of the tokens in those spans
    kept: Int32  # the entries in its beam


class Entry(Record):
    """A pattern that is matched up to a dot."""

    score: float
    key: int  # entries with one key lead to the same outputs, so only the best is kept
    dot: Int32
    start: Int32  # of the span that the dot's symbol covers
    filler: Int32  # the item that derives that span, or MISSING if the dot is no slot
    previous: Int32  # the entry for the dot before, or MISSING


class Item(Record):
    """A derivation of a span. It describes its output, which is only written out at the end."""

    score: float
    key: int  # a polynomial hash of the output
    shift: int  # the base of that hash, to the power of `length`
    length: int
    rule: Int32
    entry: Int32  # for the last symbol of the pattern
    end: Int32  # of the span
    first_word: Int32  # the first token of the output that is no mark, or MISSING
    last_word: Int32  # the last such
    last_token: Int32  # whether a mark or not


class Cell(Record):
    """What is known of one span of the input."""

    waiting: Int32  # its matches that need more symbols are `entries[waiting:waiting_end]`
    waiting_end: Int32
    is_derived: bool  # whether it has any item


class Chart(NamedTuple):
    usage: Records[ChartUsage]
    dots: Records[Dot]
    beams: Records[Records[Entry]]
    """For each dot, its best entries over the present span, with the best first."""
    entries: Records[Entry]
    items: Records[Item]
    cells: Records[Cell]
    fillers: Array
    """For each cell and dot, where the entries start for the items that could fill it there."""
    stack: Array
    """Items whose output is still to be written, each with the place where it starts."""


def new_chart(dots: int, size: int, max_work: int, max_output: int) -> Chart:
    """Pages that are never written take no memory, so each array may be as large as any."""
    chart = Chart(
        records(ChartUsage, 1),
        records(Dot, dots + 1),  # and one for the whole input
        record_rows(Entry, dots + 1, BEAM),
        records(Entry, size),
        records(Item, size),
        records(Cell, size),
        np.zeros(size, np.int32),
        np.zeros((max_output + 1, 2), np.int32),  # each item on it has a token of its own
    )
    chart.usage[0].max_work = max_work
    chart.usage[0].max_output = max_output
    return chart


@jitable
def offer(
    chart: Chart, dot: int, score: float, key: int, start: int, filler: int, previous: int
) -> bool:
    """Put an entry in a dot's beam. Returns False if its score is too low, whatever its key."""
    beam = chart.beams[dot]
    kept = chart.dots[dot].kept
    if kept and score < beam[0].score - WINDOW:
        return False
    if kept == BEAM and score <= beam[BEAM - 1].score:
        return False
    place = 0
    while place < kept and beam[place].key != key:
        place += 1
    if place < kept and score <= beam[place].score:
        return True
    if place == kept:
        place = min(kept, BEAM - 1)
        chart.dots[dot].kept = place + 1
    while place > 0 and beam[place - 1].score < score:
        beam[place] = beam[place - 1]
        place -= 1
    entry = beam[place]
    entry.score = score
    entry.key = key
    entry.dot = dot
    entry.start = start
    entry.filler = filler
    entry.previous = previous
    return True


@jitable
def flush(chart: Chart, dot: int) -> None:
    """Move a dot's beam to the end of the entries."""
    usage = chart.usage[0]
    beam = chart.beams[dot]
    for place in range(chart.dots[dot].kept):
        if beam[place].score >= beam[0].score - WINDOW:
            chart.entries[usage.entries] = beam[place]
            usage.entries += 1
    chart.dots[dot].kept = 0


@jitable
def part_of(chart: Chart, item: Item, position: int) -> tuple[int, int, int]:
    """The span that a symbol of an item's pattern covers, and the item that derives it."""
    entry = item.entry
    end = item.end
    for _ in range(chart.dots[chart.entries[entry].dot].position - position):
        end = chart.entries[entry].start
        entry = chart.entries[entry].previous
    return chart.entries[entry].start, end, chart.entries[entry].filler

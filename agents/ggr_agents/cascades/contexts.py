"""A compiled beam search for the context in which a change pays best.

The words stand in one row of segments, with an edge between each two. A *site* is a segment, or the
gap before one. A context grows outward from the sites, by one place at a time on either side.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import copy, fill, jitable, kernel
from ggr_gym.compilation.records import Record, Records, array, record_rows

EDGE_CODE = 0
LEFT, RIGHT, SITE = range(3)
"""The two sides, and with them the columns of a cursor."""
MOVES = 4
"""A move is a side, plus 2 if it first skips a run of consonants."""
MOST_PLACES = 6
_WIDTH = 8
_NONE = -1
_MENDS, _HARMS = 0, 1


class Text(NamedTuple):
    """Places have numbers: first the edge and the segments, then the classes, and last SAME."""

    segments: Array
    stops: Array  # by side and index, the nearest index that way which is no consonant
    places: Array  # by segment, the places that it fits, and then −1
    prices: Array  # by move and place. It is infinite where the two cannot go together.


class Context(Record):
    sites: int  # that it covers
    length: int  # its places
    price: float
    mends: float  # what the change earns at those sites
    harms: float  # and what it loses there
    promise: float  # by which the beam chooses
    parent: int  # in the beam before
    steps: Array = array(np.int64, MOST_PLACES, 2)  # the move and the place of each


class Scratch(NamedTuple):
    beams: Records[Records[Context]]  # the old one, the new one, and one that holds the best
    cursors: Array  # by beam, context and covered site: the next index on each side, and the site
    tallies: Array  # by move and place


def new_scratch(text: Text) -> Scratch:
    return Scratch(
        record_rows(Context, 3, _WIDTH),
        np.zeros((2, _WIDTH, len(text.segments), 3), np.int32),
        np.zeros((*text.prices.shape, 2)),
    )


@kernel
def search(text: Text, starts: Array, width: int, values: Array, work: Scratch) -> float:
    """What the best context earns, less its price. `work.beams[2, 0]` is that context.

    Each site starts at an index, is so many segments wide, and has a value: what the change would
    earn or lose there.
    """
    root, best = work.beams[0][0], work.beams[2][0]
    root.sites = root.length = 0
    root.price = root.mends = root.harms = 0.0
    for site, value in enumerate(values):
        if value:
            _place_cursor(work.cursors[0, 0, root.sites], starts, width, site)
            root.sites += 1
            root.mends += max(value, 0.0)
            root.harms -= min(value, 0.0)
    _take(root, best)
    base = math.log(root.mends / (root.mends + root.harms))
    count = 1
    for length in range(MOST_PLACES):
        old, new = length % 2, 1 - length % 2
        found = 0
        for parent in range(count):
            context = work.beams[old][parent]
            _tally(text, work.cursors[old, parent, : context.sites], starts, width, values, work)
            found = _offer(text, context, parent, base, work.beams[new], found, work)
        count = 0
        for index in range(found):
            child = work.beams[new][index]
            if child.mends - child.price > _profit(best):
                parent = child.parent
                rows = work.cursors[old, parent, : work.beams[old][parent].sites]
                child.sites = _follow(
                    text, rows, starts, child.steps[length], work.cursors[new, count]
                )
                _take(child, work.beams[new][count])
                count += 1
    return _profit(best)


@kernel
def cover(text: Text, starts: Array, width: int, steps: Array, work: Scratch) -> int:
    """The sites at which a context stands. They are left first in `work.cursors[0, 0, :, SITE]`."""
    rows = work.cursors[0, 0]
    for site in range(len(starts)):
        _place_cursor(rows[site], starts, width, site)
    count = len(starts)
    for step in steps:
        count = _follow(text, rows[:count], starts, step, rows)
    return count


@jitable
def _place_cursor(cursor: Array, starts: Array, width: int, site: int) -> None:
    cursor[LEFT] = starts[site] - 1
    cursor[RIGHT] = starts[site] + width
    cursor[SITE] = site


@jitable
def _profit(context: Context) -> float:
    return context.mends - context.harms - context.price


@jitable
def _take(source: Context, target: Context) -> None:
    """Copy what a context needs to be a parent, or the best."""
    target.sites = source.sites
    target.length = source.length
    target.price = source.price
    target.mends = source.mends
    target.harms = source.harms
    copy(source.steps, target.steps)


@jitable
def _index(text: Text, cursor: Array, move: int) -> int:
    """Of the segment that a move comes to, or _NONE if that side has passed its edge."""
    at = cursor[move % 2]
    return int(at if move < 2 or at == _NONE else text.stops[move % 2, at])


@jitable
def _is_double(text: Text, start: int, at: int) -> bool:
    return abs(at - start) == 1 and text.segments[at] == text.segments[start]


@jitable
def _tally(
    text: Text, rows: Array, starts: Array, width: int, values: Array, work: Scratch
) -> None:
    """For each way to make a context longer, what the sites that it keeps mend and harm."""
    tallies = work.tallies
    fill(tallies, 0)
    for row in range(len(rows)):
        value = values[rows[row, SITE]]
        kind = _MENDS if value > 0 else _HARMS
        for move in range(MOVES):
            at = _index(text, rows[row], move)
            if at == _NONE:
                continue
            for place in text.places[text.segments[at]]:
                if place == _NONE:
                    break
                tallies[move, place, kind] += abs(value)
            if width and _is_double(text, starts[rows[row, SITE]], at):
                tallies[move, -1, kind] += abs(value)


@jitable
def _offer(
    text: Text,
    parent: Context,
    number: int,
    base: float,
    beam: Records[Context],
    count: int,
    work: Scratch,
) -> int:
    """Keep the best context so far, and the most promising in the beam. Returns its length."""
    best = work.beams[2][0]
    for move in range(MOVES):
        for place in range(text.prices.shape[1]):
            mends, harms = work.tallies[move, place, _MENDS], work.tallies[move, place, _HARMS]
            price = parent.price + text.prices[move, place]
            if mends - price <= _profit(best) + 1e-9:
                continue
            if mends - harms - price > _profit(best) + 1e-9:
                _extend(parent, move, place, price, work.tallies, best)
            # FOIL's information gain (Quinlan 1990).
            promise = mends * (math.log(mends / (mends + harms)) - base) - price
            slot = _slot_for(beam, count, mends, harms, promise) if harms else _NONE
            if slot != _NONE:
                _extend(parent, move, place, price, work.tallies, beam[slot])
                beam[slot].promise = promise
                beam[slot].parent = number
                count = max(count, slot + 1)
    return count


@jitable
def _slot_for(
    beam: Records[Context], count: int, mends: float, harms: float, promise: float
) -> int:
    """Where a context goes in the beam, if anywhere. Those with equal tallies are taken for one."""
    worst = 0
    for slot in range(count):
        if abs(beam[slot].mends - mends) + abs(beam[slot].harms - harms) < 1e-9:
            return slot if promise > beam[slot].promise + 1e-9 else _NONE
        if beam[slot].promise < beam[worst].promise:
            worst = slot
    if count < len(beam):
        return count
    return worst if promise > beam[worst].promise + 1e-9 else _NONE


@jitable
def _extend(
    parent: Context, move: int, place: int, price: float, tallies: Array, child: Context
) -> None:
    copy(parent.steps, child.steps)
    child.steps[parent.length, 0] = move
    child.steps[parent.length, 1] = place
    child.length = parent.length + 1
    child.price = price
    child.mends = tallies[move, place, _MENDS]
    child.harms = tallies[move, place, _HARMS]


@jitable
def _follow(text: Text, rows: Array, starts: Array, step: Array, kept: Array) -> int:
    """Copy the sites that one more place keeps, with their cursors moved past it."""
    move, wanted = step[0], step[1]
    side = move % 2
    count = 0
    for row in range(len(rows)):
        at = _index(text, rows[row], move)
        if at != _NONE and _fits(text, at, wanted, starts[rows[row, SITE]]):
            copy(rows[row], kept[count])
            is_edge = text.segments[at] == EDGE_CODE
            kept[count, side] = _NONE if is_edge else at + 2 * side - 1
            count += 1
    return count


@jitable
def _fits(text: Text, at: int, wanted: int, start: int) -> bool:
    if wanted == text.prices.shape[1] - 1:
        return _is_double(text, start, at)
    found = False
    for place in text.places[text.segments[at]]:
        found |= place == wanted
    return found

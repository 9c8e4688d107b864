"""A beam search for a cascade, from both ends.

Each round adds one rule, and keeps the most promising states. A rule either comes next, and is
applied to the inputs, or comes last, and is undone in the outputs. The second finds rules that are
fed by others, which from the front would seem to lead nowhere. Prices that were set by hand make
a shortlist, and a learned ranking chooses from it.
"""

import math
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ggr_agents.solvers import cascade_ranking
from ggr_agents.solvers.widening import widths
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.cascades import proposals, words
from ggr_gym.cascades.proposals import EDITS, MEASURES, WRONG, Proposal, Proposer
from ggr_gym.compilation.kernels import copy, jitable, kernel
from ggr_gym.compilation.records import Record, array, records

PRICES = np.array([1, 3, 3])
"""Of each measure of a state. They were tuned on generated tasks."""
_FRONT, _BACK = 0, 1
_HASH_OF_END = (1, 1_000_003)
_CHILDREN = 32  # at each end
_SHORTLIST = 8  # times the width
_MOST_BYTES = 2**28
_WORDS_BETWEEN_CLOCKS = 1000


class Found(NamedTuple):
    wrong: int
    edits: int
    rules: list[tuple[int, int]]


class _Child(Record):
    """A state of the beam, after one more rule."""

    parent: int  # the state's place in the beam
    cost: int  # by the prices of its measures
    content: int  # a hash of its words
    wrong: int  # words
    edits: int  # the sum of their edit distances
    move: Array = array(np.int64, 3)  # the end that the rule is added at, and its two sides


class _Scratch(NamedTuple):
    proposer: Proposer
    prices: Array
    chosen: Array
    costs: Array
    words: Array
    state: Array
    counter: cascade_ranking.Counter


class CascadeSearch:
    """Words are as in `ggr_gym.cascades.words`, and a row's width is the most that they may grow.

    Attributes:
        best: The rules that leave the fewest words wrong.
        states: Those that have been expanded so far.
        is_exhausted: Whether `widen` has tried all that it can, and some word is still wrong.
    """

    def __init__(
        self,
        inputs: Array,
        outputs: Array,
        max_rules: int,
        longest: int,
        merits: Callable[[Array], Array] | None = cascade_ranking.merits,
    ) -> None:
        """`merits` ranks states by their counts. Without it, the prices alone do."""
        self._merits = merits
        self._longest = longest
        self._first = np.stack([inputs, outputs])
        self._max_rules = max_rules
        self._scratch = _Scratch(
            proposals.new_proposer(len(inputs), inputs.shape[1], longest, 8),
            PRICES,
            np.zeros(_CHILDREN, np.int64),
            np.zeros(_CHILDREN, np.int64),
            np.zeros((2, inputs.shape[1]), np.int16),
            self._first.copy(),
            cascade_ranking.new_counter(inputs.shape[1]),
        )
        self.best = Found(int((inputs != outputs).any(1).sum()), 0, [])
        self.states = 0
        self.is_exhausted = False

    def widen(
        self, deadline: float, on_progress: Callable[[Found], None] = lambda found: None
    ) -> Found:
        """Search with ever wider beams, until every pair fits or the time is up."""
        widest = max(1, _MOST_BYTES // self._first.nbytes)
        for width in widths(deadline, widest):
            was_full = self.run(width, deadline, on_progress)
            is_in_time = time.perf_counter() < deadline
            is_widest = width == widest or not was_full
            self.is_exhausted = self.best.wrong > 0 and is_widest and is_in_time
            if not (self.best.wrong and was_full):
                break
        return self.best

    @counts_as_search
    def run(
        self,
        width: int,
        deadline: float = math.inf,
        on_progress: Callable[[Found], None] = lambda found: None,
    ) -> bool:
        """Returns whether a wider beam would have held more."""
        beam = self._first[None].copy()
        paths = np.zeros((1, 0, 3), np.int64)
        contents = seen = np.zeros(1, np.int64)
        was_full = False
        for left in reversed(range(self._max_rules)):
            children = self._children(beam, contents, deadline)
            if not len(children):
                break
            nearest = children[np.lexsort((children["edits"], children["wrong"]))[0]]
            if (nearest.wrong, nearest.edits) < self.best[:2]:
                rules = _in_order(np.vstack([paths[nearest.parent], nearest.move]))
                self.best = Found(int(nearest.wrong), int(nearest.edits), rules)
                on_progress(self.best)
            if not self.best.wrong or time.perf_counter() > deadline:
                break
            distinct, first = np.unique(children["content"], return_index=True)
            new = first[~np.isin(distinct, seen)]
            was_full = was_full or len(new) > width
            cheapest = children[new[np.argsort(children["cost"][new], kind="stable")]]
            chosen = self._best(beam, cheapest, width, left)
            contents, moves = chosen["content"].copy(), chosen["move"].copy()
            seen = np.concatenate([seen, contents])
            beam = beam[chosen["parent"]]
            paths = np.concatenate([paths[chosen["parent"]], moves[:, None]], 1)
            _apply(beam, moves, self._scratch.words[0])
        return was_full

    def _best(self, beam: Array, children: Array, width: int, left: int) -> Array:
        """`left` rules may follow."""
        if not self._merits or len(children) <= width:
            return children[:width]
        shortlist = children[: _SHORTLIST * width]
        counts = np.zeros((len(shortlist), cascade_ranking.COUNTS), np.int64)
        counts[:, cascade_ranking.LEFT] = left
        _count(beam, shortlist, self._longest, self._scratch, counts)
        return np.asarray(shortlist[np.argsort(-self._merits(counts), kind="stable")[:width]])

    def _children(self, beam: Array, contents: Array, deadline: float) -> Array:
        children = records(_Child, 2 * _CHILDREN * len(beam))
        batch = 1 + _WORDS_BETWEEN_CLOCKS // beam.shape[2]
        count = 0
        for first in range(0, len(beam), batch):
            last = min(first + batch, len(beam))
            count += _expand(beam, contents, first, last, self._scratch, children[count:])
            self.states += last - first
            if time.perf_counter() > deadline:
                break
        return children[:count]


def _in_order(moves: Array) -> list[tuple[int, int]]:
    """A move is an end, the gram that is replaced there, and the gram that takes its place."""
    front = [(old, new) for end, old, new in moves.tolist() if end == _FRONT]
    back = [(new, old) for end, old, new in moves.tolist() if end == _BACK]
    return front + back[::-1]


@kernel
def _expand(
    beam: Array, contents: Array, first: int, last: int, scratch: _Scratch, children: Array
) -> int:
    work = scratch.proposer
    count = 0
    for parent in range(first, last):
        for end in range(2):
            proposals.propose(beam[parent, end], beam[parent, 1 - end], work)
            cost = 0
            for measure in range(MEASURES):
                cost += scratch.prices[measure] * work.totals[measure]
            listed = proposals.cheapest(work, scratch.prices, scratch.chosen, scratch.costs)
            for place in range(listed):
                rule = work.proposals[scratch.chosen[place]]
                if end == _BACK and not _undoes(beam[parent, end], rule, scratch.words):
                    continue
                child = children[count]
                child.parent = parent
                child.move[0] = end
                child.move[1] = rule.source
                child.move[2] = rule.target
                child.cost = cost + scratch.costs[place]
                child.content = contents[parent] + rule.effect * _HASH_OF_END[end]
                child.wrong = work.totals[WRONG] + rule.change[WRONG]
                child.edits = work.totals[EDITS] + rule.change[EDITS]
                count += 1
    return count


@jitable
def _undoes(outputs: Array, rule: Proposal, scratch: Array) -> bool:
    """Whether the opposite of a rule gives back every output."""
    if not rule.target:
        return False
    for index in range(len(outputs)):
        length = words.replace(outputs[index], rule.source, rule.target, scratch[0])
        length = words.replace(scratch[0, :length], rule.target, rule.source, scratch[1])
        if length != words.length_of(outputs[index]):
            return False
        for place in range(length):
            if scratch[1, place] != outputs[index, place]:
                return False
    return True


@kernel
def _apply(beam: Array, moves: Array, scratch: Array) -> None:
    for index in range(len(beam)):
        words.rewrite(beam[index, moves[index, 0]], moves[index, 1], moves[index, 2], scratch)


@kernel
def _count(beam: Array, children: Array, longest: int, scratch: _Scratch, counts: Array) -> None:
    for index in range(len(children)):
        move = children[index].move
        copy(beam[children[index].parent], scratch.state)
        words.rewrite(scratch.state[move[0]], move[1], move[2], scratch.words[0])
        cascade_ranking.count(scratch.state, longest, scratch.counter, counts[index])

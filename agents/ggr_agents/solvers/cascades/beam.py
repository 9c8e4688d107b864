"""A beam search for a cascade, from both ends.

Each round adds one rule, and keeps the most promising states. A rule either comes next, and is
applied to the inputs, or comes last, and is undone in the outputs. The second finds rules that are
fed by others, which from the front would seem to lead nowhere. Prices that were set by hand make
a shortlist, and a ranking chooses from it.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from ggr_agents.solvers.cascades import annealing
from ggr_agents.solvers.cascades import counts as counting
from ggr_agents.solvers.cascades.ranking import Ranking
from ggr_agents.solvers.deadlines import NEVER, Deadline, widths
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
_CHILDREN = 24  # at each end
_SHORTLIST = 8  # times the width
_PAIRS_OF_A_RULE = 2  # with fewer, annealing does not pay
_FOR_BEAMS = 0.25  # the share of the time, before annealing
_HOT, _COLD = 2.0, 0.5  # temperatures, in edits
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


class _Round(NamedTuple):
    """Who stayed in the beam, of the shortlist."""

    counts: Array  # of the shortlist. It is empty if there was room for all.
    places: Array  # for each state of the new beam, its place in the shortlist
    chosen: Array  # and its record


class _Scratch(NamedTuple):
    proposer: Proposer
    prices: Array
    chosen: Array
    costs: Array
    words: Array
    state: Array
    counter: counting.Counter


class CascadeSearch:
    """Words are as in `ggr_gym.cascades.words`, and a row's width is the most that they may grow.

    Attributes:
        best: The rules that leave the fewest words wrong.
        judged: The states that have been priced so far.
        is_exhausted: Whether `solve` has tried all that it can, and some word is still wrong.
    """

    def __init__(
        self,
        inputs: Array,
        outputs: Array,
        max_rules: int,
        longest: int,
        ranking: Ranking | None,
    ) -> None:
        """Without a ranking, the prices alone choose."""
        self._ranking = ranking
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
            counting.new_counter(inputs.shape[1]),
        )
        self.best = Found(int((inputs != outputs).any(1).sum()), 0, [])
        self.judged = 0
        self._parent_of_best = 0
        self._rounds: list[_Round] = []
        self.is_exhausted = False

    def solve(
        self, deadline: Deadline, on_progress: Callable[[Found], None] = lambda found: None
    ) -> Found:
        """Search until every pair fits or the time is up.

        Where there are many pairs for each rule, annealing takes over from the beams.
        """
        if self._first.shape[1] < _PAIRS_OF_A_RULE * self._max_rules:
            return self._widen(deadline, on_progress)
        self._widen(deadline.share(_FOR_BEAMS), on_progress)
        if self.best.wrong and not self.is_exhausted:
            self._anneal(deadline, on_progress)
        return self.best

    def _anneal(self, deadline: Deadline, on_progress: Callable[[Found], None]) -> None:
        chain = annealing.new_chain(self._first, self.best.rules, self._max_rules, self._longest)
        span = deadline.left
        while self.best.wrong and (left := deadline.left) > 0:
            annealing.anneal(chain, _COLD * (_HOT / _COLD) ** (left / span))
            self.judged += annealing.STRETCH
            wrong, edits = int(np.count_nonzero(chain.edits)), int(chain.edits.sum())
            if (wrong, edits) < self.best[:2]:
                self.best = Found(wrong, edits, annealing.rules_of(chain))
                on_progress(self.best)

    def _widen(self, deadline: Deadline, on_progress: Callable[[Found], None]) -> Found:
        """With ever wider beams."""
        widest = max(1, _MOST_BYTES // self._first.nbytes)
        for width in widths(deadline, widest):
            was_full = self.run(width, deadline, on_progress)
            is_in_time = not deadline.has_passed
            is_widest = width == widest or not was_full
            self.is_exhausted = self.best.wrong > 0 and is_widest and is_in_time
            if not (self.best.wrong and was_full):
                break
        return self.best

    @counts_as_search
    def run(
        self,
        width: int,
        deadline: Deadline = NEVER,
        on_progress: Callable[[Found], None] = lambda found: None,
    ) -> bool:
        """Returns whether a wider beam would have held more."""
        beam = self._first[None].copy()
        contents = np.zeros(1, np.int64)
        listed = _SHORTLIST * width if self._ranking else width + 1
        seen = np.zeros(1 << (2 * listed * self._max_rules).bit_length(), np.int64)
        was_full = False
        self._rounds = []
        for left in reversed(range(self._max_rules)):
            children = self._children(beam, contents, deadline)
            if not len(children):
                break
            nearest = children[_nearest(children)]
            if (nearest["wrong"], nearest["edits"]) < self.best[:2]:
                self._parent_of_best = int(nearest["parent"])
                rules = _in_order([*self._moves_to(self._parent_of_best), nearest["move"]])
                self.best = Found(int(nearest["wrong"]), int(nearest["edits"]), rules)
                on_progress(self.best)
            if not self.best.wrong or deadline.has_passed:
                break
            order = children["cost"].argsort(kind="stable")
            shortlist = children[order[: _keep_new(children, order, listed, seen)]]
            was_full = was_full or len(shortlist) > width
            counts, places = self._rank(beam, shortlist, width, left)
            chosen = shortlist[places]
            self._rounds.append(_Round(counts, places, chosen))
            contents = chosen["content"].copy()
            beam = beam[chosen["parent"]]
            _apply(beam, chosen, self._scratch.words[0])
        return was_full

    def choices_to_the_fit(self) -> Iterator[tuple[Array, int]]:
        """After a run that fitted every pair: the counts of each shortlist that was ranked, and
        the place in it of the state that led to the fit."""
        for each, state in self._ancestors(self._parent_of_best):
            if len(each.counts):
                yield each.counts, int(each.places[state])

    def _moves_to(self, state: int) -> list[Array]:
        return [each.chosen["move"][place] for each, place in self._ancestors(state)][::-1]

    def _ancestors(self, state: int) -> Iterator[tuple[_Round, int]]:
        """From the last round back to the first, the place in its beam that led to this state."""
        for each in reversed(self._rounds):
            yield each, state
            state = each.chosen["parent"][state]

    def _rank(self, beam: Array, shortlist: Array, width: int, left: int) -> tuple[Array, Array]:
        """The counts of the shortlist, and the places of the best. `left` rules may follow."""
        if not self._ranking or len(shortlist) <= width:
            return np.zeros(0), np.arange(min(width, len(shortlist)))
        counts = np.zeros((len(shortlist), counting.COUNTS), np.int32)
        counts[:, counting.LEFT] = left
        _count(beam, shortlist, self._longest, self._scratch, counts)
        return counts, (-self._ranking(counts)).argsort(kind="stable")[:width]

    def _children(self, beam: Array, contents: Array, deadline: Deadline) -> Array:
        children = np.asarray(records(_Child, 2 * _CHILDREN * len(beam)))
        batch = 1 + _WORDS_BETWEEN_CLOCKS // beam.shape[2]
        count = 0
        for first in range(0, len(beam), batch):
            last = min(first + batch, len(beam))
            found = _expand(beam, contents, first, last, self._scratch, children[count:])
            count += found
            self.judged += found
            if deadline.has_passed:
                break
        return children[:count]


def _in_order(moves: list[Array]) -> list[tuple[int, int]]:
    """A move is an end, the gram that is replaced there, and the gram that takes its place."""
    front = [(int(old), int(new)) for end, old, new in moves if end == _FRONT]
    back = [(int(new), int(old)) for end, old, new in moves if end == _BACK]
    return front + back[::-1]


@kernel
def _nearest(children: Array) -> int:
    """The first of those with the fewest wrong words, and then the fewest edits."""
    best = 0
    for index in range(len(children)):
        child = children[index]
        if (child.wrong, child.edits) < (children[best].wrong, children[best].edits):
            best = index
    return best


@kernel
def _keep_new(children: Array, order: Array, most: int, seen: Array) -> int:
    """Move to the front of `order` the first children that no list has held. Returns their number.

    `seen` is a hash set of their contents, in which 0 marks a free place.
    """
    count = 0
    for index in order:
        content = children[index].content
        place = content & (len(seen) - 1)
        while seen[place] and seen[place] != content:
            place = (place + 1) & (len(seen) - 1)
        if seen[place] != content:
            seen[place] = content
            order[count] = index
            count += 1
            if count == most:
                break
    return count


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
def _apply(beam: Array, chosen: Array, scratch: Array) -> None:
    for index in range(len(beam)):
        move = chosen[index].move
        words.rewrite(beam[index, move[0]], move[1], move[2], scratch)


@kernel
def _count(beam: Array, children: Array, longest: int, scratch: _Scratch, counts: Array) -> None:
    for index in range(len(children)):
        move = children[index].move
        copy(beam[children[index].parent], scratch.state)
        words.rewrite(scratch.state[move[0]], move[1], move[2], scratch.words[0])
        counting.count(scratch.state, longest, scratch.counter, counts[index])

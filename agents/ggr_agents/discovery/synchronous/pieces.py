"""Rules as induction holds them, and the ways to cut one in two.

A *piece* is a pattern and an output, as numbers. Its variables are -1, -2 and so on, in the order
of the pattern. A *cut* turns a span of the pattern and a term of the output into a new variable.
That leaves an outer piece with the variable, and an inner piece that fills it.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_agents.discovery.synchronous.alignment import Lexicon, lexical_cost
from ggr_agents.discovery.synchronous.brackets import CLOSING, LINK, OPENING, SEPARATOR, WORD
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import append, jitable, kernel
from ggr_gym.compilation.records import Int32, Record, Records, records
from ggr_gym.rules.engine.program import mix
from ggr_gym.rules.engine.table import same

MAX_VARIABLES = 30
_NEW = -1 - MAX_VARIABLES  # the variable that a cut makes, until the variables are renumbered
_VARIABLE_SIZE = 0.3  # a word has size 1, and a mark has none
_MOST_WORDS = 6  # in the pattern of an inner piece
_MOST_STRAIN = 12.0  # in nats
_MOST_CUTS = 4096  # of one piece


class Notation(NamedTuple):
    """The punctuation, for compiled code."""

    kinds: Array
    has_arguments: bool


class Piece(Record):
    start: Int32  # its pattern is `tokens[start:middle]`
    middle: Int32  # and its output `tokens[middle:end]`
    end: Int32
    variables: Int32  # how many it has
    length: float  # of its description
    key: int  # a hash, by which equal pieces are found


class Cut(Record):
    start: Int32  # of the span of the pattern
    end: Int32
    term: Int32  # where the term of the output starts
    term_end: Int32
    takes_copies: bool  # whether the term's later occurrences become the variable too
    strain: float  # the lexical cost that it adds, by parting words from the tokens they stand for
    outer_key: int
    inner_key: int
    outer_length: float
    inner_length: float


class Cutter(NamedTuple):
    """Room for the cuts of one piece, and for the halves of one cut."""

    cuts: Records[Cut]
    halves: Records[Piece]
    tokens: Array


def new_cutter(longest_pair: int) -> Cutter:
    tokens = np.zeros(longest_pair + 2, np.int32)  # each side gains a variable
    return Cutter(records(Cut, _MOST_CUTS), records(Piece, 2), tokens)


def are_wrappers(pieces: Records[Piece]) -> Array:
    """For each piece, whether it only drops words, as T(the $x) = T($x) does."""
    return np.asarray((pieces["variables"] == 1) & (pieces["end"] - pieces["middle"] == 1))


@jitable
def kind_of(notation: Notation, token: int) -> int:
    return WORD if token < 0 else int(notation.kinds[token])


@jitable
def is_term(notation: Notation, output: Array, start: int, end: int) -> bool:
    """Whether a variable may stand for this span of an output."""
    if notation.has_arguments:
        is_cut_short = end < len(output) and kind_of(notation, output[end]) in (WORD, LINK)
        if is_cut_short or kind_of(notation, output[start]) != WORD:
            return False
    depth = 0
    for token in output[start:end]:
        kind = kind_of(notation, token)
        depth += (kind == OPENING) - (kind == CLOSING)
        if depth < 0 or (depth == 0 and kind in (SEPARATOR, LINK)):
            return False
    return depth == 0


@kernel
def list_cuts(
    notation: Notation, lexicon: Lexicon, text: Array, output: Array, cutter: Cutter
) -> int:
    """Write the cuts of a piece that strain its alignment little, and return their number."""
    whole = lexical_cost(lexicon, text, output)
    count = 0
    for term in range(len(output)):
        for term_end in range(term + 1, len(output) + 1):
            if not is_term(notation, output, term, term_end):
                continue
            is_repeated = _next_copy(output, term, term_end, term_end) < len(output)
            for takes_copies in range(1 + is_repeated):
                term_of = term, term_end, takes_copies == 1
                count = _cut_term(notation, lexicon, text, output, term_of, whole, cutter, count)
    return count


@jitable
def _cut_term(
    notation: Notation,
    lexicon: Lexicon,
    text: Array,
    output: Array,
    term: tuple[int, int, bool],
    whole: float,
    cutter: Cutter,
    count: int,
) -> int:
    """Try one term with each span that has the same variables. Returns the new count of cuts."""
    needed = _variables_in(output[term[0] : term[1]])
    for start in range(len(text)):
        for end in range(start + 1, len(text) + 1):
            held = _variables_in(text[start:end])
            if held & ~needed or _words_in(text[start:end]) > _MOST_WORDS or count == _MOST_CUTS:
                break
            # Neither half may have a pattern that is one variable, which could loop.
            is_loop = end - start == len(text) or (end - start == 1 and held != 0)
            cut = cutter.cuts[count]
            cut.start = start
            cut.end = end
            cut.term, cut.term_end, cut.takes_copies = term
            if held == needed and not is_loop and _is_sound(text, output, cut, needed):
                write_halves(notation, text, output, cut, cutter)
                _assess(lexicon, whole, cut, cutter)
                count += cut.strain < _MOST_STRAIN
    return count


@kernel
def best_double_cut(
    notation: Notation,
    lexicon: Lexicon,
    text: Array,
    output: Array,
    known: Array,
    price: float,
    first: Cutter,
    second: Cutter,
) -> tuple[int, float]:
    """The cut of which one half can be cut again, to leave a piece whose key is `known`.

    Returns its place among the cuts of `first`, and the cost of the new pieces and the strain.
    """
    best = 0
    least = math.inf
    for index in range(list_cuts(notation, lexicon, text, output, first)):
        write_halves(notation, text, output, first.cuts[index], first)
        for side in range(2):
            half = first.halves[side]
            spent = first.halves[1 - side].length + price * first.cuts[index].strain
            sides = first.tokens[half.start : half.middle], first.tokens[half.middle : half.end]
            for number in range(list_cuts(notation, lexicon, sides[0], sides[1], second)):
                cost = spent + _cost_beside(second.cuts[number], known, price)
                if cost < least:
                    best = index
                    least = cost
    return best, least


@jitable
def _cost_beside(cut: Cut, known: Array, price: float) -> float:
    for key in known:
        if key == cut.outer_key:
            return cut.inner_length + price * cut.strain
        if key == cut.inner_key:
            return cut.outer_length + price * cut.strain
    return math.inf


@kernel
def write_halves(notation: Notation, text: Array, output: Array, cut: Cut, cutter: Cutter) -> None:
    """First the outer piece, and then the inner."""
    buffer, halves = cutter.tokens, cutter.halves
    outer, inner = halves[0], halves[1]
    outer.start = 0
    place = append(buffer, 0, text[: cut.start])
    buffer[place] = _NEW
    outer.middle = place = append(buffer, place + 1, text[cut.end :])
    done = 0
    copy = cut.term
    while copy < len(output):
        place = append(buffer, place, output[done:copy])
        buffer[place] = _NEW
        place += 1
        done = copy + cut.term_end - cut.term
        copy = _next_copy(output, cut.term, cut.term_end, done) if cut.takes_copies else len(output)
    outer.end = inner.start = append(buffer, place, output[done:])
    inner.middle = append(buffer, inner.start, text[cut.start : cut.end])
    inner.end = append(buffer, inner.middle, output[cut.term : cut.term_end])
    for index in range(2):
        _renumber(buffer, halves[index])
        measure(notation, buffer, halves[index])


@kernel
def measure(notation: Notation, tokens: Array, piece: Piece) -> None:
    """Fill in a piece's length and key."""
    piece.length = 0
    piece.key = piece.middle - piece.start
    for place in range(piece.start, piece.end):
        token = tokens[place]
        piece.key = mix(piece.key, token)
        if token < 0:
            piece.length += _VARIABLE_SIZE
        elif place < piece.middle or notation.kinds[token] == WORD:
            piece.length += 1


@jitable
def _assess(lexicon: Lexicon, whole: float, cut: Cut, cutter: Cutter) -> None:
    buffer, halves = cutter.tokens, cutter.halves
    cost = 0.0
    for index in range(2):
        half = halves[index]
        text, output = buffer[half.start : half.middle], buffer[half.middle : half.end]
        cost += lexical_cost(lexicon, text, output)
    cut.strain = max(0.0, cost - whole)
    cut.outer_key = halves[0].key
    cut.inner_key = halves[1].key
    cut.outer_length = halves[0].length
    cut.inner_length = halves[1].length


@jitable
def _is_sound(text: Array, output: Array, cut: Cut, taken: int) -> bool:
    """The outer piece may keep none of the variables that the inner one takes."""
    if _variables_in(output[: cut.term]) & taken:
        return False
    done = cut.term_end
    if cut.takes_copies:
        is_first = _next_copy(output, cut.term, cut.term_end, 0) == cut.term
        # Where the input repeats the words too, each occurrence has a term of its own.
        stands_before = _next_copy(text, cut.start, cut.end, 0) < cut.start
        stands_after = _next_copy(text, cut.start, cut.end, cut.end) < len(text)
        if not is_first or stands_before or stands_after:
            return False
        copy = _next_copy(output, cut.term, cut.term_end, done)
        while copy < len(output):
            if _variables_in(output[done:copy]) & taken:
                return False
            done = copy + cut.term_end - cut.term
            copy = _next_copy(output, cut.term, cut.term_end, done)
    return not _variables_in(output[done:]) & taken


@jitable
def _next_copy(string: Array, start: int, end: int, after: int) -> int:
    """Where a span occurs next from `after` on, or else the string's length."""
    for place in range(after, len(string) - (end - start) + 1):
        if same(string, place, string, start, end - start):
            return place
    return len(string)


@jitable
def _variables_in(string: Array) -> int:
    """As a bit for each."""
    bits = 0
    for token in string:
        if token < 0:
            bits |= 1 << -token
    return bits


@jitable
def _words_in(string: Array) -> int:
    count = 0
    for token in string:
        count += token >= 0
    return count


@jitable
def _renumber(buffer: Array, piece: Piece) -> None:
    """The output goes first, since it looks its variables up in the pattern."""
    for place in range(piece.middle, piece.end):
        if buffer[place] < 0:
            number = 0
            for token in buffer[piece.start : piece.middle]:
                number += token < 0
                if token == buffer[place]:
                    break
            buffer[place] = -number
    piece.variables = 0
    for place in range(piece.start, piece.middle):
        if buffer[place] < 0:
            piece.variables += 1
            buffer[place] = -piece.variables

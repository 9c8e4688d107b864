"""Every phrase that derivation has met: a function, its input, and what came of it."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import append, jitable, kernel
from ggr_gym.compilation.records import Int32, Record, Records, records
from ggr_gym.rules.engine.evaluation import Writer
from ggr_gym.rules.engine.program import mix, slot
from ggr_gym.rules.engine.table import MISSING, same

# What a phrase has in place of its output's size.
FAILED, NEW, IN_PROGRESS = -1, -2, -3
FACT = -1
"""In place of the rule of a phrase whose output was given."""
# The callers for which a result holds, in place of a single one.
ANYONE, LONGER, NOBODY = -1, -2, -3
# Why derivation stopped.
FULL, TOO_MUCH_WORK, TOO_LONG = 1, 2, 3
_DEAD_ENDS = 1 << 12


class MemoUsage(Record):
    phrases: int  # in use
    tokens: int  # of the arena, in use
    stack: int  # in use
    facts: int  # the first phrases, whose outputs were given
    first_new: int  # the first phrase that the present input added
    stamp: int  # counts the phrases ever begun
    work: int  # done on the present input
    max_work: int  # after which derivation stops
    trouble: int  # why it stopped, or 0
    may_grow: bool  # a call may be longer than its caller
    keeps_traces: bool  # so that a derivation can be explained


class Phrase(Record):
    """A function's input, and what is known of its output."""

    key: int  # a hash of the function and the input
    next: Int32  # an earlier phrase with the same hash
    function: Int32  # that is called on it
    start: Int32  # of its input in the arena
    length: Int32  # of its input
    output: Int32  # where its output starts in the arena
    written: Int32  # the size of its output, or one of the states above
    place: Int32  # of its rule in the grammar
    trail: Int32  # where its cuts, the number of its calls, and their phrases lie in the arena
    owner: Int32  # the caller for which the result holds
    # While it is in progress.
    caller: Int32  # the phrase that waits for it
    cursors: Int32  # where, on the stack, the next rule of each of its buckets is noted
    cuts: Int32  # where, on the stack, the pattern's symbols are noted to end
    depth: Int32  # symbols of the pattern matched
    stamp: int  # the count of phrases when it was begun
    is_tainted: bool  # it has met a phrase in progress, other than itself


class Memo(NamedTuple):
    usage: Records[MemoUsage]
    phrases: Records[Phrase]
    heads: Array  # for each hash, its latest phrase
    arena: Array  # inputs, outputs and traces
    stack: Array  # the cursors and cuts of the phrases in progress
    dead_ends: Array  # hashes of partial matches that have been tried; it may forget any
    writer: Records[Writer]
    buffer: Array


def new_memo(phrases: int, tokens: int, longest_output: int, max_work: int) -> Memo:
    """`phrases` is a power of two."""
    usage = records(MemoUsage, 1)
    usage["max_work"] = max_work
    return Memo(
        usage,
        records(Phrase, phrases),
        np.full(2 * phrases, MISSING, np.int32),
        np.zeros(tokens, np.int32),
        np.zeros(tokens, np.int32),
        np.zeros(_DEAD_ENDS, np.int64),
        records(Writer, 1),
        np.zeros(longest_output, np.int32),
    )


@kernel
def forget(memo: Memo, kept: int) -> None:
    """Drop all but the first phrases."""
    usage = memo.usage[0]
    while usage.phrases > kept:
        usage.phrases -= 1
        phrase = memo.phrases[usage.phrases]
        memo.heads[slot(phrase.key, len(memo.heads) - 1)] = phrase.next
        usage.tokens = phrase.start


@jitable
def find(memo: Memo, function: int, text: Array, caller: int) -> int:
    """The number of a phrase, which is added if it is new. MISSING if there is no room."""
    key = mix(0, function)
    for token in text:
        key = mix(key, token)
    memo.usage[0].work += len(text)
    number = memo.heads[slot(key, len(memo.heads) - 1)]
    while number != MISSING:
        phrase = memo.phrases[number]
        if phrase.key == key and is_about(memo, phrase, function, text):
            if phrase.owner == ANYONE or phrase.owner == caller:
                return int(number)
            if phrase.owner == LONGER and is_longer(memo, caller, len(text)):
                return int(number)
        number = phrase.next
        memo.usage[0].work += 1
    return add(memo, function, text, key)


@jitable
def is_longer(memo: Memo, caller: int, length: int) -> bool:
    return bool(caller == MISSING or memo.phrases[caller].length > length)


@jitable
def is_about(memo: Memo, phrase: Phrase, function: int, text: Array) -> bool:
    is_alike = phrase.function == function and phrase.length == len(text)
    return bool(is_alike and same(memo.arena, phrase.start, text, 0, len(text)))


@jitable
def add(memo: Memo, function: int, text: Array, key: int) -> int:
    usage = memo.usage[0]
    head = slot(key, len(memo.heads) - 1)
    if usage.phrases == len(memo.phrases):
        usage.trouble = FULL
    start = store(memo, text)
    if usage.trouble:
        return MISSING
    phrase = memo.phrases[usage.phrases]
    phrase.key = key
    phrase.next = memo.heads[head]
    memo.heads[head] = usage.phrases
    phrase.function = function
    phrase.start = start
    phrase.length = len(text)
    phrase.written = NEW
    phrase.owner = ANYONE
    phrase.is_tainted = False
    usage.phrases += 1
    return int(usage.phrases - 1)


@jitable
def store(memo: Memo, tokens: Array) -> int:
    """Where the tokens now start in the arena, unless there is trouble."""
    usage = memo.usage[0]
    start = int(usage.tokens)
    if start + len(tokens) > len(memo.arena):
        usage.trouble = FULL
    else:
        append(memo.arena, start, tokens)
        usage.tokens += len(tokens)
        usage.work += len(tokens)
    return start


@kernel
def add_facts(memo: Memo, tokens: Array, bounds: Array) -> None:
    """Outputs of T that hold whatever the rules say. The strings are inputs and outputs in turn.

    The memo must be empty, and have room.
    """
    for index in range(0, len(bounds) - 1, 2):
        phrase = memo.phrases[find(memo, 0, tokens[bounds[index] : bounds[index + 1]], MISSING)]
        output = tokens[bounds[index + 1] : bounds[index + 2]]
        phrase.output = store(memo, output)
        phrase.written = len(output)
        phrase.place = FACT
    memo.usage[0].facts = memo.usage[0].phrases

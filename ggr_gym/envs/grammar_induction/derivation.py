"""Derivation in compiled code, as `ggr_gym.rules.derivation` does it in Python.

A memo holds every phrase met so far. An attempt that needs a new phrase stops, and is made again
once that phrase is settled.
"""

from typing import NamedTuple

import numpy as np

from ggr_gym.compiled import Array, Record, jitable, records
from ggr_gym.envs.rule_search.actions import LARGEST
from ggr_gym.envs.rule_search.state import code_of
from ggr_gym.rules.encoding import CLOSE, OPEN, POSITION, RuleCode, flip
from ggr_gym.rules.table import MISSING, same
from ggr_gym.rules.trial import next_span

MAX_WORK = 50_000
"""Spans tried and tokens written for one input. Past that it counts as underivable."""
_SLOTS = 1 << 13
_ARENA = 1 << 19
# What a phrase has in place of its output's length.
FAILED, _NEW, _IN_PROGRESS = -1, -2, -3
_SETTLED, _NEXT_SPLIT = -1, -2


class Memo(NamedTuple):
    phrases: Array  # a hash table, in which only the slots with the present `stamp` are taken
    arena: Array  # their inputs and outputs
    usage: Array
    stack: Array
    call: Array
    cuts: Array


def new_memo(longest: int) -> Memo:
    fields = dict.fromkeys(["stamp", "start", "length", "bits", "place", "output", "size"], int)
    return Memo(
        records(_SLOTS, **fields),
        np.zeros(_ARENA + 2 * (MAX_WORK + longest), dtype=np.int32),
        records(1, stamp=int, phrases=int, tokens=int, work=int),
        np.zeros(_SLOTS, dtype=np.int64),
        np.zeros(longest + 1, dtype=np.int32),
        np.zeros(LARGEST.max_input + 2, dtype=np.int64),
    )


@jitable
def forget(memo: Memo) -> None:
    usage = memo.usage[0]
    usage.stamp += 1
    usage.phrases = usage.tokens = 0


@jitable
def derive(memo: Memo, rules: Array, order: Array, members: Array, text: Array) -> tuple[int, int]:
    """Where the output starts in the arena, and its length or FAILED.

    The grammar is `rules[order]`. Call `forget` whenever it changes.
    """
    usage = memo.usage[0]
    if usage.phrases > _SLOTS // 4 or usage.tokens > _ARENA:
        forget(memo)
    usage.work = 0
    root = memo.stack[0] = _find(memo, text)
    depth = int(memo.phrases[root].size == _NEW)
    while depth:
        wanted = _attempt(memo, rules, order, members, memo.phrases[memo.stack[depth - 1]])
        if usage.work > MAX_WORK or usage.phrases > _SLOTS // 2:
            forget(memo)
            return 0, FAILED
        memo.stack[depth] = wanted
        depth += -1 if wanted == _SETTLED else 1
    return memo.phrases[root].output, memo.phrases[root].size


@jitable
def _find(memo: Memo, text: Array) -> int:
    """The slot of a phrase, which is added if it is new."""
    usage, slot, bits = memo.usage[0], 0, 0
    for token in text:
        slot, bits = (slot + token + 1) * 1597334677 & 0x7FFFFFFF, bits | 1 << (token & 63)
    slot = slot * _SLOTS >> 31
    while memo.phrases[slot].stamp == usage.stamp:
        other = memo.phrases[slot]
        if other.length == len(text) and same(memo.arena, other.start, text, 0, len(text)):
            return slot
        slot = (slot + 1) & (_SLOTS - 1)
    phrase = memo.phrases[slot]
    phrase.stamp, phrase.start, phrase.length = usage.stamp, usage.tokens, len(text)
    phrase.bits, phrase.place, phrase.size = bits, 0, _NEW
    _copy(text, 0, len(text), memo.arena, usage.tokens)
    usage.phrases += 1
    usage.tokens += len(text)
    usage.work += len(text)
    return slot


@jitable
def _attempt(memo: Memo, rules: Array, order: Array, members: Array, phrase: Record) -> int:
    """Settle a phrase, or return the slot of a new one that it has to wait for."""
    text, cuts = memo.arena[phrase.start : phrase.start + phrase.length], memo.cuts
    phrase.size = _IN_PROGRESS
    while phrase.place < len(order):
        stored = rules[order[phrase.place]]
        if stored.bits & ~phrase.bits:
            phrase.place += 1
            continue
        rule, depth = code_of(stored, members), 0
        cuts[1] = MISSING
        while depth >= 0 and memo.usage[0].work <= MAX_WORK:
            memo.usage[0].work += 1
            if depth < len(rule.pattern):
                if next_span(rule, depth, text, cuts):
                    depth += 1
                    cuts[depth + 1] = MISSING
                    continue
            elif cuts[depth] == len(text):
                outcome = _fire(memo, rule, phrase)
                if outcome != _NEXT_SPLIT:
                    return outcome
            depth -= 1
        phrase.place += 1
    phrase.size = FAILED
    return _SETTLED


@jitable
def _fire(memo: Memo, rule: RuleCode, phrase: Record) -> int:
    """Write the output for the split in `memo.cuts` at the end of the arena, if its calls allow."""
    usage, arena = memo.usage[0], memo.arena
    written, called, in_call = 0, 0, False
    for code in rule.output:
        start, length = 0, 1
        if code == OPEN:
            called, in_call = 0, True
            continue
        if code == CLOSE:
            slot, in_call = _find(memo, memo.call[:called]), False
            start, length = memo.phrases[slot].output, memo.phrases[slot].size
            if length < 0:
                return slot if length == _NEW else _NEXT_SPLIT
        elif code < 0:
            position = rule.variables[flip(code), POSITION]
            start = phrase.start + memo.cuts[position]
            length = memo.cuts[position + 1] - memo.cuts[position]
        usage.work += length
        if usage.work > MAX_WORK or (in_call and called + length > phrase.length):
            return _NEXT_SPLIT
        target, end = (memo.call, called) if in_call else (arena, usage.tokens + written)
        if code >= 0:
            target[end] = code
        else:
            _copy(arena, start, length, target, end)
        called, written = called + length * in_call, written + length * (not in_call)
    phrase.output, phrase.size = usage.tokens, written
    usage.tokens += written
    return _SETTLED


@jitable
def _copy(source: Array, start: int, length: int, target: Array, at: int) -> None:
    for offset in range(length):
        target[at + offset] = source[start + offset]

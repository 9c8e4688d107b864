"""A store of encoded rules, and an index that finds those which may fit an input.

Each rule is filed under one run of its pattern's tokens, the least used. The ends of the pattern
count as tokens. An input is only offered the rules whose run it holds, so others cost nothing.
"""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import append, copy, jitable, kernel
from ggr_gym.compilation.records import Int32, Record, Records, records
from ggr_gym.rules.engine.encoding import LONGEST, OPEN, POSITION, RuleCode, flip, is_variable
from ggr_gym.rules.engine.matching import lengths
from ggr_gym.rules.engine.table import MISSING
from ggr_gym.rules.symbols import BUILT_IN

_EDGE = -1  # stands before and after a pattern or an input
_BUCKETS_PER_SYMBOL = 4
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


class ProgramUsage(Record):
    rules: int  # in use
    codes: int  # in use
    variables: int  # in use
    calls: int  # in use
    mask: int  # the buckets in use, less 1


class CompiledRule(Record):
    function: int  # that it defines
    pattern: int  # where its pattern starts in `codes`
    output: int  # where its right side starts
    guards: int  # where the calls start that must succeed, and write nothing
    end: int  # where its codes end
    variables: int  # its first row of `variables`
    variables_end: int  # the row after its last
    calls: int  # its first of `calls`
    calls_end: int  # the one after its last
    shortest: int  # of the inputs that its pattern can match
    longest: int  # of those inputs
    may_stray: bool  # it can reach one dead end by very many paths


class ScheduledCall(Record):
    """An outermost call of a rule's right side."""

    start: Int32  # its codes are `output[start:end]`
    end: Int32  # where they end
    ready: Int32  # it is made once so many symbols of the pattern are matched


class Place(Record):
    """A place in the grammar's order."""

    rule: Int32  # that stands there
    next: Int32  # the next place in the same bucket


class Bucket(Record):
    """The rules that are filed under one run of tokens, in a hash table."""

    first: Int32  # the first place of the grammar that is filed here, or MISSING
    filed: Int32  # the number of those places
    stamp: int  # of the last phrase that took its rules
    is_prefix: bool  # some longer run starts with this one


class Program(NamedTuple):
    usage: Records[ProgramUsage]
    rules: Records[CompiledRule]
    codes: Array
    variables: Array
    members: Array
    calls: Records[ScheduledCall]
    needed_until: Array
    """For each variable, the most symbols that are matched while its value still matters."""
    order: Records[Place]
    buckets: Records[Bucket]
    cases: Array = np.zeros(0, np.int32)
    """For each function, its row of `recased` if it is built in, or else MISSING."""
    recased: Array = np.zeros((len(BUILT_IN), 0), np.int32)
    """What a built-in function makes of each token."""


def new_program(rules: int, codes: int, members: Array) -> Program:
    """With room for this many rules, which have this many codes in all."""
    return Program(
        records(ProgramUsage, 1),
        records(CompiledRule, rules),
        np.zeros(codes, np.int32),
        np.zeros((codes, 4), np.int32),
        members,
        records(ScheduledCall, codes // 2),
        np.zeros(codes, np.int32),
        records(Place, rules),
        records(Bucket, 2 * _BUCKETS_PER_SYMBOL * (codes + 2 * rules + 1)),
    )


@jitable
def clear(program: Program) -> None:
    usage = program.usage[0]
    usage.rules = usage.codes = usage.variables = usage.calls = 0


@kernel
def add_rule(program: Program, code: RuleCode, function: int, guards: int) -> None:
    """The last `guards` codes of the output are calls that must succeed, and write nothing."""
    usage = program.usage[0]
    rule = program.rules[usage.rules]
    rule.function = function
    rule.pattern = usage.codes
    rule.output = rule.pattern + len(code.pattern)
    rule.end = usage.codes = rule.output + len(code.output)
    rule.guards = rule.end - guards
    append(program.codes, rule.pattern, code.pattern)
    append(program.codes, rule.output, code.output)
    rule.shortest, rule.longest = lengths(code, 0)
    rule.variables = usage.variables
    open_ended = 0
    for number in range(len(code.variables)):
        copy(code.variables[number], program.variables[rule.variables + number])
        if code.variables[number, LONGEST] > 1:
            open_ended += 1
    rule.variables_end = usage.variables = rule.variables + len(code.variables)
    rule.may_stray = open_ended > 3
    for position, symbol in enumerate(code.pattern):
        if symbol < 0:
            program.needed_until[rule.variables + flip(symbol)] = position
    _schedule_calls(program, code, rule)
    usage.rules += 1


@jitable
def _schedule_calls(program: Program, code: RuleCode, rule: CompiledRule) -> None:
    """A call is made when its variables are bound, and the single tokens after them fit."""
    usage = program.usage[0]
    rule.calls = usage.calls
    start = 0
    depth = 0
    ready = 0
    for position, item in enumerate(code.output):
        if item == OPEN:
            if not depth:
                start = position
                ready = 0
            depth += 1
        elif is_variable(item):
            ready = max(ready, code.variables[flip(item), POSITION] + 1)
        elif item < 0:
            depth -= 1
            if depth:
                continue
            while ready < len(code.pattern) and (
                code.pattern[ready] >= 0 or code.variables[flip(code.pattern[ready]), LONGEST] == 1
            ):
                ready += 1
            call = program.calls[usage.calls]
            call.start = start
            call.end = position + 1
            call.ready = ready
            usage.calls += 1
            for inner in code.output[start:position]:
                if is_variable(inner):
                    number = rule.variables + flip(inner)
                    program.needed_until[number] = max(program.needed_until[number], ready)
    rule.calls_end = usage.calls


@jitable
def code_of(program: Program, rule: CompiledRule) -> RuleCode:
    return RuleCode(
        program.codes[rule.pattern : rule.output],
        program.codes[rule.output : rule.end],
        program.variables[rule.variables : rule.variables_end],
        program.members,
    )


@jitable
def mix(so_far: int, value: int) -> int:
    """Add a value to a running hash, whose high bits are the good ones."""
    bits = np.uint64(so_far)
    return np.int64(((bits >> np.uint64(29)) + bits + np.uint64(value + 2)) * _MULTIPLIER)  # type: ignore[return-value]


@jitable
def slot(key: int, mask: int) -> int:
    return (key >> 33) & mask


@kernel
def arrange(program: Program, order: Array) -> None:
    """Make the grammar of these stored rules, in this order."""
    usage = program.usage[0]
    symbols = 1
    for number in order:
        symbols += program.rules[number].output - program.rules[number].pattern + 2
    usage.mask = 1
    while usage.mask + 1 < _BUCKETS_PER_SYMBOL * symbols:
        usage.mask = 2 * usage.mask + 1
    for index in range(usage.mask + 1):
        bucket = program.buckets[index]
        bucket.first = MISSING
        bucket.filed = 0
        bucket.stamp = 0
        bucket.is_prefix = False
    for place in range(len(order) - 1, -1, -1):
        bucket = program.buckets[_file(program, program.rules[order[place]])]
        program.order[place].rule = order[place]
        program.order[place].next = bucket.first
        bucket.first = place
        bucket.filed += 1


@jitable
def _file(program: Program, rule: CompiledRule) -> int:
    """The bucket of the rule's least used run, or of the empty run if it has no token."""
    pattern = program.codes[rule.pattern : rule.output]
    mask = program.usage[0].mask
    key = empty = mix(0, rule.function)
    best = slot(empty, mask)
    length = 0
    best_length = 0
    for position in range(-1, len(pattern) + 2):
        symbol = pattern[position] if 0 <= position < len(pattern) else _EDGE
        if symbol >= _EDGE and position <= len(pattern):
            key = mix(key, symbol)
            if symbol != _EDGE:
                length += 1
            program.buckets[slot(key, mask)].is_prefix = True
            continue
        fewer = program.buckets[best].filed - program.buckets[slot(key, mask)].filed
        if length and (not best_length or fewer > 0 or (fewer == 0 and length > best_length)):
            best = slot(key, mask)
            best_length = length
        key = empty
        length = 0
    return best


@jitable
def offer(program: Program, function: int, text: Array, stamp: int, cursors: Array) -> int:
    """Write the first place of each bucket that the text leads to. Returns their count.

    `stamp` must differ from the last time, and there must be a cursor for each place.
    """
    mask = program.usage[0].mask
    empty = mix(0, function)
    count = _take(program.buckets[slot(empty, mask)], stamp, cursors, 0)
    for start in range(-1, len(text)):
        key = empty
        for position in range(start, len(text) + 1):
            key = mix(key, text[position] if 0 <= position < len(text) else _EDGE)
            bucket = program.buckets[slot(key, mask)]
            if not bucket.is_prefix:
                break
            count = _take(bucket, stamp, cursors, count)
    return count


@jitable
def _take(bucket: Bucket, stamp: int, cursors: Array, count: int) -> int:
    if bucket.first == MISSING or bucket.stamp == stamp:
        return count
    bucket.stamp = stamp
    cursors[count] = bucket.first
    return count + 1


@jitable
def next_place(program: Program, cursors: Array) -> int:
    """Take the earliest place that the cursors offer, or MISSING."""
    best = MISSING
    for index in range(len(cursors)):
        if cursors[index] != MISSING and (best == MISSING or cursors[index] < cursors[best]):
            best = index
    if best == MISSING:
        return MISSING
    place = int(cursors[best])
    cursors[best] = program.order[place].next
    return place

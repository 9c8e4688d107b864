"""Writing out a rule's right side for a match.

The writing stops at each call, and its user supplies the answer: a trial from the data, and
derivation from its memo. A call's argument is written where its answer will stand, so calls nest.
"""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.compilation.records import Record, array
from ggr_gym.rules.engine.encoding import OPEN, POSITION, RuleCode, flip, function_of, is_variable
from ggr_gym.rules.symbols import MAX_NESTING

DONE, OVERFLOW = -1, -2


class Writer(Record):
    """How far a rule's right side has been written."""

    at: int  # the next code
    end: int  # the code at which to stop
    size: int  # tokens written
    argument: int  # where the argument of the call to be answered starts
    depth: int  # the calls that are open
    opened: Array = array(np.int64, MAX_NESTING)  # where the argument of each of those starts


@jitable
def begin(writer: Writer, first: int, end: int) -> None:
    """Start to write `output[first:end]`."""
    writer.at = first
    writer.end = end
    writer.size = 0
    writer.depth = 0


@jitable
def write_to_call(writer: Writer, buffer: Array, rule: RuleCode, text: Array, cuts: Array) -> int:
    """Returns the function to call on `buffer[writer.argument:writer.size]`, DONE or OVERFLOW."""
    while writer.at < writer.end and writer.size <= len(buffer):
        code = rule.output[writer.at]
        writer.at += 1
        if code >= 0:
            _append(writer, buffer, rule.output, writer.at - 1, writer.at)
        elif code == OPEN:
            writer.opened[writer.depth] = writer.size
            writer.depth += 1
        elif is_variable(code):
            position = rule.variables[flip(code), POSITION]
            _append(writer, buffer, text, cuts[position], cuts[position + 1])
        else:
            writer.depth -= 1
            writer.argument = writer.opened[writer.depth]
            return function_of(code)
    return DONE if writer.size <= len(buffer) else OVERFLOW


@jitable
def answer(writer: Writer, buffer: Array, source: Array, start: int, end: int) -> None:
    """Put a call's output in place of its argument."""
    writer.size = writer.argument
    _append(writer, buffer, source, start, end)


@jitable
def _append(writer: Writer, buffer: Array, source: Array, start: int, end: int) -> None:
    size = writer.size
    writer.size = size + end - start
    if writer.size <= len(buffer):
        # Not `kernels.append`: most spans are a token or two, and slicing them slows every step.
        for offset in range(end - start):
            buffer[size + offset] = source[start + offset]

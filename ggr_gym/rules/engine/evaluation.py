"""Writing out a rule's right side for a match.

The writing stops at each call, and its user supplies the answer: a trial from the data, and
derivation from its memo. A call's argument is written where its answer will stand, so calls nest.
"""

from ggr_gym.compilation.kernels import Array, Record, jitable, records
from ggr_gym.rules.engine.encoding import OPEN, POSITION, RuleCode, flip, function_of, is_variable
from ggr_gym.rules.symbols import MAX_NESTING

DONE, OVERFLOW = -1, -2


def new_pen() -> Array:
    return records(
        1,
        at=int,  # the next code
        end=int,
        size=int,  # tokens written
        argument=int,  # where the argument of the call to be answered starts
        depth=int,
        opened=(int, MAX_NESTING),
    )


@jitable
def begin(pen: Record, first: int, end: int) -> None:
    """Start to write `output[first:end]`."""
    pen.at = first
    pen.end = end
    pen.size = 0
    pen.depth = 0


@jitable
def write_to_call(pen: Record, paper: Array, rule: RuleCode, text: Array, cuts: Array) -> int:
    """Returns the function to be called on `paper[pen.argument:pen.size]`, DONE or OVERFLOW."""
    while pen.at < pen.end and pen.size <= len(paper):
        code = rule.output[pen.at]
        pen.at += 1
        if code >= 0:
            _append(pen, paper, rule.output, pen.at - 1, pen.at)
        elif code == OPEN:
            pen.opened[pen.depth] = pen.size
            pen.depth += 1
        elif is_variable(code):
            position = rule.variables[flip(code), POSITION]
            _append(pen, paper, text, cuts[position], cuts[position + 1])
        else:
            pen.depth -= 1
            pen.argument = pen.opened[pen.depth]
            return function_of(code)
    return DONE if pen.size <= len(paper) else OVERFLOW


@jitable
def answer(pen: Record, paper: Array, source: Array, start: int, end: int) -> None:
    """Put a call's output in place of its argument."""
    pen.size = pen.argument
    _append(pen, paper, source, start, end)


@jitable
def _append(pen: Record, paper: Array, source: Array, start: int, end: int) -> None:
    size = pen.size
    pen.size = size + end - start
    if pen.size <= len(paper):
        copy(source, start, end, paper, size)


@jitable
def copy(source: Array, start: int, end: int, target: Array, at: int) -> None:
    for offset in range(end - start):
        target[at + offset] = source[start + offset]

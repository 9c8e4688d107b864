"""A grammar's error on some pairs, and what a fall in that error earns."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.grammar_induction.state import Grammars
from ggr_gym.envs.rule_writing.sizes import LARGEST, Sizes
from ggr_gym.envs.rule_writing.state import WrittenRule, code_of
from ggr_gym.rules.engine.derivation import root_of
from ggr_gym.rules.engine.encoding import CLOSE, OPEN
from ggr_gym.rules.engine.levenshtein import levenshtein
from ggr_gym.rules.engine.memo import FAILED, FULL, Memo, forget, new_memo
from ggr_gym.rules.engine.program import Program, add_rule, arrange, clear, new_program
from ggr_gym.rules.engine.table import Example, Examples, Table, TaskRange, input_of, output_of

POINTS = 100
"""For removing all error. On a scale of 1, a word's reward drowns in a critic's noise."""
CURSOR_POINTS = 10
SYMBOL_PRICE = 0.01
STALE = -1.0
"""In place of an example's error, which must be found anew."""
_EDIT_COST = 3  # at 1, a constant guess for every input removes a third of the error
# Past one of these limits, an input counts as having no derivation.
_MAX_WORK = 500_000
_MAX_OUTPUT = 50_000
_PHRASES = 1 << 13


class Prices(NamedTuple):
    points: float
    """For removing all error."""
    symbol: float
    forfeit: float
    """For a masked action."""


class Evaluator(NamedTuple):
    """What is needed to find a grammar's error."""

    examples: Examples
    tasks: Records[TaskRange]
    program: Program
    memo: Memo
    positions: Array  # scratch space for `levenshtein`
    carries: Array
    errors: Array  # for each example, under the grammar last judged, or STALE


def new_evaluator(table: Table, members: Array, grammars: Grammars) -> Evaluator:
    room, examples = grammars.order.shape[1], grammars.tries.shape[1]
    program = new_program(room, room * (LARGEST.max_input + 3 * LARGEST.max_symbols), members)
    memo = new_memo(_PHRASES, 2 * _MAX_WORK + table.longest, _MAX_OUTPUT, _MAX_WORK)
    positions = np.zeros(len(table.vocabulary) + 1, dtype=np.uint64)
    scratch = (
        positions,
        np.zeros(table.longest, np.int8),
        np.zeros(max(examples, table.most_examples)),
    )
    return Evaluator(table.examples, table.tasks, program, memo, *scratch)


@kernel
def load_rules(program: Program, rules: Records[WrittenRule], count: int) -> None:
    clear(program)
    for number in range(count):
        add_rule(program, code_of(rules[number], program.members), 0, 0)


@kernel
def total_error(evaluator: Evaluator, order: Array, first: int, last: int, bound: float) -> float:
    """The sum of the examples' errors, each from 0 to 1. Stops once that passes `bound`.

    Only the examples whose errors are STALE are derived.
    """
    errors = evaluator.errors
    total = 0.0
    is_arranged = False
    for example in range(first, last):
        if errors[example - first] == STALE:
            if not is_arranged:
                arrange(evaluator.program, order)
                forget(evaluator.memo, 0)
                is_arranged = True
            errors[example - first] = _error(evaluator, evaluator.examples.rows[example])
        total += errors[example - first]
        if total > bound:
            break
    return total


@jitable
def mark_stale(evaluator: Evaluator, task: TaskRange, needed: int) -> None:
    """The examples whose inputs have all the tokens of these bits."""
    for example in range(task.first, task.last):
        if evaluator.examples.rows[example].input_bits & needed == needed:
            evaluator.errors[example - task.first] = STALE


@jitable
def pattern_bits(rule: WrittenRule) -> int:
    """As in an example's `input_bits`."""
    bits = 0
    for code in rule.codes[: rule.pattern_end]:
        if code >= 0:
            bits |= 1 << (code & 63)
    return bits


@jitable
def called_bits(rules: Records[WrittenRule]) -> int:
    """The tokens that a phrase may hold although its input lacks them: those that calls add."""
    bits = 0
    for number in range(len(rules)):
        rule = rules[number]
        depth = 0
        for code in rule.codes[rule.pattern_end : rule.rule_end]:
            depth += (code == OPEN) - (code == CLOSE)
            if depth > 1:  # an output becomes an input
                return -1
            if depth and code >= 0:
                bits |= 1 << (code & 63) & ~pattern_bits(rule)
    return bits


@jitable
def _error(evaluator: Evaluator, example: Example) -> float:
    tokens = evaluator.examples.tokens
    wanted = output_of(tokens, example)
    start, size = _output(evaluator.program, evaluator.memo, input_of(tokens, example))
    most = max(1, len(wanted))
    if size == FAILED or _EDIT_COST * abs(size - len(wanted)) >= most:
        return 1.0
    output = evaluator.memo.arena[start : start + size]
    edits = levenshtein(output, wanted, evaluator.positions, evaluator.carries)
    return min(most, _EDIT_COST * edits) / most


@jitable
def _output(program: Program, memo: Memo, text: Array) -> tuple[int, int]:
    """Where the output starts in the arena, and its size or FAILED."""
    usage = memo.usage[0]
    while True:
        was_empty = usage.phrases == 0
        root = root_of(program, memo, 0, text, False)
        if not usage.trouble:
            return memo.phrases[root].output, memo.phrases[root].written
        forget(memo, 0)
        if was_empty or usage.trouble != FULL:
            return 0, FAILED


def choose_prices(cursor: bool, attempts: int, sizes: Sizes) -> Prices:
    if cursor:  # no reward is below 0, or a learner would stop trying variables
        return Prices(float(CURSOR_POINTS), symbol=0.0, forfeit=0.0)
    worst = SYMBOL_PRICE * attempts * (sizes.max_input + sizes.max_symbols)
    return Prices(float(POINTS), SYMBOL_PRICE, forfeit=-1 - worst)

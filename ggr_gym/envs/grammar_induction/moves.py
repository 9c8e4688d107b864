"""Adding a finished rule to its grammar, what that earns, and which target comes next."""

from typing import NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, Record, jitable, kernel, records
from ggr_gym.envs.rule_writing.sizes import LARGEST
from ggr_gym.envs.rule_writing.state import code_of, rule_fields
from ggr_gym.rules.engine.derivation import root_of
from ggr_gym.rules.engine.levenshtein import levenshtein
from ggr_gym.rules.engine.memo import FAILED, FULL, Memo, forget, new_memo
from ggr_gym.rules.engine.program import Program, add_rule, arrange, clear, new_program
from ggr_gym.rules.engine.table import MISSING, Examples, Table, input_of, output_of

MAX_ATTEMPTS = 256
POINTS = 100
"""For removing all error. On a scale of 1, a word's reward drowns in a critic's noise."""
CURSOR_POINTS = 10
SYMBOL_PRICE = 0.01
ERROR, ATTEMPTS_LEFT = range(2)
_EDIT_COST = 3  # at 1, a constant guess for every input removes a third of the error
_TOLERANCE = 1e-9
# Past one of these limits, an input counts as having no derivation.
_MAX_WORK = 500_000
_MAX_OUTPUT = 50_000
_PHRASES = 1 << 13


class Grammars(NamedTuple):
    """A row for each episode."""

    states: Array
    rules: Array  # as they were added
    order: Array  # as derivation tries them
    tries: Array  # for each example, the times that it has been the target
    is_right: Array
    attempts: int


class Prices(NamedTuple):
    points: float
    """For removing all error."""
    symbol: float
    forfeit: float
    """For a masked action."""


class Judge(NamedTuple):
    """What is needed to find a grammar's error."""

    examples: Examples
    tasks: Array
    program: Program
    memo: Memo
    positions: Array  # scratch space for `levenshtein`
    carries: Array
    is_right: Array  # for each example, under the grammar last judged


def new_grammars(size: int, attempts: int, examples: int, given: int = 0) -> Grammars:
    """With room for a rule from each attempt, and for `given` more."""
    states = records(
        size,
        task=int,
        attempts=int,
        rules=int,
        entries=int,  # the rules without variables
        edit_error=float,  # the mean of the examples' errors, each from 0 to 1
        train_accuracy=float,
        held_out_accuracy=float,
        score=float,
        is_success=bool,
    )
    room = attempts + given
    rules = records(size * room, **rule_fields())
    order, tries = np.zeros((size, room), np.int64), np.zeros((size, examples), np.int16)
    is_right = tries.astype(np.bool_)
    return Grammars(states, rules.reshape(size, room), order, tries, is_right, int(attempts))


def new_judge(table: Table, members: Array, grammars: Grammars) -> Judge:
    room, examples = grammars.order.shape[1], grammars.tries.shape[1]
    program = new_program(room, room * (LARGEST.max_input + 3 * LARGEST.max_symbols), members)
    memo = new_memo(_PHRASES, 2 * _MAX_WORK + table.longest, _MAX_OUTPUT, _MAX_WORK)
    positions = np.zeros(len(table.vocabulary) + 1, dtype=np.uint64)
    scratch = positions, np.zeros(table.longest, np.int8), np.zeros(examples, np.bool_)
    return Judge(table.examples, table.tasks, program, memo, *scratch)


@kernel
def start(grammars: Grammars, rows: Array, problems: Array) -> None:
    for index, row in enumerate(rows):
        state = grammars.states[row]
        state.task = problems[index]
        state.attempts = grammars.attempts
        state.rules = 0
        state.entries = 0
        state.edit_error = 1.0
        grammars.tries[row].fill(0)
        grammars.is_right[row].fill(False)


@kernel
def give_words(judge: Judge, grammars: Grammars, hidden: Array, slots: Array, rows: Array) -> None:
    """Begin each of these grammars with the words of its hidden one."""
    for row in rows:
        state = grammars.states[row]
        task, slot = judge.tasks[state.task], slots[state.task]
        rules = grammars.rules[row]
        order = grammars.order[row]
        count = task.last - task.first
        state.rules = state.entries = slot.rules - slot.operators
        for number in range(state.rules):
            _store(hidden[state.task, slot.operators + number], rules[number])
            order[number] = number
        _load(judge.program, rules, state.rules)
        error = _error(judge, order[: state.rules], task.first, task.last, np.inf)
        state.edit_error = error / count
        for number in range(count):
            grammars.is_right[row, number] = judge.is_right[number]


@kernel
def add_rules(
    judge: Judge, grammars: Grammars, episodes: Array, prices: Prices, rewards: Array, rows: Array
) -> int:
    """Put the rows that have finished a rule first in `rows`, and return their count."""
    count = 0
    for row in range(len(episodes)):
        written, state = episodes[row], grammars.states[row]
        if written.unscored:
            written.unscored = False
            rows[count] = row
            count += 1
            if written.forfeited:
                rewards[row] = prices.forfeit
                state.attempts = 0
            else:
                fall = 0.0 if written.failed else _insert(judge, grammars, row, written)
                size = written.pattern_end + written.symbols
                rewards[row] += prices.points * fall - prices.symbol * size
                state.attempts -= 1
            # Shaping only moves reward to earlier steps. If any stayed, more rules would pay.
            rewards[row] += written.charged - written.advanced
    return count


@kernel
def choose_targets(
    judge: Judge, grammars: Grammars, place_of: Array, rows: Array, targets: Array, progress: Array
) -> int:
    """The next target is the least tried mistake, and of those the shortest.

    Moves the rows that go on, and their targets, to the front. Returns their count.
    """
    count = 0
    for row in rows:
        state, tries, is_right = grammars.states[row], grammars.tries[row], grammars.is_right[row]
        task = judge.tasks[state.task]
        target = MISSING
        for number in range(task.last - task.first):
            is_open = not is_right[number] and place_of[task.first + number] != MISSING
            if state.attempts and is_open and (target == MISSING or tries[number] < tries[target]):
                target = number
        progress[row, ERROR] = state.edit_error
        progress[row, ATTEMPTS_LEFT] = state.attempts / grammars.attempts
        if target == MISSING:
            _conclude(judge, grammars, row)
        else:
            tries[target] += 1
            rows[count] = row
            targets[count] = place_of[task.first + target]
            count += 1
    return count


@jitable
def _conclude(judge: Judge, grammars: Grammars, row: int) -> None:
    state = grammars.states[row]
    task, unseen = judge.tasks[state.task], judge.tasks[state.task + len(judge.tasks) // 2]
    _load(judge.program, grammars.rules[row], state.rules)
    _error(judge, grammars.order[row, : state.rules], unseen.first, unseen.last, np.inf)
    state.score = state.held_out_accuracy = _share(judge.is_right, unseen.last - unseen.first)
    state.train_accuracy = _share(grammars.is_right[row], task.last - task.first)
    state.is_success = state.train_accuracy == 1


@jitable
def _share(flags: Array, count: int) -> float:
    total = 0
    for number in range(count):
        if flags[number]:
            total += 1
    return total / max(1, count)


@jitable
def _insert(judge: Judge, grammars: Grammars, row: int, written: Record) -> float:
    """Put a rule at the last place that leaves the least error, if that falls. Returns the fall."""
    state, rules = grammars.states[row], grammars.rules[row]
    order = grammars.order[row, : state.rules + 1]
    task = judge.tasks[state.task]
    _store(written, rules[state.rules])
    _load(judge.program, rules, len(order))
    order[-1] = state.rules
    _move(order, len(order) - 1, 0)
    count = task.last - task.first
    before = state.edit_error
    place = 0
    best = MISSING
    bound = before * count - _TOLERANCE
    derives_target = not _error(judge, order, written.target, written.target + 1, 1.0)
    # Rules without variables stay in front, where they are exceptions to all the others.
    first, last = (state.entries, len(order)) if written.variable_count else (0, 1)
    if not derives_target:
        last = first
    for onward in range(first, last):
        _move(order, place, onward)
        place = onward
        error = _error(judge, order, task.first, task.last, bound)
        if error <= bound:
            best = place
            bound = error + _TOLERANCE
            state.edit_error = error / count
            for number in range(count):
                grammars.is_right[row, number] = judge.is_right[number]
    _move(order, place, len(order) - 1 if best == MISSING else best)
    if best != MISSING:
        state.rules += 1
        if not written.variable_count:
            state.entries += 1
    return float(before - state.edit_error)


@kernel
def _load(program: Program, rules: Array, count: int) -> None:
    clear(program)
    for number in range(count):
        add_rule(program, code_of(rules[number], program.members), 0, 0)


@kernel
def _error(judge: Judge, order: Array, first: int, last: int, bound: float) -> float:
    """The sum of the examples' errors, each from 0 to 1. Stops once that passes `bound`."""
    tokens = judge.examples.tokens
    total = 0.0
    arrange(judge.program, order)
    forget(judge.memo, 0)
    for example in range(first, last):
        row = judge.examples.rows[example]
        wanted = output_of(tokens, row)
        start, size = _output(judge.program, judge.memo, input_of(tokens, row))
        most = max(1, len(wanted))
        distance = most
        if size != FAILED and _EDIT_COST * abs(size - len(wanted)) < most:
            output = judge.memo.arena[start : start + size]
            edits = levenshtein(output, wanted, judge.positions, judge.carries)
            distance = min(most, _EDIT_COST * edits)
        judge.is_right[example - first] = distance == 0
        total += distance / most
        if total > bound:
            break
    return total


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


@jitable
def _store(written: Record, rule: Record) -> None:
    rule.pattern_end, rule.rule_end = written.pattern_end, written.rule_end
    rule.variable_count = written.variable_count
    for position in range(written.rule_end):
        rule.codes[position] = written.codes[position]
    for number in range(written.variable_count):
        for column in range(4):
            rule.variables[number, column] = written.variables[number, column]


@jitable
def _move(order: Array, source: int, target: int) -> None:
    step = 1 if source < target else -1
    for place in range(source, target, step):
        order[place], order[place + step] = order[place + step], order[place]

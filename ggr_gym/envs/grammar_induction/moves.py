"""Adding a finished rule to its grammar, what that earns, and which target comes next."""

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import copy, jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.grammar_induction.reward import (
    STALE,
    Evaluator,
    Prices,
    called_bits,
    load_rules,
    mark_stale,
    pattern_bits,
    total_error,
)
from ggr_gym.envs.grammar_induction.state import ATTEMPTS_LEFT, ERROR, Grammars
from ggr_gym.envs.rule_writing.state import Episode, WrittenRule
from ggr_gym.rules.engine.table import MISSING

_TOLERANCE = 1e-9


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
        grammars.errors[row].fill(1)


@kernel
def give_words(
    evaluator: Evaluator, grammars: Grammars, hidden: Array, slots: Array, rows: Array
) -> None:
    """Begin each of these grammars with the words of its hidden one."""
    for row in rows:
        state = grammars.states[row]
        task, slot = evaluator.tasks[state.task], slots[state.task]
        rules = grammars.rules[row]
        order = grammars.order[row]
        count = task.last - task.first
        state.rules = state.entries = slot.rules - slot.operators
        for number in range(state.rules):
            _store(hidden[state.task, slot.operators + number], rules[number])
            order[number] = number
        load_rules(evaluator.program, rules, state.rules)
        mark_stale(evaluator, task, 0)
        error = total_error(evaluator, order[: state.rules], task.first, task.last, np.inf)
        state.edit_error = error / count
        copy(evaluator.errors[:count], grammars.errors[row, :count])


@kernel
def add_rules(
    evaluator: Evaluator,
    grammars: Grammars,
    episodes: Records[Episode],
    prices: Prices,
    rewards: Array,
    rows: Array,
) -> int:
    """Put the rows that have finished a rule first in `rows`, and return their count."""
    count = 0
    for row in range(len(episodes)):
        written, state = episodes[row], grammars.states[row]
        if written.awaits_reward:
            written.awaits_reward = False
            rows[count] = row
            count += 1
            if written.forfeited:
                rewards[row] = prices.forfeit
                state.attempts = 0
            else:
                fall = 0.0 if written.failed else _insert(evaluator, grammars, row, written)
                size = written.pattern_end + written.symbols
                rewards[row] += prices.points * fall - prices.symbol * size
                state.attempts -= 1
            # Shaping only moves reward to earlier steps. If any stayed, more rules would pay.
            rewards[row] -= written.hint_balance + written.advanced
    return count


@kernel
def choose_targets(
    evaluator: Evaluator,
    grammars: Grammars,
    place_of: Array,
    rows: Array,
    targets: Array,
    progress: Array,
) -> int:
    """The next target is the least tried mistake, and of those the shortest.

    Moves the rows that go on, and their targets, to the front. Returns their count.
    """
    count = 0
    for row in rows:
        state, tries, errors = grammars.states[row], grammars.tries[row], grammars.errors[row]
        task = evaluator.tasks[state.task]
        target = MISSING
        for number in range(task.last - task.first):
            is_open = errors[number] > 0 and place_of[task.first + number] != MISSING
            if state.attempts and is_open and (target == MISSING or tries[number] < tries[target]):
                target = number
        progress[row, ERROR] = state.edit_error
        progress[row, ATTEMPTS_LEFT] = state.attempts / grammars.attempts
        if target == MISSING:
            _conclude(evaluator, grammars, row)
        else:
            tries[target] += 1
            rows[count] = row
            targets[count] = place_of[task.first + target]
            count += 1
    return count


@jitable
def _conclude(evaluator: Evaluator, grammars: Grammars, row: int) -> None:
    state = grammars.states[row]
    task = evaluator.tasks[state.task]
    unseen = evaluator.tasks[state.task + len(evaluator.tasks) // 2]
    load_rules(evaluator.program, grammars.rules[row], state.rules)
    mark_stale(evaluator, unseen, 0)
    total_error(evaluator, grammars.order[row, : state.rules], unseen.first, unseen.last, np.inf)
    state.score = state.held_out_accuracy = _share_right(
        evaluator.errors, unseen.last - unseen.first
    )
    state.train_accuracy = _share_right(grammars.errors[row], task.last - task.first)
    state.is_success = state.train_accuracy == 1


@jitable
def _share_right(errors: Array, count: int) -> float:
    total = 0
    for number in range(count):
        if errors[number] == 0:
            total += 1
    return total / max(1, count)


@jitable
def _insert(evaluator: Evaluator, grammars: Grammars, row: int, written: Episode) -> float:
    """Put a rule at the last place that leaves the least error, if that falls. Returns the fall.

    The rule slides through the order, one place at a time. The least error so far bounds each
    evaluation, so most of them stop early. An example is derived again only if it has the tokens
    of the new rule, and those of the rule that it has just passed.
    """
    state, rules = grammars.states[row], grammars.rules[row]
    order = grammars.order[row, : state.rules + 1]
    task = evaluator.tasks[state.task]
    _store(written, rules[state.rules])
    load_rules(evaluator.program, rules, len(order))
    order[-1] = state.rules
    _move(order, len(order) - 1, 0)
    count = task.last - task.first
    before = state.edit_error
    place = 0
    best = MISSING
    bound = before * count - _TOLERANCE
    evaluator.errors[0] = STALE
    derives_target = not total_error(evaluator, order, written.target, written.target + 1, 1.0)
    # Rules without variables stay in front, where they are exceptions to all the others.
    first, last = (state.entries, len(order)) if written.variable_count else (0, 1)
    if not derives_target:
        last = first
    copy(grammars.errors[row, :count], evaluator.errors[:count])
    own = pattern_bits(written)
    telling = ~called_bits(rules[: len(order)])
    for onward in range(first, last):
        _move(order, place, onward)
        passed = pattern_bits(rules[order[onward - 1]]) if onward > first else 0
        mark_stale(evaluator, task, (own | passed) & telling)
        place = onward
        error = total_error(evaluator, order, task.first, task.last, bound)
        if error <= bound:
            best = place
            bound = error + _TOLERANCE
            state.edit_error = error / count
            copy(evaluator.errors[:count], grammars.errors[row, :count])
    _move(order, place, len(order) - 1 if best == MISSING else best)
    if best != MISSING:
        state.rules += 1
        if not written.variable_count:
            state.entries += 1
    return float(before - state.edit_error)


@jitable
def _store(written: WrittenRule, rule: WrittenRule) -> None:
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

"""Trying a rule on every example of a table, in compiled code."""

from typing import NamedTuple

import numpy as np

from ggr_gym.compiled import Array, Record, fill, jitable, kernel
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.encoding import (
    CLASS,
    CLOSE,
    LONGEST,
    OPEN,
    POSITION,
    SHORTEST,
    RuleCode,
    encode,
    flip,
)
from ggr_gym.rules.levenshtein import levenshtein
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.table import (
    MISSING,
    Examples,
    Table,
    child,
    example_at,
    input_of,
    output_of,
    same,
    walk,
)
from ggr_gym.rules.tally import DISTANCE, INSTANCES, TARGET_LENGTH, UNKNOWN, new_tally

MAX_SPANS = 20_000_000
"""Spans tried for one rule, plus `SPANS_PER_EXAMPLE` for each example."""
SPANS_PER_EXAMPLE = 1_000
GAVE_UP = -1

# What a rule does to an example, if the table answers its calls as derivation would.
SILENT, RIGHT, WRONG = 0, 1, 2


class Trial(NamedTuple):
    """What trying a rule finds, and the scratch space that it needs."""

    tally: Array
    verdicts: Array
    cuts: Array  # symbol i of the pattern covers cuts[i]:cuts[i + 1] of the input
    built: Array
    positions: Array
    carries: Array


def new_trial(table: Table, pattern_length: int, output_length: int) -> Trial:
    """Space for rules of up to these many codes."""
    return Trial(
        new_tally(table.longest),
        np.zeros(table.most_examples, dtype=np.int8),
        np.zeros(pattern_length + 2, dtype=np.int64),
        np.zeros(output_length * max(1, table.longest), dtype=np.int32),
        np.zeros(len(table.vocabulary) + 1, dtype=np.uint64),
        np.zeros(table.longest, dtype=np.int8),
    )


def try_rule(table: Table, rule: Rule) -> tuple[Trial, int]:
    """Try a rule on a table's first task. Also returns the number of inputs that it confirms."""
    code = encode(rule, table)
    trial = new_trial(table, len(code.pattern), len(code.output))
    confirmed = run_trial(table.examples, table.tasks[0], code, trial)
    if confirmed == GAVE_UP:
        raise WorkLimitError(
            f"{rule} fits the data in too many ways to sum ({MAX_SPANS:,} spans tried); "
            "use fewer variables, or anchor them with tokens or classes"
        )
    return trial, confirmed


@kernel
def run_trial(examples: Examples, task: Record, rule: RuleCode, trial: Trial) -> int:
    """Fill in the tally and the verdicts. Returns the inputs confirmed, or GAVE_UP.

    An input is confirmed if some assignment gives its output by calls that derivation allows.
    So a tautology, which has no error, confirms nothing.
    """
    fill(trial.tally, 0)
    needed = 0
    for code in rule.pattern:
        if code >= 0:
            needed |= 1 << (code & 63)
    spans_left = MAX_SPANS + SPANS_PER_EXAMPLE * (task.last - task.first)
    confirmed = 0
    for example in range(task.first, task.last):
        verdict, is_confirmed = SILENT, False
        if examples.rows[example].input_bits & needed == needed:
            text = input_of(examples.tokens, examples.rows[example])
            depth = 0
            trial.cuts[1] = MISSING
            while depth >= 0:
                spans_left -= 1
                if spans_left < 0:
                    return GAVE_UP
                if depth < len(rule.pattern):
                    if next_span(rule, depth, text, trial.cuts):
                        depth += 1
                        trial.cuts[depth + 1] = MISSING
                        continue
                elif trial.cuts[depth] == len(text):
                    outcome = _count_instance(examples, task, example, rule, trial)
                    length = examples.rows[example].end - examples.rows[example].middle
                    spans_left -= length // 64 * length // 4  # what a long edit distance costs
                    verdict = verdict or outcome
                    is_confirmed |= outcome == RIGHT
                depth -= 1
        trial.verdicts[example - task.first] = verdict
        confirmed += is_confirmed
    return confirmed


@jitable
def has_unknown_call(nodes: Array, root: int, output: Array) -> bool:
    """Whether the tokens of some call show that no assignment can make it a known input."""
    node, is_constant = root, False
    for code in output:
        if code == OPEN:
            node, is_constant = root, True
        elif is_constant:
            if code >= 0:
                node = child(nodes, node, code)
            if node == MISSING or (code == CLOSE and example_at(nodes, node) == MISSING):
                return True
            is_constant = code >= 0
    return False


@jitable
def next_span(rule: RuleCode, depth: int, text: Array, cuts: Array) -> bool:
    """Move symbol `depth` of the pattern to its next shorter span, if it has one."""
    code, start, previous = rule.pattern[depth], cuts[depth], cuts[depth + 1]
    if code >= 0:
        cuts[depth + 1] = start + 1
        return bool(previous == MISSING and start < len(text) and text[start] == code)
    variable = rule.variables[flip(code)]
    if variable[POSITION] < depth:
        value, length = cuts[variable[POSITION]], _span_length(cuts, variable[POSITION])
        cuts[depth + 1] = start + length
        fits = previous == MISSING and start + length <= len(text)
        return bool(fits and same(text, start, text, value, length))
    end = previous - 1
    if previous == MISSING:
        end, limit = start, min(len(text), start + variable[LONGEST])
        while end < limit and rule.members[variable[CLASS], text[end]]:
            end += 1
    least = start + variable[SHORTEST]
    if depth + 1 == len(rule.pattern):
        least = max(least, len(text))
    elif rule.pattern[depth + 1] >= 0:
        while end >= least and (end == len(text) or text[end] != rule.pattern[depth + 1]):
            end -= 1
    cuts[depth + 1] = end
    return bool(end >= least)


@jitable
def _count_instance(
    examples: Examples, task: Record, example: int, rule: RuleCode, trial: Trial
) -> int:
    """Add the assignment in `trial.cuts` to the tally, and return its verdict."""
    tokens, row, cuts = examples.tokens, examples.rows[example], trial.cuts
    length = 0
    for number in range(len(rule.variables)):
        length += _span_length(cuts, rule.variables[number, POSITION])
    built, node, in_call, derivable = 0, task.root, False, True
    for code in rule.output:
        if code == OPEN:
            node, in_call = task.root, True
            continue
        if code >= 0:
            if in_call:
                node = child(examples.nodes, node, code)
            else:
                trial.built[built] = code
                built += 1
            continue
        if code == CLOSE:
            known, in_call = example_at(examples.nodes, node), False
            if known == MISSING:
                trial.tally[length, UNKNOWN] += 1
                return SILENT
            callee = examples.rows[known]
            derivable &= known != example and callee.middle - callee.start <= row.middle - row.start
            start, end = callee.middle, callee.end
        else:
            position = rule.variables[flip(code), POSITION]
            start, end = row.start + cuts[position], row.start + cuts[position + 1]
        if in_call:
            node = walk(examples.nodes, node, tokens, start, end)
        else:
            for offset in range(end - start):
                trial.built[built + offset] = tokens[start + offset]
            built += end - start
    target = output_of(tokens, row)
    distance = levenshtein(trial.built[:built], target, trial.positions, trial.carries)
    trial.tally[length, INSTANCES] += 1
    trial.tally[length, DISTANCE] += distance
    trial.tally[length, TARGET_LENGTH] += len(target)
    if not derivable:
        return SILENT
    return WRONG if distance else RIGHT


@jitable
def _span_length(cuts: Array, position: int) -> int:
    return int(cuts[position + 1] - cuts[position])

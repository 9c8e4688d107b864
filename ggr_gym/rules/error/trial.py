"""Trying a rule on every example of a table, in compiled code."""

from typing import NamedTuple

import numpy as np

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.compilation.records import Records, records
from ggr_gym.errors import WorkLimitError
from ggr_gym.rules.engine.encoding import CLOSE, OPEN, POSITION, RuleCode, encode
from ggr_gym.rules.engine.evaluation import DONE, OVERFLOW, Writer, answer, begin, write_to_call
from ggr_gym.rules.engine.levenshtein import levenshtein
from ggr_gym.rules.engine.matching import next_match, span_length
from ggr_gym.rules.engine.table import (
    MISSING,
    Examples,
    Table,
    TaskRange,
    TrieNode,
    child,
    example_at,
    input_of,
    output_of,
    walk,
)
from ggr_gym.rules.error.tally import DISTANCE, INSTANCES, TARGET_LENGTH, UNKNOWN, new_tally
from ggr_gym.rules.rule import Rule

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
    cuts: Array
    writer: Records[Writer]
    built: Array
    positions: Array
    carries: Array


def new_trial(table: Table, pattern_length: int, output_length: int) -> Trial:
    """Space for rules of up to these many codes."""
    return Trial(
        new_tally(table.longest),
        np.zeros(table.most_examples, dtype=np.int8),
        np.zeros(pattern_length + 2, dtype=np.int32),
        records(Writer, 1),
        np.zeros(output_length * max(1, table.longest), dtype=np.int32),
        np.zeros(len(table.vocabulary) + 1, dtype=np.uint64),
        np.zeros(table.longest, dtype=np.int8),
    )


def try_rule(table: Table, rule: Rule) -> tuple[Trial, int]:
    """Try a rule that calls only T on a table's first task. Also returns the inputs confirmed."""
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
def run_trial(examples: Examples, task: TaskRange, rule: RuleCode, trial: Trial) -> int:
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
        verdict = SILENT
        is_confirmed = False
        if examples.rows[example].input_bits & needed == needed:
            text = input_of(examples.tokens, examples.rows[example])
            found, spans_left = next_match(rule, text, trial.cuts, True, spans_left)
            while found:
                outcome = _count_instance(examples, task, example, rule, trial)
                length = examples.rows[example].end - examples.rows[example].middle
                spans_left -= length // 64 * length // 4  # what a long edit distance costs
                verdict = verdict or outcome
                is_confirmed |= outcome == RIGHT
                found, spans_left = next_match(rule, text, trial.cuts, False, spans_left)
            if spans_left < 0:
                return GAVE_UP
        trial.verdicts[example - task.first] = verdict
        if is_confirmed:
            confirmed += 1
    return confirmed


@jitable
def has_unknown_call(nodes: Records[TrieNode], root: int, output: Array) -> bool:
    """Whether the tokens of some call show that no assignment can make it a known input."""
    node = root
    is_constant = False
    for code in output:
        if code == OPEN:
            node = root
            is_constant = True
        elif is_constant:
            if code >= 0:
                node = child(nodes, node, code)
            if node == MISSING or (code == CLOSE and example_at(nodes, node) == MISSING):
                return True
            is_constant = code >= 0
    return False


@jitable
def _count_instance(
    examples: Examples, task: TaskRange, example: int, rule: RuleCode, trial: Trial
) -> int:
    """Add the assignment in `trial.cuts` to the tally, and return its verdict.

    Each call on the right side is looked up in the data, and not derived. The verdict is SILENT if
    the data lacks a call, or if a call is this very example or a longer one.
    """
    tokens = examples.tokens
    row = examples.rows[example]
    writer = trial.writer[0]
    text = input_of(tokens, row)
    length = 0
    derivable = True
    for number in range(len(rule.variables)):
        length += span_length(trial.cuts, rule.variables[number, POSITION])
    begin(writer, 0, len(rule.output))
    while True:
        asked = write_to_call(writer, trial.built, rule, text, trial.cuts)
        known = MISSING
        if asked == DONE:
            break
        if asked != OVERFLOW:
            node = walk(examples.nodes, task.root, trial.built, writer.argument, writer.size)
            known = example_at(examples.nodes, node)
        if known == MISSING:
            trial.tally[length, UNKNOWN] += 1
            return SILENT
        callee = examples.rows[known]
        derivable &= known != example and callee.middle - callee.start <= len(text)
        answer(writer, trial.built, tokens, callee.middle, callee.end)
    target = output_of(tokens, row)
    distance = levenshtein(trial.built[: writer.size], target, trial.positions, trial.carries)
    trial.tally[length, INSTANCES] += 1
    trial.tally[length, DISTANCE] += distance
    trial.tally[length, TARGET_LENGTH] += len(target)
    if not derivable:
        return SILENT
    return WRONG if distance else RIGHT

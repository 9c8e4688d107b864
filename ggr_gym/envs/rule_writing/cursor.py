"""Writing a rule with a cursor, which crosses the target's input and then its output.

The rule always reproduces the target as far as the cursor has come, and is finished when that
reaches the output's end. An item that does not continue the output fails the rule.
"""

from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.compilation.kernels import Array, Record, fill, jitable, kernel
from ggr_gym.envs.core.rng import digest
from ggr_gym.envs.rule_writing import items
from ggr_gym.envs.rule_writing.evidence import study_spans
from ggr_gym.envs.rule_writing.items import CALL, CALL_PAIR, COPY, GROW, KEEP, START, WORD, WRITE
from ggr_gym.envs.rule_writing.partial_rules import add_variable, append, copy_names, load_target
from ggr_gym.envs.rule_writing.shown_pairs import choose_pairs
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.rules.engine.encoding import CLASS, LONGEST
from ggr_gym.rules.engine.table import Examples
from ggr_gym.rules.symbols import UNBOUNDED

# What `roles` says of an input token, and `sources` of an output token. Variable k is VARIABLE + k.
AHEAD, LITERAL, FROM_PAIR, VARIABLE = range(4)
# The columns of `cursor`, and those of `hints`.
READ, WRITTEN, VARIABLES, CURSOR = range(4)
IS_LEGAL, FITS, SHARE, HINTS = range(4)
UNEXPLAINED_WEIGHT = 2
"""Without it, a rule of literals would be charged least, since no hint is about its output."""


class Board(NamedTuple):
    """The arrays that the cursor reads and writes, with a row for each episode where that fits."""

    episodes: Array
    actions: Array
    members: Array
    may_copy: Array  # for each task, whether some token stands in both inputs and outputs
    withheld: float
    hint_reward: float
    progress_reward: float
    names: Array  # scratch space
    mask: Array
    reward: Array
    done: Array
    inputs: Array
    outputs: Array
    roles: Array
    sources: Array
    spans: Array
    classes: Array
    cursor: Array
    hints: Array  # with no rows if there are no hints


def action_table(sizes: Sizes, classes: int) -> Array:
    """A row (verb, index) for each action. The index is a variable, a shown pair or a class."""
    variables = sizes.max_variables
    counts = {CALL: variables, COPY: variables, CALL_PAIR: sizes.pairs, WORD: classes}
    return np.array([(verb, i) for verb in items.VERBS for i in range(counts.get(verb, 1))])


def boxes(sizes: Sizes, classes: int, hints: bool) -> dict[str, Box]:
    lines = 1 + sizes.pairs
    marks = VARIABLE + sizes.max_variables - 1
    names = lines * (sizes.max_input + sizes.max_output)
    result: dict[str, Box] = {
        "inputs": Box(0, names, (lines, sizes.max_input), np.int16),
        "outputs": Box(0, names, (lines, sizes.max_output), np.int16),
        "roles": Box(0, marks, (sizes.max_input,), np.int16),
        "sources": Box(0, marks, (sizes.max_output,), np.int16),
        "spans": Box(0, sizes.max_input, (sizes.max_variables, 2), np.int16),
        "classes": Box(0, 1, (classes,), np.int16),
        "cursor": Box(0, max(sizes.max_input, sizes.max_output), (CURSOR,), np.int16),
    }
    if hints:
        result["hints"] = Box(0, 1, (len(action_table(sizes, classes)), HINTS), np.float32)
    return result


@kernel
def begin(examples: Examples, tasks: Array, board: Board, row: int, task: int, target: int) -> int:
    """Start a rule about a target. Returns a digest of the pairs as they are shown."""
    episode, inputs, outputs = board.episodes[row], board.inputs[row], board.outputs[row]
    load_target(examples, episode, task, target)
    episode.may_copy = board.may_copy[task]
    board.done[row] = False
    choose_pairs(examples, tasks[task], episode, len(inputs) - 1, board.withheld, 0)
    board.names.fill(0)
    board.roles[row].fill(AHEAD)
    board.sources[row].fill(AHEAD)
    fill(inputs, 0)
    fill(outputs, 0)
    content = 0
    for line in range(1 + episode.shown_count):
        pair = examples.rows[episode.shown[line - 1] if line else target]
        copy_names(examples.tokens, pair.start, pair.middle, board.names, inputs[line])
        copy_names(examples.tokens, pair.middle, pair.end, board.names, outputs[line])
        summary = 0
        for position in range(pair.middle - pair.start):
            summary = summary * 67 + inputs[line, position]
        for position in range(pair.end - pair.middle):
            summary = summary * 71 + outputs[line, position]
        content = digest(content, summary)
    if board.hints.shape[1]:
        study_spans(examples, episode)
    _show_choices(examples, board, row)
    return content


@kernel
def begin_all(
    examples: Examples, tasks: Array, board: Board, rows: Array, task_of: Array, targets: Array
) -> None:
    for index, row in enumerate(rows):
        begin(examples, tasks, board, row, task_of[index], targets[index])


@kernel
def step(examples: Examples, board: Board, chosen: Array) -> bool:
    """Returns whether any rule ended."""
    any_ended = False
    for row in range(len(chosen)):
        episode, action = board.episodes[row], chosen[row]
        board.reward[row] = 0
        if board.done[row]:
            continue
        episode.forfeited = not (0 <= action < len(board.actions) and board.mask[row, action])
        if not episode.forfeited:
            if board.hints.shape[1]:
                charge = board.hint_reward * _passed_up(board, row, action)
                episode.charged += charge
                board.reward[row] -= charge
            verb, index = board.actions[action, 0], board.actions[action, 1]
            if episode.read < episode.length:
                read(examples, episode, verb, index)
                mark = LITERAL if verb == KEEP else VARIABLE + episode.variable_count - 1
                board.roles[row, episode.read - 1] = mark
            else:
                before = episode.written
                items.write(examples, episode, verb, index)
                mark = VARIABLE + index
                if verb == WRITE:
                    mark = LITERAL
                elif verb == CALL_PAIR:
                    mark = FROM_PAIR
                board.sources[row, before : episode.written].fill(mark)
                if verb != WRITE:
                    explained = (episode.written - before) / episode.wanted_length
                    episode.advanced += board.progress_reward * explained
                    board.reward[row] += board.progress_reward * explained
        is_whole = episode.read == episode.length and episode.written == episode.wanted_length
        if episode.forfeited or episode.failed or is_whole:
            board.done[row] = episode.unscored = any_ended = True
        _show_choices(examples, board, row)
    return any_ended


@jitable
def _passed_up(board: Board, row: int, action: int) -> float:
    """How far an action's share is below the best, and the output that it leaves unexplained."""
    episode, shares = board.episodes[row], board.hints[row, :, SHARE]
    best = 0.0
    for share in shares:
        best = max(best, share)
    unexplained = 0
    if board.actions[action, 0] == WRITE:
        unexplained = 1
    elif episode.read == episode.length and not shares[action]:  # it fails the rule
        unexplained = episode.wanted_length - episode.written
    return float(
        best - shares[action] + UNEXPLAINED_WEIGHT * unexplained / max(1, episode.wanted_length)
    )


@jitable
def read(examples: Examples, episode: Record, verb: int, index: int) -> None:
    """Move the cursor over one token of the input."""
    if verb == KEEP:
        append(episode, episode.text[episode.read])
        episode.read, episode.pattern_end = episode.read + 1, episode.pattern_end + 1
    elif verb == GROW:
        episode.value_length[episode.variable_count - 1] += 1
        episode.variables[episode.variable_count - 1, LONGEST] = UNBOUNDED
        episode.read += 1
    elif verb == START:
        add_variable(episode, 1, UNBOUNDED, 0)
    else:
        add_variable(episode, 1, 1, index)
    episode.may_grow = verb != KEEP
    if episode.read == episode.length:
        items.resolve(examples, episode)


@jitable
def _show_choices(examples: Examples, board: Board, row: int) -> None:
    episode, cursor = board.episodes[row], board.cursor[row]
    cursor[READ], cursor[WRITTEN] = episode.read, episode.written
    cursor[VARIABLES] = episode.variable_count
    for variable in range(episode.max_variables):
        span = board.spans[row, variable]
        span[0] = span[1] = 0
        if variable < episode.variable_count:
            span[0], span[1] = episode.value_start[variable], episode.value_length[variable]
    for index in range(len(board.members)):
        is_reading = episode.read < episode.length
        board.classes[row, index] = is_reading and board.members[index, episode.text[episode.read]]
    has_room = episode.variable_count < episode.max_variables
    for action in range(len(board.actions)):
        verb, index = board.actions[action, 0], board.actions[action, 1]
        if board.done[row]:
            legal = verb == KEEP
        elif episode.read == episode.length:
            legal = items.is_well_formed(episode, verb, index)
        elif verb == WORD:
            legal = has_room and board.classes[row, index] > 0
        elif verb == GROW:
            last = episode.variable_count - 1
            legal = episode.may_grow and board.classes[row, episode.variables[last, CLASS]] > 0
        else:
            legal = verb == KEEP or (verb == START and has_room)
        board.mask[row, action] = legal
        if board.hints.shape[1]:
            share = _share(examples, episode, verb, index) if legal and not board.done[row] else 0.0
            hint = board.hints[row, action]
            hint[IS_LEGAL] = legal
            hint[FITS] = share > 0
            hint[SHARE] = share


@jitable
def _share(examples: Examples, episode: Record, verb: int, index: int) -> float:
    """The most of the output that an action's variable could explain, or that its item does."""
    if verb == KEEP or verb == WRITE:  # noqa: SIM109
        return 0.0
    if episode.read == episode.length:
        covered = items.covers(examples, episode, verb, index, episode.written)
        return float(covered / (episode.wanted_length - episode.written))
    start = episode.value_start[episode.variable_count - 1] if verb == GROW else episode.read
    share = 0.0
    for end in range(episode.read + 1, (episode.read + 1 if verb == WORD else episode.length) + 1):
        share = max(share, episode.shares[start, end])
    return share

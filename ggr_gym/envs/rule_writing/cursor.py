"""Writing a rule with a cursor, which crosses the target's input and then its output.

The rule always reproduces the target as far as the cursor has come, and is finished when that
reaches the output's end. An item that does not continue the output fails the rule.
"""

from typing import NamedTuple

import numpy as np
from gymnasium.spaces import Box

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.core.rng import mix_hash
from ggr_gym.envs.rule_writing import items
from ggr_gym.envs.rule_writing.evidence import study_spans
from ggr_gym.envs.rule_writing.items import CALL, CALL_PAIR, COPY, GROW, KEEP, START, WORD, WRITE
from ggr_gym.envs.rule_writing.partial_rules import add_variable, append, copy_names, load_target
from ggr_gym.envs.rule_writing.shown_pairs import choose_pairs
from ggr_gym.envs.rule_writing.sizes import Sizes
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.rules.engine.encoding import CLASS, LONGEST
from ggr_gym.rules.engine.table import Examples, TaskRange
from ggr_gym.rules.symbols import UNBOUNDED

# What `roles` says of an input token, and `sources` of an output token. Variable k is VARIABLE + k.
AHEAD, LITERAL, FROM_PAIR, VARIABLE = range(4)
# The columns of `cursor`, and those of `hints`.
READ, WRITTEN, VARIABLES, CURSOR = range(4)
IS_LEGAL, FITS, SHARE, HINTS = range(4)


class CursorBatch(NamedTuple):
    """The arrays that the cursor reads and writes, with a row for each episode where that fits."""

    episodes: Records[Episode]
    actions: Array
    members: Array
    may_copy: Array  # for each task, whether some token stands in both inputs and outputs
    withheld: float
    hint_reward: float
    progress_reward: float
    deposit: float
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
def begin(
    examples: Examples,
    tasks: Records[TaskRange],
    batch: CursorBatch,
    row: int,
    task: int,
    target: int,
) -> int:
    """Start a rule about a target. Returns a hash of the pairs as they are shown."""
    episode, inputs, outputs = batch.episodes[row], batch.inputs[row], batch.outputs[row]
    load_target(examples, episode, task, target)
    episode.may_copy = batch.may_copy[task]
    batch.done[row] = False
    choose_pairs(examples, tasks[task], episode, len(inputs) - 1, batch.withheld, 0)
    batch.names.fill(0)
    batch.roles[row].fill(AHEAD)
    batch.sources[row].fill(AHEAD)
    fill(inputs, 0)
    fill(outputs, 0)
    content = 0
    for line in range(1 + episode.shown_count):
        pair = examples.rows[episode.shown[line - 1] if line else target]
        copy_names(examples.tokens, pair.start, pair.middle, batch.names, inputs[line])
        copy_names(examples.tokens, pair.middle, pair.end, batch.names, outputs[line])
        summary = 0
        for position in range(pair.middle - pair.start):
            summary = summary * 67 + inputs[line, position]
        for position in range(pair.end - pair.middle):
            summary = summary * 71 + outputs[line, position]
        content = mix_hash(content, summary)
    if batch.hints.shape[1]:
        study_spans(examples, episode)
    _show_choices(examples, batch, row)
    return content


@kernel
def begin_all(
    examples: Examples,
    tasks: Records[TaskRange],
    batch: CursorBatch,
    rows: Array,
    task_of: Array,
    targets: Array,
) -> None:
    for index, row in enumerate(rows):
        begin(examples, tasks, batch, row, task_of[index], targets[index])


@kernel
def step(examples: Examples, batch: CursorBatch, chosen: Array) -> bool:
    """Returns whether any rule ended."""
    any_ended = False
    for row in range(len(chosen)):
        episode, action = batch.episodes[row], chosen[row]
        batch.reward[row] = 0
        if batch.done[row]:
            continue
        episode.forfeited = not (0 <= action < len(batch.actions) and batch.mask[row, action])
        if not episode.forfeited:
            if batch.hints.shape[1]:
                bonus = batch.hint_reward * batch.hints[row, action, SHARE]
                if episode.read == 0:  # the rule's first action
                    bonus -= batch.deposit
                episode.hint_balance += bonus
                batch.reward[row] = bonus
            verb, index = batch.actions[action, 0], batch.actions[action, 1]
            if episode.read < episode.length:
                read(examples, episode, verb, index)
                mark = LITERAL if verb == KEEP else VARIABLE + episode.variable_count - 1
                batch.roles[row, episode.read - 1] = mark
            else:
                before = episode.written
                items.write(examples, episode, verb, index)
                mark = VARIABLE + index
                if verb == WRITE:
                    mark = LITERAL
                elif verb == CALL_PAIR:
                    mark = FROM_PAIR
                batch.sources[row, before : episode.written].fill(mark)
                if verb != WRITE:
                    explained = (episode.written - before) / episode.wanted_length
                    episode.advanced += batch.progress_reward * explained
                    batch.reward[row] += batch.progress_reward * explained
        is_whole = episode.read == episode.length and episode.written == episode.wanted_length
        if episode.forfeited or episode.failed or is_whole:
            batch.done[row] = episode.awaits_reward = any_ended = True
        _show_choices(examples, batch, row)
    return any_ended


@jitable
def read(examples: Examples, episode: Episode, verb: int, index: int) -> None:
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
def _show_choices(examples: Examples, batch: CursorBatch, row: int) -> None:
    episode, cursor = batch.episodes[row], batch.cursor[row]
    cursor[READ], cursor[WRITTEN] = episode.read, episode.written
    cursor[VARIABLES] = episode.variable_count
    for variable in range(episode.max_variables):
        span = batch.spans[row, variable]
        span[0] = span[1] = 0
        if variable < episode.variable_count:
            span[0], span[1] = episode.value_start[variable], episode.value_length[variable]
    for index in range(len(batch.members)):
        is_reading = episode.read < episode.length
        batch.classes[row, index] = is_reading and batch.members[index, episode.text[episode.read]]
    has_room = episode.variable_count < episode.max_variables
    for action in range(len(batch.actions)):
        verb, index = batch.actions[action, 0], batch.actions[action, 1]
        if batch.done[row]:
            legal = verb == KEEP
        elif episode.read == episode.length:
            legal = items.is_well_formed(episode, verb, index)
        elif verb == WORD:
            legal = has_room and batch.classes[row, index] > 0
        elif verb == GROW:
            last = episode.variable_count - 1
            legal = episode.may_grow and batch.classes[row, episode.variables[last, CLASS]] > 0
        else:
            legal = verb == KEEP or (verb == START and has_room)
        batch.mask[row, action] = legal
        if batch.hints.shape[1]:
            share = _share(examples, episode, verb, index) if legal and not batch.done[row] else 0.0
            hint = batch.hints[row, action]
            hint[IS_LEGAL] = legal
            hint[FITS] = share > 0
            hint[SHARE] = share


@jitable
def _share(examples: Examples, episode: Episode, verb: int, index: int) -> float:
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

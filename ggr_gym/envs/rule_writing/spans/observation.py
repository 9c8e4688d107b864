"""What an agent sees of the raw problem, and which of its actions are well-formed."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_writing.partial_rules import copy_names, name_of
from ggr_gym.envs.rule_writing.spans.actions import (
    CALL,
    END,
    EXTEND,
    KEEP,
    NARROW,
    PHRASE,
    SHUT,
    WORD,
    WRITE,
)
from ggr_gym.envs.rule_writing.state import EMPTY, Episode, call_limit
from ggr_gym.rules.engine.encoding import CLASS, LONGEST, flip, is_variable
from ggr_gym.rules.engine.table import Examples, TaskRange

# The columns of `status`.
UNREAD, VARIABLES, SYMBOLS, CALL_SYMBOLS, ENDS_IN_VARIABLE, STATUS = range(6)
STRIDE = 1_000_003  # a prime, which scatters the sampled pairs over the task


@kernel
def show_problem(
    examples: Examples,
    tasks: Records[TaskRange],
    actions: Array,
    episodes: Records[Episode],
    rows: Array,
    names: Array,
    shown: tuple[Array, Array, Array],
) -> None:
    """Tokens are numbered from 1 as they first appear, so no space depends on a vocabulary.

    `names` is scratch space: each token's number, and last the count of numbers given.
    """
    inputs, outputs, operands = shown
    for row in rows:
        episode = episodes[row]
        task = tasks[episode.task]
        for token in range(len(names)):
            names[token] = 0
        for line in range(inputs.shape[1]):
            offset = (episode.target - task.first + line * STRIDE) % (task.last - task.first)
            pair = examples.rows[task.first + offset]
            start, middle, end = pair.start, pair.middle, pair.end
            if middle - start > inputs.shape[2] or end - middle > outputs.shape[2]:
                start = middle = end
            copy_names(examples.tokens, start, middle, names, inputs[row, line])
            copy_names(examples.tokens, middle, end, names, outputs[row, line])
        for action in range(len(actions)):
            verb, operand = actions[action, 0], actions[action, 1]
            if CALL <= verb <= WRITE:
                slot = operand
                code = episode.slots[operand]
                operand = flip(slot) if slot < episode.max_variables else 0
                if code >= 0:
                    operand = name_of(names, code)
            operands[row, action, 0], operands[row, action, 1] = verb, operand


@kernel
def show_choices(
    actions: Array,
    members: Array,
    episodes: Records[Episode],
    done: Array,
    masks: Array,
    statuses: Array,
) -> None:
    for row in range(len(episodes)):
        episode, status = episodes[row], statuses[row]
        if not episode.changed:
            continue
        unread = episode.length - episode.read
        status[UNREAD] = unread
        status[VARIABLES] = episode.variable_count
        status[SYMBOLS], status[CALL_SYMBOLS] = episode.symbols, episode.call_symbols
        status[ENDS_IN_VARIABLE] = episode.rule_end > 0 and is_variable(
            episode.codes[episode.rule_end - 1]
        )
        for action in range(len(actions)):
            verb, index = actions[action, 0], actions[action, 1]
            if done[row]:
                legal = verb == END
            elif verb == NARROW:
                legal = _may_narrow(episode, members[index])
            elif not unread:
                legal = verb > PHRASE and _may_write(episode, verb, index)
            elif verb == KEEP or episode.variable_count == episode.max_variables:
                legal = verb == KEEP
            elif verb == WORD:
                legal = members[index, episode.text[episode.read]]
            else:
                legal = verb == PHRASE and index <= unread
            masks[row, action] = legal


@jitable
def _may_narrow(episode: Episode, members: Array) -> bool:
    """Whether the last symbol is a new variable of any length, whose tokens are of the class."""
    last = episode.variable_count - 1
    if last < 0 or episode.rule_end > episode.pattern_end:
        return False
    is_new = episode.codes[episode.rule_end - 1] == flip(last)
    fits = is_new and episode.variables[last, LONGEST] > 1 and not episode.variables[last, CLASS]
    for position in range(episode.value_start[last], episode.read):
        fits = fits and members[episode.text[position]]
    return bool(fits)


@jitable
def _may_write(episode: Episode, verb: int, slot: int) -> bool:
    if verb == END:
        return bool(episode.call_symbols == 0)
    if verb == SHUT:
        return bool(episode.call_nests)
    code = episode.slots[slot]
    if code == EMPTY:
        return False
    if verb == WRITE:
        return bool(episode.call_symbols == 0 and episode.symbols < episode.max_symbols)
    length = episode.call_symbols + 1
    least = length + 1 if verb == EXTEND else length  # a call that goes on needs one more
    if least > call_limit(episode):
        return False
    if verb > END:  # an inner call counts as two symbols
        return bool(episode.symbols + 2 <= episode.max_symbols)
    if episode.call_nests or length < episode.pattern_end or code != episode.codes[length - 1]:
        return True
    for symbol in range(length - 1):  # a call as long as the pattern must differ from it
        if episode.slots[episode.call_slots[symbol]] != episode.codes[symbol]:
            return True
    return False

"""Starting a rule, and what each action does to it."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_writing.evidence import continues
from ggr_gym.envs.rule_writing.partial_rules import add_variable, append, load_target
from ggr_gym.envs.rule_writing.problems import Pool
from ggr_gym.envs.rule_writing.spans.actions import END, EXTEND, KEEP, NARROW, NEST, PHRASE, WRITE
from ggr_gym.envs.rule_writing.state import EMPTY, Episode
from ggr_gym.rules.engine.encoding import CLASS, CLOSE, OPEN, flip
from ggr_gym.rules.engine.table import MISSING, Examples, example_at, walk
from ggr_gym.rules.symbols import UNBOUNDED


@kernel
def start(
    examples: Examples, pool: Pool, episodes: Records[Episode], rows: Array, problems: Array
) -> None:
    for index in range(len(rows)):
        episode = episodes[rows[index]]
        problem = problems[index]
        load_target(examples, episode, pool.task_of[problem], pool.targets[problem])
        for slot in range(episode.slot_count):
            episode.slots[slot] = EMPTY
            episode.in_pattern[slot] = episode.in_output[slot] = False

        # The words are the target's input tokens, then the task's others.
        words = episode.max_variables
        literals = words + pool.words.shape[1]
        for position in range(episode.length):
            _offer(episode, words, literals, episode.text[position])
        for word in range(pool.words.shape[1]):
            _offer(episode, words, literals, pool.words[episode.task, word])
        for position in range(episode.wanted_length):
            _offer(episode, literals, episode.slot_count, episode.wanted[position])


@jitable
def _offer(episode: Episode, first: int, last: int, token: int) -> None:
    """Put a token in the first free slot of a range, unless the range has it or is full."""
    for slot in range(first, last):
        if episode.slots[slot] == token or episode.slots[slot] == EMPTY:
            episode.slots[slot] = episode.text[episode.length + slot] = token
            episode.value_start[slot] = episode.length + slot
            episode.value_length[slot] = 1
            return


@kernel
def step(
    examples: Examples,
    actions: Array,
    episodes: Records[Episode],
    chosen: Array,
    masks: Array,
    done: Array,
    shown: tuple[Array, Array, Array],
) -> bool:
    """Returns whether any episode ended. One that took a masked action has no rule to score."""
    inputs, operands, rules = shown
    any_ended = False
    for row in range(len(episodes)):
        episode, action = episodes[row], chosen[row]
        if done[row]:
            continue
        episode.changed = True
        episode.forfeited = not (0 <= action < len(actions) and masks[row, action])
        if episode.forfeited or actions[action, 0] == END:
            done[row] = episode.awaits_reward = any_ended = True
            continue
        verb = actions[action, 0]
        index = actions[action, 1]
        before = episode.rule_end
        if verb <= PHRASE:
            name = inputs[row, 0, episode.read]
            _read(episode, verb, index)
        elif verb >= NARROW:
            name = 0
            _nest(episode, verb, index)
        else:
            name = operands[row, action, 1]
            _write(examples, episode, verb, index)
        for position in range(before, episode.rule_end):
            code = episode.codes[position]
            rules[row, position] = name if code >= 0 else code
    return any_ended


@jitable
def _read(episode: Episode, verb: int, index: int) -> None:
    if verb == KEEP:
        slot = episode.max_variables
        while episode.slots[slot] != episode.text[episode.read]:
            slot += 1
        append(episode, episode.slots[slot])
        episode.read, episode.pattern_end = episode.read + 1, episode.pattern_end + 1
    else:
        slot = episode.variable_count
        episode.slots[slot] = flip(slot)
        if verb == PHRASE:
            add_variable(episode, index, UNBOUNDED, 0)
        else:
            add_variable(episode, 1, 1, index)
    episode.in_pattern[slot] = True


@jitable
def _nest(episode: Episode, verb: int, index: int) -> None:
    if verb == NARROW:
        episode.variables[episode.variable_count - 1, CLASS] = index
    elif verb == NEST:
        if not episode.call_symbols:
            append(episode, OPEN)
        for code in (OPEN, flip(index), CLOSE):
            append(episode, code)
        episode.call_slots[episode.call_symbols] = index
        episode.in_output[index] = True
        episode.call_symbols, episode.symbols = episode.call_symbols + 1, episode.symbols + 2
        episode.call_nests = True
        episode.call_node = MISSING
        episode.written = MISSING
    else:
        _close_call(episode)


@jitable
def _close_call(episode: Episode) -> None:
    append(episode, CLOSE)
    episode.call_symbols = 0
    episode.call_tokens = 0
    episode.call_node = episode.task
    episode.call_nests = False


@jitable
def _write(examples: Examples, episode: Episode, verb: int, slot: int) -> None:
    start, length = episode.value_start[slot], episode.value_length[slot]
    if verb != WRITE and not episode.call_symbols:
        append(episode, OPEN)
    append(episode, episode.slots[slot])
    episode.in_output[slot] = True
    episode.symbols += 1
    if verb == WRITE:
        fits = continues(episode, episode.text, start, length)
    else:
        node = walk(examples.nodes, episode.call_node, episode.text, start, start + length)
        if verb == EXTEND:
            episode.call_slots[episode.call_symbols] = slot
            episode.call_node = node
            episode.call_symbols += 1
            episode.call_tokens += length
            return
        _close_call(episode)
        known = example_at(examples.nodes, node)
        fits = known != MISSING and known != episode.target
        if fits:
            callee = examples.rows[known]
            length = callee.end - callee.middle
            fits = continues(episode, examples.tokens, callee.middle, length)
    episode.written = episode.written + length if fits else MISSING

"""What any way of writing a rule does to an episode."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.rules.engine.encoding import CLASS, LONGEST, POSITION, SHORTEST, flip
from ggr_gym.rules.engine.table import Examples


@jitable
def load_target(examples: Examples, episode: Episode, task: int, target: int) -> None:
    """Begin an empty rule about an example."""
    episode.task = task
    episode.call_node = task
    episode.target = target
    episode.read = episode.pattern_end = episode.rule_end = episode.variable_count = 0
    episode.symbols = episode.call_symbols = episode.call_tokens = 0
    episode.written = episode.piece_count = 0
    episode.failed = episode.may_grow = episode.has_best = episode.calls_pairs = False
    episode.call_nests = False
    episode.advanced = episode.hint_balance = 0
    episode.changed = True
    pair = examples.rows[target]
    episode.length, episode.wanted_length = pair.middle - pair.start, pair.end - pair.middle
    for position in range(episode.length):
        episode.text[position] = examples.tokens[pair.start + position]
    for position in range(episode.wanted_length):
        episode.wanted[position] = examples.tokens[pair.middle + position]


@jitable
def append(episode: Episode, code: int) -> None:
    episode.codes[episode.rule_end] = code
    episode.rule_end += 1


@jitable
def add_variable(episode: Episode, length: int, longest: int, token_class: int) -> None:
    """Make a variable of the target's next `length` tokens. It may match up to `longest`."""
    slot = episode.variable_count
    episode.value_start[slot] = episode.read
    episode.value_length[slot] = length
    episode.variables[slot, SHORTEST] = 1
    episode.variables[slot, LONGEST] = longest
    episode.variables[slot, CLASS] = token_class
    episode.variables[slot, POSITION] = episode.pattern_end
    append(episode, flip(slot))
    episode.variable_count += 1
    episode.read += length
    episode.pattern_end += 1


@jitable
def copy_names(tokens: Array, start: int, end: int, names: Array, line: Array) -> None:
    for position in range(len(line)):
        line[position] = name_of(names, tokens[start + position]) if start + position < end else 0


@jitable
def name_of(names: Array, token: int) -> int:
    """Tokens are numbered from 1 as they first appear. `names[-1]` counts those so far."""
    if not names[token]:
        names[-1] += 1
        names[token] = names[-1]
    return int(names[token])

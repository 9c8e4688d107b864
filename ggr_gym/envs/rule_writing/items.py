"""The items of a right side under the cursor: what each stands for, and writing one.

An item is a verb and an index: the next output token, a call or a copy of variable k, or a call
that spells the input of shown pair j. That last is how a call gets several symbols. A
pair that is a span of the target is called by making it a variable.
"""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.envs.rule_writing.evidence import spells
from ggr_gym.envs.rule_writing.partial_rules import append
from ggr_gym.envs.rule_writing.shown_pairs import SPAN
from ggr_gym.envs.rule_writing.state import Episode, call_limit
from ggr_gym.rules.engine.encoding import CLOSE, OPEN, flip
from ggr_gym.rules.engine.table import MISSING, Example, Examples, example_at, same, walk

KEEP, START, GROW, WRITE, CALL, COPY, CALL_PAIR, WORD = VERBS = range(8)


@jitable
def next_symbol(tokens: Array, pair: Example, episode: Episode, offset: int) -> tuple[int, int]:
    """The code that spells a pair's input from an offset on, and the tokens that it covers.

    That is the longest variable whose value stands there, or else the token itself.
    """
    code = int(tokens[pair.start + offset])
    length = 0
    for variable in range(episode.variable_count):
        if episode.value_length[variable] > length and spells(
            episode, variable, tokens, pair, offset
        ):
            code = flip(variable)
            length = episode.value_length[variable]
    return code, max(1, length)


@jitable
def resolve(examples: Examples, episode: Episode) -> None:
    """Once the pattern is whole: find the example behind each variable, and spell each pair."""
    for variable in range(episode.variable_count):
        start = episode.value_start[variable]
        end = start + episode.value_length[variable]
        known = example_at(
            examples.nodes, walk(examples.nodes, episode.task, episode.text, start, end)
        )
        episode.callees[variable] = MISSING if known == episode.target else known
    for index in range(episode.shown_count):
        pair = examples.rows[episode.shown[index]]
        offset = 0
        symbols = 0
        has_variable = False
        while pair.start + offset < pair.middle:
            code, length = next_symbol(examples.tokens, pair, episode, offset)
            offset += length
            symbols += 1
            has_variable = has_variable or code < 0
        is_call = has_variable and symbols > 1 and episode.ranks[index] < SPAN
        episode.spelled[index] = symbols if is_call else 0


@jitable
def is_well_formed(episode: Episode, verb: int, index: int) -> bool:
    if verb == CALL_PAIR:
        return bool(
            index < episode.shown_count and 0 < episode.spelled[index] <= call_limit(episode)
        )
    if verb == CALL:
        return bool(index < episode.variable_count and call_limit(episode) > 0)
    return bool(
        verb == WRITE or (verb == COPY and episode.may_copy and index < episode.variable_count)
    )


@jitable
def covers(examples: Examples, episode: Episode, verb: int, index: int, position: int) -> int:
    """The output tokens that an item gives from a position on. 0 if it gives others, or none."""
    if verb == WRITE:
        return 1
    if verb == COPY:
        start, length = episode.value_start[index], episode.value_length[index]
        return _if_next(episode, position, episode.text, start, length)
    known = episode.callees[index] if verb == CALL else episode.shown[index]
    if known == MISSING:
        return 0
    pair = examples.rows[known]
    return _if_next(episode, position, examples.tokens, pair.middle, pair.end - pair.middle)


@jitable
def _if_next(episode: Episode, position: int, string: Array, start: int, length: int) -> int:
    """The length of a span, if the target's output has it at this position, or else 0."""
    fits = position + length <= episode.wanted_length
    return length if fits and same(episode.wanted, position, string, start, length) else 0


@jitable
def write(examples: Examples, episode: Episode, verb: int, index: int) -> None:
    """Add an item. The rule has failed if that is not what comes next, or no room is left."""
    length = covers(examples, episode, verb, index, episode.written)
    if verb == WRITE:
        append(episode, episode.wanted[episode.written])
    elif verb == COPY:
        append(episode, flip(index))
    else:
        append(episode, OPEN)
        if verb == CALL:
            append(episode, flip(index))
        else:
            pair = examples.rows[episode.shown[index]]
            offset = 0
            while pair.start + offset < pair.middle:
                code, step = next_symbol(examples.tokens, pair, episode, offset)
                append(episode, code)
                offset += step
        append(episode, CLOSE)
    episode.symbols += episode.spelled[index] if verb == CALL_PAIR else 1
    episode.written += length
    is_full = episode.symbols == episode.max_symbols and episode.written < episode.wanted_length
    episode.failed = is_full or not length

"""Evidence about each legal action, from the training data. No hint names a token."""

import math

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import fill, jitable, kernel
from ggr_gym.compilation.records import Records
from ggr_gym.envs.rule_writing.evidence import (
    continues,
    output_share,
    spells,
    study_spans,
    target_share,
)
from ggr_gym.envs.rule_writing.spans.actions import CALL, END, EXTEND, KEEP, PHRASE
from ggr_gym.envs.rule_writing.state import MAX_PIECES, Episode, call_limit
from ggr_gym.rules.engine.table import (
    MISSING,
    Examples,
    TaskRange,
    TrieNode,
    example_at,
    same,
    walk,
)

# Columns for every action.
KNOWN, FITS, SHARE, SIZE = range(4)
# The others mean one thing while the pattern is made, and another on the right side.
MAXIMAL, IN_PIECE, COPIED, SWAPS, NEXT_FITS = range(4, 9)
GENERAL, UNUSED, IN_PATTERN, BRIEF = range(4, 8)
HINTS = 9


@kernel
def study(
    examples: Examples, tasks: Records[TaskRange], episodes: Records[Episode], rows: Array
) -> None:
    """Find each target's pieces: short examples whose output occurs in the target's output."""
    for row in rows:
        episode = episodes[row]
        study_spans(examples, episode)
        absent = ~examples.rows[episode.target].output_bits
        for example in range(tasks[episode.task].first, episode.target):
            piece = examples.rows[example]
            length = piece.middle - piece.start
            if length >= episode.length + episode.equal_length or episode.piece_count == MAX_PIECES:
                break
            plausible = length > 1 and not piece.output_bits & absent
            if plausible and output_share(episode, examples.tokens, piece):
                episode.pieces[episode.piece_count] = example
                episode.piece_count += 1


@kernel
def show_hints(
    examples: Examples, actions: Array, episodes: Records[Episode], masks: Array, hints: Array
) -> None:
    for row in range(len(episodes)):
        episode = episodes[row]
        if not episode.changed:
            continue
        episode.changed = False
        if episode.read == episode.length:
            _find_candidates(examples.tokens, examples.rows, episode)
        fill(hints[row], 0)
        for action in range(len(actions)):
            if not masks[row, action]:
                continue
            verb = actions[action, 0]
            index = actions[action, 1]
            hint = hints[row, action]
            if verb <= PHRASE:
                end = episode.read + (index if verb == PHRASE else 1)
                _hint_span(examples.tokens, examples.rows, episode, end, hint)
                if verb == KEEP:
                    hint[SWAPS] = 1 - 1 / _swaps(examples.nodes, episode)
            elif verb == END:
                hint[KNOWN] = episode.written != MISSING
                hint[FITS] = episode.written == episode.wanted_length
            elif verb < END:
                _hint_symbol(examples, episode, verb, index, hint)


@jitable
def _hint_span(tokens: Array, rows: Array, episode: Episode, end: int, hint: Array) -> None:
    start, shares = episode.read, episode.shares
    length = end - start
    share = shares[start, end]
    hint[KNOWN] = share >= 0
    hint[FITS] = share > 0
    hint[SHARE] = share if share >= 0 else -0.0  # as released, for those who hash observations
    hint[SIZE] = length / episode.length
    hint[COPIED] = target_share(episode, episode.text, start, length)
    hint[MAXIMAL] = 1
    for right in range(end, episode.length + 1):
        if right > end and shares[end, right] > 0:
            hint[NEXT_FITS] = 1
        for left in range(start + 1):
            if shares[left, right] > 0 and right - left > length:
                hint[MAXIMAL] = 0
    for index in range(episode.piece_count):
        piece = rows[episode.pieces[index]]
        if piece.middle - piece.start > length:
            for position in range(piece.start, piece.middle - length + 1):
                if same(tokens, position, episode.text, start, length):
                    hint[IN_PIECE] = max(hint[IN_PIECE], output_share(episode, tokens, piece))
                    break


@jitable
def _swaps(nodes: Records[TrieNode], episode: Episode) -> int:
    """How many known inputs are the target with any token in place of the next one."""
    before = nodes[walk(nodes, episode.task, episode.text, 0, episode.read)]
    count = 0
    for node in range(before.children, before.children_end):
        after = walk(nodes, node, episode.text, episode.read + 1, episode.length)
        if example_at(nodes, after) != MISSING:
            count += 1
    return count


@jitable
def _find_candidates(tokens: Array, rows: Array, episode: Episode) -> None:
    """The pieces that begin as the open call does, and whose output comes next."""
    episode.candidate_count = 0
    for index in range(episode.piece_count):
        piece = rows[episode.pieces[index]]
        fits = continues(episode, tokens, piece.middle, piece.end - piece.middle)
        offset = 0
        for symbol in range(episode.call_symbols):
            slot = episode.call_slots[symbol]
            fits = fits and spells(episode, slot, tokens, piece, offset)
            offset += episode.value_length[slot]
        if fits:
            episode.candidates[episode.candidate_count] = episode.pieces[index]
            episode.candidate_count += 1


@jitable
def _hint_symbol(examples: Examples, episode: Episode, verb: int, slot: int, hint: Array) -> None:
    hint[GENERAL] = slot < episode.max_variables
    hint[UNUSED] = slot < episode.max_variables and not episode.in_output[slot]
    hint[IN_PATTERN] = episode.in_pattern[slot]
    start, length = episode.value_start[slot], episode.value_length[slot]
    if verb == EXTEND:
        length = _hint_piece(examples.tokens, examples.rows, episode, slot, hint)
        fits = length > 0
    elif verb == CALL:
        node = walk(examples.nodes, episode.call_node, episode.text, start, start + length)
        known = example_at(examples.nodes, node)
        if known == MISSING or known == episode.target:
            return
        callee = examples.rows[known]
        length = callee.end - callee.middle
        fits = continues(episode, examples.tokens, callee.middle, length)
        hint[KNOWN] = 1
        hint[BRIEF] = 1 / (1 + episode.call_symbols)
    else:
        fits = continues(episode, episode.text, start, length)
    if fits and length:
        hint[FITS] = 1
        hint[SHARE] = length / (episode.wanted_length - episode.written)
        hint[SIZE] = 1 - 1 / math.sqrt(length)


@jitable
def _hint_piece(tokens: Array, rows: Array, episode: Episode, slot: int, hint: Array) -> int:
    """Describe the best piece that a call extended by this slot could become.

    Returns the length of its output, or 0 if there is none.
    """
    longest, best = 0, 0.0
    for index in range(episode.candidate_count):
        piece = rows[episode.candidates[index]]
        if not spells(episode, slot, tokens, piece, episode.call_tokens):
            continue
        offset = episode.call_tokens + episode.value_length[slot]
        symbols = 1
        variables = int(slot < episode.max_variables)
        while piece.start + offset < piece.middle:  # spell the rest, with variables where they fit
            step = 0
            for variable in range(episode.variable_count):
                if spells(episode, variable, tokens, piece, offset):
                    step = max(step, episode.value_length[variable])
            offset += max(1, step)
            symbols += 1
            if step:
                variables += 1
        length = piece.end - piece.middle
        merit = length * (0.1 + variables / symbols)
        if merit > best and 1 < symbols <= call_limit(episode) - episode.call_symbols:
            longest, best = length, merit
            hint[KNOWN] = 1
            hint[GENERAL] = variables / symbols
            hint[BRIEF] = 1 / (episode.call_symbols + symbols)
    return longest

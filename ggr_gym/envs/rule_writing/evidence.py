"""What the training data says about a target: which of its spans are known, and what they give."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.rules.engine.table import MISSING, Example, Examples, child, example_at, same


@jitable
def study_spans(examples: Examples, episode: Episode) -> None:
    for start in range(episode.length):
        node = episode.task
        for end in range(start + 1, episode.length + 1):
            node = child(examples.nodes, node, episode.text[end - 1])
            known = example_at(examples.nodes, node)
            share = -1.0
            if known != MISSING and known != episode.target:
                share = output_share(episode, examples.tokens, examples.rows[known])
            episode.shares[start, end] = share


@jitable
def output_share(episode: Episode, tokens: Array, example: Example) -> float:
    return target_share(episode, tokens, example.middle, example.end - example.middle)


@jitable
def target_share(episode: Episode, string: Array, start: int, length: int) -> float:
    """The share of the target's output that non-overlapping copies of a span cover."""
    position = covered = 0
    while length and position + length <= episode.wanted_length:
        if same(episode.wanted, position, string, start, length):
            position += length
            covered += length
        else:
            position += 1
    return covered / episode.wanted_length if covered else 0.0


@jitable
def continues(episode: Episode, string: Array, start: int, length: int) -> bool:
    """Whether a span is what comes next in the target's output."""
    fits = episode.written != MISSING and episode.written + length <= episode.wanted_length
    return bool(fits and same(episode.wanted, episode.written, string, start, length))


@jitable
def spells(episode: Episode, slot: int, tokens: Array, piece: Example, offset: int) -> bool:
    """Whether a slot's tokens stand at this offset in a piece's input."""
    start = piece.start + offset
    length = episode.value_length[slot]
    fits = start + length <= piece.middle
    return bool(fits and same(tokens, start, episode.text, episode.value_start[slot], length))

"""The accuracy of a finished cascade on new words."""

from ggr_gym.arrays import Array
from ggr_gym.cascades import words
from ggr_gym.compilation.kernels import copy, jitable
from ggr_gym.envs.open_cascades import generator
from ggr_gym.envs.open_cascades.generator import Problems
from ggr_gym.envs.open_cascades.state import Episode, Scratch

HELD_OUT = 100


@jitable
def score_on_new_words(
    generated: Problems, slot: int, rules: Array, episode: Episode, scratch: Scratch
) -> None:
    """Compare the rules with the hidden ones, on new words."""
    stream = scratch.stream
    stream[0] = generated.streams[slot, 0]
    ours, theirs = scratch.words[1:2], scratch.words[2:3]
    right = 0
    for _ in range(HELD_OUT):
        generator.draw_word(stream, generated.letters, ours[0])
        copy(ours, theirs)
        _run(rules, ours, scratch.words[0])
        _run(generated.rules[slot, : generated.counts[slot]], theirs, scratch.words[0])
        if generator.are_equal(ours[0], theirs[0]):
            right += 1
    episode.accuracy = right / HELD_OUT


@jitable
def _run(rules: Array, word: Array, scratch: Array) -> None:
    for number in range(len(rules)):
        words.rewrite(word, rules[number, 0], rules[number, 1], scratch)

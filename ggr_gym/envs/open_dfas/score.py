"""The accuracy of a finished DFA on new strings."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable
from ggr_gym.envs.open_dfas import generator
from ggr_gym.envs.open_dfas.generator import HELD_OUT, Problems
from ggr_gym.envs.open_dfas.state import Episode, Scratch
from ggr_gym.transducers.learning.hypotheses import ACCEPTED, ARCS, LABEL, NONE, REJECTED

SUCCESS = 0.99


@jitable
def score_episode(
    generated: Problems, slot: int, table: Array, episode: Episode, scratch: Scratch
) -> None:
    """A string that ends in no labelled state gets the label that is commoner in training."""
    usual = ACCEPTED if 2 * generated.labels[slot].sum() > generated.labels.shape[1] else REJECTED
    string, stream = scratch.string, scratch.stream
    stream[0] = generated.streams[slot, 0]
    right = accepted = 0
    for _ in range(HELD_OUT):
        generator.spell(generator.new_code(stream, generated.is_shown[slot]), string)
        node = 0
        for letter in string:
            if letter and node != NONE:
                node = table[node, ARCS + letter - 1]
        is_known = node != NONE and table[node, LABEL] != NONE
        label = generator.label_of(generated.targets[slot], string)
        accepted += label
        if label == (table[node, LABEL] if is_known else usual):
            right += 1
    commoner = min(max(accepted, HELD_OUT - accepted), HELD_OUT - 1)
    episode.accuracy = right / HELD_OUT
    episode.score = max(0, right - commoner) / (HELD_OUT - commoner)
    episode.is_success = right >= SUCCESS * HELD_OUT

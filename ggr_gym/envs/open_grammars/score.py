"""The accuracy of a finished grammar on longer inputs."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import are_equal, copy, jitable
from ggr_gym.envs.open_grammars import generator
from ggr_gym.envs.open_grammars.generator import HELD_OUT, LONGEST_HELD_OUT
from ggr_gym.envs.open_grammars.state import Work
from ggr_gym.rules.grammar_tables import fit


@jitable
def held_out_accuracy(truth: Array, grammar_table: Array, work: Work) -> float:
    """On inputs with two operators more than those in view."""
    deriver = work.held_out.deriver
    drawn = right = 0
    for _ in range(HELD_OUT):
        length = generator.draw_input(
            work.stream, truth, work.depth + 2, LONGEST_HELD_OUT, work.held_out
        )
        if length:
            drawn += 1
            size = deriver.phrases[0].size
            copy(deriver.written[0, :size], work.wanted)
            fit.derive(grammar_table, work.held_out.text[:length], deriver)
            if deriver.phrases[0].size == size and are_equal(
                deriver.written[0, :size], work.wanted
            ):
                right += 1
    return right / max(drawn, 1)

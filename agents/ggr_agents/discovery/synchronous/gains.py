"""How much shorter the grammar gets if a piece is cut out of all the pieces that hold it."""

from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import jitable, kernel
from ggr_gym.compilation.records import Int32, Record, Records
from ggr_gym.rules.engine.table import MISSING

EPSILON = 1e-6


class Option(Record):
    """One half of a cut. If that half is in the grammar, the other can replace the whole."""

    whole: Int32  # each of the three is the number of a candidate
    half: Int32
    other: Int32
    cut: Int32  # its place among the whole's cuts
    strain: float


class Candidate(Record):
    """What is known of a piece, whether or not it has been written out."""

    length: float
    is_in_grammar: bool
    gain: float  # of cutting it out wherever that pays
    completes: bool  # whether cutting it out of some piece leaves one that is in the grammar
    whole: Int32  # the last piece in which it was found, while gains are added up
    saving: float  # its best saving there


@jitable
def _saving(option: Option, candidates: Records[Candidate], price: float) -> float:
    """Of replacing the whole, once the half is paid for. `price` is that of a nat of strain."""
    saving = candidates[option.whole].length - price * option.strain
    if not candidates[option.other].is_in_grammar and option.other != option.half:
        saving -= candidates[option.other].length
    return saving


@kernel
def add_up_gains(options: Records[Option], candidates: Records[Candidate], price: float) -> None:
    """The options of each whole stand together, and only the best for each half counts."""
    for number in range(len(candidates)):
        candidate = candidates[number]
        candidate.gain = 0.0 if candidate.is_in_grammar else -candidate.length
        candidate.completes = False
        candidate.whole = MISSING
    for index in range(len(options)):
        option = options[index]
        half = candidates[option.half]
        half.completes |= candidates[option.other].is_in_grammar
        if half.whole != option.whole:
            half.whole = option.whole
            half.saving = 0
        saving = _saving(option, candidates, price)
        if saving > half.saving + EPSILON:
            half.gain += saving - half.saving
            half.saving = saving


@kernel
def best_savings(
    options: Records[Option], candidates: Records[Candidate], price: float, savings: Array
) -> float:
    """The gain of the options' one half as things stand. Only each whole's best gets a saving."""
    half = candidates[options[0].half]
    best = 0
    for index in range(len(options)):
        option = options[index]
        if option.whole != options[best].whole:
            best = index
        saving = _saving(option, candidates, price)
        if candidates[option.whole].is_in_grammar and saving > savings[best] + EPSILON:
            savings[best] = 0
            savings[index] = saving
            best = index
    gain = 0.0 if half.is_in_grammar else -half.length
    for saving in savings:
        gain += saving
    return gain

"""The sizes of the spaces of the rule environments."""

from typing import NamedTuple

from ggr_gym.errors import require_count


class Sizes(NamedTuple):
    """The arguments that fix the spaces."""

    max_input: int
    max_output: int
    max_variables: int
    max_symbols: int
    max_words: int
    max_literals: int
    pairs: int

    def checked(self) -> "Sizes":
        for name, value, most in zip(self._fields, self, LARGEST, strict=True):
            require_count(name, value, 0 if name == "pairs" else 1, most)
        return self


LARGEST = Sizes(
    max_input=64,
    max_output=512,
    max_variables=8,
    max_symbols=256,
    max_words=128,
    max_literals=128,
    pairs=16,
)


def longest_target(task: object, max_input: int | None, max_output: int | None) -> tuple[int, int]:
    """The two sizes, with defaults. An endless grammar's phrases are drawn to fit them, whereas
    the pairs of any other task are given, and need more room."""
    usual_input, usual_output = (10, 20) if task == "endless" else (12, 48)
    return (
        usual_input if max_input is None else max_input,
        usual_output if max_output is None else max_output,
    )

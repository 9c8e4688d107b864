"""The user's own problems, each a list of pairs of strings."""

from collections.abc import Iterable, Sequence

import numpy as np

from ggr_gym.envs.core.sources import Pooled
from ggr_gym.envs.open_cascades.generator import Problems
from ggr_gym.errors import InputError

Problem = Sequence[tuple[str, str]]


class OwnCascades(Pooled):
    """Every split has them all. Their characters are numbered in the order of their code points."""

    def __init__(self, size: int, given: Sequence[Problem], problems: Problems) -> None:
        super().__init__(size, len(given))
        self.problems = problems
        for number, problem in enumerate(given):
            _check(number, problem, *problems.inputs.shape[1:])
        self.alphabet = "".join(
            sorted({c for each in given for pair in each for c in "".join(pair)})
        )
        if len(self.alphabet) > problems.letters:
            raise InputError(f"the task has {len(self.alphabet)} characters; raise letters")
        for number, problem in enumerate(given):
            for index, pair in enumerate(problem):
                for rows, side in zip((problems.inputs, problems.outputs), pair, strict=True):
                    rows[number, index, : len(side)] = [self.alphabet.index(c) + 1 for c in side]
        self.alphabet = self.alphabet.ljust(problems.letters, "·")

    def content(self) -> Iterable[object]:
        return np.stack([self.problems.inputs, self.problems.outputs]), self.alphabet


def _check(number: int, problem: Problem, pairs: int, width: int) -> None:
    def is_pair(pair: object) -> bool:
        return isinstance(pair, tuple | list) and [*map(type, pair)] == [str, str]

    if not (isinstance(problem, tuple | list) and all(map(is_pair, problem))):
        raise InputError(f"problem {number} of the task must be a list of (input, output) strings")
    if all(text == output for text, output in problem):
        raise InputError(f"problem {number} of the task needs no rule; leave it out")
    if len(problem) > pairs:
        raise InputError(f"problem {number} of the task has {len(problem)} pairs; raise pairs")
    if (longest := max(len(side) for pair in problem for side in pair)) > width:
        raise InputError(
            f"problem {number} of the task has a word of {longest} letters; raise width"
        )

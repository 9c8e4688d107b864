"""All assignments to a rule's variables over an alphabet: counted, listed or sampled by length."""

import random
from collections.abc import Iterator, Sequence
from itertools import product

from ggr_gym.rules.symbols import Assignment, Variable
from ggr_gym.text import Tokens


class Assignments:
    def __init__(self, variables: Sequence[Variable], alphabet: Tokens, max_length: int) -> None:
        self._variables = variables
        self._tokens = [[t for t in alphabet if t in v.token_class] for v in variables]
        # _ways[i][n]: the assignments of total length n to the variables from i on.
        self._ways = [[0] * (max_length + 1) for _ in range(len(variables) + 1)]
        self._ways[-1][0] = 1
        for index in reversed(range(len(variables))):
            for length in range(max_length + 1):
                self._ways[index][length] = sum(self._choices(index, length).values())

    def count(self, length: int) -> int:
        return self._ways[0][length]

    def every(self, length: int, index: int = 0) -> Iterator[Assignment]:
        if index == len(self._variables):
            if length == 0:
                yield {}
            return
        for size in self._choices(index, length):
            for rest in self.every(length - size, index + 1):
                for value in product(self._tokens[index], repeat=size):
                    yield {self._variables[index].name: value, **rest}

    def sample(self, length: int, count: int, rng: random.Random) -> Iterator[Assignment]:
        """Uniform, independent draws among the assignments of this length."""
        choices: dict[tuple[int, int], tuple[list[int], list[float]]] = {}
        for _ in range(count):
            assignment = {}
            left = length
            for index, variable in enumerate(self._variables):
                if (index, left) not in choices:
                    ways = self._choices(index, left)
                    total = self._ways[index][left]
                    choices[index, left] = list(ways), [n / total for n in ways.values()]
                (size,) = rng.choices(*choices[index, left])
                assignment[variable.name] = tuple(rng.choices(self._tokens[index], k=size))
                left -= size
            yield assignment

    def _choices(self, index: int, length: int) -> dict[int, int]:
        """For each size that variable `index` can take, the ways to fill `length` from it on."""
        variable = self._variables[index]
        tokens = len(self._tokens[index])
        sizes = range(variable.shortest, min(variable.longest, length) + 1)
        ways = {size: tokens**size * self._ways[index + 1][length - size] for size in sizes}
        return {size: count for size, count in ways.items() if count}

"""Generalized transduction rules, equation (3.3): equations between two strings of calls."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import cast

from rapidfuzz.distance import Levenshtein

from ggr_gym.errors import InputError, WorkLimitError, require_count, require_positive
from ggr_gym.rules import syntax
from ggr_gym.rules.error import Oracle
from ggr_gym.rules.error.assignments import Assignments
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Call, Item, Symbol, Variable, evaluate, variables_in
from ggr_gym.text import as_tokens

MAX_ASSIGNMENTS = 2_000_000


@dataclass(frozen=True)
class TransductionRule:
    """A variable that stands in no call ranges over the output alphabet.

    >>> TransductionRule.parse("T($x) T($y) = T($x and $y)").is_ggr
    False
    """

    left: tuple[Item, ...]
    right: tuple[Item, ...]

    @classmethod
    def parse(
        cls, text: str, classes: Mapping[str, Iterable[str]] | None = None
    ) -> TransductionRule:
        known = syntax.declare_classes(classes)
        return cls(*syntax.read_equation(syntax.LineReader(text, "rule"), known))

    def __str__(self) -> str:
        return syntax.write_equation(self.left, self.right)

    @cached_property
    def input_variables(self) -> tuple[Variable, ...]:
        return variables_in(item for item in self.left + self.right if isinstance(item, Call))

    @cached_property
    def output_variables(self) -> tuple[Variable, ...]:
        return tuple(
            v for v in variables_in(self.left + self.right) if v not in self.input_variables
        )

    @property
    def is_ggr(self) -> bool:
        """The paper's test: no output variable, one call alone on the left, and no longer call."""
        first = self.left[0]
        if self.output_variables or len(self.left) > 1 or not isinstance(first, Call):
            return False
        calls = (item for item in self.right if isinstance(item, Call))
        return all(len(call.argument) <= len(first.argument) for call in calls)

    def as_rule(self) -> Rule:
        if not (self.is_ggr and isinstance(self.left[0], Call)):
            raise InputError(f"{self} is no grammar rule; see TransductionRule.is_ggr")
        return Rule(cast(tuple[Symbol, ...], self.left[0].argument), self.right)

    def err(
        self,
        transduction: Oracle,
        beta: float = 1.0,
        max_length: int = 6,
        output_alphabet: str | Iterable[str] = (),
    ) -> float:
        """Err_β up to a total length. A token of an output variable weighs 1 / #Λ, not 1 / #Σ.

        An assignment is no instance where T has no value for one of the calls.
        """
        require_positive("beta", beta)
        require_count("max_length", max_length, 0, 100)
        letters = tuple(dict.fromkeys(as_tokens(output_alphabet)))
        if self.output_variables and not letters:
            raise InputError(f"${self.output_variables[0].name} needs an output_alphabet; give one")
        inputs = Assignments(self.input_variables, transduction.alphabet, max_length)
        outputs = Assignments(self.output_variables, letters, max_length)
        lengths = [(m, n) for m in range(max_length + 1) for n in range(max_length + 1 - m)]
        if sum(inputs.count(m) * outputs.count(n) for m, n in lengths) > MAX_ASSIGNMENTS:
            raise WorkLimitError(f"over {MAX_ASSIGNMENTS:,} assignments; lower max_length")
        total = 0.0
        for m, n in lengths:
            weight = (
                math.exp(-beta * (m + n))
                / len(transduction.alphabet) ** m
                / max(1, len(letters)) ** n
            )
            for values in ({**x, **y} for y in outputs.every(n) for x in inputs.every(m)):
                left, right = (
                    evaluate(side, values, transduction) for side in (self.left, self.right)
                )
                if left is not None and right is not None:
                    total += weight * Levenshtein.distance(left, right)
        return total

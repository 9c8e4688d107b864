"""A whole derivation, as a tree that a person can read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from ggr_gym.rules.derivation import Derivation, Deriver
from ggr_gym.rules.matching import Work
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import Assignment
from ggr_gym.text import Tokenization, Tokens, join

MAX_DEPTH = 100
"""Deeper steps are left out of a drawing and a record."""


@dataclass(frozen=True, eq=False, repr=False)
class Explanation:
    """A rule gave `output` for `input`. `parts` explains each of its distinct calls."""

    input: Tokens
    output: Tokens
    rule: Rule
    parts: tuple[Explanation, ...]
    tokens: Tokenization = field(default="words")

    def steps(self) -> Iterator[Explanation]:
        """Each distinct step, from the outermost in."""
        met, pending = {self}, [self]
        for step in pending:
            yield step
            pending += [part for part in step.parts if part not in met]
            met.update(step.parts)

    def as_record(self) -> dict[str, Any]:
        """For JSON. `parts` is None where they stand earlier in the record, or lie too deep."""
        met: set[Explanation] = set()

        def record(step: Explanation, depth: int) -> dict[str, Any]:
            is_left_out = step.parts and (step in met or depth == MAX_DEPTH)
            met.add(step)
            return {
                "input": join(step.input, self.tokens),
                "output": join(step.output, self.tokens),
                "rule": str(step.rule),
                "parts": None if is_left_out else [record(part, depth + 1) for part in step.parts],
            }

        return record(self, 0)

    def __repr__(self) -> str:
        return "\n".join(_lines(self.as_record(), "", ""))

    def _repr_html_(self) -> str:
        return f"<ul>{_list_item(self.as_record())}</ul>"


class Explainer(Deriver):
    """A deriver that also keeps every step."""

    def __init__(self, rules: Sequence[Rule], tokens: Tokenization = "words") -> None:
        super().__init__(rules)
        self._tokens = tokens
        self._steps: dict[tuple[Tokens, Tokens], Explanation] = {}

    def explain(self, text: Tokens) -> Explanation | None:
        output = self(text)
        return None if output is None else self._steps[text, output]

    def _fire(
        self,
        index: int,
        text: Tokens,
        assignment: Assignment,
        outputs: dict[Tokens, Tokens],
        work: Work,
    ) -> Derivation:
        fired = super()._fire(index, text, assignment, outputs, work)
        parts = tuple(self._steps[call, outputs[call]] for call in dict.fromkeys(fired.calls))
        step = Explanation(text, fired.output, self.rules[index], parts, self._tokens)
        self._steps[text, fired.output] = step
        return fired


def _lines(record: dict[str, Any], first: str, indent: str) -> Iterator[str]:
    parts = record["parts"]
    yield "{}{input} ↦ {output}    by {rule}".format(first, **record) + " …" * (parts is None)
    for number, part in enumerate(parts or (), 1):
        branch, stem = ("└─ ", "   ") if number == len(parts) else ("├─ ", "│  ")
        yield from _lines(part, indent + branch, indent + stem)


def _list_item(record: dict[str, Any]) -> str:
    text, output, rule = (escape(record[key]) for key in ("input", "output", "rule"))
    parts = "".join(map(_list_item, record["parts"] or ()))
    below = f"<ul>{parts}</ul>" if parts else " …" * (record["parts"] is None)
    return f"<li><code><b>{text}</b> ↦ {output}</code> by <code>{rule}</code>{below}</li>"

"""A whole derivation, as a tree that a person can read."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any

from ggr_gym.rules.engine.deriver import Step
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN
from ggr_gym.text import Tokenization, Tokens, join, of_outputs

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
        met = {self}
        pending = [self]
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
                "function": step.rule.function,
                "input": join(step.input, self.tokens),
                "output": join(step.output, of_outputs(self.tokens)),
                "rule": str(step.rule),
                "parts": None if is_left_out else [record(part, depth + 1) for part in step.parts],
            }

        return record(self, 0)

    def __repr__(self) -> str:
        return "\n".join(_lines(self.as_record(), "", ""))

    def _repr_html_(self) -> str:
        return f"<ul>{_list_item(self.as_record())}</ul>"


def explanation_of(
    steps: Sequence[Step], rules: Sequence[Rule], tokens: Tokenization
) -> Explanation | None:
    built: list[Explanation] = []
    for step in steps:
        parts = tuple(built[part] for part in dict.fromkeys(step.parts))
        built.append(Explanation(step.input, step.output, rules[step.rule], parts, tokens))
    return built[-1] if built else None


def _call(record: dict[str, Any]) -> str:
    return ("{input}" if record["function"] == MAIN else "{function}({input})").format(**record)


def _lines(record: dict[str, Any], first: str, indent: str) -> Iterator[str]:
    parts = record["parts"]
    line = "{}{} ↦ {output}    by {rule}".format(first, _call(record), **record)
    yield f"{line} …" if parts is None else line
    for number, part in enumerate(parts or (), 1):
        branch, stem = ("└─ ", "   ") if number == len(parts) else ("├─ ", "│  ")
        yield from _lines(part, indent + branch, indent + stem)


def _list_item(record: dict[str, Any]) -> str:
    text, output, rule = map(escape, (_call(record), record["output"], record["rule"]))
    parts = "".join(map(_list_item, record["parts"] or ()))
    below = f"<ul>{parts}</ul>" if parts else ""
    if record["parts"] is None:
        below = " …"
    return f"<li><code><b>{text}</b> ↦ {output}</code> by <code>{rule}</code>{below}</li>"

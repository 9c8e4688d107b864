"""The tables that make a grammar weighted, and their lines in a `.ggr` file."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from ggr_gym.errors import InputError, notify
from ggr_gym.rules import syntax
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN, Variable
from ggr_gym.text import Tokens

KEYWORDS = ("top", "slot", "marks", "first", "after")
MAX_CELLS = 25_000_000
"""Of each table once it is smoothed: slots times rules, and tokens times tokens."""


class Slot(NamedTuple):
    """A variable on which a rule calls T. Some other rule has to fill it."""

    rule: int
    """Its place in the grammar."""
    variable: str


@dataclass(frozen=True)
class Weights:
    """How often things were seen together. `engine.smoothing` turns these counts into scores."""

    fillers: Mapping[Slot | None, Mapping[int, float]] = field(default_factory=dict)
    """For each slot, the weight of each rule in it. None stands for the whole input."""
    marks: Tokens = ()
    """The output tokens that are punctuation, such as brackets."""
    followers: Mapping[str | None, Mapping[str, float]] = field(default_factory=dict)
    """For each output token, the weight of each mark right after it, and of each token as the next
    that is no mark. None stands for the start of an output."""

    @property
    def tokens(self) -> Tokens:
        """The output tokens that the tables name."""
        rows = [token for token in self.followers if token is not None]
        entries = [token for row in self.followers.values() for token in row]
        return tuple(dict.fromkeys([*self.marks, *rows, *entries]))

    def check(self, rules: Sequence[Rule]) -> None:
        """Raise InputError unless these rules can have these weights."""
        for rule in rules:
            if problem := _obstacle(rule):
                raise InputError(f"{rule.located()}: in a grammar with weights, {problem}")
        if max(len(slots_of(rules)) * len(rules), len(self.tokens) ** 2) > MAX_CELLS:
            raise InputError(
                f"the weights need a table of over {MAX_CELLS:,} cells, as slots times rules or as "
                "tokens times tokens; use fewer rules, or leave rare tokens out of the tables"
            )

    def lines(self) -> Iterator[str]:
        """Each rule's label is its place in the grammar, counted from 1."""
        yield "weights"
        for slot, row in self.fillers.items():
            name = "top" if slot is None else f"slot {slot.rule + 1} ${slot.variable}"
            yield _write_row(name, {str(rule + 1): weight for rule, weight in row.items()})
        if self.marks:
            yield " ".join(["marks", *map(syntax.write_token, self.marks)])
        for token, followers in self.followers.items():
            name = "first" if token is None else f"after {syntax.write_token(token)}"
            yield _write_row(name, followers)


def slots_of(rules: Sequence[Rule]) -> list[Slot]:
    return [
        Slot(number, variable.name)
        for number, rule in enumerate(rules)
        for variable in rule.variables
        if any(call.argument == (variable,) for call in rule.calls)
    ]


def read_weights(
    lines: Sequence[syntax.LineReader], rules: Sequence[Rule], labels: Mapping[str, int]
) -> Weights:
    """The weights of a label that no rule has are dropped, so a rule can be deleted by itself."""
    fillers: dict[Slot | None, dict[int, float]] = {}
    followers: dict[str | None, dict[str, float]] = {}
    marks: list[str] = []
    slots = set(slots_of(rules))
    missing: dict[str, None] = {}

    def read_fillers(reader: syntax.LineReader) -> dict[int, float]:
        row = _read_row(reader, lambda: reader.take("bare", "expected the label of a rule").text)
        missing.update(dict.fromkeys(label for label in row if label not in labels))
        return {labels[label]: weight for label, weight in row.items() if label in labels}

    for reader in lines:
        keyword = reader.take().text
        if keyword == "marks":
            marks += syntax.read_tokens(reader)
        elif keyword in ("first", "after"):
            token = reader.token() if keyword == "after" else None
            followers.setdefault(token, {}).update(_read_row(reader, reader.token))
        elif keyword == "top":
            fillers.setdefault(None, {}).update(read_fillers(reader))
        else:
            label = reader.take("bare", "expected the label of a rule, as in: slot 3 $x").text
            variable = reader.take("variable", "expected a variable, as in: slot 3 $x")
            if label not in labels:
                missing[label] = None
                continue
            slot = Slot(labels[label], variable.text[1:])
            if slot not in slots:
                fix = "name one that it has, or delete this line"
                reader.fail(f"rule {label} has no call T({variable.text}); {fix}", variable)
            fillers.setdefault(slot, {}).update(read_fillers(reader))
    if missing:
        notify(f"no rule has the label {', '.join(missing)}, so those weights are left out")
    return Weights(fillers, tuple(dict.fromkeys(marks)), followers)


def _read_row(reader: syntax.LineReader, read_name: Callable[[], str]) -> dict[str, float]:
    row = {}
    while reader.next.kind != "end":
        name = read_name()
        reader.take("equals", f"expected = and a weight, as in {name}=5")
        number = reader.take("bare", f"expected a weight, as in {name}=5")
        try:
            row[name] = float(number.text)
        except ValueError:
            row[name] = math.nan
        if not 1e-12 <= row[name] <= 1e12:
            reader.fail("a weight is a number above 0 and up to 1e12, such as 5 or 0.25", number)
    return row


def _write_row(name: str, row: Mapping[str, float]) -> str:
    entries = (f"{syntax.write_token(key)}={weight:.15g}" for key, weight in row.items())
    return f"{name}  {' '.join(entries)}"


def _obstacle(rule: Rule) -> str | None:
    """A chart can only derive a phrase from the outputs of phrases within it."""
    occurrences = [symbol for symbol in rule.pattern if isinstance(symbol, Variable)]
    if rule.function != MAIN or rule.guards or any(call.function != MAIN for call in rule.calls):
        return "T is the only function; write the rule without the others"
    if any(len(c.argument) != 1 or not isinstance(c.argument[0], Variable) for c in rule.calls):
        return "each call holds one variable and nothing else, as T($x) does"
    if len(occurrences) > len(rule.variables):
        return "a variable occurs only once in a pattern; rename the second"
    if not rule.pattern or any(not variable.shortest for variable in rule.variables):
        return "no pattern or variable may be empty; write a second rule for the empty case"
    return None

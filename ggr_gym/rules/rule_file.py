"""The lines of a `.ggr` file, sorted into its settings, classes, rules and weights."""

from collections.abc import Iterable
from typing import Any, get_args

from ggr_gym.errors import InputError
from ggr_gym.rules import syntax
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import MAIN, TokenClass
from ggr_gym.rules.weights import KEYWORDS, Weights, read_weights
from ggr_gym.text import Tokenization

FORMAT = 5
"""The latest."""


class RuleFile:
    """A mistake raises InputError, which names the `source`, the line and the column."""

    def __init__(self, text: str, source: str) -> None:
        self.format: int | None = None
        self.tokens: Tokenization = "words"
        self.segments: list[str] = []
        self.classes: dict[str, TokenClass] = {}
        self.rules: list[Rule] = []
        self.weights: Weights | None = None
        self._labels: dict[str, int] = {}
        self._tables: list[syntax.LineReader] | None = None  # a list, once 'weights' is read

        lines = {f"{source}, line {n}": line for n, line in enumerate(text.split("\n"), start=1)}
        starts = (syntax.LineReader(line, place).next for place, line in lines.items())
        self._functions = {MAIN, *(start.function for start in starts if start.kind == "open")}
        for place, line in lines.items():
            self._read_line(line, place)
        if self._tables is not None:
            self.weights = read_weights(self._tables, self.rules, self._labels)
        elif self._labels:
            # Read as an ordered grammar, a file that lost its tables would give wrong outputs.
            raise InputError(
                f"{source}: its rules have labels, but no line says 'weights'; restore the tables "
                "of weights, or remove the labels to have the rules tried in order"
            )

    def _read_line(self, line: str, place: str) -> None:
        reader = syntax.LineReader(line, place)
        keyword = reader.next
        if self._tables is not None and keyword.text in KEYWORDS:
            self._tables.append(reader)
        elif published := syntax.read_interpretation(line, place):
            self.rules.append(Rule(*published, place=place))
        elif keyword.text == "format":
            why = "a later format needs a later ggr-gym"
            self.format = int(_read_setting(reader, map(str, range(1, FORMAT + 1)), why))
        elif keyword.text == "tokens":
            self.tokens = _read_setting(reader, get_args(Tokenization), "it says how text is split")
        elif keyword.text == "segments":
            reader.take()
            self.segments += syntax.read_tokens(reader)
        elif keyword.text == "class":
            reader.take()
            listed = syntax.read_class(reader)
            if self.classes.setdefault(listed.name, listed) != listed:
                reader.fail(f"class {listed.name} is declared twice; keep one", keyword)
        elif keyword.text == "weights":
            self._begin_tables(reader)
        elif keyword.text in KEYWORDS:
            reader.fail("this is a line of weights; put a line that says 'weights' above it")
        elif keyword.kind != "end":
            self._read_rule(reader, place)

    def _begin_tables(self, reader: syntax.LineReader) -> None:
        if self.format not in (None, FORMAT):
            reader.fail(f"weights need format 5; change the line 'format {self.format}'")
        reader.take()
        reader.take("end", "nothing may follow 'weights' on its line")
        self._tables = self._tables or []

    def _read_rule(self, reader: syntax.LineReader, place: str) -> None:
        if reader.next.kind == "bare" and reader.next.text.endswith(":"):
            label = reader.take()
            if self._labels.setdefault(label.text[:-1], len(self.rules)) != len(self.rules):
                reader.fail("an earlier rule has this label too; change one", label)
        self.rules.append(Rule(*syntax.read_rule(reader, self.classes, self._functions), place))


def _read_setting(reader: syntax.LineReader, choices: Iterable[str], why: str) -> Any:
    keyword = reader.take()
    options = list(choices)
    if reader.next.text not in options:
        reader.fail(f"expected {keyword.text} {' or '.join(options)}; {why}")
    chosen = reader.take().text
    reader.take("end", f"nothing may follow the {keyword.text} setting on its line")
    return chosen

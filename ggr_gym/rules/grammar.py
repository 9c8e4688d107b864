"""A grammar: rules in order, and the `.ggr` file that holds them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from html import escape
from typing import Any

from ggr_gym.errors import InputError, WorkLimitError, require_count
from ggr_gym.files import PathLike, read_text, write_whole
from ggr_gym.rules import syntax
from ggr_gym.rules.engine.deriver import Deriver
from ggr_gym.rules.engine.weighted_deriver import WeightedDeriver
from ggr_gym.rules.explanation import Explanation, explanation_of
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.rule_file import FORMAT, RuleFile
from ggr_gym.rules.symbols import BUILT_IN, MAIN, WORD, Complement, TokenClass, declared
from ggr_gym.rules.weights import Weights
from ggr_gym.text import TOKENIZATIONS, Tokenization, Tokens, as_tokens, checked, divided
from ggr_gym.variants import is_right


@dataclass(frozen=True, init=False)
class Grammar:
    """A production system: the first rule that fits, and whose calls all succeed, gives the output.

    In a grammar with `weights`, the derivation with the best score gives it.

    >>> grammar = Grammar.parse('''
    ...     T($x twice) = T($x) T($x)
    ...     T(walk) = WALK
    ... ''')
    >>> grammar(("walk", "twice")), grammar(("run", "twice"))
    (('WALK', 'WALK'), None)
    """

    rules: tuple[Rule, ...]
    tokens: Tokenization
    classes: tuple[TokenClass, ...]
    format: int = 1
    """The earliest format that holds it. In format 1, a call longer than its caller fails."""
    seen: Tokens = field(default=(), compare=False, repr=False)
    """The input tokens of the pairs that it was learned from, if that is known."""
    segments: Tokens = ()
    """If there are any, an input of one other token is a word that is first divided into these."""
    weights: Weights | None = field(default=None, hash=False, repr=False)

    def __init__(
        self,
        rules: Iterable[Rule],
        tokens: Tokenization = "words",
        classes: Iterable[TokenClass] = (),
        format: int = 1,
        seen: Iterable[str] = (),
        segments: Iterable[str] = (),
        weights: Weights | None = None,
    ) -> None:
        """`tokens` says how text is split. `classes` adds to those that the rules use.

        `format=2` lets calls be longer than their caller, even if nothing else needs that format.
        """
        require_count("format", format, 1, FORMAT)
        rules = tuple(rules)
        tokens = checked(tokens)
        used = [*classes, *(variable.token_class for rule in rules for variable in rule.variables)]
        classes = tuple(filter(None, dict.fromkeys(map(declared, used))))
        named = {each.of if isinstance(each, Complement) else each for each in used} - {WORD}
        if len({each.name for each in named}) < len(named):
            raise InputError("two different classes share a name; rename one, or declare it first")
        _check_functions(rules, classes)
        needs_more = tokens not in TOKENIZATIONS or not all(rule.is_plain for rule in rules)
        needs_more = needs_more or (format > 1 and any(rule.may_grow for rule in rules))
        earliest = 3 if _first_of_format_3(rules) else 2 if needs_more else 1
        if tokens == "segments":
            earliest = 4
        segments = tuple(segments)
        if tokens == "sounds" or segments or "Unaccent" in _built_in_functions(rules):
            earliest = 5
        if weights:
            weights.check(rules)
            earliest = 5
        vars(self).update(
            rules=rules,
            tokens=tokens,
            classes=classes,
            format=earliest,
            seen=tuple(seen),
            segments=segments,
            weights=weights,
        )

    @classmethod
    def parse(cls, text: str, source: str = "grammar") -> Grammar:
        """Read the text of a `.ggr` file.

        Args:
            text: The rules and declarations.
            source: What error messages call the text.

        Returns:
            The grammar.

        Raises:
            InputError: For a mistake. The message names the line and the column.
        """
        file = RuleFile(text, source)
        declared_format = file.format
        grammar = cls(
            file.rules,
            file.tokens,
            file.classes.values(),
            declared_format or 1,
            syntax.read_seen(text),
            file.segments,
            file.weights,
        )
        if declared_format in (1, 2) and (rule := _first_of_format_3(grammar.rules)):
            raise InputError(
                f"{rule.place}: it has a count, a complement, or an unknown class or function that "
                f"format 3 has built in; declare it first, or "
                f"change the line 'format {declared_format}' to 'format 3'"
            )
        if declared_format == 1 and grammar.format > 1:
            place = next((rule.place for rule in grammar if not rule.is_plain), source)
            raise InputError(
                f"{place}: in format 1 calls do not nest, T is the only function, and both sides "
                "are split alike; change the line 'format 1' to 'format 2'"
            )
        return grammar

    @classmethod
    def load(cls, path: PathLike) -> Grammar:
        """Read a `.ggr` file. A mistake raises InputError, which names the line."""
        return cls.parse(read_text(path), str(path))

    def save(self, path: PathLike) -> None:
        """Write a `.ggr` file, whole or not at all, in the earliest format that holds the rules."""
        write_whole(path, f"{self}\n{syntax.write_seen(self.seen)}")

    def __str__(self) -> str:
        tables = ["", *self.weights.lines()] if self.weights else []
        return "\n".join([*self.header_lines(), *self.rule_lines(), *tables])

    def header_lines(self) -> list[str]:
        lines = [f"format {self.format}", f"tokens {self.tokens}"]
        if self.segments:
            lines.append(" ".join(["segments", *map(syntax.write_token, self.segments)]))
        return [*lines, *map(syntax.write_class, self.classes)]

    def rule_lines(self) -> list[str]:
        """With the labels by which the weights name the rules, if there are any."""
        if self.weights:
            return [f"{label}: {rule}" for label, rule in enumerate(self.rules, 1)]
        return list(map(str, self.rules))

    def _repr_html_(self) -> str:
        listed = "".join(f"<li><code>{escape(str(rule))}</code></li>" for rule in self.rules)
        return f"<pre>{escape(chr(10).join(self.header_lines()))}</pre><ol>{listed}</ol>"

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "deriver"}

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __call__(self, text: str | Iterable[str]) -> Tokens | None:
        """The output for one input, or None if it has no derivation."""
        return self.apply([text])[0]

    def apply(self, inputs: Iterable[str | Iterable[str]]) -> list[Tokens | None]:
        """The output for each input. Faster than one call each: shared phrases are derived once."""
        results = self.attempt(inputs)
        for result in results:
            if isinstance(result, WorkLimitError):
                raise result
        return results  # type: ignore[return-value]

    def attempt(
        self, inputs: Iterable[str | Iterable[str]]
    ) -> list[Tokens | WorkLimitError | None]:
        """As `apply`, but an input past the work limit has the error in place of its output."""
        texts = [text if type(text) is tuple else as_tokens(text, self.tokens) for text in inputs]
        if not self.segments:
            return self.deriver.outputs(texts)
        spaced = list(map(self.spaced, texts))
        results = self.deriver.outputs(spaced)
        for index, result in enumerate(results):
            if result and isinstance(result, tuple) and spaced[index] != texts[index]:
                results[index] = ("".join(result),)  # a word without spaces gets none back
        return results

    def spaced(self, text: Tokens) -> Tokens:
        """An input as the rules see it: a word without spaces is divided into `segments`."""
        return divided(text[0], self.segments) if self.segments and len(text) == 1 else text

    def call(self, function: str, text: str | Iterable[str]) -> Tokens | None:
        """The output of one of the grammar's functions, or None where it is undefined."""
        if isinstance(self.deriver, WeightedDeriver):
            return self(text) if function == MAIN else None
        return self.deriver(as_tokens(text, self.tokens), function)

    @cached_property
    def deriver(self) -> Deriver | WeightedDeriver:
        """The compiled rules."""
        if self.weights:
            return WeightedDeriver(self.rules, self.weights)
        return Deriver(self.rules, format=self.format)

    def explain(self, text: str | Iterable[str]) -> Explanation | None:
        """The derivation of one input as a tree, or None if it has none.

        >>> Grammar.parse("T($x twice) = T($x) T($x)\\nT(walk) = WALK").explain("walk twice")
        walk twice ↦ WALK WALK    by T($x twice) = T($x) T($x)
        └─ walk ↦ WALK    by T(walk) = WALK
        """
        steps = self.deriver.steps(self.spaced(as_tokens(text, self.tokens)))
        return explanation_of(steps, self.rules, self.tokens)

    def accuracy(self, pairs: Mapping[Tokens, Tokens]) -> float:
        """The fraction of the pairs whose output is derived exactly, within the work limit."""
        if not pairs:
            raise InputError("accuracy needs at least one pair")
        outputs = zip(pairs, self.attempt(pairs), strict=True)
        return sum(is_right(pairs, text, output) for text, output in outputs) / len(pairs)


def _built_in_functions(rules: tuple[Rule, ...]) -> set[str]:
    """Those that the rules call."""
    called = {call.function for rule in rules for call in rule.calls}
    return called & BUILT_IN.keys() - {rule.function for rule in rules}


def _first_of_format_3(rules: tuple[Rule, ...]) -> Rule | None:
    built_in = _built_in_functions(rules)
    for rule in rules:
        has_count = any(variable.count for variable in rule.variables)
        if has_count or rule.open_classes or any(call.function in built_in for call in rule.calls):
            return rule
    return None


def _check_functions(rules: tuple[Rule, ...], classes: tuple[TokenClass, ...]) -> None:
    defined = {MAIN, *(rule.function for rule in rules)}
    taken = {WORD.name, *(each.name for each in classes)}
    for rule in rules:
        for name in (call.function for call in rule.calls + rule.guards):
            if name not in defined and name not in BUILT_IN:
                raise InputError(f"{rule.located()}: the function {name} is undefined; add a rule")
        names = {rule.function} - {MAIN} | {guard.function for guard in rule.guards}
        if clashing := names & taken:
            raise InputError(f"{rule.located()}: {clashing.pop()} is a class too; rename one")

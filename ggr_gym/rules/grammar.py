"""A grammar: rules in order, and the `.ggr` file that holds them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from html import escape

from ggr_gym.errors import InputError, WorkLimitError, require_choice
from ggr_gym.files import PathLike, read_text, write_whole
from ggr_gym.rules import syntax
from ggr_gym.rules.derivation import Deriver
from ggr_gym.rules.explanation import Explainer, Explanation
from ggr_gym.rules.rule import Rule
from ggr_gym.rules.symbols import WORD, TokenClass
from ggr_gym.text import TOKENIZATIONS, Tokenization, Tokens, as_tokens

FORMAT = 1


@dataclass(frozen=True, init=False)
class Grammar:
    """A production system: the first rule that fits, and whose calls all succeed, gives the output.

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

    def __init__(
        self,
        rules: Iterable[Rule],
        tokens: Tokenization = "words",
        classes: Iterable[TokenClass] = (),
    ) -> None:
        """`tokens` says how text is split. `classes` adds to those that the rules use."""
        require_choice("tokens", tokens, TOKENIZATIONS)
        rules = tuple(rules)
        used = (variable.token_class for rule in rules for variable in rule.variables)
        classes = tuple(each for each in dict.fromkeys([*classes, *used]) if each != WORD)
        if len({each.name for each in classes}) < len(classes):
            raise InputError("two different classes share a name; rename one of them")
        vars(self).update(rules=rules, tokens=tokens, classes=classes)

    @classmethod
    def parse(cls, text: str, source: str = "grammar") -> Grammar:
        """Read `.ggr` text. `source` names it in error messages."""
        rules = []
        classes: dict[str, TokenClass] = {}
        tokens: Tokenization = "words"
        for number, line in enumerate(text.split("\n"), start=1):
            reader = syntax.LineReader(line, f"{source}, line {number}")
            keyword = reader.next
            if published := syntax.read_interpretation(line, f"{source}, line {number}"):
                rules.append(Rule(*published))
            elif keyword.text == "format":
                _read_setting(reader, [str(FORMAT)], "a later format needs a later ggr-gym")
            elif keyword.text == "tokens":
                choice = _read_setting(reader, TOKENIZATIONS, "it says how text is split")
                tokens = TOKENIZATIONS[choice]
            elif keyword.text == "class":
                reader.take()
                declared = syntax.read_class(reader)
                if classes.setdefault(declared.name, declared) != declared:
                    reader.fail(f"class {declared.name} is declared twice; keep one", keyword)
            elif keyword.kind != "end":
                rules.append(Rule(*syntax.read_rule(reader, classes)))
        return cls(rules, tokens, classes.values())

    @classmethod
    def load(cls, path: PathLike) -> Grammar:
        return cls.parse(read_text(path), str(path))

    def save(self, path: PathLike) -> None:
        write_whole(path, f"{self}\n")

    def __str__(self) -> str:
        header = [f"format {FORMAT}", f"tokens {self.tokens}"]
        return "\n".join([*header, *map(syntax.write_class, self.classes), *map(str, self.rules)])

    def _repr_html_(self) -> str:
        lines = str(self).split("\n")
        header, rules = lines[: len(lines) - len(self)], lines[len(lines) - len(self) :]
        listed = "".join(f"<li><code>{escape(rule)}</code></li>" for rule in rules)
        return f"<pre>{escape(chr(10).join(header))}</pre><ol>{listed}</ol>"

    def __len__(self) -> int:
        return len(self.rules)

    def __iter__(self) -> Iterator[Rule]:
        return iter(self.rules)

    def __call__(self, text: str | Iterable[str]) -> Tokens | None:
        """The output for one input, or None if it has no derivation."""
        return self.apply([text])[0]

    def apply(self, inputs: Iterable[str | Iterable[str]]) -> list[Tokens | None]:
        """The output for each input. Faster than one call each: shared phrases are derived once."""
        derive = Deriver(self.rules)
        return [derive(as_tokens(text, self.tokens)) for text in inputs]

    def explain(self, text: str | Iterable[str]) -> Explanation | None:
        """The derivation of one input as a tree, or None if it has none.

        >>> Grammar.parse("T($x twice) = T($x) T($x)\\nT(walk) = WALK").explain("walk twice")
        walk twice ↦ WALK WALK    by T($x twice) = T($x) T($x)
        └─ walk ↦ WALK    by T(walk) = WALK
        """
        return Explainer(self.rules, self.tokens).explain(as_tokens(text, self.tokens))

    def accuracy(self, pairs: Mapping[Tokens, Tokens]) -> float:
        """The fraction of the pairs whose output is derived exactly, within the work limit."""
        if not pairs:
            raise InputError("accuracy needs at least one pair")
        derive, right = Deriver(self.rules), 0
        for text, output in pairs.items():
            with suppress(WorkLimitError):
                right += derive(as_tokens(text, self.tokens)) == output
        return right / len(pairs)


def _read_setting(reader: syntax.LineReader, choices: Iterable[str], why: str) -> int:
    keyword = reader.take()
    options = list(choices)
    if reader.next.text not in options:
        reader.fail(f"expected {keyword.text} {' or '.join(options)}; {why}")
    chosen = options.index(reader.take().text)
    reader.take("end", f"nothing may follow the {keyword.text} setting on its line")
    return chosen

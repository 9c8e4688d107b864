"""The map T from inputs to outputs, given as a function or as data."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from itertools import count, islice, product

from ggr_gym.errors import InputError, notify, require_count, require_positive
from ggr_gym.files import PathLike
from ggr_gym.formats.pairs import Pair, PairsFile, read_pairs
from ggr_gym.formats.tables import ColumnChoice
from ggr_gym.rules.engine.table import Table
from ggr_gym.text import Tokenization, Tokens, as_tokens, checked, join, of_outputs
from ggr_gym.transducers.machine import Transducer
from ggr_gym.transducers.operations import without_empty_arcs
from ggr_gym.variants import Variants, are_accepted

Text = str | Iterable[str]
Function = Callable[[Tokens], Sequence[str] | None]


class Transduction:
    """A partial map between strings of tokens. Build one with a `from_` method.

    >>> t = Transduction.from_pairs([("walk", "W"), ("walk twice", "W W")])
    >>> t(("walk", "twice")), t(("run",)), t.alphabet
    (('W', 'W'), None, ('walk', 'twice'))
    """

    def __init__(
        self,
        source: Function | dict[Tokens, Tokens],
        alphabet: Tokens,
        tokens: Tokenization = "words",
        growth: tuple[float, float] | None = None,
    ) -> None:
        self._source = source
        self.alphabet = alphabet
        self.tokens = checked(tokens)
        self.growth = growth
        self.is_function = not isinstance(source, dict)

    @classmethod
    def from_function(
        cls, function: Function, alphabet: Text, *, growth: tuple[float, float] | None = None
    ) -> Transduction:
        """Wrap a function.

        Args:
            function: Maps a tuple of tokens to a sequence of tokens, or to None where it is
                undefined.
            alphabet: The input tokens.
            growth: `(C, D)` promises that n input tokens give at most C · max(1, n)^D output
                tokens, which lets `err_beta` bound the tail of its sum.

        Returns:
            The transduction.

        Raises:
            InputError: If the alphabet is empty, or `growth` is out of range.

        Examples:
            >>> Transduction.from_function(lambda text: text[::-1], ["a", "b"])("a b")
            ('b', 'a')
        """
        letters = tuple(dict.fromkeys(as_tokens(alphabet)))
        if not letters:
            raise InputError("the alphabet is empty; list the input tokens")
        if growth is not None:
            require_positive("C in growth=(C, D)", growth[0])
            if not growth[1] >= 0:
                raise InputError(f"D in growth=(C, D) must be 0 or more, not {growth[1]!r}")
        return cls(function, letters, growth=growth)

    @classmethod
    def from_machine(cls, machine: Transducer) -> Transduction:
        """The map of a deterministic transducer."""
        machine = without_empty_arcs(machine)
        ends = len(machine.initial) + max(map(len, machine.halting.values()), default=0)
        longest = max((len(arc.output) for arc in machine.arcs), default=0)
        return cls.from_function(machine, machine.alphabet, growth=(max(1, ends + longest), 1))

    @classmethod
    def from_pairs(
        cls,
        pairs: Iterable[tuple[Text, Text]] | Mapping[Tokens, Tokens] | Mapping[str, str],
        alphabet: Text | None = None,
        *,
        tokens: Tokenization = "words",
        variants: bool = False,
    ) -> Transduction:
        """Hold some pairs.

        Args:
            pairs: Inputs and outputs. Each is text, or a sequence of tokens.
            alphabet: The input tokens, whose number sets the weights of Err_β. The default is those
                that occur.
            tokens: How text is split: `words`, `characters`, or one for each side, as in
                `characters:words`.
            variants: Let an input have several outputs. Learning then takes the commonest, or of
                those the first, and scoring accepts any.

        Returns:
            The transduction.

        Raises:
            InputError: If an input has two outputs without `variants`, or a token is not in the
                alphabet.
        """
        numbered = []
        written = of_outputs(checked(tokens))
        for number, pair in enumerate(pairs.items() if isinstance(pairs, Mapping) else pairs, 1):
            if isinstance(pair, str) or len(pair) != 2:
                raise InputError(f"pair {number} is {pair!r}; give (input, output)")
            numbered.append(Pair(as_tokens(pair[0], tokens), as_tokens(pair[1], written), number))
        return cls._from_numbered(numbered, alphabet, tokens, "pairs", variants)

    @classmethod
    def from_file(
        cls,
        path: PathLike,
        alphabet: Text | None = None,
        *,
        tokens: Tokenization = "words",
        columns: ColumnChoice | None = None,
        variants: bool = False,
    ) -> Transduction:
        """Read a pairs file, whose form is recognised from its content.

        Args:
            path: The file.
            alphabet: The input tokens, whose number sets the weights of Err_β. The default is those
                that occur.
            tokens: How text is split: `words`, `characters`, or one for each side, as in
                `characters:words`.
            columns: A table's input and output columns, counted from 1. Several input columns
                are given as `("1+2", 3)`.
            variants: As in `from_pairs`.

        Returns:
            The transduction.

        Raises:
            InputError: If the file cannot be read as pairs. The message names the line.
        """
        return cls.from_read(read_pairs(path, tokens, columns), path, alphabet, variants=variants)

    @classmethod
    def from_read(
        cls,
        file: PairsFile,
        path: PathLike,
        alphabet: Text | None = None,
        *,
        variants: bool = False,
    ) -> Transduction:
        """From what `read_pairs` gave for this path."""
        return cls._from_numbered(file.pairs, alphabet, file.tokens, f"{path}, lines", variants)

    @classmethod
    def _from_numbered(
        cls,
        pairs: list[Pair],
        alphabet: Text | None,
        tokens: Tokenization,
        places: str,
        variants: bool,
    ) -> Transduction:
        outputs = _commonest(pairs, tokens, places, variants or are_accepted.get())
        used = dict.fromkeys(token for text in outputs for token in text)
        letters = used if alphabet is None else dict.fromkeys(as_tokens(alphabet, tokens))
        if missing := [token for token in used if token not in letters]:
            raise InputError(f"the inputs use {missing[0]!r}; add it to the alphabet")
        return cls(outputs, tuple(letters), tokens)

    def __call__(self, text: Text) -> Tokens | None:
        """T(text), or None where the function is undefined or the data does not say."""
        string = text if isinstance(text, tuple) else as_tokens(text, self.tokens)
        if isinstance(self._source, dict):
            return self._source.get(string)
        output = self._source(string)
        return None if output is None else as_tokens(output)

    def __repr__(self) -> str:
        source = "a function" if self.is_function else f"{len(self.pairs):,} pairs"
        return f"<Transduction of {source} over {len(self.alphabet):,} tokens>"

    def tabulate(self, inputs: int = 5_000) -> Transduction:
        """A function's values on the shortest non-empty inputs, as data. Data is returned as is."""
        if not self.is_function:
            return self
        require_count("inputs", inputs)
        lengths = islice(count(1), 64)  # a one-token alphabet would otherwise give huge inputs
        strings = (text for length in lengths for text in product(self.alphabet, repeat=length))
        values = ((text, self(text)) for text in islice(strings, inputs))
        pairs = {text: output for text, output in values if output is not None}
        return Transduction(pairs, self.alphabet, self.tokens)

    @cached_property
    def pairs(self) -> Mapping[Tokens, Tokens]:
        """The data. For a function, that of `tabulate()`, computed once."""
        return self._source if isinstance(self._source, dict) else self.tabulate().pairs

    @cached_property
    def table(self) -> Table:
        return Table([self.pairs])


def _commonest(
    pairs: list[Pair], tokens: Tokenization, places: str, variants: bool
) -> dict[Tokens, Tokens]:
    first: dict[Tokens, Pair] = {}
    rivals = [pair for pair in pairs if first.setdefault(pair.input, pair).output != pair.output]
    outputs = {text: pair.output for text, pair in first.items()}
    if not rivals:
        return outputs
    earlier = first[rivals[0].input]
    rival = rivals[0]
    one, other = (join(each.output, of_outputs(tokens)) for each in (earlier, rival))
    example = (
        f"{places} {earlier.line} and {rival.line}: {join(rival.input, tokens)!r} has two outputs, "
        f"{one!r} and {other!r}"
    )
    if not variants:
        raise InputError(f"{example}; keep one of them, or pass variants=True")
    counts: dict[Tokens, Counter[Tokens]] = {pair.input: Counter() for pair in rivals}
    for pair in pairs:
        if pair.input in counts:
            counts[pair.input][pair.output] += 1
    outputs.update({text: each.most_common(1)[0][0] for text, each in counts.items()})
    notify(
        f"{example}. Inputs with several outputs: {len(counts):,} of {len(outputs):,}. Learning "
        "takes the commonest, and scoring accepts any"
    )
    return Variants(outputs, {text: tuple(each) for text, each in counts.items()})

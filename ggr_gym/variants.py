"""Inputs with several outputs, as in a pronouncing dictionary or an inflection table."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from ggr_gym.text import Tokens

are_accepted = ContextVar("variants_are_accepted", default=False)


class Variants(dict[Tokens, Tokens]):
    """Each input's commonest output. `every` has all the outputs of those that have several."""

    def __init__(
        self, commonest: Mapping[Tokens, Tokens], every: Mapping[Tokens, tuple[Tokens, ...]]
    ) -> None:
        super().__init__(commonest)
        self.every = every


def outputs_of(pairs: Mapping[Tokens, Tokens], text: Tokens) -> tuple[Tokens, ...]:
    """All that count as right for an input, the commonest first."""
    others = pairs.every.get(text, ()) if isinstance(pairs, Variants) else ()
    return tuple(dict.fromkeys([pairs[text], *others]))


def is_right(pairs: Mapping[Tokens, Tokens], text: Tokens, output: object) -> bool:
    """Whether the pairs give this input this output, or have that as one of its variants."""
    if output == pairs[text]:
        return True
    return isinstance(pairs, Variants) and output in pairs.every.get(text, ())


@contextmanager
def accepting_variants() -> Iterator[None]:
    """Read all pairs as with `variants=True`, an environment's file too, as the commands do."""
    before = are_accepted.set(True)
    try:
        yield
    finally:
        are_accepted.reset(before)

"""Strings of tokens, and their form as a line of text."""

from collections.abc import Iterable
from typing import Literal

from ggr_gym.errors import InputError

Tokens = tuple[str, ...]
Tokenization = Literal["words", "characters"]
TOKENIZATIONS: tuple[Tokenization, ...] = ("words", "characters")


def split(text: str, tokens: Tokenization = "words") -> Tokens:
    return tuple(text.split() if tokens == "words" else text.strip())


def join(string: Iterable[str], tokens: Tokenization = "words") -> str:
    return (" " if tokens == "words" else "").join(string)


def as_tokens(value: str | Iterable[str], tokens: Tokenization = "words") -> Tokens:
    """Accept either a line of text or the tokens themselves."""
    if isinstance(value, str):
        return split(value, tokens)
    string = tuple(value) if isinstance(value, Iterable) else None
    if string is None or not all(isinstance(token, str) for token in string):
        raise InputError(f"expected text or a sequence of str tokens, not {value!r}")
    return string


def printable(text: str) -> str:
    """Escape control characters, so that a user's text cannot steer a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)

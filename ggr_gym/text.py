"""Strings of tokens, and their form as a line of text."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal, cast, get_args

from ggr_gym.errors import InputError, require_choice

Tokens = tuple[str, ...]
Tokenization = Literal[
    "words",
    "characters",
    "segments",
    "words:words",
    "words:characters",
    "characters:words",
    "characters:characters",
    "tagged:words",
    "tagged:characters",
]
"""How inputs and outputs are split: both alike, or as `inputs:outputs`."""
TOKENIZATIONS: tuple[Tokenization, ...] = ("words", "characters")
"""Those that split both sides alike."""
_MARKS = ("Mn", "Mc", "Me", "Lm")
_STRESS = "ˈˌ"  # these come before their syllable
_TIES = "\u0361\u035c"
_TAG = re.compile(r"(;[^;]*)")


def checked(tokens: Tokenization) -> Tokenization:
    """The shortest way to say it."""
    require_choice("tokens", tokens, get_args(Tokenization))
    return of_outputs(tokens) if tokens.startswith(of_outputs(tokens)) else tokens


def of_outputs(tokens: Tokenization) -> Tokenization:
    return cast(Tokenization, tokens.rpartition(":")[2])


def split(text: str, tokens: Tokenization = "words") -> Tokens:
    """Split an input. A tagged one has its characters, and then a token for each `;TAG`.

    >>> split("go;V;PST", "tagged:characters")
    ('g', 'o', ';V', ';PST')
    """
    if tokens == "segments":
        return _segments(text.strip())
    if tokens.startswith("tagged"):
        stem, *tags = _TAG.split(text.strip())
        return (*stem, *filter(None, tags))
    return tuple(text.split() if tokens.startswith("words") else text.strip())


def _segments(text: str) -> Tokens:
    """Each is a letter with its marks, such as `aː` and `tʰ`, or two letters under a tie bar."""
    segments: list[str] = []
    for character in text:
        is_mark = unicodedata.category(character) in _MARKS and character not in _STRESS
        if segments and not segments[-1].isspace() and (is_mark or segments[-1][-1] in _TIES):
            segments[-1] += character
        else:
            segments.append(character)
    return tuple(segments)


def join(string: Iterable[str], tokens: Tokenization = "words") -> str:
    return (" " if tokens.startswith("words") else "").join(string)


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

"""Strings of tokens, and their form as a line of text."""

import re
import unicodedata
from collections.abc import Container, Iterable
from typing import Literal, cast, get_args

from ggr_gym.errors import InputError, require_choice

Tokens = tuple[str, ...]
Tokenization = Literal[
    "words",
    "characters",
    "segments",
    "sounds",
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
VOWELS = "aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏıαεηιουωаеиоуыэюяіє"
"""Those of the IPA, and of the Latin, Greek and Cyrillic alphabets."""
_CONSONANT = f"(?![{VOWELS}ʰ-˿ᴬ-ᵪᶛ-ᶿⁿà-æè-ïò-öù-ýāēīōū])[^\\W\\d_]"
# Prenasalisation before a consonant; any such mark at a word's start; and preaspiration.
_LEADING_MARK = re.compile(
    f"([ᵐⁿᵑᶮᶯᶬᶰ](?={_CONSONANT})|(?<!\\S)[ᵐⁿᵑᶮᶯᶬᶰʰˀ](?=\\w)|(?<=[{VOWELS}ː])[ʰˀ](?={_CONSONANT}))"
)
_LONGEST_SEGMENT = 6  # letters
_ACCENTS = re.compile("[\u0300-\u036f]")
_STRUCK = str.maketrans("øØłŁđĐħĦı", "oOlLdDhHi")  # Unicode does not take these apart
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
    if tokens == "sounds":
        return _sounds(text.strip())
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


def _sounds(text: str) -> Tokens:
    """As segments, but a mark that is sounded before a letter, as in `ⁿd`, belongs to it."""
    first, *pieces = _LEADING_MARK.split(text)
    sounds = list(_segments(first))
    for mark, rest in zip(pieces[::2], pieces[1::2], strict=True):
        letter, *others = _segments(rest) or ("",)
        sounds += [mark + letter, *others]
    return tuple(sounds)


def divided(word: str, segments: Container[str]) -> Tokens:
    """A word that has no spaces, in the longest of these segments that fit from the left.

    >>> divided("tʃaːt", {"tʃ", "t", "a"})
    ('tʃ', 'aː', 't')
    """
    rest = (word,) if word in segments else _sounds(word)
    found = []
    while rest:
        ends = range(min(len(rest), _LONGEST_SEGMENT), 1, -1)
        end = next((end for end in ends if "".join(rest[:end]) in segments), 1)
        found.append("".join(rest[:end]))
        rest = rest[end:]
    return tuple(found)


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


def without_accents(token: str) -> str:
    """Only Latin, Greek and Cyrillic letters lose their marks. In other scripts those are letters.

    >>> without_accents("Łódź, açaí")
    'Lodz, acai'
    """
    bare = _ACCENTS.sub("", unicodedata.normalize("NFD", token))
    return unicodedata.normalize("NFC", bare).translate(_STRUCK) or token


def printable(text: str) -> str:
    """Escape control characters, so that a user's text cannot steer a terminal."""
    return "".join(c if c.isprintable() or c in "\n\t" else ascii(c)[1:-1] for c in text)

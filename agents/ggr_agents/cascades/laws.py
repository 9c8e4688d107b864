"""Sound laws, `A → B / L _ R`: A becomes B wherever L stands before it and R after it."""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from ggr_gym.rules.symbols import Complement, TokenClass
from ggr_gym.text import Tokens

EDGE = "<edge>"
"""Stands beyond each end of a word."""
Place = str | TokenClass
"""A segment, a class of segments, or the edge."""

# The vowels of the IPA chart, and of the Latin alphabet. A segment is a vowel by its first letter.
_VOWELS = "aeiouyæøœɐɑɒɔəɘɚɛɜɝɞɤɨɪɯɵɶʉʊʌʏıAEIOUYÆØŒ"
_NON_SYLLABIC = "\u032f"
_USUAL_MARKS = ("", "ː", "\u0300", "\u0301", "\u0302", "\u0303", "\u0304", "\u0308")


class Law(NamedTuple):
    """It applies from left to right and without overlap. Its context is read before any change."""

    old: tuple[Place, ...]
    new: Tokens
    left: tuple[Place, ...] = ()
    right: tuple[Place, ...] = ()

    def __call__(self, word: Tokens) -> Tokens:
        padded = (EDGE, *word, EDGE)
        result: list[str] = []
        at = 1
        while at < len(padded):
            applies = self._matches(padded, at)
            if applies:
                result += self.new
            if applies and self.old:
                at += len(self.old)
            else:
                result.append(padded[at])
                at += 1
        return tuple(result[:-1])

    def spelled(self, separator: str = "") -> tuple[str, ...]:
        """Its two sides, and then its contexts if it has any."""
        parts = self if self.left or self.right else self[:2]
        return tuple(separator.join(map(_name, part)) for part in parts)

    def text(self, separator: str = "") -> str:
        old, new, *context = self.spelled(separator)
        change = f"{old or '∅'} → {new or '∅'}"
        return f"{change} / {' _ '.join(context).strip()}" if context else change

    def _matches(self, padded: Tokens, at: int) -> bool:
        places = (*self.left, *self.old, *self.right)
        start = at - len(self.left)
        found = padded[max(0, start) : start + len(places)]
        return len(found) == len(places) and all(map(fits, places, found))


def fits(place: Place, segment: str) -> bool:
    if isinstance(place, str):
        return place == segment
    return segment != EDGE and segment in place


def applied(laws: Iterable[Law], word: Tokens) -> Tokens:
    for law in laws:
        word = law(word)
    return word


def classes_of(segments: Iterable[str], given: Mapping[str, Sequence[str]]) -> list[TokenClass]:
    """V, C and the `given` ones. Members given for V join it, and those given for C leave it."""
    usual = (unicodedata.normalize("NFC", v + mark) for mark in _USUAL_MARKS for v in _VOWELS)
    vowels = dict.fromkeys([*filter(_is_vowel, segments), *usual, *given.get("V", ())])
    vowel = TokenClass("V", tuple(each for each in vowels if each not in given.get("C", ())))
    own = (TokenClass(name, tuple(given[name])) for name in given if name not in ("V", "C"))
    return [vowel, Complement("C", None, vowel), *own]


def _is_vowel(segment: str) -> bool:
    letters = unicodedata.normalize("NFD", segment)
    return letters[0] in _VOWELS and _NON_SYLLABIC not in letters and ";" not in segment


def _name(place: Place) -> str:
    if isinstance(place, TokenClass):
        return place.name if len(place.name) == 1 else f"[{place.name}]"
    if place == EDGE:
        return "#"
    could_mislead = place in ("V", "C", "#", "_", "/", "∅") or not place.strip()
    could_mislead |= not place.isprintable()  # a line break would end a comment in a rule file
    return repr(place) if could_mislead else place

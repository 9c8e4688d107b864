"""Natural classes of speech sounds, from the chart of the International Phonetic Association.

A segment is classed by its first letter and its marks. The vowels of the Latin, Greek and Cyrillic
alphabets are included, so that spellings can be read too.
"""

import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from ggr_gym.rules.symbols import Complement, TokenClass
from ggr_gym.text import VOWELS

STRESS_MARKS = ("ˈ", "ˌ")
_NON_SYLLABIC, _ACUTE, _MACRON = "\u032f", "\u0301", "\u0304"
_USUAL_MARKS = ("ː", "\u0300", _ACUTE, "\u0302", "\u0303", _MACRON, "\u0308")
_OF_VOWELS = {
    "front": "ieyæøœɛɪʏεηιеиіэ",
    "back": "ouɑɒɔɤɯʊʌοωоуı",
    "high": "iuyɨɪɯʉʊʏıιиуыі",
    "mid": "eoøœɔəɘɛɜɞɤɵʌεοωеоэ",
    "low": "aæɐɑɒɶαа",
}
_VOICELESS_STOPS, _VOICED_STOPS = "ptʈckqʔ", "bdɖɟgɡɢɓɗʄɠ"
_VOICELESS_FRICATIVES, _VOICED_FRICATIVES = "ɸfθsʃʂɕxχħhɬ", "βvðzʒʐʑʝɣʕɦɮ"
_NASALS, _LIQUIDS, _GLIDES = "mɱnɳɲŋɴ", "lɫɭʎʟrɾɽɹɻʀʁ", "jwɥɰʋ"
_OF_CONSONANTS = {
    "stop": _VOICELESS_STOPS + _VOICED_STOPS,
    "voiceless_stop": _VOICELESS_STOPS,
    "voiced_stop": _VOICED_STOPS,
    "fricative": _VOICELESS_FRICATIVES + _VOICED_FRICATIVES,
    "voiceless": _VOICELESS_STOPS + _VOICELESS_FRICATIVES,
    "voiced": _VOICED_STOPS + _VOICED_FRICATIVES + _NASALS + _LIQUIDS + _GLIDES,
    "nasal": _NASALS,
    "liquid": _LIQUIDS,
    "glide": _GLIDES,
    "labial": "pbɓɸβfvmɱwʋ",
    "coronal": "tdɗʈɖθðszʃʒʂʐɕʑnɳlɫɭɬɮrɾɽɹɻ",
    "velar": "kgɡɠxɣŋ",
}
_LETTERS = set(VOWELS).union(*_OF_CONSONANTS.values())


def classes_of(
    segments: Iterable[str],
    given: Mapping[str, Sequence[str]],
    sounds: Mapping[str, str] | None = None,
) -> list[TokenClass]:
    """V, C, the `given` classes, and the natural ones that two or more of the segments are in.

    Members that are given for V join it, and those that are given for C leave it. A letter that
    the chart lacks is classed by the sound that `sounds` gives for it.
    """
    known = {each: each for each in segments}
    known |= {a: b for a, b in (sounds or {}).items() if a.isalpha() and base(a) not in _LETTERS}
    seen = dict(sorted(known.items()))
    usual = _with_marks(_of_scripts_in(seen, VOWELS), "".join(seen))
    vowels = [
        *(each for each, sound in seen.items() if is_vowel(sound)),
        *usual,
        *given.get("V", ()),
    ]
    vowel = TokenClass("V", tuple(v for v in dict.fromkeys(vowels) if v not in given.get("C", ())))
    consonant = Complement("C", None, TokenClass("notC", (*(vowel.members or ()), *STRESS_MARKS)))
    members = {name: tuple(listed) for name, listed in given.items() if name not in ("V", "C")}
    for name, listed in _natural_classes(seen, vowel, consonant).items():
        if sum(each in seen for each in listed) > 1:
            members.setdefault(name, listed)
    return [vowel, consonant, *(TokenClass(name, listed) for name, listed in members.items())]


def _natural_classes(
    seen: Mapping[str, str], vowel: TokenClass, consonant: TokenClass
) -> dict[str, tuple[str, ...]]:
    """Beside the segments, each holds the plain letters that new words may have."""
    classes = {}
    for kind, by_name in (vowel, _OF_VOWELS), (consonant, _OF_CONSONANTS):
        for name, letters in by_name.items():
            own = [each for each, sound in seen.items() if base(sound) in letters]
            listed = dict.fromkeys([*own, *_of_scripts_in(seen, letters)])
            classes[name] = tuple(each for each in listed if each in kind)
    vowels = [each for each in seen if each in vowel]
    classes["long"] = tuple(each for each in vowels if _is_long(each))
    classes["short"] = tuple(each for each in vowels if not _is_long(each))
    classes["stressed"] = tuple(each for each in vowels if _has_any(each, "ˈ" + _ACUTE))
    return classes


def is_vowel(segment: str) -> bool:
    # A segment with a semicolon is a tag of an inflection table.
    return base(segment) in VOWELS and not _has_any(segment, _NON_SYLLABIC + ";")


@cache
def base(segment: str) -> str:
    """Its first letter that is no mark, in lower case."""
    letters = unicodedata.normalize("NFD", segment.lower()) or " "
    return next((each for each in letters if unicodedata.category(each) != "Lm"), letters[0])


def likeness(one: str, other: str) -> float:
    """From 1 for the same segment, down to near 0 for a vowel and a consonant."""
    if one == other:
        return 1.0
    if base(one) == base(other):
        return 0.5
    if is_vowel(one) != is_vowel(other):
        return 0.03 if base(one) in _GLIDES or base(other) in _GLIDES else 0.002
    shared = sum(base(one) in each and base(other) in each for each in _OF_CONSONANTS.values())
    return 0.1 if is_vowel(one) else 0.04 * (1 + shared)


def _with_marks(letters: list[str], seen: str) -> list[str]:
    """Each letter alone, and with each usual mark and in each case that has been seen."""
    marks = ["", *(mark for mark in _USUAL_MARKS if _has_any(seen, mark))]
    if seen != seen.lower():
        letters = letters + [each.upper() for each in letters]
    return [unicodedata.normalize("NFC", each + mark) for mark in marks for each in letters]


def _of_scripts_in(seen: Iterable[str], letters: str) -> list[str]:
    def script(letter: str) -> str:
        return unicodedata.name(letter, "").partition(" ")[0]

    scripts = {script(base(each)) for each in seen}
    return [each for each in letters if script(each) in scripts]


def _is_long(vowel: str) -> bool:
    """A diphthong is long too."""
    letters = unicodedata.normalize("NFD", vowel.partition("/")[0])
    return _has_any(vowel, "ː" + _MACRON) or sum(each in VOWELS for each in letters) > 1


def _has_any(segment: str, marks: str) -> bool:
    return not set(marks).isdisjoint(unicodedata.normalize("NFD", segment))

"""A cascade of laws as a script for foma.

foma's parallel rules have no order among them. So each law of a block first puts a mark before the
places that no earlier law has marked, and one last rule makes the changes that the marks stand for.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence

from ggr_agents.cascades.laws import EDGE, SAME, Block, Law, Place, Run, fits
from ggr_gym import InputError
from ggr_gym.rules.symbols import Complement, TokenClass

# What foma takes for its edge, for a flag and the like, or for two symbols; and our own marks.
_RESERVED = re.compile(r"\.#\.|@.+@|.+ .*|.* .+|<mark\d+>")
_STEPS_OF_ONE_NET, _STEPS_OF_A_PART = 12, 2
_IN_PARTS = """\
# As one net these laws could take millions of arcs. So they are several, run in turn by flookup:
#   foma -l THIS_FILE -e "save stack laws.bin" -s
#   flookup -i laws.bin < words.txt
"""


def require_writable(segments: Iterable[str]) -> None:
    for segment in sorted(segments):
        if _RESERVED.fullmatch(segment) or not segment.isprintable():
            raise InputError(
                f"foma has no way to take the segment {segment!r} as text; write it in another "
                "way, or end --out in .ggr"
            )


def as_foma(blocks: Sequence[Block], segments: Iterable[str], is_spaced: bool) -> str:
    """foma takes a segment of several letters for one symbol only if the script names it. So the
    script names those of the data, and each of their letters with each of their marks."""
    known = _with_every_mark(segments)
    steps = []
    for block in blocks:
        laws = [each for law in block for each in _without_same(law, known)]
        steps += [_replacement(laws[0])] if len(laws) == 1 else _marking_first(laws)
    symbols = [_escaped(each) for each in known if len(each) > 1]
    is_small = len(steps) <= _STEPS_OF_ONE_NET or all(len(block) == 1 for block in blocks)
    if is_small:
        return _net(steps, symbols, is_spaced)
    symbols += sorted(set(re.findall(r'"<mark\d+>"', "".join(steps))))
    parts = (
        steps[first : first + _STEPS_OF_A_PART] for first in range(0, len(steps), _STEPS_OF_A_PART)
    )
    return _IN_PARTS + "".join(_net(part, symbols, is_spaced) for part in parts)


def _net(steps: list[str], symbols: list[str], is_spaced: bool) -> str:
    if symbols:
        steps = [f"[? | {' | '.join(symbols)}]*", *steps]
    if is_spaced:
        steps = ['" " -> 0', *steps, '[..] -> " " || ? _ ?']
    return "regex " + "\n  .o. ".join(f"[{step}]" for step in steps or ["?*"]) + " ;\n"


def _without_same(law: Law, segments: Sequence[str]) -> Iterator[Law]:
    """foma cannot ask for the same segment again, so such a law is written for each segment."""
    if SAME not in law.left + law.right:
        yield law
        return
    for segment in (each for each in segments if fits(law.old[0], each)):
        left, right = (tuple(segment if p == SAME else p for p in side) for side in law[2:])
        yield Law((segment,), law.new, left, right)


def _replacement(law: Law) -> str:
    """`@->` replaces from the left and without overlap, as a law does."""
    old, new, left, right = (" ".join(_place(each, []) for each in part) for part in law)
    change = f"{old} @-> {new or 0}" if old else f"[..] -> {new}"
    return f"{change} || {left} _ {right}" if left or right else change


def _marking_first(laws: Sequence[Law]) -> list[str]:
    """A gap gets at most two marks: that of an insertion, and then that of a change."""
    if not laws:
        return []
    changes = list(dict.fromkeys((len(law.old), law.new) for law in laws))
    marks = [f'"<mark{number}>"' for number in range(len(changes))]
    of_insertions = [mark for mark, (size, _) in zip(marks, changes, strict=True) if not size]
    any_marks = f" [{'|'.join(marks)}]* "
    segment = f"[? - [{'|'.join(marks)}]]"
    steps = []
    for law in sorted(laws, key=lambda law: bool(law.old)):
        # Marks may stand between two places, but none at the gap itself.
        behind = (_beside_marks(each, marks, f"{any_marks}{{}}") for each in law.left)
        ahead = (_beside_marks(each, marks, f"{{}}{any_marks}") for each in law.old + law.right)
        left = " ".join(behind).removeprefix(any_marks) or f"[.#.|{segment}]"
        right = " ".join(ahead).removesuffix(any_marks)
        if law.old and of_insertions:
            left += f" ([{'|'.join(of_insertions)}])"
        mark = marks[changes.index((len(law.old), law.new))]
        steps.append(f"[..] -> {mark} || {left} _ {right or f'[.#.|{segment}]'}")
    inside = [
        f"{mark} {' '.join([segment] * passed)} _"
        for mark, (size, _) in zip(marks, changes, strict=True)
        for passed in range(1, size)
    ]
    if inside:  # `//` reads the left context after the change, so a lost mark swallows no other
        steps.append(f"[{'|'.join(marks)}] -> 0 // {', '.join(inside)}")
    rewrites = (
        f"{mark} {' '.join([segment] * size)} -> {' '.join(map(_escaped, new)) or 0}"
        for mark, (size, new) in zip(marks, changes, strict=True)
    )
    return [*steps, ", ".join(rewrites)]


def _beside_marks(place: Place, marks: Sequence[str], form: str) -> str:
    if isinstance(place, Run):
        return f"[{form.format(_place(place.of, marks))}]*"
    return form.format(_place(place, marks))


def _place(place: Place, marks: Sequence[str]) -> str:
    if isinstance(place, Run):
        return f"{_place(place.of, marks)}*"
    if isinstance(place, Complement):
        return f"[? - [{'|'.join([*map(_escaped, place.of.members or ()), *marks])}]]"
    if isinstance(place, TokenClass):
        return f"[{'|'.join(map(_escaped, place.members or ()))}]"
    return ".#." if place == EDGE else _escaped(place)


def _with_every_mark(segments: Iterable[str]) -> list[str]:
    seen = sorted(set(segments))
    marks = {each[1:] for each in seen if each[1:] and unicodedata.category(each[1]) == "Lm"}
    combined = (each + mark for each in seen for mark in sorted(marks) if len(each) == 1)
    return list(dict.fromkeys([*seen, *combined]))


def _escaped(segment: str) -> str:
    """With `%`, a character stands for itself."""
    is_plain = len(segment) == 1 and segment.isascii() and segment.isalpha()
    return segment if is_plain else "".join(f"%{each}" for each in segment)

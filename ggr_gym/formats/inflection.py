"""Inflection tables, as in the SIGMORPHON shared tasks: a lemma, its form, and UniMorph tags.

An input is the lemma's characters and then its tags, as one token. The output is the form's.
"""

import re
from collections.abc import Sequence

_TAGS = re.compile(r"[A-Z][A-Z0-9.+/{}*]*(;[A-Z0-9.+/{}*(),]+)+")


def has_tags(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and bool(_TAGS.fullmatch(cells[-1].strip()))


def is_inflection(lines: Sequence[str]) -> bool:
    rows = [line.split("\t") for line in lines]
    return 2 * sum(len(cells) == 3 and has_tags(cells) for cells in rows) > len(rows)


def tagged_input(cells: Sequence[str]) -> list[str]:
    return [*cells[0].strip(), cells[-1].strip()]

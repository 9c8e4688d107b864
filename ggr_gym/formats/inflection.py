"""Inflection tables, as in the SIGMORPHON shared tasks: a lemma, its form, and UniMorph tags.

An input is the lemma's characters and then its tags: as one token, or under `tagged` as a token
each. The output is the form's characters.
"""

import re
from collections.abc import Sequence

from ggr_gym.text import Tokenization, Tokens

_TAGS = re.compile(r"(?=.*[A-Z])[A-Z0-9][A-Z0-9.+/{}*]*(;[A-Z0-9.+/{}*(),]+)+")


def has_tags(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and bool(_TAGS.fullmatch(cells[-1].strip()))


def is_inflection(rows: Sequence[Sequence[str]]) -> bool:
    return 2 * sum(len(cells) == 3 and has_tags(cells) for cells in rows) > len(rows)


def tagged_input(cells: Sequence[str], tokens: Tokenization = "characters") -> list[str]:
    lemma = cells[0].strip()
    tags = cells[-1].strip()
    if tokens.startswith("tagged"):
        return [*lemma, *(f";{tag}" for tag in tags.split(";"))]
    return [*lemma, tags]


def lemma_and_tags(text: Tokens, tokens: Tokenization) -> tuple[Tokens, str]:
    if not tokens.startswith("tagged"):
        return text[:-1], text[-1]
    letters = sum(len(token) == 1 for token in text)
    return text[:letters], "".join(text[letters:]).removeprefix(";")

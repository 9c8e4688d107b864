"""Pairs as JSON Lines, or as one JSON array."""

import json
import re
from collections.abc import Sequence
from typing import Any
from unicodedata import normalize

from ggr_gym.errors import InputError, notify
from ggr_gym.formats.tables import Headings

Field = str | list[str]
Record = tuple[int, Field, Field | None]
"""A line, its input, and its output if it has one."""
_COMMENT = re.compile(r"^[ \t]*(#|//).*", re.MULTILINE)
# An object with its first key, or an array. A table's first cell may start with a bracket too.
_START = re.compile(r'\s*(\{\s*"[^"\t\n]*"\s*:|\[(?!\t)\s*["\[{])')


def is_json(sample: Sequence[str]) -> bool:
    """It starts as JSON does, or most of its lines are objects, as under a title."""
    lines = [line for line in sample if not _COMMENT.match(line)]
    objects = sum(line.lstrip().startswith('{"') for line in lines)
    return bool(_START.match("\n".join(lines[:3]))) or 2 * objects > len(lines)


def json_records(
    text: str, source: str, headings: Headings, needs_both: bool
) -> tuple[tuple[str, ...], list[Record]]:
    """The keys that were used, and the records. An array's items are numbered in place of lines."""
    text = _COMMENT.sub("", text)
    if columns := _columns(_parsed(text), headings, needs_both):
        notify(f"{source}: each item of its lists is read as a pair of its own")
        rows = enumerate(map(list, zip(*columns, strict=True)), 1)
        return (), [_record(*row, source, headings, needs_both) for row in rows]
    whole: Any = _parsed(text) if text.lstrip().startswith("[") else None
    is_array = isinstance(whole, list) and all(isinstance(item, dict | list) for item in whole)
    if is_array and len(whole) == 2 and "\n" not in text.strip() and isinstance(whole[0], list):
        notify(f"{source} is read as one pair of token lists; for two pairs, give each a line")
        is_array = False
    lines = ((n, line.strip()) for n, line in enumerate(text.split("\n"), 1))
    each_line = ((n, _parsed(line)) for n, line in lines if line)
    values = list(enumerate(whole, 1) if is_array else each_line)
    names = list(values[0][1]) if values and isinstance(values[0][1], dict) else []
    header = tuple(names[index] for index in headings.find(names, needs_both) or ())
    if header and any(
        name.lower() in side for name in set(names) - set(header) for side in headings[:2]
    ):
        notify(f"{source}: the keys {' and '.join(map(repr, header))} are read, and no others")
    return header, [_record(*value, source, headings, needs_both) for value in values]


def _columns(whole: object, headings: Headings, needs_both: bool) -> list[list[Any]]:
    """The lists of a file that is one object, such as `{"inputs": […], "outputs": […]}`."""
    if not isinstance(whole, dict):
        return []
    names = [name for name, value in whole.items() if name[-1:] == "s" and isinstance(value, list)]
    lists = [whole[names[index]] for index in headings.find(names, needs_both) or ()]
    return lists if len(set(map(len, lists))) == 1 else []


def _parsed(text: str) -> Any:
    """A number stays as it was spelled."""
    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return None


def _record(number: int, value: Any, source: str, headings: Headings, needs_both: bool) -> Record:
    needed = 2 if needs_both else 1
    if isinstance(value, dict) and (found := headings.find(list(value), needs_both)):
        value = [list(value.values())[index] for index in found[:needed]]
    fields = list(map(_field, value)) if isinstance(value, list) else []
    if not needed <= len(fields) <= 2 or None in fields:
        raise InputError(
            f'{source}, line {number}: expected one JSON object, {{"input": …, "output": …}}, '
            "with text or a list of tokens for each"
        )
    return number, fields[0] or ("" if fields[0] == "" else []), fields[1] if fields[1:] else None


def _field(value: object) -> Field | None:
    """JSON's escapes hide decomposed accents from `read_text`."""
    if isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, str):
        return normalize("NFC", value).strip()
    if isinstance(value, list) and all(isinstance(token, str) for token in value):
        return [normalize("NFC", token) for token in value]
    return None

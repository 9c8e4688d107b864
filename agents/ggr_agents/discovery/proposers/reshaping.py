"""Rules that take another call's output apart, with a function that is made for the purpose."""

from collections.abc import Iterator, Mapping
from functools import cache
from itertools import combinations, product

from ggr_agents.discovery.naming import function
from ggr_agents.discovery.selection import Pair, Rules
from ggr_gym import Rule
from ggr_gym.rules.symbols import WORD, Call, Item, Variable
from ggr_gym.text import Tokens

_PEELED = 2  # tokens that a function takes from the ends of its argument
_WRITTEN = 4  # symbols on its right side
_REST, _AGAIN = -1, -2  # beside the numbers of the peeled tokens: the rest, and its own reshaping
_Shape = tuple[int, int, tuple[int, ...]]
"""Tokens peeled from the front and from the back, and what is written."""


def reshapings(target: Pair, known: Mapping[Tokens, Tokens]) -> Iterator[Rules]:
    """Each function that turns the output of the input's longest known span into this one."""
    text, output = target
    spans = (s for s in combinations(range(len(text) + 1), 2) if 1 < s[1] - s[0] < len(text))
    inner = [(start, end) for start, end in spans if text[start:end] in known]
    if not inner:
        return
    start, end = max(inner, key=lambda span: span[1] - span[0])
    value = known[text[start:end]]
    phrase = Variable("x")
    if value != output and set(output) <= set(value):
        for shape in (shape for shape in _shapes() if _apply(shape, value, len(output)) == output):
            name = function("Reshape", shape)
            call = Call((Call((phrase,)),), name)
            yield Rule((*text[:start], phrase, *text[end:]), (call,)), *_definition(shape, name)


@cache
def _shapes() -> list[_Shape]:
    """The shortest first."""
    return [
        (front, peeled - front, written)
        for length, peeled in product(range(1, _WRITTEN + 1), range(1, _PEELED + 1))
        for front in range(peeled + 1)
        for written in product([*range(peeled), _REST, _AGAIN], repeat=length)
        if written.count(_AGAIN) < 2
    ]


def _apply(shape: _Shape, value: Tokens, most: int) -> Tokens:
    front, back, written = shape
    if len(value) < front + back:
        return value
    rest = value[front : len(value) - back]
    parts = {
        _REST: rest,
        **{n: (t,) for n, t in enumerate(value[:front] + value[len(value) - back :])},
    }
    if _AGAIN in written:
        parts[_AGAIN] = _apply(shape, rest, most)
    return tuple(token for part in written for token in parts[part])[: most + 1]


def _definition(shape: _Shape, name: str) -> Rules:
    front, back, written = shape
    rest = Variable("x", WORD, "*")
    peeled = [Variable(n, WORD, "") for n in "ab"[: front + back]]
    parts: dict[int, Item] = {**dict(enumerate(peeled)), _REST: rest, _AGAIN: Call((rest,), name)}
    pattern = (*peeled[:front], rest, *peeled[front:])
    return Rule(pattern, tuple(parts[part] for part in written), name), Rule((rest,), (rest,), name)

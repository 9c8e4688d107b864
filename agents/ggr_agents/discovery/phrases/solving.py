"""The output that an unseen phrase must have, for a candidate to get a whole pair right."""

from collections.abc import Iterator
from itertools import combinations

from ggr_agents.discovery.selection import CautiousDeriver, Pair, Rules
from ggr_gym import Rule

_UNKNOWN = "\0"  # no text file holds it


def solved_phrases(pair: Pair, rules: Rules) -> Iterator[Pair]:
    """Put an unknown in place of each span, derive the rest, and solve. The shortest come first."""
    text, output = pair
    spans = sorted(combinations(range(len(text) + 1), 2), key=lambda s: s[1] - s[0])[:-1]
    deriver = CautiousDeriver([Rule((_UNKNOWN,), (_UNKNOWN,)), *rules], format=2)
    frames = deriver.outputs([(*text[:start], _UNKNOWN, *text[end:]) for start, end in spans])
    for (start, end), frame in zip(spans, frames, strict=True):
        if isinstance(frame, tuple) and (uses := frame.count(_UNKNOWN)):
            first = frame.index(_UNKNOWN)
            length = (len(output) - len(frame)) // uses + 1
            value = output[first : first + max(0, length)]
            if output == tuple(t for s in frame for t in (value if s == _UNKNOWN else (s,))):
                yield text[start:end], value

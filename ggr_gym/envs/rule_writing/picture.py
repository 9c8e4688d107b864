"""A rule in the making, drawn: the target with its spans and cursor, and the pairs beside it."""

from collections.abc import Sequence

from ggr_gym.arrays import Array
from ggr_gym.envs.core import drawing
from ggr_gym.envs.core.drawing import LINE_HEIGHT, Cell
from ggr_gym.envs.rule_writing.cursor import VARIABLE
from ggr_gym.envs.rule_writing.state import Episode
from ggr_gym.rules.symbols import variable_name
from ggr_gym.text import Tokens

_COLOURS = ["#a5d8ff", "#ffd8a8", "#b2f2bb", "#eebefa", "#ffec99", "#99e9f2", "#fcc2d7", "#d8f5a2"]
_CURSOR = Cell("▸", "#ff8787")
_MOST_LINES = 13


def draw(
    episode: Episode,
    pairs: Sequence[tuple[Tokens, Tokens]],
    sources: Sequence[int],
    rule: str,
    beside: Sequence[str],
) -> Array:
    """`pairs` starts with the target. `sources` is as the cursor shows it, or empty."""
    (text, output), *others = pairs
    fills = [drawing.PLAIN] * episode.read + ["none"] * (len(text) - episode.read)
    for variable in range(episode.variable_count):
        start, length = episode.value_start[variable], episode.value_length[variable]
        fills[start : start + length] = [_COLOURS[variable]] * length
    reading = list(map(Cell, text, fills))
    writing = [
        Cell(token, drawing.PLAIN if at < episode.written else "none")
        for at, token in enumerate(output)
    ]
    for at, source in enumerate(sources):
        if source >= VARIABLE:
            writing[at] = Cell(output[at], _COLOURS[source - VARIABLE])
    if episode.read < len(text):
        reading.insert(episode.read, _CURSOR)
    elif 0 <= episode.written < len(output):
        writing.insert(episode.written, _CURSOR)
    key = [Cell(f"${variable_name(n)}", _COLOURS[n]) for n in range(episode.variable_count)]

    axes = drawing.new_axes()
    drawing.add_cells(axes, 0.09, 0.96 - 3.8 * LINE_HEIGHT, key)
    target = [
        [Cell("input "), *reading],
        [Cell("output"), *writing],
        [Cell("rule  "), Cell(rule)],
    ]
    for line, cells in enumerate(target):
        drawing.add_cells(axes, 0.02, 0.96 - 1.3 * LINE_HEIGHT * line, cells)
    known = ["known pairs:", *(f"{' '.join(a)} ↦ {' '.join(b)}" for a, b in others)]
    for left, right, lines in (0.02, 0.54 if beside else 0.99, known), (0.56, 0.99, beside):
        for line, content in enumerate(lines[: 1 + _MOST_LINES]):
            drawing.add_cells(axes, left, 0.7 - LINE_HEIGHT * line, [Cell(content)], right)
    return drawing.pixels(axes)

"""Pictures for `render_mode="rgb_array"`. Matplotlib is imported only when one is drawn."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ggr_gym.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = 96
_INK, _ACCENT, _NODE, _MARKED_NODE = "#6b7280", "#d9480f", "#e5e7eb", "#ffd8a8"
_MOST_LABELS = 60
_LETTER_WIDTH = 0.01
LINE_HEIGHT = 0.045
PLAIN = _NODE
RIGHT = "#b2f2bb"
WRONG = "#ffc9c9"


def new_axes() -> Axes:
    """Blank axes over a whole picture of 800 × 480, with no window and no global state."""
    from matplotlib.figure import Figure

    axes = Figure(figsize=(8, 4.8), dpi=100).add_axes((0, 0, 1, 1))
    axes.set_axis_off()
    return axes


def write(axes: Axes, text: str) -> None:
    """Put text in the top left corner. It is never read as markup."""
    lines = [s if len(s) <= _COLUMNS else f"{s[: _COLUMNS - 1]}…" for s in text.split("\n")]
    style = {"family": "monospace", "size": 9.5}
    axes.text(
        0.02, 0.97, "\n".join(lines), style, transform=axes.transAxes, va="top", parse_math=False
    )


def pixels(axes: Axes) -> Array:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = FigureCanvasAgg(axes.get_figure(root=True))
    buffer, (width, height) = canvas.print_to_buffer()  # type: ignore[no-untyped-call]
    return np.frombuffer(buffer, dtype=np.uint8).reshape(height, width, 4)[..., :3].copy()


def draw_text(text: str) -> Array:
    axes = new_axes()
    write(axes, text)
    return pixels(axes)


class Arrow(NamedTuple):
    source: str
    target: str
    label: str
    is_marked: bool = False
    has_head: bool = True


def draw_graph(title: str, arrows: Sequence[Arrow], marked: Collection[str] = ()) -> Array:
    """A directed graph, with some of its arrows and nodes picked out."""
    axes = new_axes()
    axes.set(xlim=(-1.15, 1.15), ylim=(-1.2, 1.4))
    write(axes, title)
    add_graph(axes, arrows, marked)
    return pixels(axes)


def add_graph(axes: Axes, arrows: Sequence[Arrow], marked: Collection[str]) -> None:
    """The graph fills the square from −1 to 1."""
    import networkx as nx

    graph: nx.Graph[str] = nx.Graph([arrow[:2] for arrow in arrows])
    graph.add_nodes_from(marked)
    hops = dict(nx.all_pairs_shortest_path_length(graph))
    apart = 1 + max((n for row in hops.values() for n in row.values()), default=0)
    distances = {a: {b: float(hops[a].get(b, apart)) for b in graph} for a in graph}
    place = nx.kamada_kawai_layout(graph, distances)
    size = 10 if len(graph) <= 20 else 6

    def label(point: Array, text: str, box: str, fill: str, size: float) -> None:
        frame = {"boxstyle": box, "facecolor": fill, "edgecolor": "none"}
        short = text if len(text) <= 24 else f"{text[:23]}…"
        axes.text(*point, short, size=size, ha="center", va="center", bbox=frame, parse_math=False)  # type: ignore[call-arg]

    bundles = defaultdict(list)
    for arrow in arrows:
        bundles[arrow.source, arrow.target].append(arrow)
    for (source, target), bundle in bundles.items():
        start, end = np.array(place[source]), np.array(place[target])
        bend = 0.15 if (target, source) in bundles else 0  # so that two directions part
        gap = 1.4 * size
        middle = (start + end) / 2 + bend / 2 * (end - start)[::-1] * [0.6, -1.6]
        if source == target:
            start, end, middle = start + np.array([[-0.02, 0.05], [0.02, 0.05], [0, 0.24]])
            bend, gap = -3, 0
        is_marked = any(arrow.is_marked for arrow in bundle)
        style = {
            "arrowstyle": "-|>" if bundle[0].has_head else "-",
            "color": _ACCENT if is_marked else _INK,
            "linewidth": 2.5 if is_marked else 1,
            "connectionstyle": f"arc3,rad={bend}",
            "shrinkA": gap,
            "shrinkB": gap,
        }
        axes.annotate("", tuple(end), tuple(start), arrowprops=style)
        text = ", ".join(arrow.label for arrow in bundle if arrow.label)
        if text and (is_marked or len(bundles) <= _MOST_LABELS):
            label(middle, text, "square,pad=0.1", "white", 0.8 * size)
    for node in graph:
        fill = _MARKED_NODE if node in marked else _NODE
        label(np.array(place[node]), node, "round,pad=0.35", fill, size)


class Cell(NamedTuple):
    text: str
    fill: str = "none"


def add_cells(
    axes: Axes, left: float, top: float, cells: Sequence[Cell], right: float = 0.99
) -> None:
    """A line of tokens, each on its own colour. Places are shares of the picture."""
    wanted = sum(len(cell.text) + 1 for cell in cells) * _LETTER_WIDTH
    shrink = min(1, (right - left) / max(wanted, 1e-9))
    for text, fill in cells:
        frame = {"boxstyle": "square,pad=0.25", "facecolor": fill, "edgecolor": "none"}
        style = {"family": "monospace", "size": 9.5 * shrink, "bbox": frame}
        axes.text(left, top, text, style, transform=axes.transAxes, va="top", parse_math=False)
        left += (len(text) + 1) * _LETTER_WIDTH * shrink

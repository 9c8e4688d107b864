"""Pictures for `render_mode="rgb_array"`. Matplotlib is imported only when one is drawn."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from ggr_gym.compiled import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_COLUMNS = 96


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

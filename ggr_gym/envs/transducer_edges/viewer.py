"""The traces of an edges episode, in words and beside the machine."""

from collections.abc import Collection, Iterator, Sequence

from ggr_gym.arrays import Array
from ggr_gym.envs.core import drawing
from ggr_gym.envs.core.drawing import Cell
from ggr_gym.envs.machines import viewer as machine_viewer
from ggr_gym.transducers.machine import State, Transducer
from ggr_gym.transducers.weighted import Trace, Weighted

_WRITTEN, _DRAWN = 5, 16


def branches(tree: Weighted) -> list[Trace]:
    """The longest traces of a prefix tree, with the most common output at each step."""
    votes = sorted(tree.votes.tolist(), key=lambda vote: (vote[2], vote[4]))
    traces: dict[int, Trace] = {0: ((), ())}
    for node, column, child, label, _ in votes:
        text, output = traces[node]
        traces[child] = (
            (*text, str(tree.columns[column])),
            output + (tree.labels[column][label] or ()),
        )
    inner = {vote[0] for vote in votes}
    return [trace for node, trace in traces.items() if node not in inner]


def lines(traces: Sequence[Trace]) -> list[str]:
    return [f"  {' '.join(text)} ↦ {' '.join(output)}" for text, output in traces[:_WRITTEN]]


def draw(
    title: str, machine: Transducer, marked: Collection[State], traces: Sequence[Trace]
) -> Array:
    axes = drawing.new_axes()
    axes.set(xlim=(-1.25, 4.3), ylim=(-1.2, 1.6))
    drawing.write(axes, title)
    drawing.add_graph(axes, *machine_viewer.graph(machine, marked))
    key = [("right", drawing.RIGHT), ("wrong", drawing.WRONG), ("not reached", drawing.PLAIN)]
    rows = [
        [Cell("traces:"), *map(Cell._make, key)],
        *([*_steps(machine, t)] for t in traces[:_DRAWN]),
    ]
    for index, cells in enumerate(rows):
        drawing.add_cells(axes, 0.46, 0.88 - 1.1 * drawing.LINE_HEIGHT * index, cells)
    return drawing.pixels(axes)


def _steps(machine: Transducer, trace: Trace) -> Iterator[Cell]:
    state: State | None = machine.start
    for token, written in zip(*trace, strict=True):
        arc = None if state is None else machine.moves[state].get(token)
        state = None
        fill = drawing.PLAIN
        if arc:
            state = arc.target
            fill = drawing.RIGHT if arc.output == (written,) else drawing.WRONG
        yield Cell(f"{token}/{written}", fill)

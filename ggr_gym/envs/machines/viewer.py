"""A machine in words and as a graph. Of a large one, the part nearest the start is shown."""

from collections.abc import Collection
from itertools import islice

from ggr_gym.arrays import Array
from ggr_gym.envs.core.drawing import Arrow, draw_graph
from ggr_gym.transducers.machine import Arc, State, Transducer

_SHOWN_STATES = 40


def show(title: str, machine: Transducer, marked: Collection[State]) -> str:
    lines = [title]
    for state in _shown(machine, marked):
        arcs = ", ".join(f"{_label(arc)} → {arc.target}" for arc in machine.leaving[state])
        lines.append(f"{'▸' if state in marked else ' '} {state}: {arcs}")
    return "\n".join(lines)


def draw(title: str, machine: Transducer, marked: Collection[State]) -> Array:
    return draw_graph(title, *graph(machine, marked))


def graph(machine: Transducer, marked: Collection[State]) -> tuple[list[Arrow], list[str]]:
    shown = _shown(machine, marked)
    arrows = [
        Arrow(str(arc.source), str(arc.target), _label(arc))
        for state in shown
        for arc in machine.leaving[state]
        if arc.target in shown
    ]
    return arrows, [str(state) for state in marked or [machine.start]]


def _shown(machine: Transducer, marked: Collection[State]) -> list[State]:
    present = (state for state in marked if state in machine.leaving)
    return list(dict.fromkeys([*islice(machine.arrivals, _SHOWN_STATES), *present]))


def _label(arc: Arc) -> str:
    return f"{arc.input}/{' '.join(arc.output)}"

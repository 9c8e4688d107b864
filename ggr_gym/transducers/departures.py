"""Where a trace leaves a machine, and what the machine expected there."""

from typing import NamedTuple

from ggr_gym.text import Tokens
from ggr_gym.transducers.forms import complemented, trap_of
from ggr_gym.transducers.machine import State, Transducer
from ggr_gym.transducers.operations import without_empty_arcs


class Departure(NamedTuple):
    place: int
    """Of the event, from 1. It is one past the last if the trace ends too early."""
    event: str | None
    expected: list[str]
    may_end: bool
    """Whether the trace could have ended there."""


class Follower:
    """It follows traces through a machine, for as long as they can still end well.

    To end well is to be accepted. But where a DFA's anomalies are what it accepts, as when a log
    marks them with 1, it is to be rejected.
    """

    def __init__(self, machine: Transducer) -> None:
        trap = trap_of(machine) if machine.form.kind == "dfa" else None
        is_turned = machine.form.unknown != "rejected" and trap in machine.halting
        self._ignores_unknown = machine.form.unknown == "ignored"
        self._machine = complemented(machine) if is_turned else without_empty_arcs(machine)

    def departure(self, trace: Tokens) -> Departure | None:
        machine = self._machine
        state = machine.start
        for place, event in enumerate(trace, 1):
            if self._ignores_unknown and event not in machine.known_inputs:
                continue
            arc = machine.moves[state].get(event)
            if not arc or arc.target not in machine.departures:
                return Departure(place, event, self._expected(state), state in machine.halting)
            state = arc.target
        if state in machine.halting:
            return None
        return Departure(len(trace) + 1, None, self._expected(state), may_end=False)

    def _expected(self, state: State) -> list[str]:
        moves = self._machine.moves[state]
        return sorted(
            event for event, arc in moves.items() if arc.target in self._machine.departures
        )

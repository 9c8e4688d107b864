"""A finite transducer."""

from __future__ import annotations

import re
from collections import deque
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal, NamedTuple

from ggr_gym.errors import InputError
from ggr_gym.text import Tokens, as_tokens

if TYPE_CHECKING:
    import networkx as nx

State = Hashable


class Arc(NamedTuple):
    source: State
    input: str | None
    """None reads nothing."""
    output: Tokens
    target: State


class Form(NamedTuple):
    """What kind of machine a file held, and in which dialect, so that it can go back the same."""

    kind: Literal["mealy", "moore", "dfa", "copying"] = "mealy"
    """A `copying` machine is an acceptor in AT&T text: each arc writes what it reads."""
    first_output: Tokens = ()
    """Of a Moore machine's start. It is not a part of any input's output."""
    is_of_learnlib: bool = False
    empty: str = "<eps>"
    has_bare_spaces: bool = False
    labels: tuple[str, str] = ("0", "1")
    """What a DFA's user calls a rejected trace, and an accepted one."""
    unknown: Literal["rejected", "accepted", "ignored"] = "rejected"
    """What a DFA makes of a symbol outside its alphabet: it decides the trace, or is passed by."""
    hides_trap: bool = False
    """Whether a DFA's picture leaves out the state that no trace gets out of."""


def is_special(token: str | None) -> bool:
    """HFST's and foma's symbols for "any other" and for flags, whose place on an arc matters."""
    return bool(re.fullmatch(r"@_(IDENTITY|UNKNOWN)_SYMBOL_@|@[PNDRCUE]\..+@", token or ""))


class Transducer:
    """States joined by arcs, each of which reads a token and writes a string.

    An input has an output if it leads from `start` to a halting state. `halting` lists those, or
    maps each to a string that it writes last; by default every state halts. `initial` is written
    first. An acceptor is a transducer that writes nothing.

    >>> parity = Transducer([(0, "a", "odd", 1), (1, "a", "even", 0)], start=0)
    >>> parity("a a a"), parity("b")
    (('odd', 'even', 'odd'), None)
    """

    form = Form()

    def __init__(
        self,
        arcs: Iterable[tuple[State, str | None, str | Iterable[str], State]],
        start: State,
        halting: Iterable[State] | Mapping[Any, Tokens] | None = None,
        *,
        initial: Tokens = (),
        states: Iterable[State] = (),
    ) -> None:
        typed = (a if isinstance(a, Arc) else Arc(a[0], a[1], as_tokens(a[2]), a[3]) for a in arcs)
        self.arcs = tuple(dict.fromkeys(typed))
        self.start = start
        self.initial = initial
        named = [start, *states, *(s for arc in self.arcs for s in (arc.source, arc.target))]
        finals = halting if isinstance(halting, Mapping) else {}
        halts = named if halting is None else halting
        self.halting: dict[State, Tokens] = {state: finals.get(state, ()) for state in halts}
        self.states = tuple(dict.fromkeys([*named, *self.halting]))

    def __repr__(self) -> str:
        return f"<Transducer of {len(self.states):,} states and {len(self.arcs):,} arcs>"

    def __call__(self, text: str | Iterable[str]) -> Tokens | None:
        """The output of a deterministic machine, or None where it has none."""
        reached = self.run(self.start, as_tokens(text))
        if reached is None or reached[0] not in self.halting:
            return None
        return (*self.initial, *reached[1], *self.halting[reached[0]])

    def run(self, state: State, text: Iterable[str]) -> tuple[State, Tokens] | None:
        """Where a text leads from a state, and what is written on the way."""
        written: list[str] = []
        for token in text:
            if (arc := self.moves[state].get(token)) is None:
                return None
            state = arc.target
            written.extend(arc.output)
        return state, tuple(written)

    @cached_property
    def alphabet(self) -> Tokens:
        return tuple(dict.fromkeys(arc.input for arc in self.arcs if arc.input is not None))

    @cached_property
    def known_inputs(self) -> frozenset[str]:
        return frozenset(self.alphabet)

    @cached_property
    def leaving(self) -> dict[State, list[Arc]]:
        arcs: dict[State, list[Arc]] = {state: [] for state in self.states}
        for arc in self.arcs:
            arcs[arc.source].append(arc)
        return arcs

    @cached_property
    def entering(self) -> dict[State, list[Arc]]:
        arcs: dict[State, list[Arc]] = {state: [] for state in self.states}
        for arc in self.arcs:
            arcs[arc.target].append(arc)
        return arcs

    @cached_property
    def moves(self) -> dict[State, dict[str, Arc]]:
        """Each state's arcs, by input. Raises InputError unless the machine is deterministic."""
        moves: dict[State, dict[str, Arc]] = {state: {} for state in self.states}
        for arc in self.arcs:
            if arc.input is None:
                raise InputError(
                    f"state {arc.source} has an arc that reads nothing, and this needs a "
                    "deterministic machine; pass it through without_empty_arcs first"
                )
            if moves[arc.source].setdefault(arc.input, arc) is not arc:
                raise InputError(
                    f"state {arc.source} has two arcs for {arc.input!r}, and this needs a "
                    "deterministic machine; keep one of them"
                )
        return moves

    @cached_property
    def arrivals(self) -> dict[State, Arc | None]:
        """For each reachable state, nearest first, the last arc of a shortest path to it."""
        found: dict[State, Arc | None] = {self.start: None}
        queue = deque(found)
        while queue:
            for arc in self.leaving[queue.popleft()]:
                if arc.target not in found:
                    found[arc.target] = arc
                    queue.append(arc.target)
        return found

    @cached_property
    def departures(self) -> dict[State, Arc | None]:
        """For each state that can halt, nearest first, the first arc of a shortest way to."""
        found: dict[State, Arc | None] = dict.fromkeys(self.halting)
        queue = deque(found if len(found) < len(self.states) else ())
        while queue:
            for arc in self.entering[queue.popleft()]:
                if arc.source not in found:
                    found[arc.source] = arc
                    queue.append(arc.source)
        return found

    def path_to(self, state: State) -> list[Arc]:
        path = []
        while arc := self.arrivals[state]:
            path.append(arc)
            state = arc.source
        return path[::-1]

    def path_from(self, state: State) -> list[Arc]:
        path = []
        while arc := self.departures[state]:
            path.append(arc)
            state = arc.target
        return path

    def trimmed(self) -> Transducer:
        """Without the states that no accepted input visits. The start always stays."""
        live = {state: None for state in self.arrivals if state in self.departures}
        if len(live) == len(self.states):
            return self
        arcs = (arc for arc in self.arcs if arc.source in live and arc.target in live)
        halting = {state: final for state, final in self.halting.items() if state in live}
        return Transducer(arcs, self.start, halting, initial=self.initial, states=live)

    def to_networkx(self) -> nx.MultiDiGraph[State]:
        """Edges have `input` and `output`, halting nodes `final`, and the graph `start`."""
        import networkx as nx

        graph: nx.MultiDiGraph[State] = nx.MultiDiGraph(start=self.start, initial=self.initial)
        graph.add_nodes_from(self.states)
        graph.add_nodes_from((state, {"final": final}) for state, final in self.halting.items())
        for arc in self.arcs:
            graph.add_edge(arc.source, arc.target, input=arc.input, output=arc.output)
        return graph

    @classmethod
    def from_networkx(cls, graph: nx.DiGraph[Any]) -> Transducer:
        """Read back a graph of the form that `to_networkx` gives."""
        if "start" not in graph.graph or any("input" not in e[2] for e in graph.edges(data=True)):
            raise InputError("set graph.graph['start'], and an 'input' on every edge")
        arcs = ((a, e["input"], e.get("output", ()), b) for a, b, e in graph.edges(data=True))
        halting = {s: as_tokens(n["final"]) for s, n in graph.nodes(data=True) if "final" in n}
        initial = graph.graph.get("initial", ())
        return cls(arcs, graph.graph["start"], halting, initial=initial, states=graph)


def read_by(path: Iterable[Arc]) -> Tokens:
    return tuple(arc.input for arc in path if arc.input is not None)


def written_by(path: Iterable[Arc]) -> Tokens:
    return tuple(token for arc in path for token in arc.output)

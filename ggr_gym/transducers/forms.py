"""A DFA stays a complete DFA, and a Moore machine a Moore machine, when its states are merged."""

from collections import defaultdict, deque
from typing import Any

from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, State, Transducer


def restored(reduced: Transducer, source: Transducer) -> Transducer:
    """A machine that was made from `source`, in the form of that."""
    if source.form.kind == "moore":
        reduced = _split_by_output(reduced, source.form.first_output)
    elif source.form.kind == "dfa" and is_complete(source):
        dead = (state for state in source.arrivals if state not in source.departures)
        reduced = completed(reduced, source.alphabet, next(dead, ("sink",)))
    reduced.form = source.form
    return reduced


def is_complete(machine: Transducer) -> bool:
    inputs = ({arc.input for arc in arcs} for arcs in machine.leaving.values())
    return bool(machine.arcs) and all(each == set(machine.alphabet) for each in inputs)


def completed(machine: Transducer, alphabet: Tokens, sink: State) -> Transducer:
    """Each missing arc leads to a state that accepts nothing."""
    sink = sink if machine.start in machine.departures else machine.start
    moves = machine.moves
    added = [Arc(s, token, (), sink) for s in moves for token in alphabet if token not in moves[s]]
    loops = [Arc(sink, token, (), sink) for token in alphabet if added]
    return Transducer([*machine.arcs, *added, *loops], machine.start, machine.halting)


def trap_of(dfa: Transducer) -> State | None:
    """A state other than the start, whose arcs all lead back to it."""
    traps = (s for s, arcs in dfa.leaving.items() if arcs and all(a.target == s for a in arcs))
    own = [state for state in traps if state != dfa.start]
    # Of two, it is the one in which an unknown event would leave a trace.
    own.sort(key=lambda state: (state in dfa.halting) != (dfa.form.unknown == "accepted"))
    return own[0] if own else None


def without_trap(dfa: Transducer) -> Transducer:
    """For a complete DFA. It stays whole unless `with_trap` would give back the same verdicts."""
    trap = trap_of(dfa)
    arcs = [arc for arc in dfa.arcs if arc.target != trap]
    loses_events = len({arc.input for arc in arcs}) < len(dfa.alphabet)
    is_as_unknown = (trap in dfa.halting) == (dfa.form.unknown == "accepted")
    if (
        trap is None
        or not (arcs and is_as_unknown)
        or (loses_events and dfa.form.unknown == "ignored")
    ):
        return dfa
    states = [state for state in dfa.states if state != trap]
    return Transducer(arcs, dfa.start, [s for s in dfa.halting if s != trap], states=states)


def with_trap(dfa: Transducer) -> Transducer:
    """Each missing arc leads to a new state, whose verdict is that on an unknown event."""
    trap = "trap"
    while trap in dfa.states:
        trap += "_"
    arcs = [
        Arc(state, token, (), trap)
        for state in (*dfa.states, trap)
        for token in dfa.alphabet
        if token not in dfa.moves.get(state, ())
    ]
    halting = [*dfa.halting, *[trap] * (dfa.form.unknown == "accepted")]
    whole = Transducer([*dfa.arcs, *arcs], dfa.start, halting)
    whole.form = dfa.form._replace(hides_trap=True)
    return whole


def complemented(dfa: Transducer) -> Transducer:
    """For a complete DFA: the one that accepts just what this one rejects."""
    halting = [state for state in dfa.states if state not in dfa.halting]
    other = Transducer(dfa.arcs, dfa.start, halting, states=dfa.states)
    opposite: Any = {"rejected": "accepted", "accepted": "rejected", "ignored": "ignored"}
    other.form = dfa.form._replace(unknown=opposite[dfa.form.unknown])
    return other


def accepts(acceptor: Transducer, text: Tokens) -> bool:
    """A symbol outside its alphabet counts as its form says."""
    if acceptor(text) is not None:
        return True
    known = tuple(token for token in text if token in acceptor.known_inputs)
    if len(known) == len(text):
        return False
    if acceptor.form.unknown == "ignored":
        return acceptor(known) is not None
    return acceptor.form.unknown == "accepted"


def merged_states(source: Transducer, result: Transducer) -> list[list[State]]:
    """The states of `source`, grouped by where their shortest inputs lead in `result`."""
    reached: dict[State, State] = {}
    for state, arc in source.arrivals.items():
        if arc is None:
            reached[state] = result.start
        elif arc.source in reached and (step := result.run(reached[arc.source], [arc.input or ""])):
            reached[state] = step[0]
    groups = defaultdict(list)
    for state, image in reached.items():
        groups[image].append(state)
    return list(groups.values())


def _split_by_output(machine: Transducer, first: Tokens) -> Transducer:
    """A state for each state and what is written on the way into it."""
    names: dict[tuple[State, Tokens], State] = {(machine.start, first): machine.start}
    named = {machine.start}
    arcs = []
    queue = deque(names)
    while queue:
        state, _ = key = queue.popleft()
        for arc in machine.leaving[state]:
            if (target := (arc.target, arc.output)) not in names:
                names[target] = f"{arc.target}_{len(names)}" if arc.target in named else arc.target
                named.add(arc.target)
                queue.append(target)
            arcs.append(Arc(names[key], arc.input, arc.output, names[target]))
    halting = [name for (state, _), name in names.items() if state in machine.halting]
    return Transducer(arcs, machine.start, halting)

"""New machines from old ones."""

from collections import deque
from collections.abc import Iterable

from ggr_gym.errors import InputError, WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, State, Transducer

MAX_ARCS = 2_000_000


def quotient(machine: Transducer, classes: Iterable[Iterable[State]]) -> Transducer:
    """Merge classes of states: the T/~ of Petrache and Trivedi (2024).

    T is symmetric under the classes if `counterexample(quotient(T, classes), T)` is None.

    Args:
        machine: The machine T.
        classes: Groups of states. Each takes the name of its first, and a state in none stays
            alone.

    Returns:
        The merged machine. It may be nondeterministic.

    Raises:
        InputError: If a member is no state, or is in two classes.

    Examples:
        >>> cycle = Transducer([(0, "a", "x", 1), (1, "a", "x", 0)], start=0)
        >>> len(quotient(cycle, [[0, 1]]).states)
        1
    """
    name: dict[State, State] = {}
    for members in map(list, classes):
        for state in members:
            if state in name or state not in machine.leaving:
                raise InputError(f"{state!r} must be a state, and in one class only")
            name[state] = members[0]
    name = {state: name.get(state, state) for state in machine.states}
    arcs = [Arc(name[a.source], a.input, a.output, name[a.target]) for a in machine.arcs]
    halting: dict[State, Tokens] = {}
    for state, final in machine.halting.items():
        if halting.setdefault(name[state], final) != final:  # a class with two ways to end
            end = ("end of", state)
            arcs.append(Arc(name[state], None, final, end))
            halting[end] = ()
    start = name[machine.start]
    return Transducer(arcs, start, halting, initial=machine.initial, states=name.values())


def compose(first: Transducer, second: Transducer) -> Transducer:
    """Chain two machines.

    Args:
        first: The machine that reads the input.
        second: A deterministic machine that reads the first one's output.

    Returns:
        The machine for `second(first(text))`.

    Raises:
        WorkLimitError: If the product of the two machines is too large.

    Examples:
        >>> one = Transducer([(0, "a", "x", 0)], start=0)
        >>> compose(one, Transducer([(0, "x", "z", 0)], start=0))("a a")
        ('z', 'z')
    """
    begun = second.run(second.start, first.initial)
    if begun is None:
        return Transducer([], (first.start, second.start), halting=[])
    start = first.start, begun[0]
    arcs = []
    halting = {}
    seen = {start}
    queue = deque([start])
    while queue:
        one, other = state = queue.popleft()
        ended = second.run(other, first.halting[one]) if one in first.halting else None
        if ended and ended[0] in second.halting:
            halting[state] = ended[1] + second.halting[ended[0]]
        for arc in first.leaving[one]:
            if reached := second.run(other, arc.output):
                target = arc.target, reached[0]
                arcs.append(Arc(state, arc.input, reached[1], target))
                if target not in seen:
                    seen.add(target)
                    queue.append(target)
        require_small(len(arcs), "the composition")
    return Transducer(arcs, start, halting, initial=second.initial + begun[1]).trimmed()


def without_empty_arcs(machine: Transducer) -> Transducer:
    """The same map, with every arc reading a token."""
    if all(arc.input is not None for arc in machine.arcs):
        return machine
    machine = machine.trimmed()

    def onwards(state: State, output: Tokens) -> tuple[Tokens, State]:
        """Pass the states whose only way on reads nothing."""
        written = list(output)
        while state not in machine.halting and [a.input for a in machine.leaving[state]] == [None]:
            written += machine.leaving[state][0].output
            state = machine.leaving[state][0].target
        return tuple(written), state

    initial, start = onwards(machine.start, machine.initial)
    arcs: list[Arc] = []
    halting: dict[State, Tokens] = {}
    seen = {start}
    queue = deque([start])
    while queue:
        state = queue.popleft()
        for reached, before in _closure(machine, state).items():
            if reached in machine.halting:
                final = before + machine.halting[reached]
                _require_one(halting.setdefault(state, final), final, state)
            for arc in machine.leaving[reached]:
                if arc.input is not None:
                    arcs.append(Arc(state, arc.input, *onwards(arc.target, before + arc.output)))
                    if arcs[-1].target not in seen:
                        seen.add(arcs[-1].target)
                        queue.append(arcs[-1].target)
        require_small(len(arcs), "the machine without empty arcs")
    return Transducer(arcs, start, halting, initial=initial)


def _closure(machine: Transducer, state: State) -> dict[State, Tokens]:
    """The states reached by reading nothing, with what is written on the way to each."""
    written: dict[State, Tokens] = {state: ()}
    pending = [state]
    while pending:
        for arc in machine.leaving[pending.pop()]:
            if arc.input is None:
                output = written[arc.source] + arc.output
                if arc.target not in written:
                    pending.append(arc.target)
                _require_one(written.setdefault(arc.target, output), output, state)
    return written


def _require_one(output: Tokens, other: Tokens, state: State) -> None:
    if output != other:
        raise InputError(
            f"from state {state}, reading nothing can write {' '.join(output)!r} or "
            f"{' '.join(other)!r}, and this needs a deterministic machine; keep one of the ways"
        )


def require_small(count: int, what: str) -> None:
    if count > MAX_ARCS:
        raise WorkLimitError(f"{what} passes {MAX_ARCS:,} arcs; use smaller machines")

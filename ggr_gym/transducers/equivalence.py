"""Whether two machines compute one map, decided exactly."""

from collections import deque
from collections.abc import Iterator
from typing import NamedTuple

from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, State, Transducer, read_by, written_by
from ggr_gym.transducers.operations import require_small


def counterexample(machine: Transducer, reference: Transducer) -> Tokens | None:
    """Find a short input on which a machine can do what a reference does not.

    Args:
        machine: The machine to test.
        reference: A deterministic machine.

    Returns:
        The input, or None. For two deterministic machines, and for a quotient beside its original,
            None means that they are equivalent.

    Raises:
        InputError: If the reference is nondeterministic.

    Examples:
        >>> one = Transducer([(0, "a", "x", 0)], start=0)
        >>> other = Transducer([(0, "a", "x", 1), (1, "a", "y", 0)], start=0)
        >>> counterexample(other, one)
        ('a', 'a')
    """
    found = next(_violations(machine.trimmed(), reference), None)
    if found is None and _is_deterministic(machine):
        return next(_violations(reference.trimmed(), machine), None)
    return found


def _is_deterministic(machine: Transducer) -> bool:
    choices = {arc[:2] for arc in machine.arcs if arc.input is not None}
    return len(choices) == len(machine.arcs)


class _Visit(NamedTuple):
    """A path to a pair of states, and what each machine has written beyond the other."""

    ahead: tuple[Tokens, Tokens]
    before: tuple[State, State] | None = None
    arc: Arc | None = None


def _violations(machine: Transducer, reference: Transducer) -> Iterator[Tokens]:
    """Run both side by side. If they agree, then all paths to a pair of states leave one delay."""
    moves = reference.moves
    start = (machine.start, reference.start)
    visits = {start: _Visit(_delay(machine.initial, reference.initial))}

    def completed(visit: _Visit, state: State) -> Iterator[Tokens]:
        """The input of this path, taken on to a halt, if the machines disagree on it."""
        path = deque(machine.path_from(state))
        while visit.arc and visit.before:
            path.appendleft(visit.arc)
            visit = visits[visit.before]
        final = machine.halting[path[-1].target if path else state]
        if reference(read_by(path)) != machine.initial + written_by(path) + final:
            yield read_by(path)

    queue = deque([start] if machine.start in machine.departures else [])
    while queue:
        ours, theirs = pair = queue.popleft()
        left, right = visits[pair].ahead
        ends_alike = ours not in machine.halting or (
            theirs in reference.halting
            and left + machine.halting[ours] == right + reference.halting[theirs]
        )
        if not ends_alike or (left and right):
            yield from completed(visits[pair], ours)
        for arc in machine.leaving[ours]:
            echo = (
                Arc(theirs, None, (), theirs) if arc.input is None else moves[theirs].get(arc.input)
            )
            if echo is None:
                yield from completed(_Visit(((), ()), pair, arc), arc.target)
                continue
            visit = _Visit(_delay(left + arc.output, right + echo.output), pair, arc)
            first = visits.setdefault((arc.target, echo.target), visit)
            if first is visit:
                queue.append((arc.target, echo.target))
            elif first.ahead != visit.ahead:
                yield from completed(first, arc.target)
                yield from completed(visit, arc.target)
        require_small(len(visits), "the product of the two machines")


def shared_prefix(one: Tokens, other: Tokens) -> int:
    differing = (index for index, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differing, min(len(one), len(other)))


def _delay(one: Tokens, other: Tokens) -> tuple[Tokens, Tokens]:
    shared = len(one) if one == other else shared_prefix(one, other)
    return one[shared:], other[shared:]

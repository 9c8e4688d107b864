"""The smallest deterministic machine for a map: push outputs to the start, then refine."""

from collections import defaultdict, deque

from ggr_gym.compilation.bulk import without_collection
from ggr_gym.errors import WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers.equivalence import shared_prefix
from ggr_gym.transducers.forms import restored
from ggr_gym.transducers.machine import Arc, State, Transducer, is_special
from ggr_gym.transducers.operations import without_empty_arcs

MAX_PUSHED = 50_000_000
"""Tokens that pushing may hold at once."""


@without_collection()
def minimise(machine: Transducer) -> Transducer:
    """Find the smallest machine that does the same.

    After Mohri, "Minimization algorithms for sequential transducers" (2000). States keep their
    names, and outputs stay in place unless moving them saves a state.

    Args:
        machine: A deterministic machine.

    Returns:
        The smallest equivalent one.

    Raises:
        InputError: If the machine is nondeterministic.
        WorkLimitError: If moving its outputs would hold too many tokens.

    Examples:
        >>> cycle = Transducer([(0, "a", "x", 1), (1, "a", "x", 0)], start=0)
        >>> len(minimise(cycle).states)
        1
    """
    normal = normalise(machine)
    return restored(joined(normal, equivalent_states(normal)), machine)


def joined(normal: Transducer, classes: list[list[State]]) -> Transducer:
    """The machine with the first state of each class of equivalent ones."""
    if len(classes) == len(normal.states):
        return normal
    name = {state: members[0] for members in classes for state in members}
    arcs = (
        Arc(arc.source, arc.input, arc.output, name[arc.target])
        for members in classes
        for arc in normal.leaving[members[0]]
    )
    halting = {state: final for state, final in normal.halting.items() if name[state] == state}
    return Transducer(arcs, name[normal.start], halting, initial=normal.initial)


def normalise(machine: Transducer) -> Transducer:
    """The same map, in a form where no two states could merge unless their arcs say so."""
    trimmed = without_empty_arcs(machine).trimmed()
    if machine.form.kind != "mealy" or any(map(is_special, machine.alphabet)):
        return trimmed  # its outputs must stay on their arcs
    silent = [arc._replace(output=()) for arc in trimmed.arcs]
    if (
        len(trimmed.halting)
        < len(trimmed.states)
        == len(equivalent_states(Transducer(silent, trimmed.start, list(trimmed.halting))))
    ):
        return trimmed  # its states accept different inputs, so none can merge
    onward = pushed(trimmed)
    if onward is trimmed or len(equivalent_states(onward)) == len(equivalent_states(trimmed)):
        return trimmed
    return onward


def pushed(machine: Transducer) -> Transducer:
    """A trimmed machine, with every token written as early as it is certain."""
    certain: dict[State, Tokens] = {}  # a prefix of all that can be written from a state on
    held = 0
    for state, arc in machine.departures.items():
        certain[state] = arc.output + certain[arc.target] if arc else machine.halting[state]
        if certain[state]:
            for other in machine.leaving[state]:
                known = other.output + certain.get(other.target, ())
                shared = shared_prefix(certain[state], known)
                if shared < len(known) or other.target in certain:
                    certain[state] = certain[state][:shared]
        if (held := held + len(certain[state])) > MAX_PUSHED:
            raise WorkLimitError(
                f"pushing outputs passes {MAX_PUSHED:,} tokens; shorten the chains"
            )
    queue = deque(certain if held else ())
    while queue:
        for arc in machine.entering[queue.popleft()]:
            before = certain[arc.source]
            if (shared := shared_prefix(before, arc.output + certain[arc.target])) < len(before):
                certain[arc.source] = before[:shared]
                queue.append(arc.source)
    if not any(certain.values()):
        return machine
    arcs = (
        Arc(source, token, (output + certain[target])[len(certain[source]) :], target)
        for source, token, output, target in machine.arcs
    )
    halting = {state: final[len(certain[state]) :] for state, final in machine.halting.items()}
    return Transducer(
        arcs, machine.start, halting, initial=machine.initial + certain[machine.start]
    )


def equivalent_states(machine: Transducer) -> list[list[State]]:
    """The classes of states with the same arcs and endings, by Hopcroft's partition refinement."""
    number = {state: index for index, state in enumerate(machine.states)}
    by_signature = defaultdict(set)
    sources: list[list[tuple[str, int]]] = [[] for _ in number]
    for state, moves in machine.moves.items():
        signature = frozenset(arc[1:3] for arc in moves.values()), machine.halting.get(state)
        by_signature[signature].add(number[state])
        for token, arc in moves.items():
            sources[number[arc.target]].append((token, number[state]))
    blocks = list(by_signature.values())
    block_of = {member: index for index, block in enumerate(blocks) for member in block}

    # All first blocks wait: with arcs missing, the others do not imply the last one.
    waiting = list(range(len(blocks)))
    while waiting:
        leading_in = defaultdict(list)
        for member in blocks[waiting.pop()]:
            for token, source in sources[member]:
                leading_in[token].append(source)
        for marked in leading_in.values():
            touched = defaultdict(list)
            for source in marked:
                touched[block_of[source]].append(source)
            for index, inside in touched.items():
                if len(inside) < len(blocks[index]):
                    is_smaller = 2 * len(inside) <= len(blocks[index])
                    smaller = set(inside) if is_smaller else blocks[index].difference(inside)
                    blocks[index] -= smaller
                    block_of.update(dict.fromkeys(smaller, len(blocks)))
                    waiting.append(len(blocks))
                    blocks.append(smaller)
    return [[machine.states[member] for member in block] for block in sorted(map(sorted, blocks))]

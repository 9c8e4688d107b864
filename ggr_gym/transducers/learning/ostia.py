"""Learning a transducer from pairs whose outputs are not aligned with their inputs.

After Oncina, García and Vidal, "Learning subsequential transducers for pattern recognition
interpretation tasks" (1993).
"""

from collections.abc import Mapping

from ggr_gym.text import Tokens
from ggr_gym.transducers.equivalence import shared_prefix
from ggr_gym.transducers.machine import Arc, State, Transducer
from ggr_gym.transducers.minimisation import pushed

_Edges = dict[str | None, tuple[Tokens, State]]
"""A state's output and target for each input. The key None holds its ending."""


def onward_tree(pairs: Mapping[Tokens, Tokens]) -> Transducer:
    """The prefix tree of the inputs, with each token written as early as it is certain."""
    children: dict[tuple[int, str], int] = {}
    halting = {}
    for text in sorted(pairs):
        state = 0
        for token in text:
            state = children.setdefault((state, token), len(children) + 1)
        halting[state] = pairs[text]
    arcs = (Arc(state, token, (), child) for (state, token), child in children.items())
    return pushed(Transducer(arcs, 0, halting))


def ostia(tree: Transducer) -> tuple[Transducer, dict[State, State]]:
    """Merge each state of an onward tree into the first kept one that fits, delaying outputs.

    Also returns the state that each merged state went into.
    """
    edges: dict[State, _Edges] = {state: {} for state in tree.states}
    for arc in tree.arcs:
        edges[arc.source][arc.input] = arc.output, arc.target
    for state, final in tree.halting.items():
        edges[state][None] = final, None
    order = {state: index for index, state in enumerate(tree.arrivals)}
    kept: dict[State, None] = {tree.start: None}
    merged: dict[State, State] = {}
    while frontier := [
        (order[target], state, token)
        for state in kept
        for token, (_, target) in edges[state].items()
        if token is not None and target not in kept
    ]:
        _, parent, token = min(frontier, key=lambda entry: entry[0])
        output, state = edges[parent][token]
        for into in kept:
            changed = {parent: {**edges[parent], token: (output, into)}}
            if folded := _fold(edges, changed, kept, into, state):
                edges.update(changed)
                merged.update(folded)
                break
        else:
            kept[state] = None
    arcs = (Arc(s, t, *edge) for s in kept for t, edge in edges[s].items() if t is not None)
    halting = {state: edges[state][None][0] for state in kept if None in edges[state]}
    return Transducer(arcs, tree.start, halting, initial=tree.initial), merged


def _fold(
    edges: Mapping[State, _Edges],
    changed: dict[State, _Edges],
    kept: Mapping[State, None],
    into: State,
    state: State,
) -> dict[State, State] | None:
    """Fold a subtree into a state, writing only to `changed`. None if their outputs conflict."""

    def edit(state: State) -> _Edges:
        return changed.get(state) or changed.setdefault(state, dict(edges[state]))

    def delay(state: State, output: Tokens) -> None:
        changed[state] = {t: (output + own, target) for t, (own, target) in edit(state).items()}

    folded = {}
    pending = [(into, state)]
    while pending:
        into, state = pending.pop()
        folded[state] = into
        for token, (output, target) in list(edit(state).items()):
            own, successor = edit(into).setdefault(token, (output, target))
            if token is None and own != output:
                return None
            if token is not None and successor != target:
                shared = shared_prefix(own, output)
                if shared < len(own) and successor in kept:
                    return None
                edit(into)[token] = own[:shared], successor
                delay(successor, own[shared:])
                delay(target, output[shared:])
                pending.append((successor, target))
    return folded

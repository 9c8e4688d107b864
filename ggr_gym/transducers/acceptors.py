"""A DFA from labelled traces, by evidence-driven state merging, which won Abbadingo One."""

from collections.abc import Mapping

from ggr_gym.errors import WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers.machine import Arc, Form, Transducer

MAX_STATES = 1_000
_LABEL = None  # the key of a state's label, beside those of its arcs
_Node = dict[str | None, int]
_Changes = list[tuple[int, str | None]]


def learn_acceptor(labels: Mapping[Tokens, bool]) -> tuple[Transducer, int]:
    """A complete DFA that gives each trace its label, and the size of the traces' prefix tree.

    An arc that no trace takes is a loop.
    """
    nodes, kept = _prefix_tree(labels), {0: None}
    while frontier := [
        (state, token, child)
        for state in kept
        for token, child in nodes[state].items()
        if token is not _LABEL and child not in kept
    ]:
        merges = []
        for state, token, child in frontier:
            scores = [(_evidence(nodes, state, token, target), -target) for target in kept]
            if max(scores)[0] < 0:
                kept[child] = None
                break
            merges.append((*max(scores), state, token))
        else:
            _, target, state, token = max(merges)
            _merge(nodes, state, token, -target, [])
        if len(kept) > MAX_STATES:
            raise WorkLimitError(f"the DFA passes {MAX_STATES:,} states; check the labels")
    alphabet = sorted({token for text in labels for token in text})
    arcs = [Arc(s, token, (), nodes[s].get(token, s)) for s in kept for token in alphabet]
    machine = Transducer(arcs, 0, [state for state in kept if nodes[state].get(_LABEL)])
    machine.form = Form("dfa")
    return machine, len(nodes)


def _prefix_tree(labels: Mapping[Tokens, bool]) -> list[_Node]:
    nodes: list[_Node] = [{}]
    for text in sorted(labels, key=lambda text: (len(text), text)):
        state = 0
        for token in text:
            state = nodes[state].setdefault(token, len(nodes))
            nodes += [{}] * (state == len(nodes))
        nodes[state][_LABEL] = labels[text]
    return nodes


def _evidence(nodes: list[_Node], state: int, token: str, target: int) -> int:
    """Try a merge, and take it back."""
    child, added = nodes[state][token], _Changes()
    agreeing = _merge(nodes, state, token, target, added)
    nodes[state][token] = child
    for node, key in added:
        del nodes[node][key]
    return agreeing


def _merge(nodes: list[_Node], state: int, token: str, target: int, added: _Changes) -> int:
    """Turn an arc to `target`, and fold in what lay behind it. The labels that agree, or -1."""
    pending, agreeing = [(target, nodes[state][token])], 0
    nodes[state][token] = target
    while pending:
        kept, gone = pending.pop()
        for key, value in nodes[gone].items():
            if key not in nodes[kept]:
                nodes[kept][key] = value
                added.append((kept, key))
            elif key is not _LABEL:
                pending.append((nodes[kept][key], value))
            elif nodes[kept][key] == value:
                agreeing += 1
            else:
                return -1
    return agreeing

"""A DFA from traces that are walks of the machine, as the logs of software are.

What a state never does is then evidence. Each node of the accepted traces' tree counts the symbols
that come next, with the end as one more. A merge scores the rise in the Dirichlet-multinomial log
likelihood of those counts, over all the nodes that it folds together, and a rejected trace vetoes
it. Relatives: ALERGIA (Carrasco and Oncina 1994), and Heule and Verwer (2013).
"""

import math
from collections import Counter
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, jitable, kernel
from ggr_gym.errors import WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers.acceptors import MAX_STATES
from ggr_gym.transducers.machine import Arc, Form, Transducer

NONE = -1
# In nats.
_PRICE_OF_A_STATE = 3.0
_PRICE_OF_AN_ARC = 2.0
_HOPELESS = 12.0  # behind the best of the beam
_WIDEST = 64
_CELLS_OF_A_BEAM = 2**21
_OWN = 5  # the arrays of a tree before its scratch space
_MOST_CELLS = 2**26


class _Tree(NamedTuple):
    targets: Array  # by node and symbol, for the rejected traces too
    counts: Array  # of accepted traces: by node, each next symbol, then the end, then their sum
    rejects: Array  # whether a rejected trace ends at the node
    is_kept: Array
    kept: Array
    # Scratch space.
    pending: Array
    folded: Array  # pairs of nodes, and whether the first rejected before
    grafted: Array  # the node and the symbol of each arc that a merge added


class _Hypothesis(NamedTuple):
    odds: float
    """The logarithm of its posterior, but for a constant."""
    tree: _Tree
    states: int


def learn_walks(labels: Mapping[Tokens, bool], widest: int = _WIDEST) -> Transducer:
    """It accepts a string that takes only arcs that an accepted trace took, and ends as one did.

    A beam keeps the likeliest hypotheses. It is narrower for more traces, which need it less.
    """
    alphabet = sorted({token for text in labels for token in text})
    start = _tree_of(labels, alphabet)
    width = min(widest, max(1, _CELLS_OF_A_BEAM // start.counts.size))
    _, tree, count = _likeliest(start, width)
    states = tree.kept[:count].tolist()
    sink = len(tree.targets)
    arcs = [
        Arc(state, token, (), tree.targets.item(state, n) if tree.counts[state, n] else sink)
        for state in states
        for n, token in enumerate(alphabet)
    ]
    if any(arc.target == sink for arc in arcs):
        arcs += [Arc(sink, token, (), sink) for token in alphabet]
    machine = Transducer(arcs, 0, [state for state in states if tree.counts[state, len(alphabet)]])
    machine.form = Form("dfa")
    return machine


def _tree_of(labels: Mapping[Tokens, bool], alphabet: list[str]) -> _Tree:
    room = 1 + sum(map(len, labels))
    if room * len(alphabet) > _MOST_CELLS:
        raise WorkLimitError("these traces have too many steps for their alphabet; use fewer")
    numbers = {token: number for number, token in enumerate(alphabet)}
    end = len(alphabet)
    targets = np.full((room, end), NONE, np.int32)
    counts = np.zeros((room, end + 2), np.int32)
    rejects = np.zeros(room, np.bool_)
    nodes = 1
    for text, is_accepted in sorted(labels.items()):
        node = 0
        for symbol in map(numbers.__getitem__, text):
            counts[node, symbol] += is_accepted
            if targets[node, symbol] == NONE:
                targets[node, symbol] = nodes
                nodes += 1
            node = targets.item(node, symbol)
        counts[node, end] += is_accepted
        rejects[node] = not is_accepted
    counts[:, -1] = counts.sum(1)
    flags = rejects[:nodes], np.zeros(nodes, np.bool_)
    scratch = (np.zeros((nodes, 3), np.int64) for _ in range(3))
    return _Tree(
        targets[:nodes], counts[:nodes], *flags, np.zeros(MAX_STATES + 2, np.int64), *scratch
    )


def _likeliest(start: _Tree, width: int) -> _Hypothesis:
    """Each round decides the heaviest frontier node of every hypothesis."""
    start.is_kept[0] = True
    beam = [_Hypothesis(0.0, start, 1)]
    finished = []
    while beam:
        if beam[0].states > MAX_STATES:
            raise WorkLimitError(f"the DFA passes {MAX_STATES:,} states; check the labels")
        choices = []
        for number, (odds, tree, states) in enumerate(beam):
            gains = np.empty(states + 1)
            if not _weigh(tree, gains):
                finished.append(beam[number])
                continue
            gains = (odds + gains - _PRICE_OF_AN_ARC).round(9)
            best = np.argsort(-gains, kind="stable")[:width].tolist()
            choices += [(-gains.item(choice), number, choice) for choice in best]
        choices = sorted(choices)[:width]
        chosen = [each for each in choices if each[0] < choices[0][0] + _HOPELESS]
        children = Counter(number for _, number, _ in chosen)
        parents = beam
        beam = []
        for cost, number, choice in chosen:
            _, tree, states = parents[number]
            children[number] -= 1
            if children[number]:  # the last child takes its parent's arrays
                tree = _Tree(*map(np.copy, tree[:_OWN]), *tree[_OWN:])
            beam.append(_Hypothesis(-cost, tree, _decide(tree, states, choice)))
    return max(finished, key=lambda each: each.odds)


@kernel
def _weigh(tree: _Tree, gains: Array) -> bool:
    """The evidence for a merge into each state, and last for a new one. False at the end."""
    states = len(gains) - 1
    source, symbol = _heaviest(tree, states)
    if source == NONE:
        return False
    for number in range(states):
        gains[number] = _merge(tree, source, symbol, tree.kept[number], False)
    gains[states] = -_PRICE_OF_A_STATE
    return True


@kernel
def _decide(tree: _Tree, states: int, choice: int) -> int:
    """Returns the number of states."""
    source, symbol = _heaviest(tree, states)
    if choice < states:
        _merge(tree, source, symbol, tree.kept[choice], True)
        return states
    tree.kept[states] = tree.targets[source, symbol]
    tree.is_kept[tree.kept[states]] = True
    return states + 1


@jitable
def _heaviest(tree: _Tree, count: int) -> tuple[int, int]:
    best = (NONE, NONE)
    most = 0
    for state in tree.kept[:count]:
        for symbol in range(tree.targets.shape[1]):
            weight = tree.counts[state, symbol]
            if weight > most and not tree.is_kept[tree.targets[state, symbol]]:
                best = (state, symbol)
                most = weight
    return best


@kernel
def _merge(tree: _Tree, source: int, symbol: int, target: int, is_meant: bool) -> float:
    """Turn an arc to a state, and fold in what lay behind it. A trial is then taken back."""
    end = tree.targets.shape[1]
    child = tree.targets[source, symbol]
    tree.targets[source, symbol] = target
    tree.pending[0, 0] = target
    tree.pending[0, 1] = child
    waiting = 1
    folds = grafts = 0
    evidence = 0.0
    while waiting and evidence > -math.inf:
        waiting -= 1
        ours, theirs = tree.pending[waiting, 0], tree.pending[waiting, 1]
        evidence += _evidence(tree.counts[ours], tree.counts[theirs])
        tree.folded[folds, 0], tree.folded[folds, 1] = ours, theirs
        tree.folded[folds, 2] = tree.rejects[ours]
        folds += 1
        tree.rejects[ours] |= tree.rejects[theirs]
        for column in range(end + 2):
            tree.counts[ours, column] += tree.counts[theirs, column]
        if tree.rejects[ours] and tree.counts[ours, end]:
            evidence = -math.inf
        for each in range(end):
            if tree.targets[theirs, each] == NONE:
                continue
            if tree.targets[ours, each] == NONE:
                tree.targets[ours, each] = tree.targets[theirs, each]
                tree.grafted[grafts, 0], tree.grafted[grafts, 1] = ours, each
                grafts += 1
            else:
                tree.pending[waiting, 0] = tree.targets[ours, each]
                tree.pending[waiting, 1] = tree.targets[theirs, each]
                waiting += 1
    if not is_meant:
        _take_back(tree, folds, grafts)
        tree.targets[source, symbol] = child
    return evidence


@jitable
def _take_back(tree: _Tree, folds: int, grafts: int) -> None:
    for index in range(grafts):
        tree.targets[tree.grafted[index, 0], tree.grafted[index, 1]] = NONE
    for index in range(folds - 1, -1, -1):
        ours, theirs = tree.folded[index, 0], tree.folded[index, 1]
        tree.rejects[ours] = tree.folded[index, 2]
        for column in range(tree.counts.shape[1]):
            tree.counts[ours, column] -= tree.counts[theirs, column]


@jitable
def _evidence(ours: Array, theirs: Array) -> float:
    """The log of the odds that two nodes' counts come from one distribution, and not from two."""
    if not (ours[-1] and theirs[-1]):
        return 0.0
    prior = 1 / (len(ours) - 1)
    evidence = -_joined(ours[-1], theirs[-1], 1.0)
    for column in range(len(ours) - 1):
        if ours[column] and theirs[column]:
            evidence += _joined(ours[column], theirs[column], prior)
    return evidence


@jitable
def _joined(one: int, other: int, prior: float) -> float:
    apart = math.lgamma(one + prior) + math.lgamma(other + prior)
    return math.lgamma(one + other + prior) + math.lgamma(prior) - apart

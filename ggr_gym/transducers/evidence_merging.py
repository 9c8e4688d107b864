"""Evidence-driven state merging over a tree of labelled traces, in compiled code.

A node's arcs are a linked list in the order of their adding, so any alphabet fits. A merge is
tried by making it and taking it back.
"""

import math
from typing import NamedTuple

import numpy as np

from ggr_gym.compilation.kernels import Array, Record, jitable, kernel, records

NONE = -1
_CONTRADICTED = -math.inf


class Tree(NamedTuple):
    nodes: Array
    arcs: Array
    kept: Array  # the states, in the order of their keeping
    progress: Array  # one record
    # Scratch space.
    pending: Array
    undo: Array


def new_tree(nodes: int, noise: float, accepted_share: float) -> Tree:
    """With no arcs yet. `noise` is the chance that a label is wrong."""
    node = {"first": int, "last": int, "accepted": int, "rejected": int}
    tree = Tree(
        records(nodes, is_kept=bool, **node),
        records(2 * nodes, token=int, target=int, next=int),
        np.zeros(nodes, np.int64),
        records(1, arcs=int, kept=int, left=int, changes=int, work=int, noise=float, prior=float),
        np.zeros((nodes, 2), np.int64),
        records(nodes, node=int, **node),
    )
    tree.nodes["first"] = tree.nodes["last"] = NONE
    tree.nodes["is_kept"][0] = True
    tree.progress["kept"] = 1
    tree.progress["left"] = nodes - 1
    tree.progress["noise"] = noise
    tree.progress["prior"] = accepted_share
    return tree


def with_room(tree: Tree) -> Tree:
    """For the arcs that one more merge can add."""
    if tree.progress[0].arcs + len(tree.nodes) <= len(tree.arcs):
        return tree
    return tree._replace(arcs=np.resize(tree.arcs, 2 * len(tree.arcs)))


@kernel
def add_arcs(tree: Tree, arcs: Array) -> None:
    """Each row is a source, a token and a target."""
    for index in range(len(arcs)):
        _add_arc(tree, tree.nodes[arcs[index, 0]], arcs[index, 1], arcs[index, 2])


@kernel
def decide(tree: Tree) -> bool:
    """Keep a node that fits no state, or else make the best merge. False if none is left."""
    progress = tree.progress[0]
    best = (_CONTRADICTED, 0, 0, 0, NONE)
    for state in tree.kept[: progress.kept]:
        number = tree.nodes[state].first
        while number != NONE:
            arc = tree.arcs[number]
            if not tree.nodes[arc.target].is_kept:
                evidence, target = _best_target(tree, arc)
                if evidence < 0:
                    tree.nodes[arc.target].is_kept = True
                    tree.kept[progress.kept] = arc.target
                    progress.kept += 1
                    progress.left -= 1
                    return True
                if (evidence, -target, state, arc.token, number) > best:
                    best = (evidence, -target, state, arc.token, number)
            number = arc.next
    _, negated_target, _, _, number = best
    if number == NONE:
        return False
    _merge(tree, tree.arcs[number], -negated_target)
    progress.left -= progress.changes
    return True


@jitable
def _best_target(tree: Tree, arc: Record) -> tuple[float, int]:
    progress = tree.progress[0]
    child = arc.target
    most, best = _CONTRADICTED, NONE
    arcs = progress.arcs
    for target in tree.kept[: progress.kept]:
        evidence = _merge(tree, arc, target)
        progress.work += progress.changes
        for change in range(progress.changes - 1, -1, -1):
            node = tree.nodes[tree.undo[change].node]
            _copy_node(tree.undo[change], node)
            if node.last != NONE:
                tree.arcs[node.last].next = NONE
        arc.target = child
        progress.arcs = arcs
        if evidence > most or (evidence == most and target < best):
            most, best = evidence, target
    return most, best


@kernel
def _merge(tree: Tree, arc: Record, target: int) -> float:
    """Turn an arc to a state, and fold in what lay behind it. Returns the evidence for that."""
    progress = tree.progress[0]
    pending = tree.pending
    pending[0, 0] = target
    pending[0, 1] = arc.target
    arc.target = target
    progress.changes = 0
    waiting = 1
    evidence = 0.0
    while waiting and evidence != _CONTRADICTED:
        waiting -= 1
        ours, theirs = tree.nodes[pending[waiting, 0]], tree.nodes[pending[waiting, 1]]
        tree.undo[progress.changes].node = pending[waiting, 0]
        _copy_node(ours, tree.undo[progress.changes])
        progress.changes += 1
        evidence += _evidence(ours, theirs, progress)
        ours.accepted += theirs.accepted
        ours.rejected += theirs.rejected
        number = theirs.first
        while number != NONE:
            moved = tree.arcs[number]
            reached = _follow(tree.arcs, ours, moved.token)
            if reached == NONE:
                _add_arc(tree, ours, moved.token, moved.target)
            else:
                pending[waiting, 0] = reached
                pending[waiting, 1] = moved.target
                waiting += 1
            number = moved.next
    return evidence


@jitable
def _evidence(ours: Record, theirs: Record, progress: Record) -> float:
    """Without noise, 1 for labels that agree. With it, the log of the odds that they are one."""
    if not (ours.accepted + ours.rejected and theirs.accepted + theirs.rejected):
        return 0.0
    if not progress.noise:
        return 1.0 if (ours.accepted > 0) == (theirs.accepted > 0) else _CONTRADICTED
    one = ours.accepted - ours.rejected
    other = theirs.accepted - theirs.rejected
    return _fit(one + other, progress) - _fit(one, progress) - _fit(other, progress)


@jitable
def _fit(lead: int, progress: Record) -> float:
    """The log-likelihood of a node's labels, but for a term that no merge changes."""
    half = lead * math.log((1 - progress.noise) / progress.noise) / 2
    accepting = math.log(progress.prior) + half
    rejecting = math.log(1 - progress.prior) - half
    return max(accepting, rejecting) + math.log1p(math.exp(-abs(accepting - rejecting)))


@jitable
def _follow(arcs: Array, node: Record, token: int) -> int:
    number = node.first
    while number != NONE and arcs[number].token != token:
        number = arcs[number].next
    return NONE if number == NONE else int(arcs[number].target)


@jitable
def _add_arc(tree: Tree, node: Record, token: int, target: int) -> None:
    number = tree.progress[0].arcs
    tree.progress[0].arcs += 1
    tree.arcs[number].token = token
    tree.arcs[number].target = target
    tree.arcs[number].next = NONE
    if node.last == NONE:
        node.first = number
    else:
        tree.arcs[node.last].next = number
    node.last = number


@jitable
def _copy_node(source: Record, destination: Record) -> None:
    destination.first, destination.last = source.first, source.last
    destination.accepted, destination.rejected = source.accepted, source.rejected

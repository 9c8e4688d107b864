"""A DFA from labelled traces, by evidence-driven state merging, which won Abbadingo One."""

from collections.abc import Callable, Mapping
from contextlib import suppress

import numpy as np

from ggr_gym.errors import WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers import evidence_merging
from ggr_gym.transducers.evidence_merging import NONE, Tree
from ggr_gym.transducers.machine import Arc, Form, Transducer

MAX_STATES = 1_000
_MOST_WORK = 400_000_000  # nodes folded, in trials too
_NOISES = (0.2, 0.1, 0.05, 0.02, 0.005, 0.001)  # chances of a wrong label, each tried in turn


def learn_acceptor(
    labels: Mapping[Tokens, bool],
    max_wrong: int = 0,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Transducer:
    """A small complete DFA for some traces.

    It gives all but `max_wrong` traces their labels. An arc that no trace takes is a loop.
    `on_progress` is told how many of the tree's nodes have been decided, and of how many.
    """
    learner = _Learner(labels, on_progress)
    fitting: list[Transducer] = []
    if max_wrong:
        for noise in _NOISES:
            most = min((len(each.states) - 1 for each in fitting), default=MAX_STATES)
            with suppress(WorkLimitError):
                machine = learner.learn(noise, most)
                if len(mislabelled(machine, labels)) <= max_wrong:
                    fitting.append(machine)
    if not fitting:
        return learner.learn(0, MAX_STATES)
    with suppress(WorkLimitError):  # one with no error is better, unless it is larger
        fitting.append(learner.learn(0, len(fitting[-1].states)))
    return fitting[-1]


def mislabelled(machine: Transducer, labels: Mapping[Tokens, bool]) -> list[Tokens]:
    return [text for text, label in labels.items() if (machine(text) is not None) != label]


class _Learner:
    def __init__(
        self, labels: Mapping[Tokens, bool], on_progress: Callable[[int, int], None]
    ) -> None:
        self._on_progress = on_progress
        self._alphabet = sorted({token for text in labels for token in text})
        numbers = {token: number for number, token in enumerate(self._alphabet)}
        children: dict[tuple[int, int], int] = {}
        self._ends: dict[bool, list[int]] = {True: [], False: []}
        for text in sorted(labels, key=lambda text: (len(text), text)):
            node = 0
            for token in text:
                node = children.setdefault((node, numbers[token]), len(children) + 1)
            self._ends[labels[text]].append(node)
        arcs = [(*arc, child) for arc, child in children.items()]
        self._arcs = np.array(arcs, np.int64).reshape(-1, 3)
        self._accepted_share = (len(self._ends[True]) + 1) / (len(labels) + 2)
        self.nodes = len(children) + 1

    def learn(self, noise: float, most_states: int) -> Transducer:
        tree = evidence_merging.new_tree(self.nodes, noise, self._accepted_share)
        evidence_merging.add_arcs(tree, self._arcs)
        tree.nodes["accepted"][self._ends[True]] = 1
        tree.nodes["rejected"][self._ends[False]] = 1
        while tree.progress[0].kept <= most_states and tree.progress[0].work < _MOST_WORK:
            self._on_progress(self.nodes - int(tree.progress[0].left), self.nodes)
            tree = evidence_merging.with_room(tree)
            if not evidence_merging.decide(tree):
                return self._machine(tree)
        raise WorkLimitError(
            f"no small DFA fits these traces: it has {tree.progress[0].kept:,} states, and still "
            "grows; check the labels, or allow wrong ones with --max-error"
        )

    def _machine(self, tree: Tree) -> Transducer:
        states = tree.kept[: tree.progress[0].kept].tolist()
        arcs = []
        for state in states:
            targets = [state] * len(self._alphabet)
            number = tree.nodes[state].first
            while number != NONE:
                token, target, number = tree.arcs[number].tolist()
                targets[token] = target
            moves = zip(self._alphabet, targets, strict=True)
            arcs += [Arc(state, token, (), target) for token, target in moves]
        is_accepting = tree.nodes["accepted"] > tree.nodes["rejected"]
        machine = Transducer(arcs, 0, [state for state in states if is_accepting[state]])
        machine.form = Form("dfa")
        return machine

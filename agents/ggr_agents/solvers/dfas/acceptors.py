"""From labelled traces to a DFA: by their labels, or as walks of the machine."""

import math
from collections.abc import Callable, Mapping
from contextlib import suppress
from itertools import pairwise

import numpy as np

from ggr_agents.solvers.dfas.beam import MergeSearch, Prior
from ggr_agents.solvers.dfas.evidence import Sample, by_labels, by_votes, by_walks
from ggr_agents.solvers.dfas.greedy import merge_greedily
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.errors import WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers.equivalence import shared_prefix
from ggr_gym.transducers.forms import accepts, completed
from ggr_gym.transducers.learning import hypotheses
from ggr_gym.transducers.learning.hypotheses import ACCEPTED, ARCS, LABEL, NONE, REJECTED
from ggr_gym.transducers.machine import Arc, Form, Transducer

Labels = Mapping[Tokens, bool]
MAX_STATES = 1_000
MAX_CELLS = 500_000_000
"""The nodes of the traces' tree, times the symbols. Its table then takes 2 GB."""
MAX_PREFIXES = 3_000_000
MAX_ARCS = 1_000_000
TRUST = 0.7  # of the evidence, since different states agree more often than luck would have it
_NOISES = (0.2, 0.1, 0.05, 0.02, 0.005, 0.001)  # chances of a wrong label, each tried in turn
# For walks, in nats.
_PRICE_OF_A_STATE = 3.0
_PRICE_OF_AN_ARC = 2.0
_HOPELESS = 12.0  # behind the best of the beam
_WIDEST = 64
_CELLS_OF_A_BEAM = 3_000_000


def learn_acceptor(
    labels: Labels,
    max_wrong: int = 0,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Transducer:
    """A small complete DFA, by greedy merging. It gives all but `max_wrong` traces their labels.

    `on_progress` is told how many of the tree's nodes have been decided, and of how many.
    """
    alphabet = alphabet_of(labels)

    # Merging uses up a tree. Each try plants its own, since a copy would double the memory.
    def exact(most_states: int) -> Transducer:
        tree = tree_of(labels)
        kept = merge_greedily(by_labels(tree, np.ones(2)), most_states, on_progress)
        return as_dfa(kept, tree[kept], alphabet)

    def tolerant(noise: float, most_states: int) -> Transducer:
        tree = tree_of(labels)
        votes = tree[:, LABEL, None, None] == [REJECTED, ACCEPTED]
        sample = by_votes(tree, votes, _shares(tree), noise)
        tree[:, LABEL] = NONE  # so that no label forbids a merge
        kept = merge_greedily(sample, most_states, on_progress)
        tree[:, LABEL] = sample.tallies[:, 0].argmax(1)
        return as_dfa(kept, tree[kept], alphabet)

    fitting: list[Transducer] = []
    for noise in _NOISES if max_wrong else ():
        most = min((len(each.states) - 1 for each in fitting), default=MAX_STATES)
        with suppress(WorkLimitError):
            machine = tolerant(noise, most)
            if len(mislabelled(machine, labels)) <= max_wrong:
                fitting.append(machine)
    if not fitting:
        return exact(MAX_STATES)
    with suppress(WorkLimitError):  # one with no error is better, unless it is larger
        fitting.append(exact(len(fitting[-1].states)))
    return fitting[-1]


def learn_walks(labels: Labels, widest: int = _WIDEST) -> Transducer:
    """It accepts a string that takes only arcs that an accepted trace took, and ends as one did.

    The beam is narrower for more traces, which need it less.
    """
    tree = tree_of(labels, weighs_rejected=False)
    search = MergeSearch(by_walks(tree, MAX_STATES), in_place=True)
    merging = np.append(np.full(MAX_STATES + 1, -_PRICE_OF_AN_ARC), -np.inf)
    width = min(widest, max(1, _CELLS_OF_A_BEAM // tree.size))
    found = search.run(width, Prior(merging - _PRICE_OF_A_STATE, merging), _HOPELESS)
    if not found.is_complete:
        raise WorkLimitError(f"the DFA passes {MAX_STATES:,} states; check the labels")
    targets = found.rows[:, ARCS:]
    targets[~np.isin(targets, found.kept)] = NONE  # only rejected traces lead there
    return as_dfa(found.kept, found.rows, alphabet_of(labels), sink=len(tree))


def of_a_random_dfa(tree: Array) -> Sample:
    """Each label that a merge finds in agreement would be a matter of luck if it were wrong."""
    return by_labels(tree, -TRUST * np.log(_shares(tree)))


def random_dfa_prior(states: int) -> Prior:
    """An arc leads to each of so many states alike. The search finds only DFAs of fewer."""
    keeping = np.append(np.log(1 - np.arange(states - 1) / states), [-np.inf] * 2)
    return Prior(keeping, np.full(states + 1, -math.log(states)))


def mislabelled(machine: Transducer, labels: Labels) -> list[Tokens]:
    return [text for text, label in labels.items() if accepts(machine, text) != label]


def count_prefixes(labels: Labels) -> int:
    """The nodes of the traces' tree.

    Raises:
        WorkLimitError: If that tree would be too large.
    """
    branches = pairwise([(), *sorted(labels)])
    nodes = 1 + sum(len(text) - shared_prefix(text, before) for before, text in branches)
    symbols = len(alphabet_of(labels))
    if nodes > MAX_PREFIXES:
        raise WorkLimitError(f"{nodes:,} prefixes is over {MAX_PREFIXES:,}; use fewer traces")
    if nodes * symbols > MAX_CELLS:
        raise WorkLimitError(
            f"{nodes:,} prefixes × {symbols:,} symbols is over {MAX_CELLS:,}; use fewer traces"
        )
    return nodes


def tree_of(labels: Labels, weighs_rejected: bool = True) -> Array:
    """The table of the traces' tree. Its letters are the tokens in their alphabetical order."""
    nodes = count_prefixes(labels)
    numbers = {token: number for number, token in enumerate(alphabet_of(labels), 1)}
    texts = sorted(labels, key=lambda text: (len(text), text))
    letters = np.fromiter((numbers[token] for text in texts for token in text), np.int32)
    bounds = np.cumsum([0, *map(len, texts)])
    verdicts = np.array([labels[text] for text in texts], np.int64)
    (table,) = hypotheses.new_tables(1, nodes, len(numbers), most_weight=len(letters))
    _plant(table, letters, bounds, verdicts, np.maximum(verdicts, weighs_rejected))
    return np.asarray(table)


def as_dfa(kept: Array, rows: Array, alphabet: Tokens, sink: int | None = None) -> Transducer:
    """`rows` are the table's, for the kept nodes.

    An arc that no trace takes leads to the sink. With no sink it is a loop, so a symbol that no
    trace had is ignored too.
    """
    if len(kept) * len(alphabet) > MAX_ARCS:
        raise WorkLimitError(
            f"{len(kept):,} states × {len(alphabet):,} symbols is over {MAX_ARCS:,} arcs; "
            "take ids and times out of the events"
        )
    states = kept.tolist()
    arcs = [
        Arc(state, token, (), state if target == NONE else target)
        for state, row in zip(states, rows, strict=True)
        for token, target in zip(alphabet, row[ARCS:].tolist(), strict=True)
        if target != NONE or sink is None
    ]
    machine = Transducer(arcs, 0, kept[rows[:, LABEL] == ACCEPTED].tolist())
    if sink is not None:
        machine = completed(machine, alphabet, sink)
    machine.form = Form("dfa", unknown="ignored" if sink is None else "rejected")
    return machine


def alphabet_of(labels: Labels) -> Tokens:
    return tuple(sorted({token for text in labels for token in text}))


def _shares(tree: Array) -> Array:
    """Of the rejected traces and of the accepted ones."""
    counts = 1 + np.array([(tree[:, LABEL] == label).sum() for label in (REJECTED, ACCEPTED)])
    return np.asarray(counts / counts.sum())


@kernel
def _plant(table: Array, letters: Array, bounds: Array, labels: Array, weights: Array) -> None:
    size = hypotheses.plant(table)
    for index in range(len(labels)):
        trace = letters[bounds[index] : bounds[index + 1]]
        size = hypotheses.add_trace(table, size, trace, labels[index], weights[index])

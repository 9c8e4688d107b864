"""Spending some time on a smaller DFA than the greedy one."""

import time
from collections.abc import Callable, Mapping

import numpy as np

from ggr_agents.merging.beam import AcceptorSearch, Found
from ggr_agents.planning.widening import widths
from ggr_gym.errors import WorkLimitError
from ggr_gym.text import Tokens
from ggr_gym.transducers.hypotheses import ACCEPTED, ARCS, LABEL, NONE
from ggr_gym.transducers.machine import Arc, Form, Transducer

_MOST_CELLS = 2**26


def smaller_acceptor(
    labels: Mapping[Tokens, bool],
    known: Transducer,
    seconds: float,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Transducer:
    """The smallest DFA found that gives every trace its label, or else `known`.

    `on_progress` is told the seconds that have passed, and of how many.
    """
    alphabet = sorted({token for text in labels for token in text})
    longest = max(map(len, labels))
    if max(len(labels) * longest, sum(map(len, labels)) * len(alphabet)) > _MOST_CELLS:
        raise WorkLimitError("these traces are too large to search; leave out --time-limit")
    numbers = {token: number for number, token in enumerate(alphabet, 1)}
    traces = np.zeros((len(labels), longest), np.int32)
    for row, text in zip(traces, labels, strict=True):
        row[: len(text)] = [numbers[token] for token in text]
    search = AcceptorSearch(traces, np.array([*labels.values()], np.int8))
    search.run(1, 2)  # so that no compiling counts
    started = time.perf_counter()
    deadline = started + seconds
    for width in widths(deadline, search.widest):
        found = search.run(width, len(known.states), deadline)
        if found.is_complete and len(found.kept) < len(known.states):
            known = _machine(found, alphabet)
        elif not search.was_full:  # it has seen every DFA that is smaller
            break
        on_progress(int(time.perf_counter() - started), int(seconds))
    return known


def _machine(found: Found, alphabet: list[str]) -> Transducer:
    """An arc that no trace takes is a loop."""
    states = found.kept.tolist()
    arcs = [
        Arc(state, token, (), state if target == NONE else target)
        for state in states
        for token, target in zip(alphabet, found.table[state, ARCS:].tolist(), strict=False)
    ]
    machine = Transducer(arcs, 0, [s for s in states if found.table[s, LABEL] == ACCEPTED])
    machine.form = Form("dfa")
    return machine

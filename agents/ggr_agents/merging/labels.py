"""From labelled traces to a DFA, by the kind of evidence that suits them."""

import time
from collections.abc import Callable, Sequence
from functools import partial

from ggr_agents.merging.reduction import DIFFERENCES, Difference, Reduction, require_budget
from ggr_agents.planning.widening import widths
from ggr_agents.planning.witness import witnessed
from ggr_gym import InputError
from ggr_gym.errors import notify
from ggr_gym.estimates import Learn, estimate_of, is_clearly_better
from ggr_gym.text import Tokens
from ggr_gym.transducers.learning import acceptors
from ggr_gym.transducers.learning.acceptors import Labels, learn_acceptor, learn_walks, mislabelled
from ggr_gym.transducers.learning.beam import MergeSearch
from ggr_gym.transducers.machine import Transducer

Progress = Callable[[int, int], None]
_Labelled = tuple[Tokens, bool]
_BYTES_OF_A_BEAM = 2**29


def of_labels(
    labels: Labels, max_error: float, on_progress: Progress, time_limit: float | None = None
) -> Reduction:
    """A DFA for labelled traces. One state would give them all the commoner label."""
    require_budget(max_error)
    if not any(labels.values()):
        raise InputError("no trace is accepted, so there is no language to learn; label some 1")
    traces = list(labels.items())

    def by_labels(some: Labels) -> Transducer:
        return learn_acceptor(some, int(min(max_error, 1) * _minority(some)), on_progress)

    learn: Callable[[Labels], Transducer] = by_labels
    if all(labels.values()):
        notify("no trace is rejected, so the DFA accepts what is like the accepted ones")
        learn = learn_walks
    elif is_clearly_better(_judge(partial(learn_walks, widest=1)), _judge(by_labels), traces):
        learn = learn_walks
    machine = learn(labels)
    estimate = estimate_of(_judge(learn), traces)
    why_not = "there is only one trace"
    if time_limit is not None and learn is by_labels:
        smaller = smaller_acceptor(labels, machine, time_limit, on_progress)
        if smaller is not machine:
            machine = smaller
            estimate = None
            why_not = "the search for a smaller DFA used every trace; give others with --test"
    elif time_limit is not None:
        notify("the traces are walks of a machine, for which a smaller DFA is no better")

    wrong = sorted(mislabelled(machine, labels), key=len)
    differences = [
        Difference(text, ("1",), ("0",)) if labels[text] else Difference(text, ("0",), ("1",))
        for text in wrong[:DIFFERENCES]
    ]
    prefixes = len({text[:end] for text in labels for end in range(len(text) + 1)})
    err = len(wrong) / max(1, _minority(labels))
    return Reduction(machine, prefixes, [], err, differences, 0, estimate, why_not)


@witnessed
def smaller_acceptor(
    labels: Labels,
    known: Transducer,
    seconds: float,
    on_progress: Progress = lambda done, total: None,
) -> Transducer:
    """The smallest DFA that ever wider beams find in this time, or else `known`.

    `on_progress` is told the seconds that have passed, and of how many.
    """
    search = MergeSearch(acceptors.of_a_random_dfa(acceptors.tree_of(labels)))
    search.run(1, acceptors.random_dfa_prior(2))  # so that no compiling counts
    started = time.perf_counter()
    deadline = started + seconds
    for width in widths(deadline, max(1, _BYTES_OF_A_BEAM // search.bytes_each)):
        prior = acceptors.random_dfa_prior(len(known.states))
        found = search.run(width, prior, deadline=deadline)
        if found.is_complete and len(found.kept) < len(known.states):
            known = acceptors.as_dfa(found.table, found.kept, labels)
        elif not search.was_full:  # it has seen every DFA that is smaller
            break
        on_progress(int(time.perf_counter() - started), int(seconds))
    return known


def _minority(labels: Labels) -> int:
    accepted = sum(labels.values())
    return min(accepted, len(labels) - accepted)


def _judge(learn: Callable[[Labels], Transducer]) -> Learn[_Labelled]:
    def learned(traces: Sequence[_Labelled]) -> Callable[[_Labelled], bool]:
        return partial(_is_right, learn(dict(traces)))

    return learned


def _is_right(machine: Transducer, trace: _Labelled) -> bool:
    text, label = trace
    return (machine(text) is not None) == label

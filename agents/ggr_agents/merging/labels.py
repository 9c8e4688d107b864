"""From labelled traces to a DFA, by the kind of evidence that suits them.

Nothing here depends on which of the two labels is called accepted. A log may mark its anomalies
with 1 or with 0, and gets the same states either way.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from operator import itemgetter

from ggr_agents.estimates import Estimates, Learn, best_learner, estimates_of
from ggr_agents.merging.reduction import DIFFERENCES, Difference, Reduction, require_budget
from ggr_agents.solvers.deadlines import Deadline, widths
from ggr_agents.solvers.dfas import acceptors
from ggr_agents.solvers.dfas.acceptors import Labels, learn_acceptor, learn_walks, mislabelled
from ggr_agents.solvers.dfas.beam import BYTES_OF_A_BEAM, MergeSearch
from ggr_gym import InputError
from ggr_gym.errors import notify
from ggr_gym.formats.labels import Names
from ggr_gym.text import Tokens
from ggr_gym.transducers.forms import accepts, complemented
from ggr_gym.transducers.machine import Transducer

Progress = Callable[[int, int], None]
_Labelled = tuple[Tokens, bool]
_Learner = Callable[[Labels], Transducer]


def of_labels(
    traces: Sequence[_Labelled],
    max_error: float,
    on_progress: Progress,
    time_limit: float | None = None,
    names: Names = ("0", "1"),
) -> Reduction:
    """A DFA for labelled traces, which may repeat. One state would give all the commoner label."""
    require_budget(max_error)
    labels = majority_labels(traces)
    prefixes = acceptors.count_prefixes(labels)
    if not any(labels.values()):
        raise InputError(
            f"no trace is accepted, so there is no language to learn; label some {names[1]}. If "
            f"{names[0]} stands for a normal trace, leave out the labels"
        )
    rarer = _rarer(labels)

    def greedily(some: Labels) -> Transducer:
        return learn_acceptor(some, int(min(max_error, 1) * _minority(some)), on_progress)

    # A state that no label decides rejects, so it is the rarer label that is learned.
    by_labels = partial(_of_label, rarer, greedily)
    learn = _by_walks_if_better(labels, by_labels, rarer)
    machine = learn(labels)
    estimates = estimates_of(_judge(learn), traces, itemgetter(0))
    why_not = "there is only one trace"
    was_cut_short = False
    if time_limit is not None and learn is by_labels:
        states = len(machine.states)
        smaller, was_cut_short = smaller_acceptor(
            _as(rarer, labels), states, time_limit, on_progress
        )
        if smaller:
            machine = smaller if rarer else complemented(smaller)
            estimates = Estimates(None, None)
            why_not = "the search for a smaller DFA used every trace; give others with --test"
    elif time_limit is not None:
        notify("the traces are walks of a machine, for which a smaller DFA is no better")
    machine.form = machine.form._replace(labels=names, hides_trap=True)
    wrong = sorted(mislabelled(machine, labels), key=len)
    differences = [
        Difference(text, (names[labels[text]],), (names[not labels[text]],))
        for text in wrong[:DIFFERENCES]
    ]
    return Reduction(
        machine,
        states_before=prefixes,
        merged=[],
        err=len(wrong) / max(1, _minority(labels)),
        differences=differences,
        estimate=estimates.with_repeats,
        why_no_estimate=why_not,
        unseen_estimate=estimates.unseen,
        was_cut_short=was_cut_short,
    )


def majority_labels(traces: Sequence[_Labelled]) -> Labels:
    """Each distinct trace's commoner label. In a tie, it is the one that came first."""
    counts = Counter(traces)
    labels: dict[Tokens, bool] = {}
    for (text, label), count in counts.items():
        if text not in labels or count > counts[text, labels[text]]:
            labels[text] = label
    return labels


def smaller_acceptor(
    labels: Labels, states: int, seconds: float, on_progress: Progress = lambda done, total: None
) -> tuple[Transducer | None, bool]:
    """The smallest DFA with fewer than so many states that ever wider beams find in this time, if
    any, and whether the time ran out before every smaller one was ruled out.

    `on_progress` is told the seconds that have passed, and of how many.
    """
    alphabet = acceptors.alphabet_of(labels)
    tree = acceptors.tree_of(labels)
    if tree.nbytes > BYTES_OF_A_BEAM:
        raise InputError("these traces are too many for a beam; leave out --time-limit")
    search = MergeSearch(acceptors.of_a_random_dfa(tree))
    search.run(1, acceptors.random_dfa_prior(2))  # so that no compiling counts
    deadline = Deadline.after(seconds)
    smallest = None
    for width in widths(deadline, search.widest):
        found = search.run(width, acceptors.random_dfa_prior(states), deadline=deadline)
        if found.is_complete and len(found.kept) < states:
            smallest = acceptors.as_dfa(found.kept, found.rows, alphabet)
            states = len(found.kept)
        elif not search.was_full and not deadline.has_passed:
            return smallest, False
        on_progress(int(seconds - deadline.left), int(seconds))
    return smallest, True


def _by_walks_if_better(labels: Labels, by_labels: _Learner, rarer: bool) -> _Learner:
    """The traces of either label may be the walks of a machine, which the others depart from."""
    if all(labels.values()):
        notify("no trace is rejected, so the DFA accepts what is like the accepted ones")
        return learn_walks
    walking = [not rarer, rarer]
    quick = [_judge(partial(_of_label, each, partial(learn_walks, widest=1))) for each in walking]
    best = best_learner(_judge(by_labels), quick, list(labels.items()))
    return by_labels if best is None else partial(_of_label, walking[best], learn_walks)


def _of_label(label: bool, learn: _Learner, labels: Labels) -> Transducer:
    """Learn the language of the traces with this label, and give the DFA of the accepted ones."""
    machine = learn(_as(label, labels))
    return machine if label else complemented(machine)


def _as(accepted: bool, labels: Labels) -> Labels:
    return {text: label == accepted for text, label in labels.items()}


def _rarer(labels: Labels) -> bool:
    accepted = sum(labels.values())
    if 2 * accepted == len(labels):
        return labels[min(labels)]
    return 2 * accepted < len(labels)


def _minority(labels: Labels) -> int:
    accepted = sum(labels.values())
    return min(accepted, len(labels) - accepted)


def _judge(learn: _Learner) -> Learn[_Labelled]:
    def learned(traces: Sequence[_Labelled]) -> Callable[[_Labelled], bool]:
        machine = learn(majority_labels(traces))
        return lambda trace: accepts(machine, trace[0]) == trace[1]

    return learned

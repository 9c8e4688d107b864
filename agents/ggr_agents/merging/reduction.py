"""From a machine, or from traces, to a smaller machine."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from ggr_agents.acting.actors import load_player
from ggr_agents.estimates import Estimate, Learn, estimates_of, is_clearly_better
from ggr_agents.merging.classical import play_search
from ggr_agents.usage import counts_as_search
from ggr_gym import InputError, Transduction, WorkLimitError
from ggr_gym.arrays import Array
from ggr_gym.compilation.bulk import without_collection
from ggr_gym.envs.core.dynamics import ObservationBatch
from ggr_gym.envs.quotient.env import Quotient
from ggr_gym.envs.quotient.state import AFFORDABLE
from ggr_gym.errors import notify, require_positive
from ggr_gym.files import PathLike
from ggr_gym.tasks.merging import Merging, are_aligned
from ggr_gym.text import Tokens
from ggr_gym.transducers.distance import DEFAULT_BETA, distance, relative_err
from ggr_gym.transducers.forms import merged_states, restored
from ggr_gym.transducers.learning.hypotheses import KEEP
from ggr_gym.transducers.learning.ostia import onward_tree, ostia
from ggr_gym.transducers.machine import State, Transducer, is_special, read_by
from ggr_gym.transducers.minimisation import equivalent_states, joined, normalise
from ggr_gym.transducers.weighted import NOWHERE, Trace, prefix_tree

MAX_KEPT = 1_000
"""States in the result of an episode. Exact minimisation by `search` has no such limit."""
MAX_STATES = 200_000
DIFFERENCES = 10


class Difference(NamedTuple):
    input: Tokens
    before: Tokens | None
    after: Tokens | None


@dataclass(frozen=True)
class Reduction:
    """What `reduce` made of a machine or of traces."""

    machine: Transducer
    states_before: int
    merged: list[list[State]]
    """Each group of states that became one. Its first member names it."""
    err: float
    """Err_β on the original or the training traces, over that of the best one-state machine."""
    differences: list[Difference]
    """The inputs that add most to `err`."""
    vetoes: int = 0
    """How often the agent chose a merge over the budget, and the state was kept instead."""
    estimate: Estimate | None = None
    """For traces: the share of new ones that it gets exactly right, measured on some set aside."""
    why_no_estimate: str | None = None
    unseen_estimate: Estimate | None = None
    """Where traces repeat: the same share, among the variants that it had not learned from."""
    was_cut_short: bool = False
    """Whether a time limit ended the search for a smaller machine."""


@counts_as_search
def reduce(
    source: Transducer | Iterable[Trace],
    agent: PathLike = "search",
    *,
    max_error: float | None = None,
    beta: float = DEFAULT_BETA,
    seed: int = 0,
) -> Reduction:
    """Make a machine smaller, or learn one from traces, by merging states.

    Args:
        source: A deterministic machine, or pairs of token tuples.
        agent: Who chooses the merges: `search`, `policy`, `random`, or the folder of a run.
        max_error: The relative error that is allowed. The default is 0 for a machine, and no limit
            for traces, which may be noisy.
        beta: How fast long inputs lose weight in that error.
        seed: Fixes every random choice.

    Returns:
        The new machine, its error, the merged states and the inputs on which it differs most.

    Raises:
        InputError: If the machine is nondeterministic, or an argument is out of range.
        WorkLimitError: If it has too many states for the agent.

    Examples:
        >>> cycle = Transducer([(0, "a", "x", 1), (1, "a", "x", 0)], start=0)
        >>> len(reduce(cycle).machine.states)
        1
    """
    require_positive("beta", beta)
    require_budget(max_error or 0.0)
    if isinstance(source, Transducer):
        return _in_form(_of_machine(source, agent, max_error or 0.0, beta, seed), source)
    return _of_traces(list(source), agent, math.inf if max_error is None else max_error, seed)


def require_budget(max_error: float) -> None:
    if not max_error >= 0:
        raise InputError(f"--max-error must be 0 or more, not {max_error!r}")


def _in_form(found: Reduction, source: Transducer) -> Reduction:
    machine = restored(found.machine, source)
    if any(map(is_special, machine.alphabet)) and set(source.alphabet) - set(machine.alphabet):
        notify("some symbols were only on dead arcs, and HFST or foma will take them as unknown")
    if source.form.kind in ("moore", "dfa"):
        found = replace(found, merged=_groups(merged_states(source, machine)))
    return replace(found, machine=machine)


@without_collection()
def _of_machine(
    source: Transducer, agent: PathLike, max_error: float, beta: float, seed: int
) -> Reduction:
    normal = normalise(source)
    size = len(source.states)
    if agent == "search" and not max_error:
        classes = equivalent_states(normal)
        return Reduction(joined(normal, classes), size, _groups(classes), 0.0, [])
    budget = max_error
    while True:
        machine, classes, _, vetoes = _play(Merging.of_machine(normal, budget, beta), agent, seed)
        err = relative_err(normal, machine, beta)
        if err <= max_error:
            break
        # In a partial machine, dropping an arc loses all inputs beyond it, not only its own weight.
        budget = budget / 2 if budget > max_error / 1000 else 0.0
    probes = _probes(normal) + _probes(machine) if err else []
    differences = _differences([(text, normal(text)) for text in probes], machine, beta)
    return Reduction(machine, size, _groups(classes), err, differences, vetoes)


def of_traces(
    traces: list[Trace], agent: PathLike | None, max_error: float | None, seed: int
) -> Reduction:
    """As `reduce`, with an estimate for new traces. With no agent, it chooses one."""
    learn = partial(reduce, max_error=max_error, seed=seed)
    # To choose an agent, traces are set aside by input, since both get those right that they know.
    by_input = defaultdict(list)
    for trace in traces:
        by_input[trace[0]].append(trace)
    groups = list(by_input.values())

    def judge(name: PathLike) -> Learn[list[Trace]]:
        def learned(seen: Sequence[list[Trace]]) -> Callable[[list[Trace]], bool]:
            kept = [trace for group in seen for trace in group]
            if not any(text for text, _ in kept):
                return lambda group: False
            machine = learn(kept, name).machine
            return lambda group: (group[0][0], machine(group[0][0])) in group

        return learned

    if agent is None and not are_aligned(traces):
        agent = "search"
    found = learn(traces, agent or "policy")
    if agent is None:
        # The policy takes a rare output for noise. Then an exact machine may be the true one.
        may_be_exact = found.err > 0 and not prefix_tree(traces).disagreement()
        agent = "policy"
        if may_be_exact and not is_clearly_better(judge(agent), judge("search"), groups):
            agent = "search"
            found = learn(traces, agent)
    estimate, unseen = estimates_of(
        judge(agent), [[each] for each in traces], lambda one: one[0][0]
    )
    why_not = "there is only one trace"
    return replace(found, estimate=estimate, unseen_estimate=unseen, why_no_estimate=why_not)


def _of_traces(traces: list[Trace], agent: PathLike, max_error: float, seed: int) -> Reduction:
    if not any(text for text, _ in traces):
        raise InputError("there are no traces to learn from; give at least one")
    if agent == "search" and not are_aligned(traces):
        tree = onward_tree(Transduction.from_pairs(traces).pairs)
        machine, merged = ostia(tree)
        groups = defaultdict(list)
        for state in tree.arrivals:
            root = state
            while root in merged:
                root = merged[root]
            groups[root].append(state)
        classes = [[root, *(s for s in members if s != root)] for root, members in groups.items()]
        return Reduction(machine, len(tree.states), _groups(classes), 0.0, [])
    problem = Merging.of_traces(traces, max_error=max_error)
    machine, classes, err, vetoes = _play(problem, agent, seed)
    differences = _differences(traces, machine, beta=0)
    return Reduction(machine, len(problem.table.states), _groups(classes), err, differences, vetoes)


def _play(
    problem: Merging, agent: PathLike, seed: int
) -> tuple[Transducer, list[list[State]], float, int]:
    size = len(problem.table.states)
    if size > MAX_STATES:
        raise WorkLimitError(f"an episode takes {MAX_STATES:,} states, not {size:,}; use fewer")
    player = None if agent == "search" else load_player(agent, "quotient-command", seed)
    folded = bool(player and player.arguments["folded"])
    dynamics = Quotient(1, [problem], folded=folded, max_kept=min(size, MAX_KEPT))
    vetoes = 0
    if player is None:
        play_search(dynamics, np.array([0]))
    else:

        def guarded(observation: ObservationBatch, mask: Array) -> Array:
            nonlocal vetoes
            (action,) = player.act(observation, mask)
            if action != KEEP and not observation["hints"][0, action, AFFORDABLE]:
                action = KEEP
                vetoes += 1
            if not mask[0, KEEP] and dynamics.episodes[0].classes > MAX_KEPT:
                raise _too_many()
            return np.array([action])

        dynamics.play([0], guarded)
    if dynamics.episodes[0].kept == MAX_KEPT < size:
        raise _too_many()
    return (
        dynamics.machine(),
        dynamics.classes(),
        float(dynamics.metrics["relative_err"][0]),
        vetoes,
    )


def _too_many() -> WorkLimitError:
    return WorkLimitError(
        f"the result passes {MAX_KEPT:,} states; for a machine use --agent search with no "
        "--max-error, and for noisy traces use --agent policy"
    )


def _groups(classes: Iterable[Sequence[State]]) -> list[list[State]]:
    real = ([state for state in members if state is not NOWHERE] for members in classes)
    return [members for members in real if len(members) > 1]


def _probes(machine: Transducer) -> list[Tokens]:
    """For each arc, a shortest accepted input that takes it."""
    paths = ([*machine.path_to(a.source), a, *machine.path_from(a.target)] for a in machine.arcs)
    return [read_by(path) for path in paths] + [
        read_by(machine.path_to(s)) for s in machine.halting
    ]


def _differences(
    expected: Iterable[tuple[Tokens, Tokens | None]], machine: Transducer, beta: float
) -> list[Difference]:
    found = [Difference(text, output, machine(text)) for text, output in dict.fromkeys(expected)]
    found = [each for each in found if each.before != each.after]
    found.sort(
        key=lambda d: (beta * len(d.input) - math.log(distance(d.before, d.after)), len(d.input))
    )
    return found[:DIFFERENCES]

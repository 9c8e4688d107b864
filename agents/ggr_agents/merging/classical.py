"""The classical ways to merge states, as agents in the quotient environment."""

from collections.abc import Iterable, Sequence

import numpy as np

from ggr_agents.baselines.common import best_legal
from ggr_agents.usage import counts_as_search
from ggr_gym.arrays import Array
from ggr_gym.compilation.kernels import kernel
from ggr_gym.envs.core.dynamics import Actor, ObservationBatch
from ggr_gym.envs.machines.folding import AGREEMENTS, IS_CLEAN, Machines, find, fold, try_fold
from ggr_gym.envs.quotient.env import Quotient
from ggr_gym.errors import WorkLimitError
from ggr_gym.transducers.learning.hypotheses import KEEP
from ggr_gym.transducers.machine import Arc, Transducer
from ggr_gym.transducers.minimisation import equivalent_states

MAX_GREEDY_STATES = 400


def evidence_driven(observation: ObservationBatch, mask: Array) -> Array:
    """Merge, with no conflict, where most arcs agree (Lang, Pearlmutter and Price, 1998)."""
    hints = observation["hints"]
    scores = np.where(hints[..., IS_CLEAN], 2 + hints[..., AGREEMENTS], 0)
    scores[:, KEEP] = 1
    return best_legal(scores, mask)


@counts_as_search
def play_search(dynamics: Quotient, problems: Array) -> Array:
    """Evidence-driven merging for traces. For a machine, partition refinement and then, within
    its budget, greedy merging."""
    dynamics.start(np.arange(len(problems)), np.asarray(problems, dtype=np.int64))
    is_sample = np.array([dynamics.problems[problem].is_sample for problem in problems])
    aims = np.zeros_like(dynamics.observation["classes"])
    for row in np.flatnonzero(~is_sample):
        aims[row, : dynamics.episodes[row].classes] = _greedy_classes(dynamics, int(row))
    follow = _following(dynamics, aims)

    def act(observation: ObservationBatch, mask: Array) -> Array:
        rows = np.flatnonzero(~dynamics.done)
        return np.where(
            is_sample[rows], evidence_driven(observation, mask), follow(observation, mask)
        )

    return dynamics.play(problems, act)


def _following(dynamics: Quotient, aims: Array) -> Actor:
    """Merges the frontier state into a kept state of the same class, where there is one."""

    def act(observation: ObservationBatch, mask: Array) -> Array:
        states = observation["candidates"][..., 0]
        classes = np.take_along_axis(aims[~dynamics.done], states, axis=1)
        scores = 2 * (classes == classes[:, :1])
        scores[:, KEEP] = 1
        return best_legal(scores, mask)

    return act


def _greedy_classes(dynamics: Quotient, row: int) -> Sequence[int]:
    """Uses up the row's machine, which must be started again."""
    machines = dynamics.machines
    size = int(dynamics.episodes[row].classes)
    states = range(size)
    for members in _equivalent(machines.arcs[row, :size]):
        for member in members[1:]:
            _merge(machines, row, members[0], member)
    left = dynamics.episodes[row].budget
    while left > 0:
        roots = np.flatnonzero(machines.nodes["parent"][row, :size] == states)
        if len(roots) > MAX_GREEDY_STATES:
            raise WorkLimitError(
                f"greedy merging takes up to {MAX_GREEDY_STATES} distinct states, and this "
                f"machine has {len(roots):,}; use --agent policy"
            )
        one, other = _cheapest(machines, row, roots, left)
        if one == other:
            break
        left -= _merge(machines, row, one, other)
    return [find(machines.nodes[row], state) for state in states]


def _equivalent(arcs: Array) -> Iterable[list[int]]:
    table = Transducer(
        (
            Arc(state, str(column), (str(label),), max(0, target))
            for state, row in enumerate(arcs.tolist())
            for column, (target, label, _) in enumerate(row)
        ),
        start=0,
    )
    return equivalent_states(table)  # type: ignore[return-value]


@kernel
def _merge(machines: Machines, row: int, one: int, other: int) -> float:
    return float(fold(machines, row, one, other).cost)


@kernel
def _cheapest(machines: Machines, row: int, roots: Array, left: float) -> tuple[int, int]:
    """The affordable merge that costs least for each state it saves, or one state twice."""
    best = np.inf
    pair = (0, 0)
    for index in range(len(roots)):
        for other in roots[:index]:
            outcome = try_fold(machines, row, other, roots[index], left)
            if outcome.cost < left and outcome.cost / outcome.saved < best:
                best = outcome.cost / outcome.saved
                pair = (other, roots[index])
    return pair

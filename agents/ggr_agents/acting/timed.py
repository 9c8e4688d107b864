"""Playing problems within so many CPU seconds each."""

import math
from collections.abc import Callable
from statistics import fmean

import numpy as np

from ggr_agents.acting.agent import Agent
from ggr_agents.planning.search import in_batches
from ggr_agents.solvers.deadlines import Deadline, widths
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Dynamics

_WIDEST = 256
_MOMENT = 0.01  # seconds
Batches = Callable[[int], Dynamics]
"""Makes a batch with so many rows."""


def warm_up(agent: Agent, batch_of: Batches) -> None:
    """Use all the compiled code once, so that none is compiled or loaded on the clock."""
    dynamics = batch_of(2)
    first = np.zeros(1, np.int64)
    if agent.solving:
        dynamics.play(first, agent.solving(_MOMENT, agent.seed))
    else:
        agent.play(dynamics, first)
        in_batches(agent.plan_batch, batch_of, first, 3 * len(dynamics.played[0]), [[0]])


def play_within(
    agent: Agent,
    dynamics: Dynamics,
    batch_of: Batches,
    problems: Array,
    seconds: float,
    most_steps: float = math.inf,
) -> tuple[Array, int]:
    """The total rewards, and the steps simulated, of which each problem may take `most_steps`.

    An agent runs its own solver, or else guides ever wider beams.
    """
    if agent.solving:
        return dynamics.play(problems, agent.solving(seconds, agent.seed)), 0
    plans: list[list[int]] = []
    simulated = 0
    for width in widths(Deadline.after_cpu(seconds * len(problems)), _WIDEST):
        if width == 1:  # which is the agent alone
            rewards = agent.play(dynamics, problems)
            plans = dynamics.played
            continue
        length = fmean(map(len, plans))
        steps = int(min(width * length, most_steps - simulated / len(problems)))
        if steps < 2 * length:
            break
        plans, spent = in_batches(agent.plan_batch, batch_of, problems, steps, plans)
        simulated += spent
    return dynamics.replay(problems, plans) if simulated else rewards, simulated

"""An agent's test: one rollout of each problem, and then its search."""

from collections.abc import Sequence
from typing import NamedTuple

from ggr_agents.acting.agent import Agent
from ggr_agents.acting.planning import Simulator
from ggr_agents.acting.timed import play_within, warm_up
from ggr_agents.benchmark.suite import EvaluationSet
from ggr_agents.planning.search import in_batches
from ggr_agents.planning.simulator import is_searchable
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Dynamics
from ggr_gym.errors import InputError

Episodes = list[list[int]]


class Attempt(NamedTuple):
    actions: list[int]
    reward: float


Round = Sequence[Attempt]
"""One attempt at each test problem."""


class Played(NamedTuple):
    rollout: Episodes
    search: Episodes
    """On each problem, the episode that earned most. That may be the rollout."""
    simulated_steps: int
    acts_once: bool
    """Whether the rollout called none of the project's searches."""
    cpu_seconds: float
    """For each problem, of the last search, or else of the rollout."""


def play_test_set(agent: Agent, test_set: EvaluationSet) -> Played:
    """A search is `queries` episodes, or the rollout and one plan by a planner or a solver.

    Where the task limits CPU seconds, the plan alone is the search, and is timed alone.
    """
    limit = test_set.task.cpu_seconds
    plans = bool(test_set.task.simulations) and (agent.plans or _may_branch(agent, test_set))
    if limit and (agent.solving or (plans and agent.fills_its_seconds)):
        warm_up(agent, test_set.batch)
    if limit and agent.only_solves and agent.solving:
        agent.act = agent.solving(test_set.task.solver_seconds, agent.seed)

    before = agent.usage()
    rounds = _rounds(agent, test_set, 1 if plans else test_set.task.queries)
    between = agent.usage()
    rollout = [each.actions for each in rounds[0]]
    simulated = 0
    if plans:
        planned, simulated = _planned(agent, test_set, rollout)
        rounds = [planned] if limit else [*rounds, planned]
    seconds = agent.usage().cpu_seconds - (between if plans else before).cpu_seconds
    acts_once = between.searches == before.searches
    return Played(rollout, best_of(rounds), simulated, acts_once, seconds / len(rollout))


def _rounds(agent: Agent, test_set: EvaluationSet, queries: int) -> list[Round]:
    if agent.remembers:
        problems = test_set.problems.tolist()
        by_problem = [_one_by_one(agent, test_set, problem, queries) for problem in problems]
        return list(zip(*by_problem, strict=True))
    dynamics = test_set.dynamics
    actors = [agent.act, *[agent.explore] * (queries - 1)]
    return [
        attempts(dynamics, dynamics.play(test_set.problems, _given_copies(actor)))
        for actor in actors
    ]


def attempts(dynamics: Dynamics, rewards: Array) -> list[Attempt]:
    """The episodes that a batch has just played, with the rewards that it gave for them."""
    return [Attempt(*each) for each in zip(dynamics.played, rewards.tolist(), strict=True)]


def best_of(rounds: Sequence[Round]) -> Episodes:
    """For each problem, the first of its episodes with the highest reward."""
    by_problem = zip(*rounds, strict=True)
    return [max(tried, key=lambda each: each.reward).actions for tried in by_problem]


def _given_copies(actor: Actor) -> Actor:
    """`Dynamics.play` shows a view that leads back to the batch, and so to the expert."""
    return lambda observation, mask: actor(dict(observation), mask)


def _one_by_one(agent: Agent, test_set: EvaluationSet, problem: int, queries: int) -> list[Attempt]:
    """For an agent with a memory. It hears a reward only where the task allows a search."""
    dynamics = test_set.batch(1)
    tried = []
    for attempt in range(queries):
        agent.start_episode(attempt)
        actor = agent.explore if attempt else agent.act
        tried += attempts(dynamics, dynamics.play([problem], _given_copies(actor)))
        if test_set.task.queries > 1:
            agent.end_episode(tried[-1].reward)
    return tried


def _may_branch(agent: Agent, test_set: EvaluationSet) -> bool:
    """An agent that would branch rows does not plan where that reveals the answer."""
    return agent.plans_batches and is_searchable(test_set.task.env, test_set.dynamics)


def _planned(agent: Agent, test_set: EvaluationSet, rollouts: Episodes) -> tuple[Round, int]:
    """A round by the agent's solver or planner, and the steps that it simulated."""
    dynamics, limit = test_set.dynamics, test_set.task.cpu_seconds
    if agent.solving:
        solving = _given_copies(agent.solving(test_set.task.solver_seconds, agent.seed))
        return attempts(dynamics, dynamics.play(test_set.problems, solving)), 0
    if limit and agent.fills_its_seconds:
        rewards, simulated = play_within(
            agent, dynamics, test_set.batch, test_set.problems, limit, test_set.task.simulations
        )
        return attempts(dynamics, rewards), simulated
    plans, simulated = _plans(agent, test_set, rollouts)
    played = attempts(dynamics, dynamics.replay(test_set.problems, plans))
    if dynamics.played != plans:
        raise InputError("a plan must be the actions of one whole episode, or None")
    return played, simulated


def _plans(agent: Agent, test_set: EvaluationSet, rollouts: Episodes) -> tuple[Episodes, int]:
    """Each problem's plan, or its rollout where the planner has none, and the steps simulated."""
    budget = test_set.task.simulations
    if _may_branch(agent, test_set):
        return in_batches(agent.plan_batch, test_set.batch, test_set.problems, budget, rollouts)
    planned = []
    simulated = 0
    for problem, rollout in zip(test_set.problems.tolist(), rollouts, strict=True):
        simulator = Simulator(test_set.batch(1), problem, budget)
        planned.append([int(action) for action in agent.plan(simulator) or rollout])
        simulated += budget - simulator.steps_left
    return planned, simulated

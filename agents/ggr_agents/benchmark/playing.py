"""An agent's test: one rollout of each problem, and then its search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ggr_agents.acting.agent import Agent
from ggr_agents.acting.planning import Simulator
from ggr_agents.benchmark.suite import Exam
from ggr_agents.planning import Search, require_searchable
from ggr_gym.compilation.kernels import Array
from ggr_gym.envs.dynamics import Dynamics
from ggr_gym.errors import InputError

Episodes = list[list[int]]
_SEARCH_ROWS = 5  # for each problem


class Attempt(NamedTuple):
    actions: list[int]
    reward: float


Round = Sequence[Attempt]
"""One attempt at each test problem."""


class Played(NamedTuple):
    rollout: Episodes
    search: Episodes
    """On each problem, the episode that earned most. That may be the rollout."""
    simulated_steps: int = 0


def play_exam(agent: Agent, exam: Exam) -> Played:
    """A search is `queries` episodes, or for a planner the rollout and one plan."""
    plans = (agent.plans or agent.guides_search) and exam.task.simulations
    queries = 1 if plans else exam.task.queries
    simulated = 0
    rounds: list[Round]
    if agent.remembers:
        by_problem = [
            _one_by_one(agent, exam, problem, queries) for problem in exam.problems.tolist()
        ]
        rounds = list(zip(*by_problem, strict=True))
    else:
        dynamics = exam.dynamics
        actors = [agent.act, *[agent.explore] * (queries - 1)]
        rounds = [attempts(dynamics, dynamics.play(exam.problems, actor)) for actor in actors]
    rollout = [each.actions for each in rounds[0]]
    if plans:
        planned, simulated = (
            _searched(agent, exam) if agent.guides_search else _planned(agent, exam, rollout)
        )
        rounds.append(planned)
    return Played(rollout, best_of(rounds), simulated)


def attempts(dynamics: Dynamics, rewards: Array) -> list[Attempt]:
    """The episodes that a batch has just played, with the rewards that it gave for them."""
    return [Attempt(*each) for each in zip(dynamics.played, rewards.tolist(), strict=True)]


def best_of(rounds: Sequence[Round]) -> Episodes:
    """For each problem, the first of its episodes with the highest reward."""
    by_problem = zip(*rounds, strict=True)
    return [max(tried, key=lambda each: each.reward).actions for tried in by_problem]


def _one_by_one(agent: Agent, exam: Exam, problem: int, queries: int) -> list[Attempt]:
    """For an agent with a memory. It hears a reward only where the task allows a search."""
    dynamics = exam.batch(1)
    tried = []
    for attempt in range(queries):
        agent.start_episode(attempt)
        actor = agent.explore if attempt else agent.act
        tried += attempts(dynamics, dynamics.play([problem], actor))
        if exam.task.queries > 1:
            agent.end_episode(tried[-1].reward)
    return tried


def _planned(agent: Agent, exam: Exam, rollouts: Episodes) -> tuple[Round, int]:
    """Each problem's plan, or its rollout where the planner has none, and the steps simulated."""
    dynamics = exam.batch(1)
    budget = exam.task.simulations
    planned = []
    simulated = 0
    for problem, rollout in zip(exam.problems.tolist(), rollouts, strict=True):
        simulator = Simulator(dynamics, problem, budget)
        plan = [int(action) for action in agent.plan(simulator) or rollout]
        planned += attempts(dynamics, dynamics.replay([problem], [plan]))
        if planned[-1].actions != plan:
            raise InputError("a plan must be the actions of one whole episode, or None")
        simulated += budget - simulator.steps_left
    return planned, simulated


def _searched(agent: Agent, exam: Exam) -> tuple[Round, int]:
    rows = exam.batch(_SEARCH_ROWS * len(exam.problems))
    require_searchable(exam.task.env, rows)
    search = Search(rows, agent.act, exam.task.simulations, _SEARCH_ROWS, np.random.default_rng(0))
    rewards = exam.dynamics.replay(exam.problems, search.plan(exam.problems))
    return attempts(exam.dynamics, rewards), search.steps

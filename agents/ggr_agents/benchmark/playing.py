"""An agent's test: one rollout of each problem, and then its search."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ggr_agents.acting.actors import Trained
from ggr_agents.acting.planning import Simulator
from ggr_agents.benchmark.suite import Exam
from ggr_gym.compiled import Array
from ggr_gym.errors import InputError

Episodes = list[list[int]]


class Played(NamedTuple):
    rollout: Episodes
    search: Episodes
    """On each problem, the episode that earned most. That may be the rollout."""
    simulated_steps: int = 0


def play_exam(trained: Trained, exam: Exam) -> Played:
    """A search is `queries` episodes, or for a planner the rollout and one plan."""
    plans = hasattr(trained.agent, "plan") and exam.task.simulations
    queries, simulated = 1 if plans else exam.task.queries, 0
    if hasattr(trained.agent, "start_episode") or hasattr(trained.agent, "end_episode"):
        by_problem = [
            _one_by_one(trained, exam, problem, queries) for problem in exam.problems.tolist()
        ]
        rounds = [list(each) for each in zip(*by_problem, strict=True)]
    else:
        rounds = []
        for actor in [trained.act, *[trained.explore] * (queries - 1)]:
            exam.dynamics.play(exam.problems, actor)
            rounds.append(exam.dynamics.played)
    if plans:
        planned, simulated = _planned(trained, exam, rounds[0])
        rounds.append(planned)
    return Played(rounds[0], best_of(exam, rounds), simulated)


def best_of(exam: Exam, rounds: Sequence[Episodes]) -> Episodes:
    """For each problem, the first of its episodes with the highest reward."""
    rewards: list[Array] = [exam.dynamics.replay(exam.problems, each) for each in rounds]
    return [rounds[best][row] for row, best in enumerate(np.argmax(rewards, axis=0))]


def _one_by_one(trained: Trained, exam: Exam, problem: int, queries: int) -> Episodes:
    """For an agent with a memory. It hears a reward only where the task allows a search."""
    dynamics, agent, episodes = exam.batch(1), trained.agent, []
    for attempt in range(queries):
        if hasattr(agent, "start_episode"):
            agent.start_episode(attempt)
        (reward,) = dynamics.play([problem], trained.explore if attempt else trained.act)
        if hasattr(agent, "end_episode") and exam.task.queries > 1:
            agent.end_episode(float(reward))
        episodes += dynamics.played
    return episodes


def _planned(trained: Trained, exam: Exam, rollouts: Episodes) -> tuple[Episodes, int]:
    """Each problem's plan, or its rollout where the planner has none, and the steps simulated."""
    dynamics, budget, episodes, simulated = exam.batch(1), exam.task.simulations, [], 0
    for problem, rollout in zip(exam.problems.tolist(), rollouts, strict=True):
        simulator = Simulator(dynamics, problem, budget)
        plan = [int(action) for action in trained.agent.plan(simulator) or rollout]
        dynamics.replay([problem], [plan])
        if dynamics.played != [plan]:
            raise InputError("a plan must be the actions of one whole episode, or None")
        episodes.append(plan)
        simulated += budget - simulator.steps_left
    return episodes, simulated

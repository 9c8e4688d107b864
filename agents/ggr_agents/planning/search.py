"""Spending a budget of steps on passes of a beam."""

from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from ggr_agents.planning.beam import TIE, Beam, Path
from ggr_agents.planning.scoring import Scoring, scoring, with_outlook
from ggr_agents.planning.simulator import BatchSimulator
from ggr_gym.arrays import Array
from ggr_gym.envs.core.dynamics import Actor, Dynamics
from ggr_gym.errors import InputError, require_count

_HEAD_START = 1.5  # an early mistake costs most, so a beam starts this much wider than its mean
_HORIZON = 1.1  # a better episode is usually a little longer than the agent's own
_SLACK, _MOST_SLACK = 0.6, 48  # and may be longer by this share, up to so many steps
_NARROWEST = 2
_COLD = 0.9  # the share of an episode after which the noise has gone
_NOISE = 1.0  # is added for each further beam
_MOST_ROWS, _ROWS_OF_A_BATCH = 256, 512


class Search:
    """A beam search for many problems at once.

    The agent first plays each problem by itself. The steps that are left set the width of a beam,
    and the episode that earns most is the plan. If steps remain after that, further beams follow,
    with noise on the scores.

    Args:
        dynamics: A batch with `width` rows for each problem.
        actor: A `Scoring`, as `load_agent` gives, or any function from observations and masks to
            actions. The next choice of such a function is what it takes when its first is masked.
        steps: The most that are simulated on each problem.
        width: The rows of a problem, which is the widest that its beam can be.
        rng: Draws the noise.

    Attributes:
        steps: Those that have been simulated so far, on all problems.

    Raises:
        InputError: If `steps` or `width` is no whole number in its range.

    Examples:
        >>> from ggr_agents.acting.actors import random_actor
        >>> from ggr_gym.envs.registry import make_dynamics
        >>> rng, batch = np.random.default_rng(0), make_dynamics("GGRQuotient-Easy-v0", 8)
        >>> len(Search(batch, random_actor(rng), 100, 4, rng).plan(np.arange(2)))
        2
    """

    def __init__(
        self, dynamics: Dynamics, actor: Actor, steps: int, width: int, rng: np.random.Generator
    ) -> None:
        require_count("steps", steps, 0)
        require_count("width", width, 2, dynamics.size)
        self._dynamics = dynamics
        self._actor = actor
        self._budget = steps
        self._width = width
        self._rng = rng
        self.steps = 0

    def plan(self, problems: Array) -> list[Path]:
        """The actions of the episode that earned most, for each problem.

        Where the steps do not suffice for one episode, that is the agent's own, played for real.

        Raises:
            InputError: If a problem does not exist, or the batch has too few rows for so many.
        """
        dynamics = self._dynamics
        problems = dynamics.checked_problems(problems)
        require_count("the number of problems", len(problems), 1, dynamics.size // self._width)
        simulator = BatchSimulator(dynamics, problems, self._width, self._budget)
        plans = search(simulator, self._actor, self._rng)
        self.steps += int((self._budget - simulator.steps_left).sum())
        if unfinished := [number for number, plan in enumerate(plans) if not plan]:
            dynamics.play(problems[unfinished], self._actor)
            for number, actions in zip(unfinished, dynamics.played, strict=True):
                plans[number] = tuple(actions)
        return plans


def in_batches(
    plan: Callable[[BatchSimulator], Sequence[Sequence[int] | None]],
    batch_of: Callable[[int], Dynamics],
    problems: Array,
    steps: int,
    rollouts: Sequence[Sequence[int]],
) -> tuple[list[list[int]], int]:
    """Each problem's plan, or else its rollout, and the steps that were simulated in all.

    A problem gets as many rows as one beam needs to spend its steps on episodes of that length.
    """
    length = fmean(map(len, rollouts))
    width = int(np.clip(_HEAD_START * steps / length, 2, _MOST_ROWS))
    at_once = min(len(problems), _ROWS_OF_A_BATCH // width)
    dynamics = batch_of(at_once * width)
    plans: list[Sequence[int] | None] = []
    simulated = 0
    for first in range(0, len(problems), at_once):
        simulator = BatchSimulator(dynamics, problems[first : first + at_once], width, steps)
        plans += plan(simulator)
        simulated += int((steps - simulator.steps_left).sum())
    if len(plans) != len(problems):
        raise InputError("plan_batch must give one plan, or None, for each problem")
    chosen = (found or own for found, own in zip(plans, rollouts, strict=True))
    return [[int(action) for action in each] for each in chosen], simulated


def search(simulator: BatchSimulator, actor: Actor, rng: np.random.Generator) -> list[Path]:
    """For each problem, the best episode that was finished. It is empty if none was."""
    count = len(simulator.steps_left)
    guide = scoring(actor)
    beam = _alone(simulator, guide, rng)
    plans = [beam.path(problem) for problem in range(count)]
    rewards = beam.rewards
    lengths = np.array([len(plan) for plan in plans])
    is_open = lengths > 0
    noise = guide.noise
    while (is_open := is_open & (simulator.steps_left >= _NARROWEST * lengths)).any():
        beam = _pass(simulator, guide, np.flatnonzero(is_open), lengths, noise, rng)
        for problem in np.flatnonzero(beam.rewards > rewards + TIE).tolist():
            plans[problem] = beam.path(problem)
        rewards = np.maximum(rewards, beam.rewards)
        is_open &= beam.was_full
        noise += _NOISE
    return plans


def _alone(simulator: BatchSimulator, guide: Scoring, rng: np.random.Generator) -> Beam:
    beam = Beam(simulator, np.arange(len(simulator.steps_left)), rng)
    while len(beam.rows):
        seen, mask = simulator.observe(beam.rows, guide.keys)
        is_chosen = np.arange(mask.shape[1]) == np.asarray(guide(seen, mask))[:, None]
        widths = np.minimum(1, simulator.steps_left)
        beam.advance(beam.candidates(np.zeros(mask.shape), is_chosen), widths)
    return beam


def _pass(
    simulator: BatchSimulator,
    guide: Scoring,
    problems: Array,
    lengths: Array,
    noise: float,
    rng: np.random.Generator,
) -> Beam:
    beam = Beam(simulator, problems, rng)
    while len(beam.rows):
        seen, mask = simulator.observe(beam.rows, guide.keys)
        cooled = noise * np.maximum(0, 1 - len(beam.levels) / (_COLD * lengths[beam.problems]))
        scores, outlook = with_outlook(guide.scores(seen, mask))
        outlook = outlook + guide.reward_weight * beam.totals[beam.rows, None]
        candidates = beam.candidates((scores, outlook), mask, cooled, guide.interval)
        widths = _widths(simulator.steps_left, lengths, len(beam.levels))
        beam.advance(candidates, np.minimum(widths, simulator.width))
    return beam


def _widths(steps_left: Array, lengths: Array, depth: int) -> Array:
    """What each problem can afford, with enough held back for one row to finish."""
    longest = lengths + np.minimum(_SLACK * lengths, _MOST_SLACK)
    spare = np.maximum(0, steps_left - np.maximum(longest - depth, 0))
    depths_left = np.maximum(_HORIZON * lengths - depth, _HEAD_START + (_HORIZON - 1) * lengths)
    widths = 1 + np.round(_HEAD_START * spare / depths_left).astype(np.int64)
    return np.asarray(np.minimum(widths, steps_left))

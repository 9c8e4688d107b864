"""An episode of the expert, written out for an environment's page."""

from typing import NamedTuple

import numpy as np

from ggr_gym.envs.core.dynamics import Dynamics
from ggr_gym.envs.reference import table

_PROBLEMS = 30  # among which a short one is chosen
_FEWEST_STEPS = 4
_SHOWN_STEPS = 12
_SHOWN_LINES = 18


class Episode(NamedTuple):
    problem: int
    start: str
    steps: list[list[str]]
    end: str


def worked_episode(dynamics: Dynamics) -> str:
    episodes = (_played(dynamics, problem) for problem in range(_PROBLEMS))
    episode = min(
        (each for each in episodes if len(each.steps) >= _FEWEST_STEPS),
        key=lambda each: (len(each.steps), len(each.start)),
    )
    count = len(episode.steps)
    some = f", of which these are the first {_SHOWN_STEPS}" if count > _SHOWN_STEPS else ""
    return "\n\n".join(
        [
            f'This is training problem {episode.problem}, as `render_mode="ansi"` shows it.',
            _block(episode.start),
            f"The expert, which may read the hidden answer, takes {count} actions{some}.",
            table(["Action", "What it does", "Reward"], episode.steps[:_SHOWN_STEPS]),
            "The episode then ends like this.",
            _block(episode.end),
        ]
    )


def _played(dynamics: Dynamics, problem: int) -> Episode:
    dynamics.done[:] = True
    dynamics.start(np.array([0]), np.array([problem]))
    start = dynamics.show(0)
    steps = []
    while not dynamics.done[0]:
        actions = dynamics.expert_actions()
        meaning = dynamics.describe(0, int(actions[0])).replace("|", r"\|")
        dynamics.advance(actions)
        steps.append([str(actions[0]), f"`{meaning}`", f"{dynamics.reward[0]:z.2f}"])
    return Episode(problem, start, steps, dynamics.show(0))


def _block(text: str) -> str:
    lines = [line.rstrip() for line in text.splitlines()]
    if len(lines) > _SHOWN_LINES:
        lines[_SHOWN_LINES:] = ["…"]
    return "\n".join(["```text", *lines, "```"])

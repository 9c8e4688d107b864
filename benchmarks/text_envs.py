"""The text environments: what the built-in solver scores, and what its choice of queries adds."""

import random
import re
from statistics import fmean, stdev

import gymnasium as gym
import typer

from ggr_agents import load_agent
from ggr_agents.baselines.experiments import SUBJECTS, queries
from ggr_agents.baselines.text import as_action
from ggr_gym.envs.ids import TEXT_ENVS
from ggr_gym.envs.text.env import game_of
from reporting import header, row

GRAMMARS, CASCADES, _ = TEXT_ENVS
EXPERIMENTS = [
    (CASCADES, "one", 2),
    (CASCADES, "two", 4),
    (CASCADES, "four", 10),
    (GRAMMARS, "infix", 12),
]
app = typer.Typer(add_completion=False)


def episode(env_id: str, problem: int, choice: str, **arguments: object) -> float:
    env = gym.make(env_id, split="test", **arguments)  # type: ignore[arg-type]
    prompt, _ = env.reset(options={"problem": problem})
    rng = random.Random(problem)
    while choice != "none" and (
        asked := queries(SUBJECTS[env_id], prompt, rng, choice == "random")
    ):
        prompt, *_ = env.step(as_action(asked))
    task = re.sub("\n\nBefore you answer.*", "", prompt, flags=re.DOTALL)
    return float(env.step(load_agent(env_id, "search")(task))[1])


def mean_and_error(scores: list[float]) -> str:
    return f"{fmean(scores):.2f} ± {stdev(scores) / len(scores) ** 0.5:.2f}"


@app.command()
def levels(problems: int = 20) -> None:
    header("Id", "Level", "Score")
    for env_id in TEXT_ENVS:
        for level in game_of(env_id).levels:
            scores = [episode(env_id, n, "none", level=level) for n in range(problems)]
            row(env_id, level, mean_and_error(scores))


@app.command()
def experiments(problems: int = 50, only: str = "") -> None:
    header("Id", "Level", "Queries", "None asked", "Random", "Where candidates disagree")
    for env_id, level, count in (each for each in EXPERIMENTS if only in each[0]):
        cells = [
            mean_and_error(
                [episode(env_id, n, choice, level=level, queries=count) for n in range(problems)]
            )
            for choice in ("none", "random", "disagreement")
        ]
        row(env_id, level, count, *cells)


if __name__ == "__main__":
    app()

"""The levels' figures that are not on the board. Each seed has its own test problems."""

from unittest.mock import patch

import typer

from ggr_agents.acting.actors import expert_actor
from ggr_agents.acting.evaluation import evaluate
from ggr_agents.baselines import rule_writing
from ggr_gym.envs.registry import env_ids, environment, make_dynamics
from reporting import PROBLEMS, header, row, score, spread
from trivial import trivial_plays

app = typer.Typer(add_completion=False)


@app.command()
def bounds(seeds: int = 3) -> None:
    """The best trivial play, and the expert."""
    header("Family", "Level", "Trivial", "Expert")
    for env_id in env_ids("Easy", "Medium", "Hard", "Open"):
        test = make_dynamics(env_id, PROBLEMS, split="test")
        plays = trivial_plays(env_id).values()
        trivial = [max(score(test, play(test), seed) for play in plays) for seed in range(seeds)]
        expert = [score(test, expert_actor(test), seed) for seed in range(seeds)]
        family = environment(env_id).name
        row(family, environment(env_id).level, spread(trivial, 2), spread(expert, 2))


@app.command()
def unlike() -> None:
    """Hard rule search, on rules that its generator does not make."""

    def scored(agent: str, task: str) -> str:
        found = evaluate(agent, "GGRRuleSearch-Hard-v0", "train", 100, 0, {"task": task})
        return f"{found['score']:.2f}"

    agents = "posterior", "policy", "search"
    header("Task", "Bayes's rule alone", *agents)
    for task in ("random", "scan-length", "miniscan", "pcfg-set"):
        # Without its fallback, `posterior` takes the first legal action.
        with patch.object(rule_writing, "_write", lambda seen, mask, **_: int(mask.argmax())):
            alone = scored("posterior", task)
        row(f"`{task}`", alone, *(scored(agent, task) for agent in agents))


if __name__ == "__main__":
    app()

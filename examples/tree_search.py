"""Monte Carlo tree search over snapshots, which knows nothing of the environment that it plays."""

import math
import random
from collections import defaultdict
from typing import Any

import gymnasium as gym
import numpy as np


def plan(env: Any, simulations: int, rng: random.Random) -> list[int]:
    """The best episode found from the present state, to which the environment then returns."""
    root = env.get_state()
    visits: dict[tuple[int, ...], int] = defaultdict(int)
    best_after: dict[tuple[int, ...], float] = defaultdict(lambda: -math.inf)
    best: tuple[float, list[int]] = -math.inf, []

    def promise(path: tuple[int, ...]) -> float:
        if not visits[path]:
            return 1e9 + rng.random()
        return best_after[path] + math.sqrt(math.log(visits[path[:-1]]) / visits[path])

    for _ in range(simulations):
        path: tuple[int, ...] = ()
        total = 0.0
        done = False
        while not done:
            legal = np.flatnonzero(env.action_masks()).tolist()
            path = max(((*path, action) for action in legal), key=promise)
            _, reward, done, _, _ = env.step(path[-1])
            total += reward
        for depth in range(len(path) + 1):
            visits[path[:depth]] += 1
            best_after[path[:depth]] = max(best_after[path[:depth]], total)
        best = max(best, (total, list(path)))
        env.set_state(root)
    return best[1]


def mean_score(env_id: str, simulations: int, problems: int = 20) -> float:
    env: Any = gym.make(f"ggr_gym:{env_id}", split="test").unwrapped
    scores = []
    for problem in range(problems):
        env.reset(options={"problem": problem})
        outcomes = [env.step(action) for action in plan(env, simulations, random.Random(problem))]
        scores.append(outcomes[-1][-1]["score"])
    return float(np.mean(scores))


if __name__ == "__main__":
    for budget in (1, 300):
        print(f"{budget} simulations: score {mean_score('GGRQuotient-Medium-v0', budget):.2f}")

"""A person as the agent."""

from collections.abc import Callable

import numpy as np

from ggr_gym.envs.views import SingleEnv


def play(
    env: SingleEnv,
    seed: int | None = None,
    problem: int | None = None,
    ask: Callable[[str], str] = input,
    say: Callable[[str], None] = print,
) -> float | None:
    """Offer the legal actions until the episode ends. Returns its reward, or None on quitting."""
    _, info = env.reset(seed=seed, options=None if problem is None else {"problem": problem})
    say(f"problem {info['problem']} of {env.problem_count}")
    total = 0.0
    done = False
    while not done:
        legal = [str(action) for action in np.flatnonzero(info["action_mask"])]
        say(f"\n{env.dynamics.show(0)}\n")
        say(_columns([f"{a:>4}  {env.dynamics.describe(0, int(a))}" for a in legal]))
        try:
            while (answer := ask("action (q quits): ").strip()) not in [*legal, "q"]:
                say("type one of the numbers above")
        except EOFError:
            return None
        if answer == "q":
            return None
        _, reward, done, _, info = env.step(int(answer))
        total += reward
    figures = "".join(f", {name} {info[name]:.4g}" for name in env.dynamics.metrics)
    say(f"\n{env.dynamics.show(0)}\n\nreward {total:.3f}{figures}")
    return total


def _columns(entries: list[str]) -> str:
    width = max(map(len, entries)) + 2
    rows = -(-len(entries) // max(1, 100 // width))
    lines = ("".join(each.ljust(width) for each in entries[row::rows]) for row in range(rows))
    return "\n".join(line.rstrip() for line in lines)

"""Answers to the text environment's prompts that need no language model."""

import random
from collections.abc import Callable

from ggr_agents.discovery import discover
from ggr_gym.envs.text.prompts import pairs_in
from ggr_gym.errors import require_choice
from ggr_gym.transduction import Transduction


def text_agent(name: str, seed: int) -> Callable[..., str]:
    """`search` and `scripted` are `discover`. `random` gives each word a random output."""
    require_choice("agent of the text environment", name, ["search", "scripted", "random"])
    rng = random.Random(seed)

    def discovered(prompt: str, mask: object = None) -> str:
        return str(discover(Transduction.from_pairs(pairs_in(prompt)), seed=seed).grammar)

    def guessed(prompt: str, mask: object = None) -> str:
        words, outputs = (
            sorted({token for text in side for token in text})
            for side in zip(*pairs_in(prompt).items(), strict=True)
        )
        rules = [f"T({word}) = {rng.choice(outputs)}" for word in words]
        return "\n".join([*rules, "T($x:word $y) = T($x) T($y)"])

    return guessed if name == "random" else discovered

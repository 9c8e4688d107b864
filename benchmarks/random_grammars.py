"""Held-out accuracy of discovery on random test grammars, at equal budgets of rules scored."""

from statistics import fmean

import torch
import typer

from ggr_agents.discovery import discover
from ggr_gym.tasks import random_language
from reporting import header, percent, row

BUDGETS = (256, 1024)


def main(grammars: int = 30, seeds: int = 2) -> None:
    torch.set_num_threads(1)
    languages = [random_language(index, "test", sub_phrases=False) for index in range(grammars)]

    def accuracy(agent: str, budget: int, seed: int) -> float:
        found = (
            (discover(each.train, agent, seed=seed, budget=budget), each) for each in languages
        )
        return fmean(ours.grammar.accuracy(each.test.pairs) for ours, each in found)

    header("Agent", *(f"{budget:,} rules" for budget in BUDGETS))
    for agent in ("search", "policy", "random"):
        row(agent, *(percent(accuracy(agent, b, seed) for seed in range(seeds)) for b in BUDGETS))


if __name__ == "__main__":
    typer.run(main)

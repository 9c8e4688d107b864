"""Train the network that ranks the states of `find_cascade`: `python tools/train_ranking.py`.

The search runs on generated training problems of many sizes. Where it fits every pair, a softmax
loss lifts each state on its way above that state's rivals. No hidden rule is read.
"""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
import typer
from torch.nn.utils.rnn import pad_sequence

from ggr_agents.solvers import cascade_ranking
from ggr_agents.solvers.cascades import CascadeSearch
from ggr_gym.arrays import Array
from ggr_gym.envs.open_cascades.generator import LONGEST
from ggr_gym.envs.registry import make_dynamics

SHIPPED = Path(cascade_ranking.__file__).with_name("cascade_ranking.safetensors")
SIZES = [(12, 14, 6), (12, 14, 14), (12, 10, 4), (12, 14, 8), (5, 5, 12), (30, 20, 20), (24, 12, 6)]
"""Pairs, rules and letters."""
WIDTH, HIDDEN, BATCH = 12, 32, 128
Lesson = tuple[Array, int]
"""The network's inputs for some rival states, and the one that led to a fit."""


class Recording(CascadeSearch):
    """It notes each round, so that the way to a fit can be traced back."""

    def __init__(
        self, inputs: Array, outputs: Array, rules: int, merits: Callable[[Array], Array]
    ) -> None:
        def noted(counts: Array) -> Array:
            self.counts = counts
            return merits(counts)

        super().__init__(inputs, outputs, rules, LONGEST, noted)
        self.rounds: list[tuple[Array | None, Array, Array]] = []

    def _children(self, *arguments: Any) -> Array:
        self.last = super()._children(*arguments)
        return self.last

    def _best(self, beam: Array, children: Array, width: int, left: int) -> Array:
        chosen = super()._best(beam, children, width, left)
        self.rounds.append((self.counts if len(children) > width else None, children, chosen))
        return chosen

    def lessons(self) -> list[Lesson]:
        found = []
        state = self.last[self.last["wrong"].argmin()]
        for counts, children, chosen in reversed(self.rounds):
            state = chosen[state.parent]
            if counts is not None:
                place = int(np.argmax(children["content"] == state.content))
                found.append((cascade_ranking.inputs_of(counts), place))
        return found


def collect(
    merits: Callable[[Array], Array], seconds: float, rng: np.random.Generator
) -> list[Lesson]:
    """With noise on the merits, so that the network also hears of states that it would pass by."""

    def noisy(counts: Array) -> Array:
        return merits(counts) + rng.gumbel(size=len(counts)) / 2

    batches = [
        make_dynamics("GGRCascade-Open-v0", 1, pairs=pairs, rules=rules, letters=letters, width=24)
        for pairs, rules, letters in SIZES
    ]
    lessons = []
    deadline = time.process_time() + seconds
    while time.process_time() < deadline:
        size = rng.integers(len(SIZES))
        batches[size].start(np.array([0]), rng.integers(2**31, size=1))
        seen = batches[size].observation
        search = Recording(seen["inputs"][0], seen["outputs"][0], SIZES[size][1], noisy)
        search.run(WIDTH)
        if not search.best.wrong:
            lessons += search.lessons()
    return lessons


def fit(lessons: list[Lesson], epochs: int = 12) -> dict[str, Array]:
    inputs = pad_sequence([torch.tensor(each) for each, _ in lessons], batch_first=True)
    sizes, wanted = torch.tensor([(len(each), place) for each, place in lessons]).T
    is_padding = torch.arange(inputs.shape[1]) >= sizes[:, None]
    count = inputs.shape[2]
    shapes = {"hidden": (count, HIDDEN), "bias": (HIDDEN,), "output": (HIDDEN,), "direct": (count,)}
    weights = {name: (0.1 * torch.randn(shape)).requires_grad_() for name, shape in shapes.items()}
    optimizer = torch.optim.AdamW(weights.values(), weight_decay=0.05)
    batches = [rows for _ in range(epochs) for rows in torch.randperm(len(inputs)).split(BATCH)]
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, len(batches))
    for rows in batches:
        hidden = (inputs[rows] @ weights["hidden"] + weights["bias"]).relu()
        merits = hidden @ weights["output"] + inputs[rows] @ weights["direct"]
        merits = merits.masked_fill(is_padding[rows], -torch.inf)
        optimizer.zero_grad()
        torch.nn.functional.cross_entropy(merits, wanted[rows]).backward()
        optimizer.step()
        schedule.step()
    return {name: tensor.detach().numpy() for name, tensor in weights.items()}


def by_hand(counts: Array) -> Array:
    return -(
        counts[:, cascade_ranking.EDITS] / 3
        + counts[:, cascade_ranking.WRONG]
        + counts[:, cascade_ranking.RUNS]
    )


def main(out: Path = SHIPPED, rounds: int = 3, seconds: float = 80, seed: int = 0) -> None:
    """Each round collects for so many seconds with the ranking so far, and then fits a new one."""
    torch.set_num_threads(1)
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    merits: Callable[[Array], Array] = by_hand
    lessons: list[Lesson] = []
    for _ in range(rounds):
        lessons = lessons[len(lessons) // 2 :] + collect(merits, seconds, rng)
        weights = fit(lessons)
        merits = partial(cascade_ranking.merits, weights=weights)
        safetensors.numpy.save_file(weights, out)
        print(f"fitted {len(lessons):,} choices")


if __name__ == "__main__":
    typer.run(main)

"""The networks of the Open ids, whose hints are counts and whose actions are mostly illegal."""

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import clipped, mlp, squashed

_READINGS = 4  # of each hint


class Ranker(nn.Module):
    """It scores each legal action from its hints, beside a summary of the others.

    The first hint says whether an action is legal. It reads no token and no action number, so its
    weights fit any sizes.
    """

    reads = ("hints", "status")

    def __init__(self, hints: int, status: int, width: int = 32) -> None:
        super().__init__()
        self.embed = mlp(_READINGS * hints + status, width, width)
        self.summarise = nn.Linear(width, width)
        self.score = mlp(width, width, 1)
        self.value = mlp(width, width, 1)

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        hints = observation["hints"]
        rows, actions = _scored(hints[..., 0])
        own = hints[rows, actions]
        # Zeros stand for the illegal actions, which makes these bounds no less telling.
        highest, lowest = hints.amax(1)[rows], hints.amin(1)[rows]
        readings = [
            clipped(own),
            squashed(own),
            squashed(highest - own),
            squashed(own - lowest),
            squashed(observation["status"])[rows] / 2,
        ]
        states = self.embed(torch.cat(readings, 1)).relu() * own[:, :1]
        summary = states.new_zeros(len(hints), states.shape[1])
        summary = summary.scatter_reduce(0, rows[:, None].expand_as(states), states, "amax")
        scores = self.score(states + self.summarise(summary)[rows]).squeeze(1)
        logits = scores.new_zeros(hints.shape[:2]).index_put((rows, actions), scores)
        return logits, self.value(summary)


def _scored(is_legal: Tensor) -> tuple[Tensor, ...]:
    """The rows and actions to score. On a GPU, scoring all is quicker than waiting for a list."""
    if is_legal.is_cpu:
        return is_legal.nonzero(as_tuple=True)
    places = torch.arange(is_legal.numel(), device=is_legal.device)
    return places // is_legal.shape[1], places % is_legal.shape[1]

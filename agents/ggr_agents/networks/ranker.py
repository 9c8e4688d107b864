"""The networks of the Open ids, whose hints are counts and whose actions are mostly illegal."""

import torch
from torch import Tensor, nn

from ggr_agents.networks.layers import mlp
from ggr_gym.envs.acceptors import moves as acceptors
from ggr_gym.envs.cascades import moves as cascades
from ggr_gym.envs.sketches import moves as sketches

_LINEAR_SCALE, _LINEAR_BOUND = 8, 6
_READINGS = 4  # of each hint


class Ranker(nn.Module):
    """It scores each legal action from its hints, beside a summary of the others.

    The first hint says whether an action is legal. It reads no token and no action number, so its
    weights fit any sizes.
    """

    reads = ("hints", "status")

    def __init__(self, hints: int, status: int, width: int) -> None:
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
            (own / _LINEAR_SCALE).clamp(-_LINEAR_BOUND, _LINEAR_BOUND),
            _squashed(own),
            _squashed(highest - own),
            _squashed(own - lowest),
            _squashed(observation["status"])[rows] / 2,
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


def _squashed(counts: Tensor) -> Tensor:
    return counts.sign() * counts.abs().log1p()


class AcceptorRanker(Ranker):
    def __init__(self, width: int = 32) -> None:
        super().__init__(acceptors.HINTS, acceptors.STATUS, width)


class CascadeRanker(Ranker):
    def __init__(self, width: int = 32) -> None:
        super().__init__(cascades.HINTS, cascades.STATUS, width)


class SketchRanker(Ranker):
    def __init__(self, width: int = 32) -> None:
        super().__init__(sketches.HINTS, sketches.STATUS, width)

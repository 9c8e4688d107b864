"""A plain network, for an environment of the user's own."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from ggr_agents.networks.layers import mlp


class Flat(nn.Module):
    """It reads every number of the observation, and gives a logit for each action."""

    def __init__(self, space: spaces.Dict, actions: Any, width: int = 128, depth: int = 2) -> None:
        super().__init__()
        boxes: dict[str, Any] = dict(space.spaces)
        self.reads = tuple(boxes)
        self._bounds = {key: _bound(box) for key, box in boxes.items()}
        self.layers = mlp(spaces.flatdim(space), *[width] * depth, int(actions.n) + 1)

    def forward(self, observation: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        parts = (observation[key] / bound for key, bound in self._bounds.items())
        outputs = self.layers(torch.cat([part.reshape(len(part), -1) for part in parts], 1))
        return outputs[:, :-1], outputs[:, -1:]


def _bound(box: spaces.Box) -> float:
    """What to divide by, so that large numbers do not saturate the network."""
    largest = float(np.abs([box.low.astype(float), box.high.astype(float)]).max())
    return largest if 0 < largest < np.finfo(np.float32).max else 1.0

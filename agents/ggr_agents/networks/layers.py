"""Pieces that the networks which read a raw problem share."""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn

GAIN = 4
"""Log odds span many units, and small weights should reach them in few updates."""

_broadcast_shapes = lru_cache(maxsize=4096)(np.broadcast_shapes)  # slower than a small `cat`


def clipped(counts: Tensor) -> Tensor:
    """In proportion, up to 48."""
    return (counts / 8).clamp(-6, 6)


def squashed(counts: Tensor) -> Tensor:
    return counts.sign() * counts.abs().log1p()


class _Perceptron(nn.Sequential):
    """Linear layers with ReLUs between. It skips their hooks, which take as long as they do."""

    def forward(self, values: Tensor) -> Tensor:
        for layer in self._modules.values():
            if isinstance(layer, nn.Linear):
                values = nn.functional.linear(values, layer.weight, layer.bias)
            else:
                values = values.relu_()
        return values


def mlp(*sizes: int) -> nn.Sequential:
    layers = (layer for a, b in pairwise(sizes) for layer in (nn.ReLU(), nn.Linear(a, b)))
    return _Perceptron(*list(layers)[1:])


def rows_at(table: Tensor, places: Tensor) -> Tensor:
    """`table[b, places[b, ...]]` for each b of the batch."""
    batch, rows = table.shape[:2]
    offsets = torch.arange(batch, device=table.device).view(-1, *[1] * (places.ndim - 1)) * rows
    picked = table.flatten(0, 1).index_select(0, (places + offsets).flatten())
    return picked.view(*places.shape, *table.shape[2:])


def largest(values: Tensor, axis: int) -> Tensor:
    """`max` has the quicker gradient, and `amax` is quicker without one."""
    return values.max(axis).values if values.requires_grad else values.amax(axis)


def stack(*columns: Tensor) -> Tensor:
    """Features of any shapes that broadcast together, as floats along a new last axis."""
    return torch.stack(torch.broadcast_tensors(*(column.float() for column in columns)), -1)


def join(*parts: Tensor) -> Tensor:
    """Concatenate along the last axis, and broadcast along the others."""
    shapes = {part.shape[:-1] for part in parts}
    if len(shapes) == 1:
        return torch.cat(parts, -1)
    shape = _broadcast_shapes(*shapes)
    whole = [part if part.shape[:-1] == shape else part.expand(*shape, -1) for part in parts]
    return torch.cat(whole, -1)


class Update(nn.Module):
    """A residual step that lets each node's state take in what it was sent."""

    def __init__(self, width: int, received: int) -> None:
        super().__init__()
        self.change = mlp(width + received, width, width)
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, *received: Tensor) -> Tensor:
        result: Tensor = self.norm(states + self.change(join(states, *received)))
        return result

"""The layers of a guide's network, which run on numpy's arrays and on torch's tensors alike.

A network is therefore written once. Torch trains it, and a tool runs it without the seconds that
importing torch takes.
"""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache
from types import ModuleType
from typing import Any

import numpy as np
from threadpoolctl import ThreadpoolController

from ggr_gym.arrays import Array

Values = Any
"""An array or a tensor."""
Weights = Mapping[str, Array]
GAIN = 3
"""Log odds span many units, and small weights should reach them in few updates."""


class Layers:
    """Weights by name.

    Attributes:
        xp: The module that goes with them, numpy or torch.
        width: The size of a hidden layer.
    """

    def __init__(self, weights: Mapping[str, Values], xp: ModuleType = np) -> None:
        self.weights = weights
        self.xp = xp
        self.width = 0

    def linear(self, name: str, inputs: Values, size: int = 0) -> Values:
        """`size` is that of the output, if it is not `width`. Only new weights need to be told."""
        weight = self.weights[name]
        # With two axes this is one product, and not one for each matrix of a stack.
        outputs = inputs.reshape(-1, len(weight)) @ weight + self.weights[f"{name}_bias"]
        return outputs.reshape(*inputs.shape[:-1], -1)

    def hidden(self, name: str, inputs: Values, size: int = 0) -> Values:
        return relu(self.linear(name, inputs, size))

    def join(self, *parts: Values) -> Values:
        return self.xp.concatenate(parts, axis=-1)

    def softmax(self, logits: Values, axis: int) -> Values:
        odds = self.xp.exp(logits - self.xp.amax(logits, axis=axis, keepdims=True))
        return odds / odds.sum(axis=axis, keepdims=True)


class NewLayers(Layers):
    """It draws a layer's weights on its first use, so one pass of a network makes them all."""

    def __init__(self, width: int, rng: np.random.Generator) -> None:
        self.made: dict[str, Array] = {}
        super().__init__(self.made)
        self.width = width
        self._rng = rng

    def linear(self, name: str, inputs: Values, size: int = 0) -> Values:
        shape = inputs.shape[-1], size or self.width
        self.made[name] = (self._rng.uniform(-1, 1, shape) / shape[0] ** 0.5).astype(np.float32)
        self.made[f"{name}_bias"] = np.zeros(shape[1], np.float32)
        return super().linear(name, inputs)


def relu(values: Values) -> Values:
    if isinstance(values, np.ndarray):
        return np.maximum(values, 0)
    return values.relu()


def normalised(values: Values) -> Values:
    """Each vector, scaled to a root mean square of 1."""
    return values * ((values * values).mean(axis=-1, keepdims=True) + 1e-3) ** -0.5


def on_one_thread() -> AbstractContextManager[Any]:
    """These products are too small to share out, and waiting threads would burn CPU seconds."""
    limits: AbstractContextManager[Any] = _thread_pools().limit(limits=1, user_api="blas")
    return limits


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()

"""The networks that guide the solvers, as torch's modules, and what they are trained to predict."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, cross_entropy
from torch.nn.utils.rnn import pad_sequence

from ggr_agents.solvers.cascades import ranking
from ggr_agents.solvers.cascades.counts import COUNTS
from ggr_agents.solvers.cascades.solver import CascadeSolver
from ggr_agents.solvers.grammars.network import learned_guesses
from ggr_agents.solvers.grammars.prior import Guesses, describe
from ggr_agents.solvers.grammars.solver import GrammarSolver
from ggr_agents.solvers.grammars.statistics import Statistics, statistics_of
from ggr_agents.solvers.layers import Layers, NewLayers, Weights
from ggr_agents.solvers.solver import Example, GuidedSolver
from ggr_gym.arrays import Array
from ggr_gym.rules.grammar_tables.table import ROWS_OF_A_WORD

_ORDER = 2  # the weight of a squared error in a place or a rank, beside a nat


class Guide(nn.Module, ABC):
    """It holds the weights. The network itself is a function beside its solver."""

    solver: ClassVar[type[GuidedSolver]]
    batch_size: ClassVar[int]
    """The examples of an update, unless the algorithm is told otherwise."""

    def __init__(self, width: int = 32) -> None:
        super().__init__()
        layers = NewLayers(width, np.random.default_rng(int(torch.randint(2**62, ()))))
        self._run_once(layers)
        for name, array in layers.made.items():
            self.register_parameter(name, nn.Parameter(torch.from_numpy(array)))

    def weights(self) -> Weights:
        """A copy, for the solver."""
        return {name: each.detach().cpu().numpy().copy() for name, each in self.named_parameters()}

    @abstractmethod
    def loss(self, examples: Sequence[Example]) -> Tensor:
        """For examples from problems of one size."""

    @abstractmethod
    def _run_once(self, layers: Layers) -> None:
        """On any input, so that the layers learn their shapes."""

    def _layers(self) -> Layers:
        return Layers(dict(self.named_parameters()), torch)

    def _tensor(self, array: Array | Tensor) -> Tensor:
        return torch.as_tensor(array, device=next(self.parameters()).device)


class GrammarGuide(Guide):
    """It learns to predict, from the pairs alone, the grammar that the search found for them."""

    solver = GrammarSolver
    batch_size = 8

    def loss(self, examples: Sequence[Example]) -> Tensor:
        inputs, outputs, grammar_tables = map(np.stack, zip(*examples, strict=True))
        words = grammar_tables.shape[1] // ROWS_OF_A_WORD
        statistics = statistics_of(inputs, outputs, words, max(words, outputs.max() + 1))
        guesses = learned_guesses(self._layers(), Statistics(*map(self._tensor, statistics)))
        first, second = (self._known(grammar_tables, guesses, use) for use in range(2))
        total: Tensor = _surprise(guesses.roles, first.roles).sum()
        total += (_surprise(guesses.alone, first.alone).sum(2) * first.alone.amax(2)).sum()
        for known in first, second:
            has_rule = known.items.amax((2, 3))
            total += (_surprise(guesses.items, known.items).sum((2, 3)) * has_rule).sum()
            total += _ORDER * ((guesses.places - known.places).square() * known.items).sum()
            total += _ORDER * ((guesses.ranks - known.ranks).square() * has_rule).sum()
        return total / len(examples) / int(words + 1)

    def _known(self, grammar_tables: Array, like: Guesses, use: int) -> Guesses:
        known = [np.zeros(each.shape, np.float32) for each in like]
        for index, grammar_table in enumerate(grammar_tables):
            describe(grammar_table, Guesses(*(each[index] for each in known)), use)
        return Guesses(*map(self._tensor, known))

    def _run_once(self, layers: Layers) -> None:
        pair = np.zeros((1, 1, 1), np.int16)
        learned_guesses(layers, statistics_of(pair, pair, 1, 1))


class CascadeGuide(Guide):
    """It learns to rank the state that led to a fit above the rivals of its round."""

    solver = CascadeSolver
    batch_size = 64

    def loss(self, examples: Sequence[Example]) -> Tensor:
        rivals, chosen = zip(*examples, strict=True)
        inputs = pad_sequence([torch.from_numpy(each) for each in rivals], batch_first=True)
        is_padding = np.arange(inputs.shape[1]) >= np.array([[len(each)] for each in rivals])
        scores = ranking.learned_scores(self._layers(), self._tensor(inputs))
        scores = scores.masked_fill(self._tensor(is_padding), -torch.inf)
        return cross_entropy(scores, self._tensor(np.stack(chosen)))

    def _run_once(self, layers: Layers) -> None:
        ranking.learned_scores(layers, ranking.inputs_of(np.zeros((1, COUNTS))))


def _surprise(log_odds: Tensor, facts: Tensor) -> Tensor:
    return binary_cross_entropy_with_logits(log_odds, facts, reduction="none")

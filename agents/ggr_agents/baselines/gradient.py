"""The gradient baseline of the edges environment: a probabilistic transducer, fitted in torch.

After section 5.1 of Petrache and Trivedi (2024). Each edge has a distribution over targets and one
over outputs, so the expected error on a sample is differentiable.
"""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from ggr_gym.compiled import Array
from ggr_gym.envs.classic.machine_arguments import TransducerEdges
from ggr_gym.envs.dynamics import Seen
from ggr_gym.envs.machines.edges.problems import Sample

_RESTARTS, _STEPS, _LEARNING_RATE = 8, 125, 0.3  # 1,000 evaluations of the error in all


def play_fitted(dynamics: TransducerEdges, problems: Array, queries: int = 1) -> Array:
    """Fit each problem's sample, and play the likeliest edges."""
    targets, labels = fit([dynamics.samples[problem] for problem in problems], dynamics)

    def act(observation: Seen, mask: Array) -> Array:
        edges = [(row, *dynamics.open_edge(int(row))) for row in np.flatnonzero(~dynamics.done)]
        return np.array([targets[edge] * dynamics.shape.labels + labels[edge] for edge in edges])

    return dynamics.play(problems, act)


def fit(samples: Sequence[Sample], dynamics: TransducerEdges) -> tuple[Array, Array]:
    """Each sample's best target and label, by state and column, over several random starts."""
    _, columns, labels = dynamics.shape
    states = max(sample.states for sample in samples)
    generator = torch.Generator().manual_seed(0)
    size = (len(samples), _RESTARTS, states, columns)
    moves = torch.randn(*size, states, generator=generator, requires_grad=True)
    writes = torch.zeros(*size, labels, requires_grad=True)
    limits = torch.tensor([sample.states for sample in samples]).view(-1, 1, 1, 1, 1)
    unusable = torch.arange(states) >= limits
    levels = _levels(samples, columns, labels)

    optimiser = torch.optim.Adam([moves, writes], _LEARNING_RATE)
    for _ in range(_STEPS):
        optimiser.zero_grad()
        chances = moves.masked_fill(unusable, -torch.inf).softmax(-1), writes.softmax(-1)
        expected_error(levels, *chances).sum().backward()
        optimiser.step()

    targets = moves.masked_fill(unusable, -torch.inf).argmax(-1)
    outputs = writes.argmax(-1)
    certain = torch.eye(states)[targets], torch.eye(labels)[outputs]
    best = torch.arange(len(samples)), expected_error(levels, *certain).argmin(1)
    return targets[best].numpy(), outputs[best].numpy()


_Level = tuple[Tensor, Tensor]
"""For one depth of the prefix trees: the votes at each (node, column), and which of those lead on
to the nodes of the next depth."""


def expected_error(levels: Sequence[_Level], moves: Tensor, writes: Tensor) -> Tensor:
    """By sample and start. Each step draws its edge anew, which is exact for certain edges."""
    samples, starts, states = moves.shape[:3]
    at = torch.eye(states)[0].expand(samples, starts, 1, states)
    error = torch.zeros(samples, starts)
    for votes, onward in levels:
        wrong = 1 - at @ writes.flatten(-2)
        error = error + (wrong * votes[:, None]).sum((2, 3))
        reached = (at @ moves.flatten(-2)).view(samples, starts, -1, states)
        at = reached.gather(2, onward[:, None, :, None].expand(-1, starts, -1, states))
    return error


def _levels(samples: Sequence[Sample], columns: int, labels: int) -> list[_Level]:
    entries = []
    for index, sample in enumerate(samples):
        place = {0: (0, 0)}
        widths = [1]  # a node's depth, and its number at that depth
        for state, column, target, label, weight in sample.tree.votes.tolist():
            depth, node = place[state]
            widths += [0] * (depth + 2 - len(widths))
            if target not in place:
                place[target] = depth + 1, widths[depth + 1]
                widths[depth + 1] += 1
            entries.append((depth, index, node, column, label, place[target][1], weight))
    table = torch.tensor(entries, dtype=torch.float64)
    levels = []
    width = 1
    for depth in table[:, 0].unique():
        rows = table[table[:, 0] == depth]
        index_of, node_of, column_of, label_of, child_of = rows[:, 1:6].long().T
        votes = torch.zeros(len(samples), width, columns * labels)
        votes[index_of, node_of, column_of * labels + label_of] = rows[:, 6].float()
        width = int(child_of.max()) + 1
        onward = torch.zeros(len(samples), width, dtype=torch.long)
        onward[index_of, child_of] = node_of * columns + column_of
        levels.append((votes, onward))
    return levels

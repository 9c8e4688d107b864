"""The supervised networks of Boritchev, "Compositionality and logic in language" (2023).

Both read every premise and then the hypothesis, and give each premise a probability. They are
trained on binary cross-entropy with Adamax at 0.001, in batches of 20.
"""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn

from ggr_gym.logic.formulas import Formula, KnowledgeBase
from ggr_gym.logic.questions import Answer, Question, Selector

Encoding = Literal["one-hot", "binary"]
_BATCH = 20


class Encoded:
    """Questions about knowledge bases of one size. Each knowledge base is encoded once."""

    def __init__(self, questions: Sequence[Question], encoding: Encoding) -> None:
        bases = {base: n for n, base in enumerate(dict.fromkeys(q.base for q in questions))}
        count = len(questions[0].base.constants)
        digits = torch.arange(count)[:, None] >> torch.arange((count - 1).bit_length()) & 1
        codes = torch.eye(count) if encoding == "one-hot" else digits.float()

        def encode(formula: Formula, base: KnowledgeBase) -> Tensor:
            return codes[[base.constants[term] for term in formula.terms]].flatten()

        self.premises = torch.stack(
            [torch.stack([encode(p, b) for p in b.premises]) for b in bases]
        )
        self.base_of = torch.tensor([bases[question.base] for question in questions])
        self.hypotheses = torch.stack([encode(q.hypothesis, q.base) for q in questions])


class MLP(nn.Module):
    """One layer of tanh units over the whole encoding.

    Inputs that agree on every training example get the same Adamax updates. So the first layer is
    stored as its initial weights plus one change for each such group: the same network, with a
    fiftieth of the numbers to update.
    """

    def __init__(self, training: Encoded, width: int = 2500) -> None:
        super().__init__()
        flat = training.premises.flatten(1)
        self.first = nn.Linear(flat.shape[1] + training.hypotheses.shape[1], width)
        self.last = nn.Linear(width, training.premises.shape[1])
        self.of_hypothesis = nn.Parameter(self.first.weight.detach()[:, flat.shape[1] :].T.clone())
        self.first.weight.requires_grad_(False)
        self.groups = nn.functional.one_hot(flat.unique(dim=1, return_inverse=True)[1]).float()
        self.change = nn.Parameter(torch.zeros(self.groups.shape[1], width))
        self._fixed: dict[Encoded, tuple[Tensor, Tensor]] = {}

    def forward(self, data: Encoded, rows: Tensor) -> Tensor:
        if data not in self._fixed:
            flat = data.premises.flatten(1)
            self._fixed[data] = flat @ self.first.weight[:, : flat.shape[1]].T, flat @ self.groups
        initial, counts = (each[data.base_of[rows]] for each in self._fixed[data])
        hidden = initial + counts @ self.change + data.hypotheses[rows] @ self.of_hypothesis
        logits: Tensor = self.last(torch.tanh(hidden + self.first.bias))
        return logits


class RNN(nn.Module):
    """Two tanh layers that read one formula at a time. Each knowledge base is read once."""

    def __init__(self, training: Encoded, width: int = 200) -> None:
        super().__init__()
        self.layers = nn.RNN(training.hypotheses.shape[1], width, num_layers=2, batch_first=True)
        self.last = nn.Linear(width, training.premises.shape[1])

    def forward(self, data: Encoded, rows: Tensor) -> Tensor:
        states = data.premises.transpose(0, 1)
        finals = []
        weights: Any = self.layers.all_weights
        for of_input, of_state, input_bias, state_bias in weights:
            drive = states @ of_input.T + input_bias + state_bias
            states = _Recurrence.apply(drive, of_state)  # type: ignore[no-untyped-call]
            finals.append(states[-1, data.base_of[rows]])
        logits: Tensor = self.last(
            self.layers(data.hypotheses[rows, None], torch.stack(finals))[0][:, 0]
        )
        return logits


class _Recurrence(torch.autograd.Function):
    """hₜ = tanh(driveₜ + W hₜ₋₁). Autograd, a step at a time, would take most of the training."""

    @staticmethod
    def forward(context: Any, drive: Tensor, weight: Tensor) -> Tensor:
        states = drive.detach().numpy().copy()
        matrix = weight.detach().numpy().T
        previous = np.zeros_like(states[0])
        for state in states:
            previous = np.tanh(state + previous @ matrix, out=state)
        context.arrays = states, matrix.T
        return torch.from_numpy(states)

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, Tensor]:
        states, matrix = context.arrays
        errors = gradient.numpy().copy()
        later = np.zeros_like(errors[0])
        for error, slope in zip(errors[::-1], 1 - states[::-1] ** 2, strict=True):
            later = np.multiply(error + later @ matrix, slope, out=error)
        drive, before = torch.from_numpy(errors), torch.from_numpy(states[:-1])
        return drive, drive[1:].flatten(0, 1).T @ before.flatten(0, 1)


def fit(
    architecture: type[MLP | RNN],
    questions: Sequence[Question],
    *,
    epochs: int = 200,
    encoding: Encoding = "one-hot",
    seed: int = 0,
) -> Selector:
    """Train on the prover's answers. Picking no premise means "not derivable"."""
    torch.manual_seed(seed)
    data = Encoded(questions, encoding)
    proofs = [{*question.proof.premises} if question.proof else set() for question in questions]
    labels = torch.tensor(
        [[p in proof for p in q.base.premises] for q, proof in zip(questions, proofs, strict=True)]
    ).float()
    network = architecture(data)
    optimiser = torch.optim.Adamax([p for p in network.parameters() if p.requires_grad], 0.001)
    for _ in range(epochs):
        for rows in torch.randperm(len(questions)).split(_BATCH):
            optimiser.zero_grad()
            nn.functional.binary_cross_entropy_with_logits(
                network(data, rows), labels[rows]
            ).backward()
            optimiser.step()

    def select(asked: Sequence[Question]) -> list[Answer]:
        with torch.no_grad():
            chosen = network(Encoded(asked, encoding), torch.arange(len(asked))) > 0
        return [
            [p for p, is_picked in zip(question.base.premises, row, strict=True) if is_picked]
            or None
            for question, row in zip(asked, chosen.tolist(), strict=True)
        ]

    return select

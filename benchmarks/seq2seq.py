"""A small sequence-to-sequence network, on which to try the pairs that `augment` makes."""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ggr_gym.text import Tokens, join, split

_END, _UNKNOWN = range(2)
_WIDTH, _BATCH = 64, 64


class Seq2Seq(nn.Module):
    """A bidirectional GRU encoder, and a GRU decoder with attention."""

    def __init__(self, pairs: Mapping[Tokens, Tokens], dropout: float) -> None:
        super().__init__()
        tokens = {token for pair in pairs.items() for side in pair for token in side}
        self.vocabulary = ["<end>", "<unknown>", *sorted(tokens)]
        self.longest_input = 1 + max(map(len, pairs))
        self.longest_output = 1 + max(map(len, pairs.values()))
        size = len(self.vocabulary)
        self.embed = nn.Sequential(nn.Embedding(size, _WIDTH // 2), nn.Dropout(dropout))
        self.encoder = nn.GRU(_WIDTH // 2, _WIDTH // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.GRU(_WIDTH // 2, _WIDTH, batch_first=True)
        self.choose = nn.Sequential(
            nn.Dropout(dropout), nn.Linear(2 * _WIDTH, _WIDTH), nn.Tanh(), nn.Linear(_WIDTH, size)
        )

    def numbered(self, strings: Sequence[Tokens], width: int) -> Tensor:
        numbers = {token: number for number, token in enumerate(self.vocabulary)}
        rows = [torch.tensor([numbers.get(token, _UNKNOWN) for token in s]) for s in strings]
        padded = pad_sequence(rows, batch_first=True)
        return nn.functional.pad(padded, (0, width - padded.shape[1]))

    def encode(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        memory, last = self.encoder(self.embed(inputs))
        return memory, torch.cat([*last], -1)[None]

    def decode(self, memory: Tensor, state: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        states, state = self.decoder(self.embed(previous), state)
        context = (states @ memory.mT).softmax(-1) @ memory
        return self.choose(torch.cat([states, context], -1)), state

    @torch.no_grad()
    def translate(self, inputs: list[str]) -> list[str]:
        memory, state = self.encode(self.numbered(list(map(split, inputs)), self.longest_input))
        written = [torch.full((len(inputs), 1), _END)]
        for _ in range(self.longest_output):
            logits, state = self.decode(memory, state, written[-1])
            written.append(logits.argmax(-1))
        rows = torch.cat(written[1:], 1).tolist()
        return [join(self.vocabulary[n] for n in row[: [*row, _END].index(_END)]) for row in rows]


def fit(pairs: Mapping[Tokens, Tokens], seed: int, updates: int, dropout: float = 0.0) -> Seq2Seq:
    torch.manual_seed(seed)
    network = Seq2Seq(pairs, dropout)
    ordered = sorted(pairs, key=lambda text: len(pairs[text]))
    inputs = network.numbered(ordered, network.longest_input)
    outputs = network.numbered([pairs[text] for text in ordered], network.longest_output)
    optimiser = torch.optim.Adam(network.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=updates)
    window = min(2000, len(ordered))
    for _ in range(updates):
        # A batch comes from a window of similar lengths, which saves most of the padding.
        rows = (torch.randint(-window, len(ordered), (1,)) + torch.randint(window, (_BATCH,))).abs()
        rows = torch.minimum(rows, 2 * len(ordered) - 1 - rows).clamp(max=len(ordered) - 1)
        target = outputs[rows, : 1 + len(pairs[ordered[rows.max()]])]
        logits, _ = network.decode(*network.encode(inputs[rows]), target.roll(1, 1))
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits.mT, target).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    return network.eval()

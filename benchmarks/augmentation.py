"""A small sequence-to-sequence network on SCAN's add-jump split, with and without new pairs.

Every new command is in that split's test set. So a fixed half of the test set is excluded from
augmentation, and both networks are scored on that half.
"""

import random
from collections.abc import Mapping
from statistics import fmean

import torch
import typer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from ggr_agents.discovery import discover
from ggr_gym import Transduction, augment, check
from ggr_gym.tasks import language, scan
from ggr_gym.text import Tokens, join, split
from reporting import header, percent, row

VOCABULARY = [
    "<end>",
    *sorted({t for pair in scan.commands().items() for side in pair for t in side}),
]
WIDTH, BATCH, LONGEST = 64, 64, 49


class Seq2Seq(nn.Module):
    """A bidirectional GRU encoder, and a GRU decoder with attention."""

    def __init__(self) -> None:
        super().__init__()
        self.embed = nn.Embedding(len(VOCABULARY), WIDTH // 2)
        self.encoder = nn.GRU(WIDTH // 2, WIDTH // 2, batch_first=True, bidirectional=True)
        self.decoder = nn.GRU(WIDTH // 2, WIDTH, batch_first=True)
        self.choose = nn.Sequential(
            nn.Linear(2 * WIDTH, WIDTH), nn.Tanh(), nn.Linear(WIDTH, len(VOCABULARY))
        )

    def encode(self, inputs: Tensor) -> tuple[Tensor, Tensor]:
        memory, last = self.encoder(self.embed(inputs))
        return memory, torch.cat([*last], -1)[None]

    def decode(self, memory: Tensor, state: Tensor, previous: Tensor) -> tuple[Tensor, Tensor]:
        states, state = self.decoder(self.embed(previous), state)
        context = (states @ memory.mT).softmax(-1) @ memory
        return self.choose(torch.cat([states, context], -1)), state

    @torch.no_grad()
    def translate(self, inputs: list[str]) -> list[str]:
        memory, state = self.encode(numbered([split(text) for text in inputs], 10))
        written = [torch.zeros(len(inputs), 1, dtype=torch.long)]
        for _ in range(LONGEST):
            logits, state = self.decode(memory, state, written[-1])
            written.append(logits.argmax(-1))
        rows = torch.cat(written[1:], 1).tolist()
        return [join(VOCABULARY[n] for n in each[: [*each, 0].index(0)]) for each in rows]


def numbered(strings: list[Tokens], width: int) -> Tensor:
    padded = pad_sequence([torch.tensor([VOCABULARY.index(t) for t in s]) for s in strings], True)
    return nn.functional.pad(padded, (0, width - padded.shape[1]))


def fit(pairs: Mapping[Tokens, Tokens], seed: int, updates: int) -> Seq2Seq:
    torch.manual_seed(seed)
    ordered = sorted(pairs, key=lambda text: len(pairs[text]))
    inputs, outputs = numbered(ordered, 10), numbered([pairs[text] for text in ordered], LONGEST)
    network = Seq2Seq()
    optimiser = torch.optim.Adam(network.parameters())
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=updates)
    for _ in range(updates):
        # A batch comes from a window of similar lengths, which saves most of the padding.
        rows = (torch.randint(-2000, len(ordered), (1,)) + torch.randint(2000, (BATCH,))).abs()
        rows = torch.minimum(rows, 2 * len(ordered) - 1 - rows)
        target = outputs[rows, : 1 + len(pairs[ordered[rows.max()]])]
        logits, _ = network.decode(*network.encode(inputs[rows]), target.roll(1, 1))
        optimiser.zero_grad()
        nn.functional.cross_entropy(logits.mT, target).backward()
        nn.utils.clip_grad_norm_(network.parameters(), 1)
        optimiser.step()
        schedule.step()
    return network


def main(seeds: int = 3, count: int = 3000, updates: int = 3000) -> None:
    torch.set_num_threads(1)
    train = language("scan-jump").train
    test = language("scan-jump").test.pairs
    scored = random.Random(0).sample(list(test), len(test) // 2)
    grammar = discover(train).grammar
    new = augment(grammar, train, count, exclude=scored)
    valid = fmean(scan.commands().get(text) == output for text, output in new.items())
    print(f"{len(new):,} new pairs, of which {valid:.1%} are commands of SCAN")

    def accuracy(network: Seq2Seq) -> float:
        answers = zip(scored, network.translate(list(map(join, scored))), strict=True)
        return fmean(join(test[text]) == answer for text, answer in answers)

    header("Trained on", "Accuracy")
    plain = [fit(train.pairs, seed, updates) for seed in range(seeds)]
    row("the split", percent(map(accuracy, plain)))
    row(
        "the split and the new pairs",
        percent(accuracy(fit({**train.pairs, **new}, s, updates)) for s in range(seeds)),
    )

    header("Rule", "Relative error", "Worst input", "The first network gives", "Its parts give")
    for rule, err, worst in check(grammar, Transduction.from_pairs(new), plain[0].translate):
        if worst:
            row(f"`{rule}`", f"{err.relative:.2f}", *map(join, worst[0][:3]))


if __name__ == "__main__":
    typer.run(main)

"""A small sequence-to-sequence network, trained with and without pairs that a grammar makes."""

import random
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

import torch
import typer

from ggr_agents.discovery import discover
from ggr_gym import Transduction, augment, check
from ggr_gym.formats.pairs import read_pairs
from ggr_gym.tasks import language, scan
from ggr_gym.text import Tokens, join
from reporting import header, percent, row
from seq2seq import Seq2Seq, fit

app = typer.Typer(add_completion=False)


def accuracy(network: Seq2Seq, test: Sequence[tuple[Tokens, Tokens]]) -> float:
    answers = network.translate([join(text) for text, _ in test])
    return fmean(join(output) == answer for (_, output), answer in zip(test, answers, strict=True))


@app.command()
def jump(seeds: int = 3, count: int = 3000, updates: int = 3000) -> None:
    """SCAN's add-jump split. Every new command is in its test set, so a fixed half of that is
    excluded from augmentation, and both networks are scored on that half."""
    train = language("scan-jump").train
    test = language("scan-jump").test.pairs
    scored = random.Random(0).sample(list(test.items()), len(test) // 2)
    grammar = discover(train).grammar
    new = augment(grammar, train, count, exclude=dict(scored))
    valid = fmean(scan.commands().get(text) == output for text, output in new.items())
    print(f"{len(new):,} new pairs, of which {valid:.1%} are commands of SCAN")

    header("Trained on", "Accuracy")
    plain = [fit(train.pairs, seed, updates) for seed in range(seeds)]
    row("the split", percent(accuracy(each, scored) for each in plain))
    helped = (fit({**train.pairs, **new}, seed, updates) for seed in range(seeds))
    row("the split and the new pairs", percent(accuracy(each, scored) for each in helped))

    header("Rule", "Relative error", "Worst input", "The first network gives", "Its parts give")
    for rule, err, worst in check(grammar, Transduction.from_pairs(new), plain[0].translate):
        if worst:
            row(f"`{rule}`", f"{err.relative:.2f}", *map(join, worst[0][:3]))


@app.command()
def geoquery(data: Path, seeds: int = 3, count: int = 2000, updates: int = 800) -> None:
    """Each seed has its own grammar and new pairs. No new pair has the input of a test row."""
    train = Transduction.from_file(data / "geoquery/train.tsv", variants=True)
    test = [(each.input, each.output) for each in read_pairs(data / "geoquery/test.tsv").pairs]
    unseen = [pair for pair in test if pair[0] not in train.pairs]
    networks: dict[str, list[Seq2Seq]] = {"the training file": [], "and the new pairs": []}
    for seed in range(seeds):
        grammar = discover(train, seed=seed).grammar
        new = augment(grammar, train, count, exclude=dict(test), seed=seed)
        print(f"seed {seed}: {len(new):,} new pairs")
        for trained, pairs in zip(
            networks.values(), [train.pairs, {**train.pairs, **new}], strict=True
        ):
            trained.append(fit(pairs, seed, updates, dropout=0.3))
    header("Trained on", "All test rows", "Those with a new input")
    for name, trained in networks.items():
        row(name, *(percent(accuracy(each, rows) for each in trained) for rows in (test, unseen)))


if __name__ == "__main__":
    torch.set_num_threads(1)
    app()

"""Boritchev's supervised MLP and RNN on a corpus like the paper's, beside its figures."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from statistics import fmean
from typing import Any

import torch
import typer

from ggr_gym.logic import measures
from ggr_gym.logic.questions import Question, Selector
from ggr_gym.tasks import protocols
from ggr_gym.tasks.corpus import PAPER_COUNTS, fit_corpus
from reporting import header, percent, row, spread
from supervised_networks import MLP, RNN, fit

# The published percentages, for the MLP and then the RNN.
STRATIFIED = [
    (99.91, 40, 57.89, 68.75, 93.33, 100, 100, 100, 100, 100, 100),
    (99.81, 50, 63.16, 75, 93.33, 100, 100, 100, 90, 100, 100),
]
PERMUTED = [(17.84, *[0] * 10), (66.43, 0, 1.33, *[0] * 8)]
LONGER = {9: (100, 100), 8: (92.06, 93.65), 7: (73.33, 82.86), 6: (45.89, 65.07), 5: (17, 46)}
SHORTER = {1: (44.1, 48.08), 2: (40.95, 41.61), 3: (37.5, 40.13), 4: (7.37, 11.06), 5: (1.81, 2.16)}
COMPARED = ["MLP", "paper", "RNN", "paper"]


def both(train: Sequence[Question], seeds: int, **options: Any) -> list[list[Selector]]:
    return [[fit(each, train, seed=s, **options) for s in range(seeds)] for each in (MLP, RNN)]


def accuracy(selectors: Iterable[Selector], questions: Sequence[Question]) -> str:
    return percent(fmean(map(Question.accepts, questions, s(questions))) for s in selectors)


def by_length(
    trained: list[list[Selector]], test: Sequence[Question], published: Sequence[Sequence[float]]
) -> None:
    header("Length", *COMPARED, "MLP Hamming", "RNN Hamming")
    for length in range(11):
        group = [question for question in test if question.length == length]
        pairs = [
            (accuracy(each, group), p[length]) for each, p in zip(trained, published, strict=True)
        ]
        distances = (
            spread([measures.hamming_by_length(group, s(group))[length] for s in each], 2)
            for each in trained
        )
        row(length, *pairs[0], *pairs[1], *distances)


def first_experiments(seeds: int) -> None:
    questions = protocols.paper_questions()
    train, test = protocols.stratified(questions)
    header("Length", "Hypotheses", "Sub-proofs", "Formulas")
    for length, counts in measures.sub_proof_table(train).items():
        row(length, *counts)
    trained = both(train, seeds)
    by_length(trained, test, STRATIFIED)
    by_length(trained, protocols.permuted_constants(questions).test, PERMUTED)
    header("Localism: MLP", "RNN")
    row(*(percent(measures.localism(s, test) for s in each) for each in trained))


def unseen_lengths(seeds: int, longer: bool) -> None:
    header("Trained on", *COMPARED)
    divide = protocols.unseen_longer if longer else protocols.unseen_shorter
    for cut, (of_mlp, of_rnn) in (LONGER if longer else SHORTER).items():
        train, test = divide(protocols.paper_questions(), cut)
        mlp, rnn = (accuracy(each, test) for each in both(train, seeds))
        row(f"0–{cut}" if longer else f"{cut}–10", mlp, of_mlp, rnn, of_rnn)


def open_questions(seeds: int) -> None:
    def report(name: str, trained: list[list[Selector]], test: Sequence[Question]) -> None:
        parts = [q for q in test if q.proof], [q for q in test if not q.proof]
        row(name, *(accuracy(each, part) for each in trained for part in parts))

    def in_four_permutations(questions: Sequence[Question]) -> list[Question]:
        return [q for n in range(4) for q in protocols.permute(questions[n::4], seed=1 + n)]

    header("Variant", "MLP valid", "invalid", "RNN valid", "invalid")
    splits = {}
    for constants in (50, 70, 90):
        base = fit_corpus(constants, tuple(round(n * constants / 70) for n in PAPER_COUNTS))
        train, test = splits[constants] = protocols.stratified(protocols.all_questions(base))
        report(f"{constants} constants", both(train, seeds, epochs=100), test)
    train, test = splits[50]
    report("50, as binary codes", both(train, seeds, epochs=100, encoding="binary"), test)
    trained = both(in_four_permutations(train), seeds, epochs=100)
    report("50, in four permutations", trained, in_four_permutations(test))
    report("The same, tested on a fifth", trained, protocols.permute(test, seed=0))


PARTS: dict[str, Callable[[int], None]] = {
    "first": first_experiments,
    "longer": partial(unseen_lengths, longer=True),
    "shorter": partial(unseen_lengths, longer=False),
    "open": open_questions,
}


def main(part: str, seeds: int = 3) -> None:
    """PART is first, longer, shorter or open."""
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)  # vanishing gradients otherwise double the time
    PARTS[part](seeds)


if __name__ == "__main__":
    typer.run(main)

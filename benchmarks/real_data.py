"""The commands on public files, as a user runs them, beside their peers.

DATA is the folder of public data sets. Seconds are those of the processor, without the start.
"""

import json
import statistics
import time
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import redirect_stdout, suppress
from functools import partial
from io import StringIO
from pathlib import Path
from typing import Any

import typer
from aalpy.learning_algs import run_RPNI

from ggr_agents.cli import main
from ggr_agents.merging.labels import of_labels
from ggr_gym import Transduction
from ggr_gym.formats.traces import ACCEPTED, read_traces
from ggr_gym.text import Tokens
from ggr_gym.transducers.forms import accepts
from ggr_gym.variants import is_right
from reporting import header, row

Labels = Mapping[Tokens, bool]
Classifier = Callable[[Tokens], bool]
BY_CHARACTER = ("bulgarian", "spanish", "roman", "snake", "date", "dutch")
app = typer.Typer(add_completion=False)


def problems(folder: Path) -> Iterator[tuple[str, Path, Path]]:
    """The name, the training file and the test file of each."""
    for train in sorted(folder.glob("*_train.*"), key=lambda file: file.name.zfill(60)):
        test = train.with_name(train.name.replace("_train", "_test"))
        yield train.stem.removesuffix("_train"), train, test


def report(command: str, train: Path, test: Path, *options: str) -> dict[str, Any]:
    started = time.process_time()
    arguments = [command, str(train), "--test", str(test), "--json", *options]
    with redirect_stdout(StringIO()) as printed, suppress(SystemExit):
        main(arguments)
    return {**json.loads(printed.getvalue()), "seconds": time.process_time() - started}


def table(columns: list[str], rows: Iterator[tuple[str, list[float]]]) -> None:
    header(*columns)
    figures = []
    for name, values in rows:
        figures.append(values)
        row(name, *(f"{value:.1f}" for value in values))
    row("Mean", *(f"{statistics.fmean(column):.1f}" for column in zip(*figures, strict=True)))


def accuracies(found: dict[str, Any]) -> list[float]:
    return [100 * found["test_accuracy"], 100 * found["estimated_accuracy"]]


@app.command()
def sounds(data: Path) -> None:
    def rows() -> Iterator[tuple[str, list[float]]]:
        for name, train, test in problems(data / "sound-changes"):
            found = report("cascade", train, test)
            words = Transduction.from_file(test, tokens="sounds", variants=True).pairs
            copied = 100 * statistics.fmean(is_right(words, word, word) for word in words)
            yield name, [*accuracies(found), copied, len(found["rules"]), found["seconds"]]

    table(["Language", "Right", "Its estimate", "Copying", "Laws", "Seconds"], rows())


@app.command()
def romance(data: Path) -> None:
    def rows() -> Iterator[tuple[str, list[float]]]:
        for name, train, test in problems(data / "romance"):
            found = report("cascade", train, test)
            yield name, [*accuracies(found), len(found["rules"]), found["seconds"]]

    table(["Latin to", "Right", "Its estimate", "Laws", "Seconds"], rows())


def labels_of(file: Path) -> Labels:
    pairs = Transduction.from_file(file, variants=True).pairs
    return {text: output == ACCEPTED for text, output in pairs.items()}


def commoner_label(labels: Labels) -> Classifier:
    ((label, _),) = Counter(labels.values()).most_common(1)
    return lambda text: label


def ngrams(labels: Labels, size: int = 2) -> Classifier:
    """Accepts a string if each run of so many, with its edges, was in an accepted one."""

    def grams(text: Tokens) -> Iterator[Tokens]:
        padded = ("",) * (size - 1) + text + ("",)
        return (padded[start : start + size] for start in range(len(text) + 1))

    known = {gram for text in labels if labels[text] for gram in grams(text)}
    return lambda text: known.issuperset(grams(text))


def rpni(labels: Labels) -> Classifier:
    dfa = run_RPNI(list(labels.items()), "dfa", print_info=False)

    def run(text: Tokens) -> bool:
        state = dfa.initial_state
        for token in text:
            if token not in state.transitions:
                return False
            state = state.transitions[token]
        return bool(state.is_accepting)

    return run


@app.command()
def traces(data: Path) -> None:
    def rows() -> Iterator[tuple[str, list[float]]]:
        for name, train, test in problems(data / "stamina"):
            found = report("quotient", train, test)
            peers = [learn(labels_of(train)) for learn in (rpni, ngrams, commoner_label)]
            new = labels_of(test)
            right = [100 * statistics.fmean(peer(t) == new[t] for t in new) for peer in peers]
            yield name, [*accuracies(found), *right, found["seconds"]]

    peers = ["AALpy's RPNI", "Bigrams", "Commoner label"]
    table(["Problem", "Right", "Its estimate", *peers, "Seconds"], rows())


@app.command()
def anomalies(data: Path) -> None:
    """On the HDFS log, where 1 marks an anomaly. Every session counts, repeats included."""
    train, test = (
        [(pair.input, pair.output != ACCEPTED) for pair in read_traces(data / name).pairs]
        for name in ("logs/hdfs_train.csv", "logs/hdfs_test.csv")
    )
    normal = [each for each in train if each[1]]
    detectors: dict[str, Classifier] = {}
    for name, traces in ("with labels", train), ("normal sessions only", normal):
        machine = of_labels(traces, 0.0, lambda done, total: None).machine
        detectors[f"`ggr quotient`, {name}"] = partial(accepts, machine)
    detectors |= {f"Unseen {size}-grams": ngrams(dict(normal), size) for size in range(2, 6)}
    header("Detector", "Anomalies found", "False alarms")
    for name, is_normal in detectors.items():
        flagged = Counter((label, not is_normal(trace)) for trace, label in test)
        cells = (
            f"{flagged[label, True]} of {flagged[label, True] + flagged[label, False]:,}"
            for label in (False, True)
        )
        row(name, *cells)


@app.command()
def intervals(data: Path, seconds: float = 20) -> None:
    """How often the accuracy on the test file lies inside the printed interval."""
    header("Data", "Command", "Inside", "Above", "Below", "Withheld")
    for folder, command in [
        ("edits", "discover"),
        ("everyday", "discover"),
        ("sound-changes", "discover"),
        ("sound-changes", "cascade"),
    ]:
        places: Counter[str] = Counter()
        for name, train, test in problems(data / folder):
            options = ["--time-limit", str(seconds)]
            by_words = folder == "everyday" and not any(each in name for each in BY_CHARACTER)
            if command == "discover" and not by_words:
                options += ["--tokens", "characters"]
            places[place(report(command, train, test, *options))] += 1
        row(folder, command, *(places[each] for each in ("inside", "above", "below", "withheld")))


def place(found: dict[str, Any]) -> str:
    if found["estimated_interval"] is None:
        return "withheld"
    low, high = found["estimated_interval"]
    if found["test_accuracy"] < low:
        return "below"
    return "above" if found["test_accuracy"] > high else "inside"


if __name__ == "__main__":
    app()

"""Held-out exact match of `discover`, with one set of settings.

    python benchmarks/discovery.py scores DATA [--only PATTERN] [--agent policy]
    python benchmarks/discovery.py ablation DATA

DATA is the folder of public data sets. With every seed but 0, each token is renamed.
"""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from fnmatch import fnmatch
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean
from typing import Any
from unittest.mock import patch

import typer

import new_tasks
from ggr_agents.discovery import discover, loop, race, refining, strategies
from ggr_agents.discovery.doubts import Doubts
from ggr_agents.discovery.proposers import agents
from ggr_agents.discovery.strategies import STRATEGIES
from ggr_gym import Grammar, Transduction
from ggr_gym.formats.pairs import read_pairs
from ggr_gym.tasks import scan
from ggr_gym.tasks.random_grammars import corrupt
from ggr_gym.text import Tokenization, Tokens
from ggr_gym.variants import is_right
from new_combinations import new_combinations
from reporting import header, percent, row

Pairs = Mapping[Tokens, Tokens]
Task = Callable[[], list[Pairs]]
"""Gives the training pairs, and then each set of test pairs."""
SCAN = "length addprim_jump addprim_turn_left simple template_around_right mcd1 mcd2 simple_p1"
BY_CHARACTER = ("bulgarian", "spanish", "roman", "snake", "date", "dutch")
THRESHOLDS = 0, 1, 2, 5, 20
ABLATED = [
    "SCAN simple_p1",
    "MiniSCAN",
    "everyday [ae][cn][tg]*-[ps]*",
    "everyday date*",
    "everyday dutch*",
    "everyday infix*",
    "everyday snake*",
    "everyday stat*",
    "everyday digits-to-roman",
    "g2p rum",
    "PCFG SET",
    "new [lpv]*",
]
app = typer.Typer(add_completion=False)


def tasks(data: Path) -> Iterator[tuple[str, Task]]:
    def read(*names: str, tokens: Tokenization = "words") -> list[Pairs]:
        return [
            Transduction.from_file(data / name, tokens=tokens, variants=True).pairs
            for name in names
        ]

    def scan_split(name: str) -> list[Pairs]:
        return read(f"scan/tasks_train_{name}.txt", f"scan/tasks_test_{name}.txt")

    def pronunciation(language: str) -> list[Pairs]:
        names = (f"g2p/{language}_{part}.tsv" for part in ("train", "dev", "test"))
        train, dev, test = read(*names, tokens="characters:words")
        return [train, {**dev, **test}]

    for name in SCAN.split():
        yield f"SCAN {name}", partial(scan_split, name)
    yield "SCAN length, 5% wrong", lambda: _noisy(*scan_split("length"))
    yield "SCAN simple_p1, marked", lambda: list(map(_marked, scan_split("simple_p1")))
    yield "MiniSCAN", partial(read, "miniscan/train.tsv", "miniscan/test.tsv")
    parts = "dev", "test", "productivity", "systematicity"
    yield "PCFG SET", partial(read, *(f"pcfgset/{part}.src" for part in parts))
    yield "COGS", partial(read, "cogs/train.tsv", "cogs/gen.tsv")
    yield "SLOG", lambda: _with_new_combinations(*read("slog/train.tsv", "slog/test.tsv"))
    yield "GeoQuery", partial(read, "geoquery/train.tsv", "geoquery/test.tsv")
    for file in sorted(data.glob("everyday/*_train.tsv")):
        name = file.stem.removesuffix("_train")
        split: Tokenization = "characters" if any(c in name for c in BY_CHARACTER) else "words"
        files = f"everyday/{name}_train.tsv", f"everyday/{name}_test.tsv"
        yield f"everyday {name}", partial(read, *files, tokens=split)
    for language in ("gre", "ice", "ita", "rum", "wel_sw"):
        yield f"g2p {language}", partial(pronunciation, language)
    for language in ("english", "spanish", "turkish"):
        files = f"inflection/{language}-train-medium", f"inflection/{language}-dev"
        yield f"inflection {language}", partial(read, *files, tokens="tagged:characters")
    for name in new_tasks.TASKS:
        yield f"new {name}", partial(_generated, name)


def _with_new_combinations(train: Pairs, test: Pairs) -> list[Pairs]:
    kinds = new_combinations(train).values()
    return [train, test, {text: output for kind in kinds for text, output in kind.items()}]


def _generated(name: str) -> list[Pairs]:
    pairs = new_tasks.drawn(name)
    tokens = new_tasks.TASKS[name][1]
    return [Transduction.from_pairs(p, tokens=tokens).pairs for p in (pairs[:500], pairs[500:])]


def _noisy(train: Pairs, test: Pairs) -> list[Pairs]:
    corrupt(noisy := dict(train), 0.05, random.Random(0))
    return [noisy, test]


def _marked(pairs: Pairs) -> Pairs:
    """`and` and `after` also write a token."""

    def output(text: Tokens) -> Tokens:
        for word, order in [("and", 1), ("after", -1)]:
            if word in text:
                clauses = text[: text.index(word)], text[text.index(word) + 1 :]
                first, second = (commands[clause] for clause in clauses[::order])
                return (*first, word.upper(), *second)
        return commands[text]

    commands = scan.commands()
    return {text: output(text) for text in pairs}


def _renamed(sets: list[Pairs], seed: int) -> list[Pairs]:
    tokens = sorted({t for pairs in sets for pair in pairs.items() for side in pair for t in side})
    numbers = (f"t{number}" for number in random.Random(seed).sample(range(10**6), len(tokens)))
    name = dict(zip(tokens, numbers if seed else tokens, strict=True)).__getitem__
    return [{tuple(map(name, i)): tuple(map(name, o)) for i, o in s.items()} for s in sets]


def _rows(data: Path, name: str) -> list[int] | None:
    """How often each test input counts. GeoQuery's figures are over its rows, which repeat."""
    if name != "GeoQuery":
        return None
    return list(Counter(row.input for row in read_pairs(data / "geoquery/test.tsv").pairs).values())


def _accuracy(grammar: Grammar, test: Pairs, weights: list[int] | None) -> float:
    outputs = zip(test, grammar.attempt(test), strict=True)
    return fmean([is_right(test, text, output) for text, output in outputs], weights)


@app.command()
def scores(data: Path, only: str = "*", seeds: int = 2, agent: str = "search") -> None:
    header("Task", "Held out", "Its own estimate", "Rules", "Seconds, at most")
    for name, task in (each for each in tasks(data) if fnmatch(each[0], only)):
        found = []
        accuracies = []
        for seed in range(seeds):
            train, *tests = task() if name.startswith("g2p") else _renamed(task(), seed)
            found.append(discover(Transduction.from_pairs(train), agent, seed=seed))
            accuracies.append(
                [_accuracy(found[-1].grammar, test, _rows(data, name)) for test in tests]
            )
        estimates = [e.estimated_accuracy for e in found if e.estimated_accuracy is not None]
        row(
            name,
            ", ".join(map(percent, zip(*accuracies, strict=True))),
            f"{100 * fmean(estimates):.0f}" if estimates else "",
            f"{fmean(len(each.grammar) for each in found):.0f}",
            f"{max(each.seconds for each in found):.0f}",
        )


@app.command()
def edits(data: Path) -> None:
    """From five pairs each. Tokens keep their names, since Unicode's classes need them."""
    header("Edit", "Held out", "Left out", "Seconds", "Rules")
    discover(Transduction.from_pairs({"a b": "b"}, tokens="characters"), time_limit=1)  # compiles
    for file in sorted(data.glob("edits/*_train.tsv")):
        train, test = (
            Transduction.from_file(str(file).replace("_train", part), tokens="characters")
            for part in ("_train", "_test")
        )
        found = discover(train)
        right = round((found.estimated_accuracy or 0) * found.estimated_on)
        rules = "<br>".join(f"`{rule}`" for rule in found.grammar.rules[:3])
        accuracy = f"{100 * found.grammar.accuracy(test.pairs):.0f}"
        name = file.stem.removesuffix("_train")
        row(name, accuracy, f"{right} of {found.estimated_on}", f"{found.seconds:.1f}", rules)


@app.command()
def abstaining(data: Path, only: str = "GeoQuery,g2p ice,everyday digits-to-english") -> None:
    """The share answered and the accuracy on those, by `--min-support`."""
    header("Task", *THRESHOLDS)
    for name, task in (each for each in tasks(data) if each[0] in only.split(",")):
        train, test, *_ = task()
        row(name, *_coverage([(Transduction.from_pairs(train), test)]))
    for count in (2, 3, 5):
        edits = []
        for file in sorted(data.glob("edits/*_train.tsv")):
            train, test = (
                Transduction.from_file(str(file).replace("_train", part), tokens="characters").pairs
                for part in ("_train", "_test")
            )
            few = dict(islice(train.items(), count))
            edits.append((Transduction.from_pairs(few, tokens="characters"), test))
        row(f"The edits, from {count} pairs", *_coverage(edits))


def _coverage(problems: list[tuple[Transduction, Pairs]]) -> list[str]:
    verdicts: dict[int, list[bool]] = {least: [] for least in THRESHOLDS}
    for train, test in problems:
        grammar = discover(train).grammar
        doubts = Doubts(grammar, train.pairs)
        texts = list(test)
        outputs = grammar.attempt(texts)
        for least in THRESHOLDS:
            doubted = doubts.doubted(texts, least) if least else ()
            verdicts[least] += [
                is_right(test, texts[place], output)
                for place, output in enumerate(outputs)
                if output is not None and place not in doubted
            ]
    total = sum(len(test) for _, test in problems)
    return [f"{len(v) / total:.0%}: {fmean(v):.0%}" if v else "0%" for v in verdicts.values()]


@app.command()
def ablation(data: Path, only: str = "*", cut: str = "*", seconds: float = 20) -> None:
    """Take out one proposer at a time. `--only` picks the tasks, and `--cut` the columns."""

    def without(*left_out: object) -> AbstractContextManager[Any]:
        return patch.object(
            loop, "STRATEGIES", [each for each in STRATEGIES if each not in left_out]
        )

    cuts: dict[str, AbstractContextManager[Any]] = {
        "all": nullcontext(),
        "no string edits": without(strategies.from_string_edits),
        "no numerals": without(strategies.from_numerals),
        "no annealing": without(strategies.from_the_prior, strategies.from_grammar_tables),
        "no laws": without(strategies.from_sound_laws),
        "no templates": without(strategies.from_templates),
        "no weights": patch.object(race, "learn_weighted", lambda *_: None),
        "no contexts": without(strategies.from_walks),
        "no enumeration": patch.object(agents, "shortest_rules", lambda *_: ()),
        "no reshaping": patch.object(refining, "reshapings", lambda *_: ()),
        "no edits": patch.object(refining.polish, "__defaults__", ((),)),
    }
    cuts = {name: cuts[name] for name in cuts if fnmatch(name, cut)}
    header("Task", *cuts)
    for name, task in tasks(data):
        if not (fnmatch(name, only) and any(fnmatch(name, each) for each in ABLATED)):
            continue
        train, test, *_ = task()
        cells = []
        for patched in cuts.values():
            with patched:
                grammar = discover(Transduction.from_pairs(train), time_limit=seconds).grammar
            cells.append(f"{100 * grammar.accuracy(test):.0f} ({len(grammar)})")
        row(name, *cells)


if __name__ == "__main__":
    app()

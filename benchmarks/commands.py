"""The seconds and the memory of each command, on a small and a large input that are made here."""

import random
import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import typer

from ggr_gym.tasks import scan
from ggr_gym.text import join
from reporting import header, row, run_ggr

Command = tuple[str, int, list[object]]
"""What its input is, how many of those there are, and the arguments."""


def written(file: Path, lines: Iterable[str]) -> Path:
    file.write_text("".join(f"{line}\n" for line in lines))
    return file


def on_pairs(folder: Path, count: int, rng: random.Random) -> Iterator[Command]:
    """SCAN's commands. Further ones put a clause and `after` before one that has `after`."""
    pairs = dict(scan.commands())
    clauses = [text for text in pairs if not {"and", "after"} & set(text)]
    joined = [text for text in pairs if "after" in text]
    while len(pairs) < count:
        first, rest = rng.choice(clauses), rng.choice(joined)
        pairs[*first, "after", *rest] = pairs[rest] + pairs[first]
    texts = rng.sample(list(pairs), count)
    file = written(folder / "pairs.tsv", (f"{join(t)}\t{join(pairs[t])}" for t in texts))
    inputs = written(folder / "inputs.txt", map(join, texts))
    rules = folder / "rules.ggr"
    yield "pairs", count, ["discover", file, "--out", rules]
    yield "inputs", count, ["apply", rules, inputs]
    yield "pairs", count, ["score", rules, file]
    yield "pairs", count, ["check", rules, file]
    yield "pairs", count, ["augment", rules, file, "--count", 1000, "--out", folder / "more.tsv"]


def on_words(folder: Path, count: int, rng: random.Random) -> Iterator[Command]:
    def word() -> str:
        return "".join(
            rng.choice("ptkmnsl") + rng.choice("aeiou") for _ in range(rng.randint(2, 4))
        )

    def changed(text: str) -> str:
        return text.replace("ki", "ci").replace("ata", "ada").replace("s", "h").removesuffix("e")

    words = {word() for _ in range(count)}
    file = written(folder / "words.tsv", (f"{each}\t{changed(each)}" for each in sorted(words)))
    yield "words", len(words), ["cascade", file]


def on_traces(folder: Path, count: int, rng: random.Random) -> Iterator[Command]:
    traces = [rng.choices("abc", k=rng.randint(1, 12)) for _ in range(count)]
    lines = (
        f"{' '.join(each)}\t{int(each.count('a') % 3 == each.count('b') % 2)}" for each in traces
    )
    yield "traces", count, ["quotient", written(folder / "traces.tsv", lines)]


def on_premises(folder: Path, count: int, rng: random.Random) -> Iterator[Command]:
    lines = [f"x{rng.randrange(max(0, n - 50), n)} -> x{n}" for n in range(1, count + 1)]
    yield "premises", count, ["prove", written(folder / "premises.txt", lines), f"x0 -> x{count}"]


def main(small: int = 1000, large: int = 200_000, only: str = "") -> None:
    """Run `ggr compile` first. `--only` names some commands."""
    header("Command", "Input", "Seconds", "MB")
    for make, share in (on_pairs, 1), (on_words, 10), (on_traces, 1), (on_premises, 1):
        for count in (small, large // share):
            with tempfile.TemporaryDirectory() as folder:
                for kind, size, arguments in make(Path(folder), count, random.Random(0)):
                    if not only or arguments[0] in ("discover", *only.split()):
                        run = run_ggr(*arguments)
                        figures = f"{run.seconds:.1f}", f"{run.megabytes:.0f}"
                        row(f"`{arguments[0]}`", f"{size:,} {kind}", *figures)


if __name__ == "__main__":
    typer.run(main)

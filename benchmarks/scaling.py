"""The time and memory of `ggr discover` on all of SCAN, and on ten times as many pairs."""

import random
import tempfile
from pathlib import Path

from ggr_gym.tasks import scan
from ggr_gym.text import join
from reporting import header, percent, row, run_ggr


def measure(name: str, file: Path) -> None:
    """The second run, when nothing is left to compile."""
    run = [run_ggr("discover", file, "--json") for _ in range(2)][-1]
    times = f"{run.json['seconds']:.1f}", f"{run.seconds:.1f}"
    row(name, percent([run.json["train_accuracy"]]), *times, f"{run.megabytes:.0f}")


def main() -> None:
    """The further pairs put a clause and `after` before a command that has `after` already."""
    pairs = dict(scan.commands())
    rng = random.Random(0)
    clauses = [text for text in pairs if not {"and", "after"} & set(text)]
    joined = [text for text in pairs if "after" in text]
    header("Pairs", "Training accuracy", "Seconds of search", "Of the whole command", "MB")
    with tempfile.TemporaryDirectory() as folder:
        files = {count: Path(folder, f"{count}.tsv") for count in (len(pairs), 10 * len(pairs))}
        for count, file in files.items():
            while len(pairs) < count:
                first, rest = rng.choice(clauses), rng.choice(joined)
                pairs[*first, "after", *rest] = pairs[rest] + pairs[first]
            file.write_text("".join(f"{join(i)}\t{join(o)}\n" for i, o in pairs.items()))
            measure(f"{count:,}", file)


if __name__ == "__main__":
    main()

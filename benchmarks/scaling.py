"""How the time and memory of `ggr discover` grow, from all of SCAN to ten times as many pairs."""

import random
import tempfile
from pathlib import Path

from ggr_gym.tasks import scan
from ggr_gym.text import join
from reporting import header, percent, row, run_ggr


def main() -> None:
    """The further pairs put a clause and `after` before a command that has `after` already."""
    pairs, rng = dict(scan.commands()), random.Random(0)
    clauses = [text for text in pairs if not {"and", "after"} & set(text)]
    joined = [text for text in pairs if "after" in text]
    header("Pairs", "Training accuracy", "Seconds", "MB")
    with tempfile.TemporaryDirectory() as folder:
        for count in (len(pairs), 10 * len(pairs)):
            while len(pairs) < count:
                first, rest = rng.choice(clauses), rng.choice(joined)
                pairs[*first, "after", *rest] = pairs[rest] + pairs[first]
            file = Path(folder) / "pairs.tsv"
            file.write_text("".join(f"{join(i)}\t{join(o)}\n" for i, o in pairs.items()))
            run = run_ggr("discover", file, "--json")
            accuracy = percent([run.json["train_accuracy"]])
            row(f"{count:,}", accuracy, f"{run.seconds:.1f}", f"{run.megabytes:.0f}")


if __name__ == "__main__":
    main()

"""`ggr discover` on published files: held-out accuracy, and the whole command's time and memory."""

import random
import tempfile
from pathlib import Path

import typer

from ggr_gym import Transduction
from reporting import header, percent, row, run_ggr

SPLITS = {
    "SCAN length": "scan/tasks_{}_length.txt",
    "SCAN jump": "scan/tasks_{}_addprim_jump.txt",
    "SCAN turn left": "scan/tasks_{}_addprim_turn_left.txt",
    "MiniSCAN": "miniscan/{}.tsv",
}


def renamed(files: list[Path], folder: Path) -> list[Path]:
    """The same pairs, with a random number in place of each token."""
    data = [Transduction.from_file(file).pairs for file in files]
    tokens = sorted({t for pairs in data for pair in pairs.items() for side in pair for t in side})
    names = dict(zip(tokens, random.Random(0).sample(range(10**6), len(tokens)), strict=True))
    for file, pairs in zip(files, data, strict=True):
        lines = ("\t".join(" ".join(f"t{names[t]}" for t in s) for s in p) for p in pairs.items())
        (folder / file.name).write_text("\n".join(lines))
    return [folder / file.name for file in files]


def main(data: Path, agent: str = "policy", seeds: int = 3) -> None:
    """DATA is the folder of public data sets."""
    header("Split", "Accuracy", "Renamed", "Seconds, at most", "MB, at most")
    with tempfile.TemporaryDirectory() as folder:
        for name, pattern in SPLITS.items():
            files = [data / pattern.format(part) for part in ("train", "test")]
            plain, disguised = (
                [
                    run_ggr(
                        "discover",
                        train,
                        "--test",
                        test,
                        "--agent",
                        agent,
                        "--seed",
                        seed,
                        "--json",
                    )
                    for seed in range(seeds)
                ]
                for train, test in (files, renamed(files, Path(folder)))
            )
            row(
                name,
                *(
                    percent(run.json["test_accuracy"] for run in runs)
                    for runs in (plain, disguised)
                ),
                f"{max(run.seconds for run in plain + disguised):.1f}",
                f"{max(run.megabytes for run in plain + disguised):.0f}",
            )


if __name__ == "__main__":
    typer.run(main)
